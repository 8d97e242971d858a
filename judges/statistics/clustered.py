"""Rates over traffic, where the citations of one answer tend to fail together.

For each answer let `total` be its citations and `hits` those that count towards the rate, both
times the answer's weight. The interval needs only sums of these, which SQL can give.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from math import isclose

from judges.statistics.intervals import Rate, Z, wilson_bounds


@dataclass(frozen=True, slots=True)
class Sums:
    answers: int = 0  # Those with at least one citation.
    n: int = 0  # Citations, unweighted.
    hits: float = 0.0
    total: float = 0.0
    hits_squared: float = 0.0
    hits_by_total: float = 0.0
    total_squared: float = 0.0

    @classmethod
    def of(cls, hits: int, n: int, weight: float = 1.0, times: int = 1) -> "Sums":
        """One answer, or `times` alike, as a query grouped by hits, n and weight gives them."""
        if not n:
            return cls()
        y, x = hits * weight, n * weight
        return cls(
            times, times * n, times * y, times * x, times * y * y, times * y * x, times * x * x
        )

    def __add__(self, other: "Sums") -> "Sums":
        """The two must be about different answers."""
        return Sums(
            self.answers + other.answers,
            self.n + other.n,
            self.hits + other.hits,
            self.total + other.total,
            self.hits_squared + other.hits_squared,
            self.hits_by_total + other.hits_by_total,
            self.total_squared + other.total_squared,
        )


def add_up(parts: Iterable[Sums]) -> Sums:
    return sum(parts, Sums())


def clustered(sums: Sums) -> Rate | None:
    """The weighted rate with its Wilson interval; None when there is nothing to count."""
    if not sums.n:
        return None
    share = share_of(sums)
    return Rate(share, *wilson_bounds(share, effective_size(sums)), sums.n)


def share_of(sums: Sums) -> float:
    return 1.0 if isclose(sums.hits, sums.total, rel_tol=1e-12) else sums.hits / sums.total


def effective_size(sums: Sums) -> float:
    """How many independent citations would tell as much. Never more than there are."""
    share = share_of(sums)
    worst = sums.total**2 / sums.total_squared  # Were each answer to pass or fail as a whole.
    if sums.answers < 2 or share in (0.0, 1.0):  # Nothing shows how citations move together.
        return worst
    residuals = sums.hits_squared - 2 * share * sums.hits_by_total + share**2 * sums.total_squared
    freedom = sums.answers - 1
    variance = residuals / sums.total**2 * sums.answers / freedom
    size = min(share * (1 - share) / variance, sums.n) if variance > 0 else sums.n
    # A variance from few answers is itself unsure (Korn and Graubard).
    return max(size * (Z / _student(freedom)) ** 2, min(size, worst))


def _student(freedom: int) -> float:
    """Student's t for a 95% interval, by the Cornish-Fisher expansion."""
    first = (Z**3 + Z) / 4
    second = (5 * Z**5 + 16 * Z**3 + 3 * Z) / 96
    third = (3 * Z**7 + 19 * Z**5 + 17 * Z**3 - 15 * Z) / 384
    return Z + first / freedom + second / freedom**2 + third / freedom**3
