"""The open entries, counted by reason."""

from collections.abc import Collection
from datetime import datetime, timedelta
from typing import NamedTuple

from django.db.models import Count, Min, Q
from django.utils import timezone

from citations.reasons import REASONS
from reviewqueue.models import Entry, User
from reviewqueue.queries import large_counts
from reviewqueue.queries.filters import EntryFilter

TREND_DAYS = 7
_OPEN = Q(state=Entry.State.OPEN)


class Counts(NamedTuple):
    open: int
    oldest: datetime
    recent: int
    earlier: int


def reusing_large(user: User, wanted: EntryFilter) -> tuple[dict[str, Counts], dict[str, Counts]]:
    """Return the counts that were made now, and the earlier ones of large groups."""
    counts, is_reused = large_counts.reused(
        f"groups {wanted.query}",
        user,
        lambda: by_reason(user, wanted),
        size=lambda counts: min((it.open for it in _large(counts).values()), default=0),
    )
    if not is_reused:
        return counts, {}
    large = _large(counts)
    return by_reason(user, wanted, {*REASONS, *counts} - large.keys()), large


def _large(counts: dict[str, Counts]) -> dict[str, Counts]:
    return {reason: it for reason, it in counts.items() if it.open >= large_counts.LARGE}


def by_reason(
    user: User, wanted: EntryFilter, reasons: Collection[str] | None = None
) -> dict[str, Counts]:
    undated = wanted.but(status="all", since=None, until=None).entries(user).values_list("reason")
    if reasons is not None:
        undated = undated.filter(reason__in=reasons)
    now, span = timezone.now(), timedelta(days=TREND_DAYS)
    recent = Count("given_at", filter=Q(given_at__gte=now - span))
    in_trend = Q(given_at__gte=now - 2 * span)
    # All in one pass, since there may be very many.
    still_open = undated.filter(_OPEN).annotate(
        n=Count("given_at", filter=wanted.dates) if wanted.dates else Count("*"),
        oldest=Min("given_at", filter=wanted.dates),
        recent=recent,
        both=Count("given_at", filter=in_trend),
    )
    if not still_open:
        return {}
    closed = undated.filter(in_trend, ~_OPEN, Entry.STANDING)
    trends = {row[0]: row[1:] for row in closed.annotate(recent=recent, both=Count("*"))}
    found = {}
    for reason, count, oldest, open_recent, open_both in still_open:
        closed_recent, closed_both = trends.get(reason, (0, 0))
        lately = open_recent + closed_recent
        if count:
            found[reason] = Counts(count, oldest, lately, open_both + closed_both - lately)
    return found
