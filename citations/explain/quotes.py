"""A quote against its passage: where it stands, or how it differs."""

import re
from dataclasses import dataclass
from difflib import SequenceMatcher

from rapidfuzz import fuzz

from citations.normalise import LINE_HYPHEN, UNSPACED, Mapped
from citations.provenance.quotes import Quote
from citations.records import Span

_WORD = re.compile(rf"[^\W{UNSPACED}]+(?:[-.,'{LINE_HYPHEN}][^\W{UNSPACED}]+)*|\S")
_LEAST_LIKENESS = 50  # Of 100. Below this, unrelated English sentences score alike.
_LONGEST_COMPARED = 2000
_LONGEST_SEARCHED = 50_000


def find_quote(quote: str, passage: str) -> tuple[Span, ...]:
    """Return the quote's place in the passage: a span for each piece round an ellipsis, or none."""
    mapped = Mapped(passage)
    return tuple(mapped.to_original(*span) for span in Quote(quote).find(mapped.text))


@dataclass(frozen=True, slots=True)
class QuoteDiff:
    nearest: Span  # The stretch of the passage that is most like the quote.
    only_in_quote: tuple[Span, ...]  # In the quote.
    only_in_passage: tuple[Span, ...]  # In the passage, within `nearest`.


def diff_quote(quote: str, passage: str) -> QuoteDiff | None:
    """Return the words in which a quote differs from the passage; None if nothing there is like
    it.
    """
    quoted, source = Mapped(quote), Mapped(passage)
    window = _likest(quoted.text, source.text)
    if window is None:
        return None
    ours = list(_WORD.finditer(quoted.text, 0, _LONGEST_COMPARED))
    theirs = list(_WORD.finditer(source.text, *window))
    steps = SequenceMatcher(None, _keys(ours), _keys(theirs), autojunk=False).get_opcodes()
    if not any(step[0] == "equal" for step in steps):
        return None
    changes = [step[1:] for step in steps if step[0] != "equal"]
    # The window was generous: keep only as many words at each end as the quote has there.
    first, last = 0, len(theirs)
    if steps[0][0] != "equal":
        first = max(0, steps[0][4] - steps[0][2])
    if steps[-1][0] != "equal":
        last = min(last, steps[-1][3] + steps[-1][2] - steps[-1][1])
    lacking = (theirs[max(first, start) : min(last, end)] for _, _, start, end in changes)
    return QuoteDiff(
        _span_of(theirs[first:last], source),
        tuple(_span_of(ours[start:end], quoted) for start, end, _, _ in changes if start < end),
        tuple(_span_of(words, source) for words in lacking if words),
    )


def _likest(quote: str, text: str) -> Span | None:
    quote, offset = quote[:_LONGEST_COMPARED], 0
    if len(text) > _LONGEST_SEARCHED:
        hits = (text.find(quote[at : at + 16]) for at in range(0, len(quote), 16))
        offset = max(0, next((hit for hit in hits if hit >= 0), 0) - _LONGEST_COMPARED)
    searched = text[offset : offset + _LONGEST_SEARCHED]
    match = fuzz.partial_ratio_alignment(quote, searched, score_cutoff=_LEAST_LIKENESS)
    if not quote or match is None:
        return None
    margin = 20 + len(quote) // 4
    start, end = max(0, offset + match.dest_start - margin), offset + match.dest_end + margin
    return Span(start, min(len(text), end))


def _keys(words: list[re.Match[str]]) -> list[str]:
    return [word[0].casefold().replace(LINE_HYPHEN, "") for word in words]


def _span_of(words: list[re.Match[str]], mapped: Mapped) -> Span:
    return mapped.to_original(words[0].start(), words[-1].end())
