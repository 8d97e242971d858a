"""The repair rate of all failures, when reviewers read the worst and a random few.

Every entry has a random lot from 0 to 1, and a draw takes the open entry with the lowest. So after
a draw, all entries with lower lots have been decided, by a draw or in their turn. Those are a plain
random sample, and it includes the worst ones, which a sample of the leftovers would lack.
"""

from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from itertools import accumulate

from judges.statistics.clustered import Sums, effective_size, share_of
from judges.statistics.intervals import Rate, wilson_bounds


class Reach:
    """How far the draws in one group have got, from the time and the lot of each."""

    def __init__(self, draws: Iterable[tuple[datetime, float]] = ()) -> None:
        ordered = sorted(draws)
        self._times = [time for time, _ in ordered]
        self._highest = [*accumulate((lot for _, lot in reversed(ordered)), max, initial=0.0)][::-1]

    def since(self, opened_at: datetime) -> float:
        """Return the chance that an entry opened then is in the sample.

        It is, if its lot is no higher.
        """
        return self._highest[bisect_left(self._times, opened_at)]


@dataclass
class Failures:
    """Counts of entries, which add up over reasons, surfaces and weeks."""

    total: int = 0
    repaired: int = 0
    unread: int = 0
    # In groups that no draw has reached.
    unsampled_repaired: int = 0
    unsampled_decided: int = 0

    def __add__(self, other: "Failures") -> "Failures":
        pairs = zip(vars(self).values(), vars(other).values(), strict=True)
        return Failures(*(ours + theirs for ours, theirs in pairs))


def estimate(failures: Failures, sample: Sums) -> Rate | None:
    """Estimate the repair rate of all failures, read or not.

    `sample` is weighted to the entries that it stands for.

    Unread entries that it does not stand for widen the interval by all that they could add.
    """
    if not sample.n:
        return None
    rate = _cautious(sample)
    unknown = max(0.0, failures.total - sample.total - failures.unsampled_decided)
    repaired = (
        rate.value * (sample.total + unknown),
        rate.low * sample.total,
        rate.high * sample.total + unknown,
    )
    least, most = failures.repaired, failures.repaired + failures.unread
    value, low, high = (
        min(max(count + failures.unsampled_repaired, least), most) / failures.total
        for count in repaired
    )
    return Rate(value, low, high, rate.n)


def _cautious(sample: Sums) -> Rate:
    """Draws are few and their weights uneven, so the interval is corrected for both."""
    share = share_of(sample)
    size = min(effective_size(sample), sample.total**2 / sample.total_squared)
    low, _ = wilson_bounds(max(share - 0.5 / size, 0.0), size)
    _, high = wilson_bounds(min(share + 0.5 / size, 1.0), size)
    return Rate(share, low, high, sample.n)
