"""A judge against the labels of a fixed set of pairs, and people against each other."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from citations.verdicts import Support
from judges.base import Judgement
from judges.statistics.intervals import Rate, wilson

PRECISION_TARGET, RECALL_TARGET = 0.90, 0.85


class Tried(NamedTuple):
    label: Support
    verdict: Support
    score: float | None = None
    seconds: float = 0.0
    tokens: int | None = None

    @classmethod
    def of(cls, label: Support, said: Judgement) -> "Tried":
        tokens = (said.input_tokens or 0) + (said.output_tokens or 0)
        return cls(label, said.support, said.score, said.seconds, tokens or None)


@dataclass(frozen=True)
class Scorecard:
    """`partial` is a failure, as a label and as a verdict. Errors are in no rate."""

    n: int  # Pairs, errors included.
    errors: int
    false_pass_rate: Rate | None
    false_fail_rate: Rate | None
    balanced_accuracy: float | None
    auc: float | None
    failure_precision: Rate | None
    failure_recall: Rate | None
    kappa: float | None
    passed_partial: Rate | None  # The false-pass rate of each unsupported label.
    passed_no: Rate | None
    seconds_per_pair: float | None
    tokens_per_pair: float | None

    @property
    def error_share(self) -> float | None:
        return self.errors / self.n if self.n else None


def scorecard(tried: Sequence[Tried]) -> Scorecard:
    judged = [it for it in tried if it.verdict != Support.ERROR]
    passes = Counter(it.label for it in judged if it.verdict == Support.YES)
    fails = Counter(it.label for it in judged if it.verdict != Support.YES)
    missed, caught = passes.total() - passes[Support.YES], fails.total() - fails[Support.YES]
    false_pass = wilson(missed, missed + caught)
    false_fail = wilson(fails[Support.YES], fails[Support.YES] + passes[Support.YES])
    return Scorecard(
        n=len(tried),
        errors=len(tried) - len(judged),
        false_pass_rate=false_pass,
        false_fail_rate=false_fail,
        balanced_accuracy=(
            1 - (false_pass.value + false_fail.value) / 2 if false_pass and false_fail else None
        ),
        auc=auc([(it.score, it.label == Support.YES) for it in judged if it.score is not None]),
        failure_precision=wilson(caught, fails.total()),
        failure_recall=wilson(caught, missed + caught),
        kappa=kappa([(it.label == Support.YES, it.verdict == Support.YES) for it in judged]),
        passed_partial=wilson(passes[Support.PARTIAL], (passes + fails)[Support.PARTIAL]),
        passed_no=wilson(passes[Support.NO], (passes + fails)[Support.NO]),
        seconds_per_pair=_mean([it.seconds for it in tried if it.seconds]),
        tokens_per_pair=_mean([it.tokens for it in tried if it.tokens is not None]),
    )


def _mean(values: Sequence[float]) -> float | None:
    return sum(values) / len(values) if values else None


def auc(scored: Sequence[tuple[float, bool]]) -> float | None:
    """Return the chance that a supported pair outscores an unsupported one. A tie counts half."""
    wins, below = 0.0, 0
    for _, tied in groupby(sorted(scored), key=lambda item: item[0]):
        counts = Counter(supported for _, supported in tied)
        wins += counts[True] * (below + counts[False] / 2)
        below += counts[False]
    matches = below * (len(scored) - below)
    return wins / matches if matches else None


def kappa(opinions: Sequence[tuple[Hashable, Hashable]]) -> float | None:
    """Return Cohen's kappa, or None where both always say one same thing, which chance explains."""
    n = len(opinions)
    first, second = Counter(a for a, _ in opinions), Counter(b for _, b in opinions)
    by_chance = sum(count * second[opinion] for opinion, count in first.items())
    if by_chance == n * n:
        return None
    return (n * sum(a == b for a, b in opinions) - by_chance) / (n * n - by_chance)
