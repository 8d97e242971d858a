"""The figures that go by when the answer was given."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from django.db.models import Count, F, FloatField, Q, QuerySet, Sum
from django.db.models.functions import Cast

from citations.verdicts import Support
from judges.statistics.clustered import Sums
from judges.statistics.trends import Crossed
from reviewqueue.models import Entry, Judgement
from reviewqueue.models.reports import AnswerTally
from reviewqueue.queries.reports.figures import SUPPORT_OF_VERIFIED, Figures, Grid
from reviewqueue.queries.reports.weeks import Week, week_index, within

# A rate's columns, and whether only a sample of the answers has them.
_RATES = {
    "provenance_pass_rate": ("verified", "checked", False),
    "support_pass_rate": ("supported", "judged", True),
    SUPPORT_OF_VERIFIED: ("verified_supported", "verified_judged", True),
    "citation_coverage": ("cited_claims", "claims", False),
    "unsupported_claim_rate": ("unsupported_claims", "judged_claims", True),
}
_JUDGES = ("judge_version", "last_judge_version")
_COUNTS = (
    *(column for hits, total, _ in _RATES.values() for column in (hits, total)),
    *("unverified", "pending", "errors"),
)
_CROSSED = [
    (first, second)
    for first in ("verified", "checked")
    for second in ("verified_supported", "verified_judged")
]


def tallies(surfaces: Collection[int], weeks: Sequence[Week]) -> QuerySet[AnswerTally]:
    return AnswerTally.objects.filter(within("given_at", weeks), surface__in=surfaces)


def sums_for(hits: str, total: str) -> dict[str, Any]:
    """Return the aggregates that `read_sums` reads."""
    return {
        f"with_{total}": Count("weight", filter=Q(**{f"{total}__gt": 0})),
        f"sum_{hits}": Sum(hits),
        f"sum_{total}": Sum(total),
        **_products([(hits, hits), (hits, total), (total, total)]),
    }


def read_sums(row: Mapping[str, Any], hits: str, total: str) -> Sums:
    n = row[f"sum_{total}"]
    squares = row[f"{hits}_by_{hits}"], row[f"{hits}_by_{total}"], row[f"{total}_by_{total}"]
    return Sums(row[f"with_{total}"], n, row[f"sum_{hits}"], n, *squares)


def _products(pairs: Sequence[tuple[str, str]]) -> dict[str, Any]:
    # As floats, because an integer product may overflow.
    return {f"{a}_by_{b}": Sum(Cast(a, FloatField()) * F(b)) for a, b in pairs}


def count_answers(grid: Grid, surfaces: Collection[int], weeks: Sequence[Week]) -> None:
    aggregates = {f"sum_{name}": Sum(name) for name in _COUNTS} | _products(_CROSSED)
    for hits, total, _ in _RATES.values():
        aggregates |= sums_for(hits, total)
    rows = (
        tallies(surfaces, weeks)
        .values("surface", "weight", *_JUDGES, week=week_index("given_at", weeks))
        .annotate(
            answers=Count("*"),
            answers_judged=Count("check_seconds"),
            checking=Sum("check_seconds", default=0.0),
            **aggregates,
        )
    )
    for row in rows:
        _add_answers(grid[row["surface"], row["week"]], row)


def _add_answers(figures: Figures, row: Mapping[str, Any]) -> None:
    for key, (hits, total, is_sampled) in _RATES.items():
        figures.sums[key] += read_sums(row, hits, total).weighted(
            row["weight"] if is_sampled else 1
        )
    crossed = Crossed(*(row[f"{a}_by_{b}"] for a, b in _CROSSED))
    figures.crossed = figures.crossed.plus(crossed, row["weight"])
    figures.counts.update({name: row[f"sum_{name}"] for name in _COUNTS})
    figures.counts.update(answers=row["answers"], answers_judged=row["answers_judged"])
    figures.seconds["checking"] += row["checking"]
    figures.judge_versions |= {row[name] for name in _JUDGES if row[name]}


def count_entries(grid: Grid, surfaces: Collection[int], weeks: Sequence[Week]) -> None:
    rows = (
        Entry.objects.filter(Entry.STANDING, within("given_at", weeks), surface__in=surfaces)
        .annotate(week=week_index("given_at", weeks))
        .values_list("surface", "week", "reason")
        .annotate(count=Count("*"), aside=Count("state", filter=Q(state=Entry.State.SET_ASIDE)))
    )
    for surface, week, reason, count, aside in rows:
        grid[surface, week].reasons[reason].update(entries=count, set_aside=aside)
        grid[surface, week].counts.update(entries=count, set_aside=aside)


def count_judge_calls(grid: Grid, surfaces: Collection[int], weeks: Sequence[Week]) -> None:
    """Return every call made for an answer: verdicts, hints at the cause and checks of repairs.

    A stored score that was read against a new threshold took no call, no time and no tokens.
    """
    rows = (
        Judgement.objects.filter(within("answer__given_at", weeks), answer__surface__in=surfaces)
        .exclude(score__isnull=False, seconds=0, input_tokens=None)
        .values(surface=F("answer__surface"), week=week_index("answer__given_at", weeks))
        .annotate(
            judge_calls=Count("*"),
            judge_errors=Count("support", filter=Q(support=Support.ERROR)),
            metered_calls=Count("input_tokens"),
            spent=Sum("seconds"),
            tokens_in=Sum("input_tokens", default=0),
            tokens_out=Sum("output_tokens", default=0),
        )
    )
    for row in rows:
        figures = grid[row["surface"], row["week"]]
        figures.seconds["judge_calls"] += row["spent"]
        figures.counts.update(
            judge_calls=row["judge_calls"],
            judge_errors=row["judge_errors"],
            metered_calls=row["metered_calls"],
            input_tokens=row["tokens_in"],
            output_tokens=row["tokens_out"],
        )
