"""Find where claims and their markers stand in an answer's text."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, islice

from citations.markers import Handles, Marker, find_markers, read_markers
from citations.markers.spellings import is_prose
from citations.prose import Block, Kind, Prose
from citations.prose.masking import blank
from citations.records import Chunk, Citation, Claim, Span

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
    borrowed: tuple[Marker, ...] = ()  # Markers in another sentence that cite this one too.


class Locator:
    def __init__(
        self,
        text: str,
        claims: Sequence[Claim],
        chunks: Sequence[Chunk],
        handles: Handles | None = None,
    ) -> None:
        """Locate the claims.

        `handles` are those of the `chunks`, with the answer's prompt and its reading.
        """
        self._text = text
        self._chunks = handles or Handles(chunks)
        cited = dict.fromkeys(c.chunk_id for claim in claims for c in claim.citations)
        stand_ins = [Chunk("", chunk_id) for chunk_id in cited]
        self._handles = self._chunks if chunks else Handles(stand_ins, None, self._chunks.reading)
        self._taken: dict[tuple[str, tuple[str, ...]], set[Span]] = {}

    def place(self, claim: Claim) -> Place | None:
        names = tuple(citation.chunk_id for citation in claim.citations)
        if claim.span and any(citation.marker_spans for citation in claim.citations):
            own = self._markers_of([it for it in claim.citations if not it.by_paragraph])
            borrowed = self._markers_of([it for it in claim.citations if it.by_paragraph])
            spans = [claim.span, *(marker.span for marker in own)]
            covering = Span(min(at.start for at in spans), max(at.end for at in spans))
            return Place(covering, own, names, borrowed)
        span = claim.span or self._search(claim.text, names)
        if not span:
            return None
        first, last = (bisect_left(self.markers, at, key=lambda m: m.span.start) for at in span)
        markers = tuple(self.markers[first:last])
        span = Span(span.start, max([span.end, *(marker.span.end for marker in markers)]))
        written = list(dict.fromkeys(name for marker in markers for name in marker.handles))
        return Place(span, markers, tuple(self._as_written(name, written, names) for name in names))

    def paragraph(self, span: Span) -> int:
        """Return a number that is the same for all that stands in one paragraph or list."""
        return self._block_at(span).paragraph

    def can_end_paragraph(self, span: Span) -> bool:
        """Say whether a blank line after this sentence would start another paragraph."""
        return self.paragraph(span) not in self._lists

    def _block_at(self, span: Span) -> Block:
        blocks = self._read[0].blocks or [Block(span, Kind.TEXT, 0)]
        return blocks[min(bisect_right(blocks, span.start, key=_end), len(blocks) - 1)]

    def _markers_of(self, citations: list[Citation]) -> tuple[Marker, ...]:
        listed: dict[Span, list[Citation]] = {}
        for citation in citations:
            for span in citation.marker_spans:
                listed.setdefault(span, []).append(citation)
        return tuple(self._marker(span, listed[span]) for span in sorted(listed))

    def _marker(self, span: Span, citations: list[Citation]) -> Marker:
        """Return the marker as it reads today, if that agrees with the citations that were
        stored.
        """
        is_noun = is_prose(self._text[slice(*span)])
        read = self._by_span.get(span) or Marker(span, (), words=span if is_noun else None)
        chunks = {it.chunk_id: self._named_by(it) for it in citations}
        by_chunks = {named: name for name, named in chunks.items() if named}
        handles = tuple(
            name if name in chunks else by_chunks.get(named, name)
            for name, named in zip(read.handles, read.chunks, strict=True)
        )
        if set(handles) != set(chunks):
            handles, read = tuple(chunks), replace(read, names=())
        return replace(read, handles=handles, chunks=tuple(chunks[name] for name in handles))

    def _named_by(self, citation: Citation) -> tuple[int, ...]:
        if self._chunks.chunks and citation.named_chunks is not None:
            return citation.named_chunks
        found = self._chunks.find_labelled(citation.chunk_id)
        return found.chunks if found else ()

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
    def _read(self) -> tuple[Prose, list[Marker]]:
        return read_markers(self._text, self._handles)

    @cached_property
    def markers(self) -> list[Marker]:
        """List the text's markers. A stand-in for a chunk that was not given counts as no chunk."""
        found = self._read[1]
        return found if self._chunks.chunks else [_without_chunks(marker) for marker in found]

    @cached_property
    def _by_span(self) -> dict[Span, Marker]:
        return {marker.span: marker for marker in self.markers}

    @cached_property
    def _lists(self) -> set[int]:
        return {it.paragraph for it in self._read[0].blocks if it.is_item or it.kind != Kind.TEXT}

    @cached_property
    def _masked_text(self) -> str:
        return _masked(self._text, self.markers)

    @cached_property
    def _index(self) -> tuple[str, list[int], list[re.Match[str]]]:
        """Return the text's words on one line, where each starts on it, and where each came
        from.
        """
        tokens = list(_TOKEN.finditer(self._masked_text))
        words = [token[0].casefold() for token in tokens]
        starts = list(accumulate((len(word) + 1 for word in words), initial=0))
        return f" {' '.join(words)} ", starts, tokens


def _masked(text: str, markers: Sequence[Marker]) -> str:
    return blank(text, (m.span for m in markers if not is_prose(text[slice(*m.span)])), _MARK)


def _without_chunks(marker: Marker) -> Marker:
    return replace(marker, chunks=((),) * len(marker.handles))


def _end(block: Block) -> int:
    return block.span.end
