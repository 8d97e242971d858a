"""Two rates together: their product, and the change from one to the other.

Both combine the rates' own Wilson bounds (MOVER), which holds up near 0 and 1.
"""

from math import hypot, sqrt
from typing import NamedTuple

from judges.statistics.clustered import Sums, clustered, share_of, squared_residuals
from judges.statistics.intervals import Rate


class Change(NamedTuple):
    value: float
    low: float
    high: float

    @property
    def rose(self) -> bool:
        """Say whether the rate rose by more than chance explains."""
        return self.low > 0

    @property
    def fell(self) -> bool:
        return self.high < 0


class Crossed(NamedTuple):
    """For two rates over the same answers: sums of the first's counts times the second's."""

    hits_by_hits: float = 0.0
    hits_by_total: float = 0.0
    total_by_hits: float = 0.0
    total_by_total: float = 0.0

    def plus(self, other: "Crossed", weight: float = 1.0) -> "Crossed":
        return Crossed(*(ours + theirs * weight for ours, theirs in zip(self, other, strict=True)))


def change(before: Rate | None, after: Rate | None) -> Change | None:
    """Compare two rates that were measured on different answers."""
    if not before or not after:
        return None
    value = after.value - before.value
    down = hypot(after.value - after.low, before.high - before.value)
    up = hypot(after.high - after.value, before.value - before.low)
    return Change(value, value - down, value + up)


def has_gone_soft(pass_rate: Change | None, repair_rate: Change | None) -> bool:
    return bool(pass_rate and repair_rate and pass_rate.rose and repair_rate.fell)


def both(first: Sums, second: Sums, crossed: Crossed) -> Rate | None:
    """Return the rate of passing two gates, where `second` is about what passed the first."""
    one, two = clustered(first), clustered(second)
    if not one or not two:
        return one if one and not one.value else None  # Nothing passed, so nothing passed both.
    value, linked = one.value * two.value, _correlation(first, second, crossed)

    def margin(bound_one: float, bound_two: float) -> float:
        a, b = (bound_one - one.value) * two.value, (bound_two - two.value) * one.value
        return sqrt(max(0.0, a * a + b * b + 2 * linked * a * b))

    low = max(value - margin(one.low, two.low), one.low * two.low)
    high = value + margin(one.high, two.high) or one.high * two.high
    return Rate(value, low, min(high, one.high * two.high), one.n)


def _correlation(first: Sums, second: Sums, crossed: Crossed) -> float:
    """Measure how far the two gates fail together.

    An answer that does badly at one gate tends to do badly at the other.
    """
    p, q = share_of(first), share_of(second)
    spread = sqrt(squared_residuals(first) * squared_residuals(second))
    together = crossed.hits_by_hits - q * crossed.hits_by_total
    together -= p * (crossed.total_by_hits - q * crossed.total_by_total)
    return min(1.0, max(0.0, together / spread)) if spread > 1e-6 else 0.0
