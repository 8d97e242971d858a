"""Where an answer's sentences, list items, headings and table rows stand."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from citations.claims.stops import MARK, cuts_in
from citations.claims.stops import boundaries as boundaries  # Also released from here.
from citations.markers import Handles, Marker, read_markers
from citations.markers.finding import within
from citations.markers.removal import GAP, close_gaps
from citations.markers.spellings import is_prose
from citations.prose import Block, Kind, Prose
from citations.prose.markup import markup_spans
from citations.prose.masking import blank, literal_spans
from citations.records import Span

_MARKUP = "\ufdd1"  # Stands where markup stood. Unicode reserves it for such private use.
_CLOSING_EMPHASIS = re.compile(r"(?<=[.!?。！？])[*_]{1,3}")
_ADDRESS = re.compile(r"https?://[^\s\x1f)]++(?<![.!?])|https?://[^\s\x1f)]+(?=[.!?])")
_MARKER_AS_SUBJECT = re.compile(rf"(?<=[.!?] ){MARK}++(?= [a-z]+ )")
_NUMBERING = re.compile(r"\s*\d{1,2}[.)]\s*")
_WORD = re.compile(r"[^\W_]")
_LINE_BREAK = re.compile(r"\n{2,}+")


class Sentence(NamedTuple):
    span: Span
    is_heading: bool = False
    paragraph: int = 0
    is_quotation: bool = False
    is_item: bool = False


def sentence_spans(text: str) -> list[Span]:
    """Return the sentences and list items of a text, each with the markers in or just after it."""
    return [sentence.span for sentence in Wording(*read_markers(text, Handles())).sentences()]


class Wording:
    """An answer's prose, with its markers and its markup told from its words."""

    def __init__(self, prose: Prose, markers: Sequence[Marker]) -> None:
        self._prose, self._markers = prose, markers
        notes = [marker.span for marker in markers if not (marker.words or marker.covers)]
        text = blank(prose.text.replace(MARK, " "), notes, MARK)
        self._markup = markup_spans(text)
        self._marked = blank(text, self._markup, _MARKUP)

    @classmethod
    def with_markers_at(cls, text: str, spans: Sequence[Span]) -> "Wording":
        """Read the wording of an answer whose provider says where its markers are."""
        markers = [Marker(at, (), words=at if is_prose(text[slice(*at)]) else None) for at in spans]
        prose, _ = read_markers(text, Handles())
        return cls(prose, [it for it in markers if prose.text[slice(*it.span)].strip()])

    def words(self, span: Span) -> str:
        """Return the text of a span without markup, markers, and words that only lead to a
        marker.
        """
        text = self._marked[span.start : span.end].replace(_MARKUP, "")
        if MARK not in text and not self._markup:
            return _LINE_BREAK.sub("\n", text)
        return _LINE_BREAK.sub("\n", close_gaps(re.sub(f"{MARK}+", GAP, text)))

    def markers_of(self, sentence: Sentence) -> Sequence[Marker]:
        return within(self._markers, sentence.span)

    def sentences(self) -> list[Sentence]:
        masked = self._masked()
        found: list[Sentence] = []
        waiting: int | None = None  # The start of markers that come before any words.
        for block in self._prose.blocks:
            for start, end in _pieces(masked, block):
                piece = self._marked[start:end].replace(MARK, "x").replace(_MARKUP, " ")
                span = Span(end - len(piece.lstrip()), start + len(piece.rstrip()))
                if _WORD.search(masked, start, end):
                    found.append(
                        _sentence(span.start if waiting is None else waiting, span.end, block)
                    )
                    waiting = None
                elif (
                    found
                    and (MARK in masked[start:end] or start > block.span.start)
                    and piece.strip()
                ):
                    found[-1] = found[-1]._replace(span=Span(found[-1].span.start, span.end))
                elif MARK in masked[start:end] and waiting is None:
                    waiting = span.start
        return [self._with_its_markup(sentence) for sentence in found] if self._markup else found

    def _masked(self) -> str:
        """Return the text with nothing left that could be taken for a full stop."""
        masked = blank(self._marked, literal_spans(self._marked), "X").replace(_MARKUP, " ")
        masked = _ADDRESS.sub(lambda found: "X" * len(found[0]), masked)
        masked = _MARKER_AS_SUBJECT.sub(lambda found: "X" * len(found[0]), masked)
        return _CLOSING_EMPHASIS.sub(lambda found: " " * len(found[0]), masked)

    def _with_its_markup(self, sentence: Sentence) -> Sentence:
        """Take in the tags and link brackets that open at its start or close at its end."""
        text, markup = self._prose.text, self._markup
        start, end = sentence.span
        at = bisect_left(markup, (start,))
        while (
            at and not text[markup[at - 1].end : start].strip(" ") and _opens(text, markup[at - 1])
        ):
            at -= 1
            start = markup[at].start
        at = bisect_left(markup, (end,))
        while at < len(markup) and markup[at].start == end and text.startswith(("</", "]("), end):
            end = markup[at].end
            at += 1
        return sentence._replace(span=Span(start, end))


def _opens(text: str, markup: Span) -> bool:
    return not text.startswith(("</", "](", "!["), markup.start) and text[markup.end - 2] != "/"


def _sentence(start: int, end: int, block: Block) -> Sentence:
    is_heading, is_quotation = block.kind is Kind.HEADING, block.kind is Kind.QUOTATION
    return Sentence(Span(start, end), is_heading, block.paragraph, is_quotation, block.is_item)


def _pieces(masked: str, block: Block) -> Iterator[Span]:
    first, last = block.span
    if block.kind is Kind.ROW or masked.startswith("|", first):
        yield block.span
        return
    text = masked[first:last]
    for start, end in pairwise(cuts_in(text)):
        if not _NUMBERING.fullmatch(text, start, end):
            yield Span(first + start, first + end)
