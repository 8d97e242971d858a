"""Signs that a run of answers was read with the wrong settings."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any, NamedTuple

from citations.markers import Handles
from citations.prose import read_prose
from citations.prose.masking import blank, literal_spans
from citations.records import Answer, Claim, Scope, Span

_SIGN = r"[^\w\s.,;!?。，'\"“”‘’*]"
# A name with signs round it, at the end of a clause.
_TOKEN = re.compile(
    rf"(?<![^\s.!?。])(?P<before>[^\W\d]{{0,12}}+{_SIGN}{{1,4}}+(?:[^\W\d]{{1,12}}+[ :=#]{{1,2}})?)"
    rf"(?P<name>\w(?:[\w./#=-]{{0,100}}\w)?)(?P<after>{_SIGN}{{0,4}}+)"
    r"(?=[.,;!?。，]|[ \t]*+$|\s{1,9}+[^\sa-z])",
    re.MULTILINE,
)
_AMOUNT = re.compile(r"\w{0,3}[$€£¥₹~≈<>±+−-]ID%?")
_FORM = "form:"
_MOST_FORMS = 20
_MOST_TOKENS = 200
_FEWEST = 2
_LONGEST_EXAMPLE = 160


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
        if answer.imported:
            return
        self.answers += 1
        self.without_citation += not any(claim.citations for claim in answer.claims)
        for signs in (_of_counting, _of_scope, _of_spelling):
            for sign, count, example in signs(answer):
                self._count(sign, count, [answer.request_id, example])

    def include(self, other: "Signs") -> None:
        self.answers += other.answers
        self.without_citation += other.without_citation
        for sign, count in other.counts.items():
            self._count(sign, count, other.examples[sign])

    def hints(self) -> list[Hint]:
        found = (self._counting(), self._scope(), self._spelling())
        return [hint for hint in found if hint]

    def as_json(self) -> dict[str, Any]:
        """Return what `Signs(**json)` takes back."""
        return vars(self).copy()

    def _count(self, sign: str, count: int, example: list[str]) -> None:
        if sign not in self.counts and len(self.counts) >= _MOST_FORMS + 5:
            rarest = min(self._forms(), key=self.counts.__getitem__)
            del self.counts[rarest], self.examples[rarest]
        self.counts[sign] = self.counts.get(sign, 0) + count
        self.examples.setdefault(sign, example)

    def _forms(self) -> list[str]:
        return [sign for sign in self.counts if sign.startswith(_FORM)]

    def _counting(self) -> Hint | None:
        cited = self.answers - self.without_citation
        zero, past = self.counts.get("zero", 0), self.counts.get("past", 0)
        if zero and 10 * zero >= cited:
            finding = f"{_answers(zero)} chunk 0, but chunks were counted from 1."
            return self._hint("zero", finding, "markers_from", "0")
        if past >= _FEWEST and 10 * past >= cited and "first" not in self.counts:
            finding = f"{_answers(past)} one chunk past the last, and none cites chunk 0."
            return self._hint("past", finding, "markers_from", "1")
        return None

    def _scope(self) -> Hint | None:
        followed, uncited = self.counts.get("followed", 0), self.counts.get("uncited", 0)
        if followed < _FEWEST or 2 * followed <= uncited:
            return None
        finding = (
            f"{followed:,} of {uncited:,} uncited claims have a marker later in their paragraph, "
            "which may be meant for them too."
        )
        return self._hint("followed", finding, "citation_scope", Scope.PARAGRAPH.value)

    def _spelling(self) -> Hint | None:
        sign = max(self._forms(), key=self.counts.__getitem__, default="")
        count = self.counts.get(sign, 0)
        if count < _FEWEST or 10 * count < self.without_citation:
            return None
        form = sign.removeprefix(_FORM)
        finding = f"{form} comes {count:,} times with a chunk's name, and was not read as a marker."
        return self._hint(sign, finding, "marker_form", form)

    def _hint(self, sign: str, finding: str, setting: str, value: str) -> Hint:
        request_id, example = self.examples[sign]
        return Hint(finding, request_id, example, setting, value)


_Sign = tuple[str, int, str]  # What was seen, how often, and an example.


def _of_counting(answer: Answer) -> Iterator[_Sign]:
    """Look for a number that names a chunk only if the count starts elsewhere."""
    from_zero = answer.reading.markers_from == 0
    cited = {it.chunk_id: claim for claim in reversed(answer.claims) for it in claim.citations}
    if from_zero and "0" in cited:
        yield "first", 1, ""
    sign, number, start = ("past", str(len(answer.chunks)), 1) if from_zero else ("zero", "0", 0)
    if number in cited and answer.chunks:
        readings = answer.reading, replace(answer.reading, markers_from=start)
        now, then = (Handles(answer.chunks, answer.prompt, it, answer.question) for it in readings)
        if not now.find(number) and then.find(number):
            claim = cited[number]
            at = next(it.marker_spans for it in claim.citations if it.chunk_id == number)
            yield sign, 1, _leading_to(answer.text, at[0]) if at else _start_of(claim)


def _of_scope(answer: Answer) -> Iterator[_Sign]:
    uncited = [claim for claim in answer.claims if not claim.citations]
    if uncited and not answer.reading.citation_scope:
        yield "uncited", len(uncited), ""
        if followed := [claim for claim in uncited if claim.marker_follows]:
            yield "followed", len(followed), _start_of(followed[0])


def _of_spelling(answer: Answer) -> Iterator[_Sign]:
    """Look for chunks' names in signs that were not read, in an answer with no citation."""
    if not answer.text or any(claim.citations for claim in answer.claims):
        return
    handles = Handles(answer.chunks, answer.prompt, answer.reading, answer.question)
    text = read_prose(answer.text).text
    text = blank(text, (span for span in literal_spans(text) if text[span.start] == "`"))
    forms: Counter[str] = Counter()
    examples: dict[str, str] = {}
    for token in islice(_TOKEN.finditer(text), _MOST_TOKENS):
        form = f"{token['before']}ID{token['after']}"
        if not _AMOUNT.fullmatch(form) and handles.find(token["name"]):
            forms[form] += 1
            examples.setdefault(form, _leading_to(answer.text, Span(*token.span())))
    yield from ((_FORM + form, count, examples[form]) for form, count in forms.most_common(3))


def _answers(count: int) -> str:
    return "1 answer cites" if count == 1 else f"{count:,} answers cite"


def _leading_to(text: str, marker: Span) -> str:
    words = text[max(0, marker.end - _LONGEST_EXAMPLE // 2) : marker.end].split()
    return (
        "…" + " ".join(words[1:] or words)
        if marker.end > _LONGEST_EXAMPLE // 2
        else " ".join(words)
    )


def _start_of(claim: Claim) -> str:
    text = " ".join(claim.text[: 2 * _LONGEST_EXAMPLE].split())
    return text if len(text) <= _LONGEST_EXAMPLE else text[:_LONGEST_EXAMPLE] + "…"
