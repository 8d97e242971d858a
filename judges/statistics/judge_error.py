"""A judge's error rates over traffic, from labels that cover its verdicts unevenly.

Each verdict's labels are weighted by that verdict's share of the traffic (Begg and Greenes).
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from math import hypot
from typing import NamedTuple

from citations.verdicts import USABLE_SUPPORT, Support
from judges.statistics import clustered
from judges.statistics.intervals import Rate, wilson_bounds

FAILURES = (Support.PARTIAL, Support.NO)


class Label(NamedTuple):
    verdict: Support  # The judge's.
    supported: bool  # The person's word.
    answer: Hashable  # Labels from one answer are not independent.
    blind: bool = True  # Else a reviewer's decision, which is neither blind nor random.
    weight: float = 1.0  # Below 1 where its kind was drawn more often than it occurs.
    score: float | None = None


class Traffic(NamedTuple):
    counts: Mapping[Support, float]  # Judged citations, by verdict.
    size: float  # How many independent citations they are worth.


class Share(NamedTuple):
    value: float
    size: float  # Effective. At zero nothing is known, and `value` is a guess.

    @property
    def bounds(self) -> tuple[float, float]:
        return wilson_bounds(self.value, self.size) if self.size else (0.0, 1.0)


class Stratum(NamedTuple):
    """The citations with one verdict."""

    weight: float  # Its share of the traffic.
    supported: Share
    labels: int
    blind: bool


@dataclass(frozen=True)
class Estimate:
    """A rate is None where it is not measured."""

    strata: Mapping[Support, Stratum] = field(default_factory=dict)
    traffic_size: float = 0.0
    support: Rate | None = None
    false_pass: Rate | None = None
    false_fail: Rate | None = None

    @property
    def provisional(self) -> bool:
        """Say whether some verdict that occurs has no blind labels."""
        return any(stratum.weight and not stratum.blind for stratum in self.strata.values())


def estimate(traffic: Traffic, labels: Iterable[Label]) -> Estimate:
    total = sum(traffic.counts.values())
    if not total:
        return Estimate()
    used = _by_verdict(labels)
    failures = [label for verdict in FAILURES for label in used[verdict]]
    guess = supported_share(failures).value
    strata = {
        verdict: Stratum(
            traffic.counts.get(verdict, 0) / total,
            supported_share(found) if found else Share(guess, 0),
            len(found),
            any(label.blind for label in found),
        )
        for verdict, found in used.items()
    }
    passing = strata[Support.YES].weight
    if (passing > 0 and not used[Support.YES]) or (passing < 1 and not failures):
        return Estimate(strata, traffic.size)
    return rates_of(strata, traffic.size)


def _by_verdict(labels: Iterable[Label]) -> dict[Support, list[Label]]:
    """Group the labels by verdict.

    Decisions stand in for a failing verdict until it has blind labels, but never for a pass.
    """
    found: dict[tuple[Support, bool], list[Label]] = defaultdict(list)
    for label in labels:
        found[label.verdict, label.blind].append(label)
    return {
        verdict: found[verdict, True] or (found[verdict, False] if verdict in FAILURES else [])
        for verdict in USABLE_SUPPORT
    }


def supported_share(labels: Sequence[Label]) -> Share:
    if not labels:
        return Share(0.0, 0.0)
    by_answer: dict[Hashable, list[Label]] = defaultdict(list)
    for label in labels:
        by_answer[label.answer].append(label)
    sums = clustered.add_up(map(_sums, by_answer.values()))
    size = min(clustered.effective_size(sums), even_size([label.weight for label in labels]))
    return Share(clustered.share_of(sums), size)


def _sums(labels: Sequence[Label]) -> clustered.Sums:
    hits = sum(label.weight for label in labels if label.supported)
    total = sum(label.weight for label in labels)
    return clustered.Sums(1, len(labels), hits, total, hits**2, hits * total, total**2)


def even_size(weights: Sequence[float]) -> float:
    """Say how many equal weights would tell as much (Kish)."""
    return sum(weights) ** 2 / sum(weight**2 for weight in weights) if weights else 0.0


def traffic_like(labels: Iterable[Label]) -> Traffic:
    """Return the traffic as the blind labels show it, for a judge that has seen little else."""
    blind = [label for label in labels if label.blind]
    counts = {v: sum(it.weight for it in blind if it.verdict == v) for v in USABLE_SUPPORT}
    return Traffic(counts, even_size([label.weight for label in blind]))


class _Table(NamedTuple):
    """Shares of all traffic."""

    true_pass: float
    false_pass: float
    false_fail: float
    true_fail: float


def _table(passing: float, partial: float, s_yes: float, s_partial: float, s_no: float) -> _Table:
    """Cross verdicts with the truth.

    `partial` is that verdict's share of the failures; each `s` is a share supported.
    """
    sound = partial * s_partial + (1 - partial) * s_no
    unsound = partial * (1 - s_partial) + (1 - partial) * (1 - s_no)
    failing = 1 - passing
    return _Table(passing * s_yes, passing * (1 - s_yes), failing * sound, failing * unsound)


def rates_of(strata: Mapping[Support, Stratum], traffic_size: float) -> Estimate:
    yes, partial, no = (strata[verdict] for verdict in USABLE_SUPPORT)
    failing = partial.weight + no.weight
    shares = [
        Share(yes.weight, traffic_size),
        Share(partial.weight / failing if failing else 0.0, traffic_size * failing),
        *(stratum.supported for stratum in (yes, partial, no)),
    ]
    n = yes.labels + partial.labels + no.labels
    return Estimate(
        strata,
        traffic_size,
        support=_mover(lambda t: (t.true_pass + t.false_fail, sum(t)), shares, n),
        false_pass=_mover(lambda t: (t.false_pass, t.false_pass + t.true_fail), shares, n),
        false_fail=_mover(lambda t: (t.false_fail, t.false_fail + t.true_pass), shares, n),
    )


def _mover(
    fraction: Callable[[_Table], tuple[float, float]], shares: Sequence[Share], n: int
) -> Rate | None:
    """Move one share at a time to its Wilson bounds, and combine how far the rate moves."""
    values = [share.value for share in shares]
    part, whole = fraction(_table(*values))
    if whole <= 0:
        return None
    value = part / whole
    falls, rises = [], []
    for index, share in enumerate(shares):
        moved = [value]
        for bound in share.bounds:
            varied = [*values[:index], bound, *values[index + 1 :]]
            part, whole = fraction(_table(*varied))
            moved += [part / whole] if whole > 0 else [0.0, 1.0]
        falls.append(value - min(moved))
        rises.append(max(moved) - value)
    return Rate(value, max(0.0, value - hypot(*falls)), min(1.0, value + hypot(*rises)), n)
