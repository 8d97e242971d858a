"""The chance that a failure is a real fault, from its reason and its score.

A logistic model with a term for each reason and a slope for each scorer. A score counts by its rank
among that scorer's scores, so its scale does not matter, and the slope finds its direction.
"""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from math import exp, log
from typing import NamedTuple

from citations.reasons import Gate, ReasonCode, describe

OUTSIDE = "outside:"  # Starts the name of a checker whose scores may run either way.

# Guesses at the share of each check's failures that are real, until decisions tell.
_USUAL_BY_GATE = {Gate.PROVENANCE: 0.8, Gate.NUMBERS: 0.6, Gate.SUPPORT: 0.35, Gate.COVERAGE: 0.3}
_USUAL_BY_REASON: dict[str, float] = {
    ReasonCode.NO_SUPPORT: 0.45,
    ReasonCode.JUDGE_ERROR: 0.15,
    ReasonCode.DUPLICATE_CITATION: 0.1,
}
_USUAL_SLOPE = -2.5  # Our own judges give the chance of support.
# How far, in log odds, the surface, a reason and a slope are expected to be from those guesses.
_SPREADS = (1.0, 1.0, 3.0)
_QUANTILES = 20
_MOST_TERMS = 40  # Of each sort. Rarer reasons and scorers keep the guesses.
_NEWTON_STEPS = 30


class Failure(NamedTuple):
    reason: str
    scorer: str = ""
    score: float | None = None


@dataclass(frozen=True)
class Chances:
    """What was learnt, as differences from the guesses. Every field is plain JSON."""

    shift: float = 0.0
    reasons: dict[str, float] = field(default_factory=dict)
    slopes: dict[str, float] = field(default_factory=dict)
    quantiles: dict[str, list[float]] = field(default_factory=dict)

    def of(self, failure: Failure) -> float:
        return 1 / (1 + exp(-self.log_odds(failure)))

    def log_odds(self, failure: Failure) -> float:
        reason, scorer = failure.reason, failure.scorer
        usual = _USUAL_BY_REASON.get(reason) or _USUAL_BY_GATE.get(describe(reason).gate, 0.5)
        slope = self.slopes.get(scorer, 0.0) + (0 if scorer.startswith(OUTSIDE) else _USUAL_SLOPE)
        learnt = self.shift + self.reasons.get(reason, 0.0)
        return log(usual / (1 - usual)) + learnt + slope * self.place(failure)

    def place(self, failure: Failure) -> float:
        """Return the score's rank, from -0.5 to 0.5. No score counts as a middling one."""
        if (score := failure.score) is None:
            return 0.0
        marks = self.quantiles.get(failure.scorer, [0.0, 1.0])
        below, above = bisect_left(marks, score), bisect_right(marks, score)
        if below < above:
            rank = (below + above - 1) / 2
        elif 0 < below < len(marks):
            low, high = marks[below - 1 : below + 1]
            rank = below - 1 + (score - low) / (high - low)
        else:
            rank = max(below - 1, 0)
        return rank / (len(marks) - 1) - 0.5


def fit(decided: Sequence[tuple[Failure, bool]], failures: Iterable[Failure]) -> Chances:
    """Learn from failures that were found real or not. `failures` show the range of the scores."""
    import numpy as np  # Only the job that fits needs it.

    guesses = Chances(quantiles=_quantiles([*failures, *(failure for failure, _ in decided)]))
    if not decided:
        return guesses
    reasons = _commonest(failure.reason for failure, _ in decided)
    scorers = _commonest(one.scorer for one, _ in decided if one.scorer in guesses.quantiles)
    terms = np.array(
        [
            [1, *(one.reason == reason for reason in reasons)]
            + [guesses.place(one) * (one.scorer == scorer) for scorer in scorers]
            for one, _ in decided
        ]
    )
    start = np.array([guesses.log_odds(failure) for failure, _ in decided])
    real = np.array([is_real for _, is_real in decided])
    pull = 1 / np.repeat(_SPREADS, (1, len(reasons), len(scorers))) ** 2
    weights = np.zeros(len(pull))
    for _ in range(_NEWTON_STEPS):
        chance = 1 / (1 + np.exp(-start - terms @ weights))
        curve = (terms.T * chance * (1 - chance)) @ terms + np.diag(pull)
        step = np.linalg.solve(curve, terms.T @ (real - chance) - pull * weights)
        weights += step / max(1.0, np.abs(step).max())  # A long step can overshoot.
    shift, *rest = weights.tolist()
    by_scorer = dict(zip(scorers, rest[len(reasons) :], strict=True))
    return Chances(shift, dict(zip(reasons, rest, strict=False)), by_scorer, guesses.quantiles)


def _commonest(names: Iterable[str]) -> list[str]:
    return [name for name, _ in Counter(names).most_common(_MOST_TERMS)]


def _quantiles(failures: Sequence[Failure]) -> dict[str, list[float]]:
    scores = defaultdict(list)
    for failure in failures:
        if failure.score is not None:
            scores[failure.scorer].append(failure.score)
    found = {}
    for scorer in _commonest(one.scorer for one in failures if one.score is not None):
        ranked = sorted(scores[scorer])
        found[scorer] = [ranked[(len(ranked) - 1) * n // _QUANTILES] for n in range(_QUANTILES + 1)]
    return found
