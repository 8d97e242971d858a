"""Choosing the score from which a judge passes."""

from collections.abc import Sequence
from itertools import groupby
from math import ceil

from judges.base import Thresholds
from judges.statistics.intervals import Z, wilson_bounds
from judges.statistics.judge_error import Estimate, Label, even_size


class TooFewLabelsError(ValueError):
    """The message says what is missing."""


def with_yes_at(yes: float, thresholds: Thresholds | None) -> Thresholds:
    partial = thresholds.partial if thresholds else None
    return Thresholds(yes, None if partial is None else min(yes, partial))


def fit_threshold(known: Estimate, labels: Sequence[Label], target: float) -> float:
    """Return the most lenient threshold whose false-pass rate has its upper bound within the
    target.

    `known` is the estimate from these labels. Fitting to the rate itself would miss the target half
    of the time.
    """
    if known.support is None:
        raise TooFewLabelsError("Fitting needs blind labels of both passes and failures.")
    weighted = _unsupported_scores(known, labels)
    size = even_size([weight for _, weight in weighted])
    needed = ceil(Z**2 * (1 - target) / target)
    if size < needed:
        raise TooFewLabelsError(
            f"Showing a false-pass rate under {target * 100:g}% takes about {needed} unsupported "
            f"labels in the fit, and those there are count as {int(size)}. "
            "Audit more, or allow a higher rate."
        )
    total, passed = sum(weight for _, weight in weighted), 0.0
    for score, tied in groupby(sorted(weighted, reverse=True), key=lambda item: item[0]):
        passed += sum(weight for _, weight in tied)
        if wilson_bounds(min(passed / total, 1.0), size)[1] > target:
            return _just_above(score, labels)
    raise ValueError("The target must be below 1.")


def _unsupported_scores(known: Estimate, labels: Sequence[Label]) -> list[tuple[float, float]]:
    """Scores with weights. The estimate says how much of the traffic is unsupported under each
    verdict; every label, decisions included, helps to show at which scores that lies."""
    weighted = []
    for verdict, stratum in known.strata.items():
        mass = stratum.weight * (1 - stratum.supported.value)
        found = [
            (label.score, label.weight)
            for label in labels
            if label.verdict == verdict and not label.supported and label.score is not None
        ]
        if mass > 0 and found:
            mean = sum(weight for _, weight in found) / len(found)
            weighted += [(score, mass * weight / mean / len(found)) for score, weight in found]
    return weighted


def _just_above(score: float, labels: Sequence[Label]) -> float:
    """Return the shortest number midway between this score and the next that any label has."""
    higher = (it.score for it in labels if it.score is not None and it.score > score)
    following = min(higher, default=score + 0.002)
    middle = (score + following) / 2
    rounded = (round(middle, digits) for digits in range(2, 16))
    return next((number for number in rounded if score < number <= following), following)
