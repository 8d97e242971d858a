"""The support pass rate by what may explain it, and the week's causes."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from django.db.models import Count

from judges.statistics.clustered import Sums
from reviewqueue.models import Cause, Entry, Surface, User
from reviewqueue.queries.causes import causes_for, on_surface
from reviewqueue.queries.reports import traffic
from reviewqueue.queries.reports.weeks import Week, week_index, within

RANK = "rank"
TITLES = {
    "chunking_strategy": "Chunking strategy",
    RANK: "Retrieval rank",
    "model": "Answer model",
    "assembly_version": "Assembly version",
    "producing_agent": "Agent",
}
_COLUMNS = tuple(name for name in TITLES if name != RANK)
_BANDS = {1: "1", 2: "2", 3: "3", 5: "4–5", 10: "6–10"}  # By their last rank.
_LAST_BAND = "11+"
RANK_BANDS = (*_BANDS.values(), _LAST_BAND, "")
_TOP_CAUSES = 5

Breakdowns = dict[str, dict[str, Sums]]  # By name and value. The value "" was not recorded.


def rank_band(rank: int | None) -> str:
    if rank is None:
        return ""
    return next((band for last, band in _BANDS.items() if rank <= last), _LAST_BAND)


def write_ranks(counts: Mapping[str, tuple[int, int]]) -> str:
    """Encode the supported and judged citations of each band for `AnswerTally.ranks`."""
    return " ".join(f"{band}:{hits}:{n}" for band, (hits, n) in sorted(counts.items()))


def _read_ranks(text: str) -> Iterator[tuple[str, int, int]]:
    for part in text.split():
        band, hits, n = part.split(":")
        yield band, int(hits), int(n)


def support_by(
    surfaces: Sequence[Surface], weeks: Sequence[Week]
) -> dict[tuple[int | None, Week], Breakdowns]:
    """Break the support rate down, by surface id and week. The id None stands for all."""
    found: dict[tuple[int | None, Week], Breakdowns] = defaultdict(
        lambda: {name: defaultdict(Sums) for name in TITLES}
    )
    if not weeks:
        return found
    judged = traffic.tallies([surface.pk for surface in surfaces], weeks).filter(judged__gt=0)
    judged = judged.annotate(week=week_index("given_at", weeks))

    def add(surface: int, week: int, name: str, value: str, sums: Sums) -> None:
        found[surface, weeks[week]][name][value] += sums
        found[None, weeks[week]][name][value] += sums

    by_columns = judged.values("surface", "week", "weight", *_COLUMNS)
    for row in by_columns.annotate(**traffic.sums_for("supported", "judged")):
        sums = traffic.read_sums(row, "supported", "judged").weighted(row["weight"])
        for name in _COLUMNS:
            add(row["surface"], row["week"], name, row[name], sums)
    by_ranks = judged.values_list("surface", "week", "weight", "ranks")
    for surface, week, weight, ranks, answers in by_ranks.annotate(answers=Count("*")):
        for band, hits, n in _read_ranks(ranks):
            add(surface, week, RANK, band, Sums.of(hits, n, weight, answers))
    return found


def in_order(name: str, values: Mapping[str, Sums]) -> list[tuple[str, Sums]]:
    """Ranks from the top, and the others by size."""
    if name == RANK:
        return [(band, values[band]) for band in RANK_BANDS if band in values]
    return sorted(values.items(), key=lambda item: (-item[1].n, item[0]))


@dataclass
class Causes:
    """As they stand now."""

    open: int
    regressed: int  # These are among the open ones.
    fixed: int
    busiest: list[tuple[Cause, int]]  # With their entries from the week's answers.


def causes_in(user: User, surface: Surface | None, week: Week) -> Causes:
    causes = causes_for(user).filter(merged_into=None)
    entries = Entry.objects.filter(user.scope(), Entry.STANDING, cause__isnull=False)
    if surface:
        entries = entries.filter(surface=surface)
        causes = on_surface(causes, [surface])
    states = dict(causes.values_list("state").annotate(count=Count("*")).order_by())
    linked = entries.filter(within("given_at", [week])).values_list("cause")
    top = dict(linked.annotate(count=Count("*")).order_by("-count", "cause")[:_TOP_CAUSES])
    named = Cause.objects.select_related("owner").in_bulk(top)
    return Causes(
        sum(states.get(state, 0) for state in Cause.LIVE),
        states.get(Cause.State.REGRESSED, 0),
        states.get(Cause.State.FIXED, 0),
        [(named[pk], count) for pk, count in top.items()],
    )
