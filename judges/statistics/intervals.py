"""A rate with its 95% interval."""

from math import sqrt
from typing import NamedTuple

Z = 1.959964


class Rate(NamedTuple):
    value: float
    low: float
    high: float
    n: int


def wilson_bounds(share: float, size: float) -> tuple[float, float]:
    """Return the ends of Wilson's interval.

    `size` may be an effective sample size, and so a fraction.
    """
    centre = share + Z**2 / (2 * size)
    spread = Z * sqrt(share * (1 - share) / size + Z**2 / (4 * size**2))
    scale = 1 + Z**2 / size
    low, high = (centre - spread) / scale, (centre + spread) / scale
    return (0.0 if share <= 0 else low), (1.0 if share >= 1 else high)


def wilson(hits: int, n: int) -> Rate | None:
    """Return the rate of independent trials. With no trial it is not measured, so None."""
    return Rate(hits / n, *wilson_bounds(hits / n, n), n) if n else None
