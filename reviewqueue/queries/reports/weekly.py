"""The report: figures for each surface and week, each set against the weeks before it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property
from typing import Any

from django.db.models import Max, QuerySet
from django.utils import timezone

from judges.statistics import trends
from judges.statistics.intervals import Rate
from reviewqueue.errors import RefusedError
from reviewqueue.models import Decision, Entry, JudgeVersion, Surface, User
from reviewqueue.models.reports import AnswerTally
from reviewqueue.queries.accounts import surfaces_of
from reviewqueue.queries.reports import estimates, reviewing, traffic
from reviewqueue.queries.reports.definitions import BASELINE_WEEKS, END_TO_END, ESTIMATED
from reviewqueue.queries.reports.figures import ORDER_FREE, Figures, Grid
from reviewqueue.queries.reports.weeks import Week, weeks_near

MOST_WEEKS = 520

_COUNTERS = (
    *(traffic.count_answers, traffic.count_entries, traffic.count_judge_calls),
    *(reviewing.count_decisions, reviewing.count_decision_rates, reviewing.count_backlog),
    estimates.count_estimates,
)


@dataclass
class Line:
    """One week of one surface, or with no `surface` of all of them."""

    surface: Surface | None
    week: Week
    figures: Figures
    before: Sequence[Figures]  # The weeks that it is compared with, oldest first.
    judges: list[str]
    judge_changed: bool

    @cached_property
    def baseline(self) -> Figures:
        return Figures.of(self.before)

    def change(self, key: str) -> trends.Change | None:
        return trends.change(self.baseline.rate(key), self.figures.rate(key))

    @property
    def has_gone_soft(self) -> bool:
        return trends.has_gone_soft(self.change(END_TO_END.key), self.change(ORDER_FREE))

    @property
    def estimate(self) -> Rate | None:
        return self.figures.rate(ESTIMATED.key)

    @property
    def order_changed(self) -> bool:
        """Say whether the order of review differs from the last reviewed week's, so that rates
        cannot be compared.
        """
        earlier = next((week.order for week in reversed(self.before) if week.order), None)
        return bool(earlier and self.figures.order and earlier != self.figures.order)

    @property
    def backlog_age(self) -> timedelta | None:
        if not (oldest := self.figures.oldest_open):
            return None
        return max(min(self.week.end, timezone.now()) - oldest, timedelta())


@dataclass
class Report:
    surfaces: list[Surface]
    weeks: list[Week]
    by_surface: list[list[Line]]  # A line for every week, with data or not.
    overall: list[Line]

    def lines(self, overall: bool = False) -> Iterator[Line]:
        """Yield the lines that have data, by surface and then by week."""
        for series in (*self.by_surface, self.overall if overall else ()):
            yield from (line for line in series if line.figures.has_data)


def build(surfaces: Sequence[Surface], weeks: Sequence[Week]) -> Report:
    """Build the report. `weeks` are sorted, and any that is left out between them has no data."""
    if not weeks or not surfaces:
        return Report(list(surfaces), list(weeks), [], [])
    counted = [*(weeks[0] - 1).and_before(BASELINE_WEEKS), *weeks]
    grid: Grid = defaultdict(Figures)
    for count in _COUNTERS:
        count(grid, [surface.pk for surface in surfaces], counted)
    used = {pk for figures in grid.values() for pk in figures.judge_versions}
    names = {version.pk: str(version) for version in JudgeVersion.objects.filter(pk__in=used)}

    def series(surface: Surface | None, found: list[Figures], changes: list[bool]) -> list[Line]:
        by_week = dict(zip(counted, found, strict=True))
        return [
            Line(
                surface,
                week,
                figures,
                [by_week[w] for w in (week - 1).and_before(BASELINE_WEEKS) if w in by_week],
                [names[pk] for pk in sorted(figures.judge_versions)],
                changed,
            )
            for week, figures, changed in zip(counted, found, changes, strict=True)
        ][BASELINE_WEEKS:]

    found = [[grid[surface.pk, index] for index in range(len(counted))] for surface in surfaces]
    changes = [_judge_changes(figures) for figures in found]
    overall = series(
        None,
        [Figures.of(week) for week in zip(*found, strict=True)],
        [any(week) for week in zip(*changes, strict=True)],
    )
    return Report(list(surfaces), list(weeks), list(map(series, surfaces, found, changes)), overall)


def _judge_changes(found: Sequence[Figures]) -> list[bool]:
    """Return the weeks with two versions, or with one that the last judged week did not have."""
    changes = []
    last: set[int] = set()
    for figures in found:
        versions = figures.judge_versions
        changes.append(len(versions) > 1 or bool(last and versions - last))
        last = versions or last
    return changes


def chosen_surfaces(user: User, name: str = "") -> list[Surface]:
    """Return the named surface, or all that the user may see."""
    found = list(surfaces_of(user, name))
    if name and not found:
        raise RefusedError(f"There is no surface {name[:80]!r} among those that you may see.")
    return found


def chosen_weeks(
    surfaces: Sequence[Surface], last: str = "", count: int | None = None
) -> list[Week]:
    """List `count` weeks up to `last`, or with neither given, every week that has data."""
    if count is not None and not 1 <= count <= MOST_WEEKS:
        raise RefusedError(f"The number of weeks must be from 1 to {MOST_WEEKS}, not {count}.")
    if last or count:
        return (Week.read(last) if last else Week.current()).and_before(count or 1)
    return sorted({week for rows, field in _dated(surfaces) for week in weeks_near(rows, field)})


def latest_week(surfaces: Sequence[Surface]) -> Week:
    """Return the last week with data, which is the current one wherever there is traffic."""
    end = Week.current().end
    moments = [
        rows.filter(**{f"{field}__lt": end}).aggregate(last=Max(field))["last"]
        for rows, field in _dated(surfaces)
    ]
    return Week.of(max(filter(None, moments), default=timezone.now()))


def _dated(surfaces: Sequence[Surface]) -> list[tuple[QuerySet[Any], str]]:
    return [
        (AnswerTally.objects.filter(surface__in=surfaces), "given_at"),
        (Entry.objects.filter(surface__in=surfaces), "given_at"),
        (Decision.objects.filter(surface__in=surfaces, reverses=None), "made_at"),
    ]
