from collections.abc import Sequence
from math import ceil, floor, sqrt
from statistics import median
from typing import NamedTuple

from judges.statistics.intervals import Z


class Median(NamedTuple):
    value: float
    low: float | None  # Both are None where the values are too few for an interval.
    high: float | None
    n: int


def median_of(values: Sequence[float]) -> Median | None:
    """Return the median, with a 95% interval that assumes nothing of the distribution."""
    if not (n := len(values)):
        return None
    ranked, reach = sorted(values), Z * sqrt(n) / 2
    first, last = floor(n / 2 - reach + 0.5), ceil(n / 2 + reach + 0.5)
    if first < 1 or last > n:
        return Median(median(ranked), None, None, n)
    return Median(median(ranked), ranked[first - 1], ranked[last - 1], n)
