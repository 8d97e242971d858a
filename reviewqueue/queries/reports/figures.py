"""What is counted for a surface in a week. Figures add up, over surfaces and over weeks."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime

from judges.statistics import trends, unread
from judges.statistics.clustered import Sums, clustered
from judges.statistics.intervals import Rate
from reviewqueue.queries.reports.definitions import END_TO_END, ESTIMATED, PROVENANCE

SUPPORT_OF_VERIFIED = "support_among_provenance_passes"
ORDER_FREE = "repair_rate_in_any_order"


@dataclass
class Figures:
    sums: dict[str, Sums] = field(default_factory=lambda: defaultdict(Sums))  # By a rate's key.
    crossed: trends.Crossed = field(default_factory=trends.Crossed)
    counts: Counter[str] = field(default_factory=Counter)
    seconds: dict[str, float] = field(default_factory=lambda: defaultdict(float))
    reasons: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    judge_versions: set[int] = field(default_factory=set)
    oldest_open: datetime | None = None  # The answer of the oldest entry in the backlog.
    failures: unread.Failures = field(default_factory=unread.Failures)

    @classmethod
    def of(cls, parts: Iterable["Figures"]) -> "Figures":
        total = cls()
        for part in parts:
            for key, sums in part.sums.items():
                total.sums[key] += sums
            for key, seconds in part.seconds.items():
                total.seconds[key] += seconds
            for reason, counts in part.reasons.items():
                total.reasons[reason].update(counts)
            total.crossed = total.crossed.plus(part.crossed)
            total.failures += part.failures
            total.counts.update(part.counts)
            total.judge_versions |= part.judge_versions
            total.note_open(part.oldest_open)
        return total

    def note_open(self, given_at: datetime | None) -> None:
        self.oldest_open = min(filter(None, (self.oldest_open, given_at)), default=None)

    def rate(self, key: str) -> Rate | None:
        if key == END_TO_END.key:
            gates = self.sums[PROVENANCE.key], self.sums[SUPPORT_OF_VERIFIED]
            return trends.both(*gates, self.crossed)
        if key == ESTIMATED.key:
            return unread.estimate(self.failures, self.sums[key])
        return clustered(self.sums[key])

    @property
    def has_data(self) -> bool:
        return bool(self.counts["answers"] or self.reasons)

    @property
    def decisions(self) -> int:
        """Count the single decisions, which are the denominator of the repair rate."""
        return self.counts["accepts"] + self.counts["repairs"] + self.counts["escalations"]

    @property
    def order(self) -> str | None:
        """Say how most of the single decisions came to their reviewers."""
        if not self.decisions:
            return None
        return "priority" if 2 * self.counts["by_priority"] > self.decisions else "age"

    @property
    def bulk_decisions(self) -> int:
        return sum(self.counts[f"bulk_{name}"] for name in ("accepts", "repairs", "escalations"))

    @property
    def seconds_to_decision(self) -> float | None:
        return self._mean("to_decision", self.decisions)

    @property
    def check_seconds(self) -> float | None:
        return self._mean("checking", self.counts["answers_judged"])

    @property
    def judge_call_seconds(self) -> float | None:
        return self._mean("judge_calls", self.counts["judge_calls"])

    def tokens(self, way: str) -> int | None:
        """Count the tokens, or return None if calls were made and no judge said what they used."""
        is_known = self.counts["metered_calls"] or not self.counts["judge_calls"]
        return self.counts[f"{way}_tokens"] if is_known else None

    def _mean(self, key: str, count: int) -> float | None:
        return self.seconds[key] / count if count else None


Grid = dict[tuple[int, int], Figures]  # By surface id and index of the week; makes missing ones.
