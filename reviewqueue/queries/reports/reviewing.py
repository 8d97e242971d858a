"""The figures that go by when reviewers acted: decisions, and the backlog they left."""

from collections.abc import Collection, Sequence
from typing import Any, Literal

from django.db import connection
from django.db.models import Case, Count, F, Min, OuterRef, Q, QuerySet, Subquery, Sum, When
from django.db.models.functions import Coalesce

from judges.statistics.clustered import Sums
from reviewqueue.models import Decision, Entry, Outcome, User
from reviewqueue.queries.reports.figures import Grid
from reviewqueue.queries.reports.weeks import Seconds, Week, index_among, week_index, within

Kind = Literal["single", "bulk", "all"]

_COUNTS: dict[str, str] = {
    Outcome.ACCEPT: "accepts",
    Outcome.REPAIR: "repairs",
    Outcome.ESCALATE: "escalations",
}
_RATES = {"accepts": "accept_rate", "repairs": "repair_rate", "escalations": "escalation_rate"}


def _standing(surfaces: Collection[int], weeks: Sequence[Week]) -> QuerySet[Decision]:
    return Decision.objects.standing().filter(within("made_at", weeks), surface__in=surfaces)


def count_decisions(grid: Grid, surfaces: Collection[int], weeks: Sequence[Week]) -> None:
    rows = (
        _standing(surfaces, weeks)
        .annotate(week=week_index("made_at", weeks))
        .values_list("surface", "week", "reason", "outcome")
        .annotate(count=Count("*"), in_bulk=Count("bulk"))
    )
    for surface, week, reason, outcome, count, in_bulk in rows:
        counts = {_COUNTS[outcome]: count - in_bulk, f"bulk_{_COUNTS[outcome]}": in_bulk}
        grid[surface, week].counts.update(counts)
        grid[surface, week].reasons[reason].update(counts)


def count_decision_rates(grid: Grid, surfaces: Collection[int], weeks: Sequence[Week]) -> None:
    """An answer's entries tend to be decided alike, so these rates are clustered too."""
    by_answer = (
        _standing(surfaces, weeks)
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
    """The ORM cannot group the rows of a grouped query."""
    inner, parameters = by_answer.query.sql_with_params()
    alike = ", ".join(["place", "week", *_RATES])
    with connection.cursor() as cursor:
        cursor.execute(
            f"SELECT {alike}, COUNT(*), SUM(waited) FROM ({inner}) AS answers GROUP BY {alike}",
            parameters,
        )
        return list(cursor.fetchall())


def count_backlog(grid: Grid, surfaces: Collection[int], weeks: Sequence[Week]) -> None:
    """The entries that were open when each week ended."""
    # Repairing an escalated entry moves `closed_at`, but it had left the queue before.
    first_decided = Decision.objects.standing().filter(entry=OuterRef("pk")).order_by("pk")
    left_at = Case(
        When(
            Q(state=Entry.State.REPAIRED, cause__isnull=False),
            then=Coalesce(Subquery(first_decided.values("made_at")[:1]), "closed_at"),
        ),
        default="closed_at",
    )
    starts = [weeks[0].start, *(week.end for week in weeks)]
    entries = Entry.objects.filter(
        Q(closed_at=None) | Q(closed_at__gte=weeks[0].end),
        surface__in=surfaces,
        opened_at__lt=weeks[-1].end,
    )
    rows = (
        entries.alias(left_at=left_at)
        .annotate(
            opened=index_among("opened_at", starts),
            left=index_among("left_at", starts),  # Null falls through to the last index.
        )
        .values_list("surface", "opened", "left")
        .annotate(count=Count("*"), oldest=Min("given_at"))
    )
    for surface, opened, left, count, oldest in rows:
        for week in range(opened, left):
            grid[surface, week].counts["backlog"] += count
            grid[surface, week].note_open(oldest)


def decisions_in(
    user: User, week: Week, surface: str, kind: Kind, **equal: str
) -> QuerySet[Decision]:
    """The decisions behind a figure, newest first. Blank filters are left out."""
    wanted = {"surface__name": surface, **equal}
    found = Decision.objects.standing().filter(
        user.scope(),
        within("made_at", [week]),
        **{name: value for name, value in wanted.items() if value},
    )
    if kind != "all":
        found = found.filter(bulk__isnull=kind == "single")
    return found.select_related("entry", "reviewer", "surface").order_by("-pk")
