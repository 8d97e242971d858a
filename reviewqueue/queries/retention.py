"""What a surface has kept for long enough."""

from dataclasses import dataclass
from datetime import datetime, time, timedelta
from functools import cache
from typing import Any

from django.db.models import Q, QuerySet
from django.utils import timezone

from reviewqueue.models import Entry, Feedback, Surface, Trace, Upload
from reviewqueue.queries.strays import Stray, counts_of, strays_in
from reviewqueue.queries.surfaces import by_name
from reviewqueue.queries.traces import on_surface, with_spans


@dataclass(frozen=True)
class Expired:
    since: datetime
    request_keys: "QuerySet[Any, int]"
    strays: list[Stray]
    traces: QuerySet[Trace]
    feedback: QuerySet[Feedback]

    @property
    def counts(self) -> dict[str, int]:
        """Count what would be erased, under labels for the person who confirms."""
        still_open = Entry.objects.filter(state=Entry.State.OPEN, request_key__in=self.request_keys)
        return {
            "Requests": self.request_keys.count(),
            "Their open entries": still_open.count(),
            **{
                name.replace("_", " ").capitalize(): count
                for name, count in self.waiting.items()
                if count
            },
        }

    @property
    def waiting(self) -> dict[str, int]:
        return counts_of(self.strays) | {
            "waiting_traces": self.traces.count(),
            "user_ratings": self.feedback.count(),
        }


def expired(surface: Surface, days: int) -> Expired:
    """Return what goes if the surface keeps evidence for that many days."""
    since = _kept_since(days)
    misdated = Q(given_at__gt=timezone.now(), received_at__lt=since)
    old = surface.answers.filter(Q(given_at__lt=since) | misdated, erased_at=None)
    request_keys = old.values_list("request_key", flat=True).distinct()
    traces = with_spans().filter(on_surface(surface), first_at__lt=since)
    feedback = Feedback.objects.filter(surface=surface, given_at__lt=since)
    return Expired(since, request_keys, _expired_strays(surface, since), traces, feedback)


def _kept_since(days: int) -> datetime:
    """Return the midnight since which evidence is kept, so that retention has work about once a
    day.
    """
    day = timezone.localdate() - timedelta(days=days)
    return timezone.make_aware(datetime.combine(day, time.min))


def _expired_strays(surface: Surface, since: datetime) -> list[Stray]:
    @cache
    def has_expired(upload: Upload, name: str) -> bool:
        """Say whether a stray is past its retention.

        A record of no known surface stays for as long as any that it may belong to keeps it.
        """
        possible = (
            list(by_name({name}).values())
            or list(by_name(set(upload.surfaces)).values())
            or list(Surface.objects.filter(upload.user.scope("pk")))
        )
        return surface in possible and all(
            other.retention_days and upload.created_at < _kept_since(other.retention_days)
            for other in possible
            if other != surface
        )

    old = Upload.objects.filter(created_at__lt=since).exclude(state=Upload.State.RUNNING)
    return [stray for stray, _ in strays_in(old) if has_expired(stray.upload, stray.surface)]
