"""The part of a prompt that counts as evidence, as one normalised text."""

from bisect import bisect_right
from collections.abc import Sequence
from typing import NamedTuple

from citations.normalise import LINE_HYPHEN, Mapped, normalise
from citations.provenance.finder import Finder, occurrences
from citations.provenance.quotes import Quote
from citations.provenance.turns import Turn, turns_of
from citations.provenance.words import stands_alone
from citations.records import Chunk, Prompt, Span

ASSISTANT_ROLES = ("assistant", "model", "ai")
_SHORTEST_QUESTION = 4  # Anything shorter could be a label.
_MOST_GROWTH = 3  # Normalising makes three characters of "…", and no more of any other.


class Part(NamedTuple):
    message_index: int
    offset: int  # Where `original` begins in its message.
    original: str


class Context:
    """Messages are parted by a line end, which normalised text never holds."""

    def __init__(self, prompt: Prompt, question: str, chunks: Sequence[Chunk] = ()) -> None:
        self.prompt = prompt
        is_string = not (prompt.is_chat or prompt.context_span)
        self._turns = turns_of(prompt.as_sent, chunks) if is_string else []
        self.parts = _parts(prompt, self._turns)
        self.starts, texts, start = [], [], 0
        for part in self.parts:
            texts.append(normalise(part.original))
            self.starts.append(start)
            start += len(texts[-1]) + 1
        self.hyphenated = "\n".join(texts)
        self.text = self.hyphenated.replace(LINE_HYPHEN, "-")
        self.finder = Finder(self.text)
        self._question = question
        self._questions: list[Span] | None = None
        self._outside: list[tuple[str, str]] | None = None
        self._mapped: dict[int, Mapped] = {}

    @property
    def questions(self) -> list[Span]:
        """Locate the question. A chunk may repeat it, so it is not simply cut out."""
        if self._questions is None:
            self._questions = [] if self.prompt.context_span else self._find_questions()
        return self._questions

    def in_question(self, start: int, end: int) -> bool:
        if end - start > _MOST_GROWTH * len(self._question):
            return False
        index = bisect_right(self.questions, (start, len(self.text))) - 1
        return index >= 0 and end <= self.questions[index].end

    def part_at(self, at: int) -> int:
        return bisect_right(self.starts, at) - 1

    def message_around(self, at: int) -> tuple[int, int]:
        following = bisect_right(self.starts, at)
        end = self.starts[following] - 1 if following < len(self.starts) else len(self.text)
        return self.starts[following - 1], end

    def outside(self, quote: Quote) -> str:
        """Names the place outside the context that holds the quote, if there is one."""
        if self._outside is None:
            self._outside = [(name, normalise(text)) for name, text in self._outside_texts()]
        return next((name for name, text in self._outside if quote.find(text)), "")

    def to_original(self, start: int, end: int) -> tuple[Part, Span]:
        """Return the part that holds this stretch of the text, and its place in `Part.original`."""
        index = self.part_at(start)
        if index not in self._mapped:
            self._mapped[index] = Mapped(self.parts[index].original)
        shift = self.starts[index]
        return self.parts[index], self._mapped[index].to_original(start - shift, end - shift)

    def _find_questions(self) -> list[Span]:
        question = normalise(self._question).replace(LINE_HYPHEN, "-")
        if len(question) < _SHORTEST_QUESTION:
            return []
        return [
            Span(at, at + len(question))
            for at in occurrences(self.text, question)
            if stands_alone(self.text, at, at + len(question))
        ]

    def _outside_texts(self) -> list[tuple[str, str]]:
        messages = self.prompt.messages
        if span := self.prompt.context_span:
            text = messages[0].text
            return [
                ("the text before the context", text[: span.start]),
                ("the text after the context", text[span.end :]),
            ]
        outside = [("the question", self._question)]
        if not self._question and any(message.role == "tool" for message in messages):
            outside = [("the question", turn.text) for turn in messages if turn.role == "user"]
        kept = {part.message_index for part in self.parts}
        for index, message in enumerate(messages):
            if index not in kept:
                outside.append(("an earlier assistant turn", message.text))
        for (start, end), is_assistants in self._turns:
            if is_assistants:
                outside.append(("an earlier assistant turn", messages[0].text[start:end]))
        return outside


def _parts(prompt: Prompt, turns: list[Turn]) -> list[Part]:
    if turns:
        spans = (turn.span for turn in turns if not turn.is_assistants)
        return [Part(0, start, prompt.as_sent[start:end]) for start, end in spans]
    if span := prompt.context_span:
        return [Part(0, span.start, prompt.messages[0].text[span.start : span.end])]
    return [
        Part(index, 0, message.text)
        for index, message in enumerate(prompt.messages)
        if message.role not in ASSISTANT_ROLES
    ]
