"""The figures that go by when reviewers acted: decisions, and the backlog they left."""

from collections.abc import Collection, Sequence
from datetime import datetime
from typing import Any

from django.db import connection
from django.db.models import Count, Exists, F, Min, OuterRef, Q, QuerySet, Sum

from judges.statistics.clustered import Sums
from reviewqueue.models import Decision, Entry, Order, Outcome
from reviewqueue.queries.reports.figures import Grid
from reviewqueue.queries.reports.weeks import Seconds, Week, index_among, week_index, within

_COUNTS: dict[str, str] = {
    Outcome.ACCEPT: "accepts",
    Outcome.REPAIR: "repairs",
    Outcome.ESCALATE: "escalations",
}
_BY_PRIORITY = Q(handed_by__in=(Order.PRIORITY, Order.DRAWN))
_RATES = {"accepts": "accept_rate", "repairs": "repair_rate", "escalations": "escalation_rate"}


def _not_undone() -> QuerySet[Decision]:
    # Not `standing()`: PostgreSQL expects one row from its outer join, and plans badly for many.
    undone = Exists(Decision.objects.filter(reverses=OuterRef("pk")))
    return Decision.objects.filter(~undone, reverses=None)


def decisions(surfaces: Collection[int], weeks: Sequence[Week]) -> QuerySet[Decision]:
    return _not_undone().filter(within("made_at", weeks), surface__in=surfaces, repeat_of=None)


def count_decisions(grid: Grid, surfaces: Collection[int], weeks: Sequence[Week]) -> None:
    rows = (
        decisions(surfaces, weeks)
        .annotate(week=week_index("made_at", weeks))
        .values_list("surface", "week", "reason", "outcome")
        .annotate(
            count=Count("*"), in_bulk=Count("bulk"), by_priority=Count("pk", filter=_BY_PRIORITY)
        )
    )
    for surface, week, reason, outcome, count, in_bulk, by_priority in rows:
        grid[surface, week].counts["by_priority"] += by_priority
        counts = {_COUNTS[outcome]: count - in_bulk, f"bulk_{_COUNTS[outcome]}": in_bulk}
        grid[surface, week].counts.update(counts)
        grid[surface, week].reasons[reason].update(counts)


def count_decision_rates(grid: Grid, surfaces: Collection[int], weeks: Sequence[Week]) -> None:
    """Sum up the rates of decisions.

    An answer's entries tend to be decided alike, so these rates are clustered too.
    """
    by_answer = (
        decisions(surfaces, weeks)
        .filter(bulk=None)
        .values(
            place=F("surface"), week=week_index("made_at", weeks), request=F("entry__request_key")
        )
        .annotate(
            waited=Sum(Seconds("made_at") - Seconds("entry__opened_at")),
            **{name: Count("outcome", filter=Q(outcome=one)) for one, name in _COUNTS.items()},
        )
    )
    for surface, week, *outcomes, answers, waited in _count_alike(by_answer):
        figures = grid[surface, week]
        figures.seconds["to_decision"] += max(0.0, waited)
        for key, hits in zip(_RATES.values(), outcomes, strict=True):
            figures.sums[key] += Sums.of(hits, sum(outcomes), times=answers)


def _count_alike(by_answer: QuerySet[Any, Any]) -> list[tuple[Any, ...]]:
    """Group the rows of a grouped query, which the ORM cannot."""
    inner, parameters = by_answer.query.sql_with_params()
    alike = ", ".join(["place", "week", *_RATES])
    with connection.cursor() as cursor:
        cursor.execute(
            f"SELECT {alike}, COUNT(*), SUM(waited) FROM ({inner}) AS answers GROUP BY {alike}",
            parameters,
        )
        return list(cursor.fetchall())


def count_backlog(grid: Grid, surfaces: Collection[int], weeks: Sequence[Week]) -> None:
    """Return the entries that were open when each week ended."""
    ends = [weeks[0].start, *(week.end for week in weeks)]
    # Repairing an escalated entry moves `closed_at`, but it had left the queue before.
    escalations = _not_undone().filter(
        outcome=Outcome.ESCALATE, entry__state=Entry.State.REPAIRED, surface__in=surfaces
    )
    others = Entry.objects.filter(
        Q(closed_at=None) | Q(closed_at__gte=weeks[0].end),
        ~Exists(escalations.filter(entry=OuterRef("pk"))),
        surface__in=surfaces,
    )
    for surface, opened, left, count, oldest in (
        *_stays(others, "", "closed_at", ends),
        *_stays(escalations, "entry__", "made_at", ends),
    ):
        for week in range(opened, left):
            grid[surface, week].counts["backlog"] += count
            grid[surface, week].note_open(oldest)


def _stays(
    rows: QuerySet[Any], entry: str, left_at: str, ends: Sequence[datetime]
) -> list[tuple[Any, ...]]:
    """Count entries by the weeks in which they came and left.

    `entry` is the path from a row to one.
    """
    came = index_among(f"{entry}opened_at", ends)
    left = index_among(left_at, ends)  # Null falls through to the last index.
    grouped = rows.values_list("surface", came, left)
    return list(grouped.annotate(count=Count("*"), oldest=Min(f"{entry}given_at")))


def open_now(surfaces: Collection[int]) -> int:
    return Entry.objects.filter(state=Entry.State.OPEN, surface__in=surfaces).count()
