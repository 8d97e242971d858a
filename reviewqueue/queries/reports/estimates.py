"""The repair rate of all the failures that entered the queue in a week, read or not."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from datetime import datetime
from typing import Any

from django.db.models import Count, Min, Q, QuerySet
from django.db.models.functions import Coalesce, Floor

from judges.statistics.clustered import Sums, add_up
from judges.statistics.unread import Failures, Reach
from reviewqueue.models import Entry
from reviewqueue.models.queue import LOTS
from reviewqueue.queries.draws import reaches
from reviewqueue.queries.reports.definitions import ESTIMATED, REPAIR
from reviewqueue.queries.reports.figures import ORDER_FREE, Figures, Grid
from reviewqueue.queries.reports.weeks import DAY_SECONDS, Seconds, Week, week_index, within

_NEARLY_ALL_READ = 0.1  # With at most this share unread, the decided entries are the better sample.
_LARGEST_SAMPLE = 2_000  # Of one reason in one week.
_MOST_REASONS = 100  # In one week. Smaller ones count as unsampled.
_UNREAD, _REPAIRED = Q(state__in=Entry.UNDECIDED), Q(state=Entry.State.REPAIRED)
_DAY = Floor(Seconds("opened_at") / DAY_SECONDS)


class _Group:
    """One reason's entries on one surface in one week."""

    def __init__(self, reach: Reach, opened_from: datetime) -> None:
        self.reach, self.opened_from, self.failures = reach, opened_from, Failures()
        # By day: the lowest lot that was set aside. No draw could get past it.
        self.ceilings: dict[int, float] = {}

    def chance(self, opened_at: datetime | None = None, day: int | None = None) -> float:
        """Return the chance that an entry is in the sample, by default the highest one."""
        most = min(_LARGEST_SAMPLE / self.failures.total, 1.0)
        if self.failures.unread <= _NEARLY_ALL_READ * self.failures.total:
            return most
        ceiling = 1.0 if day is None else self.ceilings.get(day, 1.0)
        return min(most, self.reach.since(opened_at or self.opened_from), ceiling)

    def add_to(self, figures: Figures, sample: Sums) -> None:
        failures = self.failures
        decided = failures.total - failures.unread
        if not sample.n:
            failures.unsampled_repaired, failures.unsampled_decided = failures.repaired, decided
        else:
            is_nearly_read = failures.unread <= _NEARLY_ALL_READ * failures.total
            stood_for = decided if is_nearly_read else failures.total
            figures.sums[ESTIMATED.key] += sample.weighted(stood_for / sample.total)
        figures.failures += failures


def count_estimates(grid: Grid, surfaces: Collection[int], weeks: Sequence[Week]) -> None:
    """Call after the decisions are counted."""
    ordered = {place[0] for place, figures in grid.items() if figures.counts["by_priority"]}
    reach = reaches(ordered, weeks[0].start) if ordered else {}
    for (surface, index), groups in _groups(surfaces if ordered else [], weeks, reach).items():
        has_draws = any(group.reach.since(weeks[index].start) for group in groups.values())
        is_sampled = has_draws or grid[surface, index].counts["by_priority"]
        samples = _samples(surface, weeks[index], groups) if is_sampled else {}
        for reason, group in groups.items():
            group.add_to(grid[surface, index], samples.get(reason, Sums()))
    for figures in grid.values():
        figures.sums[ORDER_FREE] = _order_free(figures)


def _order_free(figures: Figures) -> Sums:
    """Return the week's repair rate as reading by age would have given it, at the same weight."""
    if not figures.counts["by_priority"]:
        return figures.sums[REPAIR.key]
    sample = figures.sums[ESTIMATED.key]
    return sample.weighted(figures.decisions / sample.total) if sample.n else sample


def _failures(surfaces: Collection[int], weeks: Sequence[Week]) -> QuerySet[Entry]:
    entries = Entry.objects.filter(within("opened_at", weeks), surface__in=surfaces)
    return entries.exclude(state__in=(Entry.State.SUPERSEDED, Entry.State.ERASED))


def _groups(
    surfaces: Collection[int], weeks: Sequence[Week], reach: dict[tuple[int, str], Reach]
) -> dict[tuple[int, int], dict[str, _Group]]:
    rows = (
        _failures(surfaces, weeks)
        .values_list("surface", week_index("opened_at", weeks), "reason", _DAY)
        .annotate(
            total=Count("*"),
            repaired=Count("pk", filter=_REPAIRED),
            unread=Count("pk", filter=_UNREAD),
            ceiling=Min("claim_key", filter=Q(state=Entry.State.SET_ASIDE)),
        )
    )
    found: dict[tuple[int, int], dict[str, _Group]] = defaultdict(dict)
    for surface, index, reason, day, *counts, ceiling in rows:
        new = _Group(reach[surface, reason], weeks[index].start)
        group = found[surface, index].setdefault(reason, new)
        group.failures += Failures(*counts)
        if ceiling is not None:
            group.ceilings[int(day)] = ceiling / LOTS
    return found


def _samples(surface: int, week: Week, groups: dict[str, _Group]) -> dict[str, Sums]:
    """Sum up the drawn decisions by reason. Entries that one decision closed count as one trial."""
    largest = sorted(groups, key=lambda reason: -groups[reason].failures.total)[:_MOST_REASONS]
    within_reach = Q(pk__in=[])
    for reason in largest:
        within_reach |= Q(reason=reason, claim_key__lte=int(groups[reason].chance() * LOTS) - 1)
    original = Coalesce("decision__repeat_of", "decision")
    rows = _failures([surface], [week]).filter(within_reach, ~_UNREAD)
    clusters: dict[str, dict[int, Counter[Any]]] = defaultdict(lambda: defaultdict(Counter))
    columns = ("reason", "opened_at", _DAY, "claim_key", "state", original)
    for reason, opened_at, day, key, state, decision in rows.values_list(*columns):
        if key / LOTS <= (chance := groups[reason].chance(opened_at, int(day))):
            is_repaired = state == Entry.State.REPAIRED
            clusters[reason][decision].update({"total": 1 / chance, "hits": is_repaired / chance})
    return {
        reason: add_up(_one_trial(it["hits"], it["total"]) for it in found.values())
        for reason, found in clusters.items()
    }


def _one_trial(hits: float, total: float) -> Sums:
    return Sums(1, 1, hits, total, hits**2, hits * total, total**2)
