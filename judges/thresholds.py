"""From a score to a verdict, with no model."""

from citations.verdicts import Support
from judges.base import Thresholds


def verdict_for(score: float, thresholds: Thresholds) -> Support:
    """The verdict that a scoring judge gives, or would have given, under these thresholds."""
    if score >= thresholds.yes:
        return Support.YES
    return Support.PARTIAL if score >= thresholds.partial else Support.NO
