"""From a score to a verdict, with no model."""

from citations.verdicts import Support
from judges.base import Thresholds

EVEN_ODDS = 0.5


def verdict_for(score: float, thresholds: Thresholds) -> Support:
    """Return the verdict that a scoring judge gives, or would have given, under these
    thresholds.
    """
    if score >= thresholds.yes:
        return Support.YES
    is_partial = thresholds.partial is not None and score >= thresholds.partial
    return Support.PARTIAL if is_partial else Support.NO


def verdict_under(thresholds: Thresholds | None, said: Support, score: float | None) -> Support:
    """Return the verdict of this score, or what the judge `said` if it has no score or
    threshold.
    """
    if not thresholds or score is None:
        return said
    if thresholds.partial is None and score < thresholds.yes:
        return Support.PARTIAL if said == Support.YES else said
    return verdict_for(score, thresholds)
