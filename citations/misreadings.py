"""Signs that a run of answers was read with the wrong settings."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from citations.records import Answer


class Hint(NamedTuple):
    """One likely misreading, with the setting that mends it."""

    finding: str  # A whole sentence, with its counts.
    request_id: str  # The answer that the example comes from.
    example: str  # The users' own text.
    setting: str  # A field of `Reading`.
    value: str

    @property
    def flag(self) -> str:
        return "--" + self.setting.replace("_", "-")


@dataclass
class Signs:
    """Counts over any number of answers, in bounded memory. Failure records are passed over."""

    answers: int = 0
    without_citation: int = 0
    counts: dict[str, int] = field(default_factory=dict)
    examples: dict[str, list[str]] = field(default_factory=dict)  # A request id and a text.

    def add(self, answer: Answer) -> None:
        if not answer.imported:
            self.answers += 1
            self.without_citation += not any(claim.citations for claim in answer.claims)

    def include(self, other: "Signs") -> None:
        self.answers += other.answers
        self.without_citation += other.without_citation

    def hints(self) -> list[Hint]:
        return []

    def as_json(self) -> dict[str, Any]:
        """What `Signs(**json)` takes back."""
        return vars(self).copy()
