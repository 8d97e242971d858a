"""What the model is asked to read for a pair, and what it found."""

from dataclasses import dataclass
from typing import Self

from citations.numbers import missing_numbers
from judges.base import Pair
from judges.local.coverage import closest_sentences, coverage
from judges.local.model import EntailmentModel, Reading
from judges.local.windows import pieces, windows

MOST_WINDOWS = 16  # About 4,000 words.


@dataclass(frozen=True, slots=True)
class Evidence:
    """For one claim, or one part of a long claim."""

    whole: Reading  # Of the passage, or of its deciding window.
    close: Reading  # Of its closest sentences.
    coverage: float
    missing_numbers: tuple[str, ...]

    @property
    def entailment(self) -> float:
        return (self.whole.entailment + self.close.entailment) / 2

    @property
    def contradiction(self) -> float:
        """Score contradiction. Both readings must see it, since either alone often errs."""
        return min(self.whole.contradiction, self.close.contradiction)


@dataclass(frozen=True, slots=True)
class Plan:
    """The inputs for one claim, or one part of a long claim. Each fits the model."""

    windows: list[Pair]  # Those with most of the claim's words come first.
    close: Pair
    unread_windows: int

    @classmethod
    def make(cls, claim: str, passage: str, model: EntailmentModel) -> Self:
        room = model.room() - model.count(claim)

        def ranked_windows(text: str) -> list[str]:
            found = windows(text, room, model.count)
            return sorted(found, key=lambda window: -coverage(claim, window))

        ranked = ranked_windows(passage)
        read = ranked[:MOST_WINDOWS]
        close = ranked_windows(closest_sentences(claim, read))[0]
        return cls(
            [Pair(claim, text) for text in read], Pair(claim, close), len(ranked) - len(read)
        )

    @property
    def inputs(self) -> list[Pair]:
        return [*self.windows, self.close]

    def evidence(self, readings: dict[Pair, Reading]) -> Evidence:
        window = max(self.windows, key=lambda pair: readings[pair].entailment)
        if readings[window].entailment < 0.5:
            # With no support anywhere, the window on the claim's subject has most to say.
            window = self.windows[0]
        # Not the whole passage: one that is long enough holds every word.
        claim, text = window.claim, f"{window.passage}\n{self.close.passage}"
        numbers = missing_numbers(claim, [text])
        return Evidence(readings[window], readings[self.close], coverage(claim, text), numbers)


def claim_parts(claim: str, model: EntailmentModel) -> list[str]:
    """Return the claim, or for one that would leave the passage little room, its parts."""
    return [part for part in pieces(claim, model.room() // 2, model.count) if part.strip()]
