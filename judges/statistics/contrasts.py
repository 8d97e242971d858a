"""Whether failures are much more common in one part of the traffic than in the rest.

Parts are compared within a surface, because surfaces differ in length, policy and difficulty.
Logged traffic is counted in citations. Where only failures are known they stand in for the
traffic, so that the comparison is of one kind's share among them.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from math import log
from typing import NamedTuple

Conditions = Mapping[str, str]
Stratum = tuple[str, bool]

LEAST_ANSWERS = 5
PLACES = ("source_id", "chunk_id")  # These differ within an answer.


class Row(NamedTuple):
    """One failure, or `size` citations of logged traffic."""

    fields: Conditions
    logged: bool
    answer: int = 0
    size: int = 1
    judged: bool = False

    def has(self, conditions: Conditions) -> bool:
        return all(self.fields.get(name) == value for name, value in conditions.items())


@dataclass(frozen=True)
class Contrast:
    hits: int
    size: int
    other_hits: int
    other_size: int
    expected: float  # Hits, had this part failed as often as the rest.
    evidence: float  # A log likelihood ratio, discounted for failures that share an answer.
    logged: bool  # The sizes are citations, not failures.

    @property
    def excess(self) -> float:
        return self.hits - self.expected

    @property
    def sharpness(self) -> float:
        """Return a score that is high when these failures are common here and rare elsewhere."""
        lift = self.hits / (self.expected + self.size / self.other_size)
        return lift * self.hits / (self.other_hits + 1)


class Spread:
    """How rows spread over the values of one field, in each stratum."""

    def __init__(self, rows: Iterable[Row], field: str) -> None:
        self.by_value: dict[str, Counter[Stratum]] = defaultdict(Counter)
        self.total: Counter[Stratum] = Counter()
        for row in rows:
            value = row.fields.get(field, "")
            if value or field not in PLACES:  # An invented source is in no part of the corpus.
                stratum = ("" if field == "surface" else row.fields["surface"], row.logged)
                self.by_value[value][stratum] += row.size
                self.total[stratum] += row.size

    def of(self, values: Collection[str] | None) -> Counter[Stratum]:
        """Count the rows that have these values, by stratum. None counts all rows."""
        if values is None:
            return self.total
        return sum((self.by_value.get(value, Counter()) for value in values), Counter())


class Comparison:
    """Failures of one kind against the traffic they came from, by one field."""

    def __init__(self, failures: Sequence[Row], traffic: Spread, field: str) -> None:
        self.traffic, self.hits = traffic, Spread(failures, field)
        self.answers: dict[str, Counter[int]] = defaultdict(Counter)
        for row in failures:
            self.answers[row.fields.get(field, "")][row.answer] += 1
        self.clustering = clustering(Counter(row.answer for row in failures))

    @property
    def frequent(self) -> list[str]:
        return [v for v, answers in self.answers.items() if v and len(answers) >= LEAST_ANSWERS]

    def contrast(self, value: str, among: Collection[str] | None = None) -> Contrast | None:
        """Compare one value with the rest of `among`, or return None when there is no rest."""
        sizes, all_sizes = self.traffic.of([value]), self.traffic.of(among)
        hits, all_hits = self.hits.of([value]), self.hits.of(among)
        tables = {
            s: (hits[s], sizes[s], all_hits[s] - hits[s], all_sizes[s] - sizes[s]) for s in all_hits
        }
        usable = {s: t for s, t in tables.items() if t[0] <= t[1] > 0 and t[2] <= t[3] > 0}
        if not usable:
            return None
        a, n, b, m = (sum(column) for column in zip(*usable.values(), strict=True))
        by_chance = sum(n * (a + b) / (n + m) for a, n, b, m in usable.values())
        shared = max(self.clustering, clustering(self.answers[value]))
        return Contrast(
            *(a, n, b, m),
            expected=sum(n * b / m for _, n, b, m in usable.values()),
            evidence=_log_ratio(a, n, b, m, by_chance) / shared,
            logged=all(logged for _, logged in usable),
        )


def clustering(per_answer: Counter[int]) -> float:
    """Say how many failures share an answer with a given failure, itself included."""
    return sum(count**2 for count in per_answer.values()) / max(1, per_answer.total())


def _log_ratio(a: int, n: int, b: int, m: int, by_chance: float) -> float:
    seen = (a, n - a, b, m - b)
    expected = (by_chance, n - by_chance, a + b - by_chance, m - (a + b - by_chance))
    return sum(o * log(o / e) for o, e in zip(seen, expected, strict=True) if o > 0 and e > 0)
