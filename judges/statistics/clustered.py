"""Rates over traffic, where the citations of one answer tend to fail together.

For each answer let `total` be its citations and `hits` those that count towards the rate, both
times the answer's weight. The interval needs only sums of these, which SQL can give.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from math import isclose

from judges.statistics.intervals import Rate, wilson_bounds

_CAUTION = 1.0  # In answers that failed as a whole.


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
        """Make the sums for one answer, or for `times` answers with the same counts and weight."""
        if not n:
            return cls()
        y, x = hits * weight, n * weight
        return cls(
            times, times * n, times * y, times * x, times * y * y, times * y * x, times * x * x
        )

    def weighted(self, weight: float) -> "Sums":
        """Apply one weight to sums that have none yet."""
        return Sums(
            self.answers,
            self.n,
            self.hits * weight,
            self.total * weight,
            self.hits_squared * weight**2,
            self.hits_by_total * weight**2,
            self.total_squared * weight**2,
        )

    def __add__(self, other: "Sums") -> "Sums":
        """Add two sums, which must be about different answers."""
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
    """Return the weighted rate with its Wilson interval; None when there is nothing to count."""
    if not sums.n:
        return None
    share = share_of(sums)
    return Rate(share, *wilson_bounds(share, effective_size(sums)), sums.n)


def share_of(sums: Sums) -> float:
    return 1.0 if isclose(sums.hits, sums.total, rel_tol=1e-12) else sums.hits / sums.total


def effective_size(sums: Sums) -> float:
    """Say how many independent citations would tell as much. Never more than there are."""
    share = share_of(sums)
    least = sums.total**2 / sums.total_squared  # Were each answer to pass or fail as a whole.
    if sums.answers < 2 or share in (0.0, 1.0):  # Nothing shows how citations move together.
        return least
    per_trial = max(squared_residuals(sums) / sums.total**2 / (share * (1 - share)), 1 / sums.n)
    # A variance from few failures is usually too small, so it leans towards the worst case.
    evidence = sums.answers * min(share, 1 - share)
    cautious = (evidence * per_trial + _CAUTION / least) / (evidence + _CAUTION)
    return 1 / max(per_trial, cautious)


def squared_residuals(sums: Sums) -> float:
    """Say how far the answers' hits are from what the overall rate would give them."""
    share = share_of(sums)
    return max(
        0.0, sums.hits_squared - share * (2 * sums.hits_by_total - share * sums.total_squared)
    )
