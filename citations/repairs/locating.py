"""Find where claims and their markers stand in an answer's text."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, islice

from citations.markers import Handles, Marker, find_markers
from citations.markers.spellings import is_prose
from citations.prose.masking import blank
from citations.records import Chunk, Claim, Span

_TOKEN = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|[^\W_\u3040-\u30ff\u3400-\u9fff]+")
_MOST_OCCURRENCES = 100
_MARK = "\0"
_SPACED_MARKERS = rf"(?:[ ,]*+{_MARK}++)*+"
_CLOSING = re.compile(
    rf"""[%"”’')*_]*+{_SPACED_MARKERS}(?:[.!?。！？]++["”’)*_]*+{_SPACED_MARKERS})?"""
)


@dataclass(frozen=True, slots=True)
class Place:
    span: Span
    markers: tuple[Marker, ...]
    names: tuple[str, ...]  # For each of the claim's citations, its handle in those markers.


class Locator:
    def __init__(self, text: str, claims: Sequence[Claim], chunks: Sequence[Chunk]) -> None:
        self._text = text
        self._chunks = Handles(chunks)
        cited = dict.fromkeys(c.chunk_id for claim in claims for c in claim.citations)
        self._handles = Handles(chunks or [Chunk("", chunk_id) for chunk_id in cited])
        self._taken: dict[tuple[str, tuple[str, ...]], set[Span]] = {}

    def place(self, claim: Claim) -> Place | None:
        names = tuple(citation.chunk_id for citation in claim.citations)
        if claim.span and any(citation.marker_spans for citation in claim.citations):
            return Place(_covering(claim), _own_markers(claim), names)
        span = claim.span or self._search(claim.text, names)
        if not span:
            return None
        first, last = (bisect_left(self._markers, at, key=lambda m: m.span.start) for at in span)
        markers = tuple(self._markers[first:last])
        span = Span(span.start, max([span.end, *(marker.span.end for marker in markers)]))
        written = list(dict.fromkeys(name for marker in markers for name in marker.handles))
        return Place(span, markers, tuple(self._as_written(name, written, names) for name in names))

    def _as_written(self, name: str, written: list[str], cited: tuple[str, ...]) -> str:
        chunk = self._chunks.chunk(name)
        for other in written:
            if other == name or (chunk and self._chunks.chunk(other) is chunk):
                return other
        # A failure record gives the chunk's id, and its text a marker that we cannot look up.
        is_only = len(written) == len(cited) == 1 and not self._chunks.chunk(written[0])
        return written[0] if is_only else name

    def _search(self, claim: str, cited: tuple[str, ...]) -> Span | None:
        """Compare words alone, since a claim may lack the text's markers, emphasis or wrapping."""
        bare = _masked(claim, find_markers(claim, self._handles))
        words = [word.casefold() for word in _TOKEN.findall(bare)]
        found = list(islice(self._occurrences(words), _MOST_OCCURRENCES)) if words else []
        if not found:
            return None
        # Best is a sentence's start, and for a repeated claim, one not yet taken.
        taken = self._taken.setdefault((claim, cited), set())
        start, end = min(found, key=lambda at: (at in taken, not self._starts_sentence(at.start)))
        taken.add(Span(start, end))
        while start and self._text[start - 1] in "*_\"“‘'($€£¥¿¡":
            start -= 1
        closing = _CLOSING.match(self._masked_text, end)
        return Span(start, closing.end() if closing else end)

    def _occurrences(self, words: list[str]) -> Iterator[Span]:
        line, starts, tokens = self._index
        needle = f" {' '.join(words)} "
        at = -1
        while (at := line.find(needle, at + 1)) >= 0:
            first = bisect_left(starts, at)
            yield Span(tokens[first].start(), tokens[first + len(words) - 1].end())

    def _starts_sentence(self, start: int) -> bool:
        last = self._masked_text[max(0, start - 20) : start].rstrip(f" *_{_MARK}")[-1:]
        return not last.isalnum() and last != ","

    @cached_property
    def _markers(self) -> list[Marker]:
        return find_markers(self._text, self._handles)

    @cached_property
    def _masked_text(self) -> str:
        return _masked(self._text, self._markers)

    @cached_property
    def _index(self) -> tuple[str, list[int], list[re.Match[str]]]:
        """The text's words on one line, where each starts on it, and where each came from."""
        tokens = list(_TOKEN.finditer(self._masked_text))
        words = [token[0].casefold() for token in tokens]
        starts = list(accumulate((len(word) + 1 for word in words), initial=0))
        return f" {' '.join(words)} ", starts, tokens


def _masked(text: str, markers: Sequence[Marker]) -> str:
    return blank(text, (m.span for m in markers if not is_prose(text[slice(*m.span)])), _MARK)


def _own_markers(claim: Claim) -> tuple[Marker, ...]:
    handles: dict[Span, list[str]] = {}
    for citation in claim.citations:
        for span in citation.marker_spans:
            handles.setdefault(span, []).append(citation.chunk_id)
    return tuple(Marker(span, tuple(names)) for span, names in sorted(handles.items()))


def _covering(claim: Claim) -> Span:
    spans = [span for citation in claim.citations for span in citation.marker_spans]
    spans += [claim.span] if claim.span else []
    return Span(min(span.start for span in spans), max(span.end for span in spans))
