"""Figures for monitoring. They come from the database, so every web process gives the same."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from django.db.models import Count, Min
from django.utils import timezone

from reviewqueue.models import Answer, Decision, Delivery, Entry, Job, JudgeState, User
from reviewqueue.queries import jobs
from reviewqueue.queries.accounts import surfaces_of
from reviewqueue.queries.judges import judge_statuses

_RECENT = timedelta(hours=24)


class Gauge(NamedTuple):
    name: str
    help: str
    labels: Sequence[str]
    rows: Iterable[Sequence[Any]]  # A value for each label, then the figure.


def gauges(user: User) -> Iterator[Gauge]:
    yield from _reviewing(user)
    yield from _jobs(user)
    yield from _judges(user)
    if user.surface_ids is None:  # A delivery belongs to no surface.
        waiting = Delivery.objects.filter(state=Delivery.State.WAITING).count()
        yield Gauge("webhooks_waiting", "Webhook messages not yet delivered", [], [[waiting]])


def _reviewing(user: User) -> Iterator[Gauge]:
    """Yield the gauges about reviewing.

    None reads the whole history, so a scrape does not slow down as that grows.
    """
    since, surfaces = timezone.now() - _RECENT, list(surfaces_of(user))
    still_open = Entry.objects.filter(user.scope(), state=Entry.State.OPEN)
    groups = list(
        still_open.values_list("surface__name", "reason").annotate(Count("pk"), Min("opened_at"))
    )
    yield Gauge(
        "open_entries",
        "Entries that wait for a decision",
        ["surface", "reason"],
        [(surface, reason, count) for surface, reason, count, _ in groups],
    )
    yield Gauge(
        "oldest_open_entry_seconds",
        "How long the oldest open entry has waited",
        ["surface", "reason"],
        [(surface, reason, _age(oldest)) for surface, reason, _, oldest in groups],
    )
    recent = Answer.objects.filter(surface__in=surfaces, given_at__gte=since)
    records = dict(recent.values_list("surface").annotate(Count("pk")))
    yield Gauge(
        "records_last_day",
        "Records dated in the last 24 hours",
        ["surface"],
        [(surface.name, records.get(surface.pk, 0)) for surface in surfaces],
    )
    decided = Decision.objects.filter(user.scope(), made_at__gte=since, repeat_of=None)
    yield Gauge(
        "decisions_last_day",
        "Decisions made in the last 24 hours",
        ["surface", "outcome"],
        decided.values_list("surface__name", "outcome").annotate(Count("pk")),
    )


def _jobs(user: User) -> Iterator[Gauge]:
    lanes = jobs.lanes(Job.objects.filter(user.scope()))
    yield Gauge(
        "jobs",
        "Owed work",
        ["lane", "state"],
        [(lane.name, state, count) for lane in lanes for state, count in lane.counts.items()],
    )
    yield Gauge(
        "job_delay_seconds",
        "How long the oldest due job has waited for a worker",
        ["lane"],
        [(lane.name, _age(lane.due_since)) for lane in lanes],
    )


def _judges(user: User) -> Iterator[Gauge]:
    judges = [judge for judge in judge_statuses(user) if judge.surfaces]
    yield Gauge(
        "judge_up",
        "1 if the judge answered when last asked; absent until it has been asked",
        ["judge"],
        [(j.name, j.state.status == JudgeState.Status.WORKING) for j in judges if j.state],
    )
    yield Gauge(
        "judge_backlog",
        "Answers that wait for the judge",
        ["judge"],
        [(judge.name, judge.backlog) for judge in judges],
    )


def _age(moment: datetime | None) -> float:
    return round((timezone.now() - moment).total_seconds(), 1) if moment else 0
