"""An answer's chunks: which one a citation names, and which ones hold a quote."""

from bisect import bisect_right
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate

from citations.normalise import LINE_HYPHEN, normalise
from citations.provenance.finder import Finder
from citations.provenance.quotes import Quote, without_dashes
from citations.provenance.vocabulary import Vocabulary
from citations.records import Answer, Chunk, Citation


class Retrieved:
    def __init__(self, answer: Answer) -> None:
        self.chunks = answer.chunks
        self._answer = answer
        self._texts: dict[int, str] = {}
        self._by_id: dict[str, list[int]] = {}
        self._by_marker: dict[str, list[int]] = {}
        for index, chunk in enumerate(self.chunks):
            if chunk.chunk_id:
                self._by_id.setdefault(chunk.chunk_id, []).append(index)
            if chunk.marker:
                self._by_marker.setdefault(_bare(chunk.marker), []).append(index)
        self._numbered: bool | None = None
        self._joined: tuple[Finder, list[int]] | None = None

    def text(self, index: int) -> str:
        """Normalised on first use: most checks read only the cited chunk."""
        if index not in self._texts:
            self._texts[index] = normalise(self.chunks[index].text)
        return self._texts[index]

    def placed_text(self, index: int) -> str:
        """The text as `Context.text` would spell it."""
        return self.text(index).replace(LINE_HYPHEN, "-")

    def named(self, citation: Citation) -> Sequence[int]:
        """The chunks that a citation may mean. Several can share an id."""
        if self._answer.imported:
            return (0,)  # A failure record brings the cited chunk and no other.
        named = self.with_handle(citation.chunk_id)
        if source := citation.source_id:
            return [index for index in named if _is_from(self.chunks[index], source)]
        return named

    def with_handle(self, handle: str) -> Sequence[int]:
        if named := self._by_id.get(handle) or self._by_marker.get(_bare(handle)):
            return named
        return self._by_id.get(_bare(handle)) or self._nth(_bare(handle))

    def is_handle(self, word: str) -> bool:
        return word in self._by_id or word in self._by_marker

    def handles(self, index: int) -> list[str]:
        """What the prompt may have labelled this chunk with."""
        chunk = self.chunks[index]
        handles = [_bare(chunk.marker)] if chunk.marker else []
        # The model saw markers, so one outranks another chunk's equal id.
        if chunk.chunk_id and chunk.chunk_id not in self._by_marker:
            handles.append(chunk.chunk_id)
        if self._cited_by_position() and str(index + 1) not in self._by_id:
            handles.append(str(index + 1))
        return handles

    def name(self, index: int) -> str:
        chunk = self.chunks[index]
        return chunk.chunk_id or chunk.marker or str(index + 1)

    def holding(self, quote: Quote) -> int | None:
        """The first chunk that holds the quote."""
        if self._joined is None:
            texts = [without_dashes(self.text(index)) for index in range(len(self.chunks))]
            ends = list(accumulate(len(text) + 1 for text in texts))
            self._joined = Finder("\n".join(texts)), ends
        finder, ends = self._joined
        clue = quote.clue()
        if finder.is_slow_for(clue):
            few = self._vocabulary.candidates(quote, most=len(self.chunks) // 10)
            if few is not None:
                return next((index for index in few if quote.find(self.text(index))), None)
        tried = None
        for at in finder.find_all(clue):
            index = bisect_right(ends, at)
            if index != tried and quote.find(self.text(index)):
                return index
            tried = index
        return None

    @cached_property
    def _vocabulary(self) -> Vocabulary:
        return Vocabulary([self.text(index) for index in range(len(self.chunks))])

    def _nth(self, handle: str) -> Sequence[int]:
        if self._by_marker or not handle.isdecimal() or len(handle) > 9:
            return ()
        return (int(handle) - 1,) if 0 < int(handle) <= len(self.chunks) else ()

    def _cited_by_position(self) -> bool:
        """A prompt's numbering says nothing about chunks that are cited by id."""
        if self._numbered is None:
            self._numbered = any(
                citation.chunk_id not in self._by_id and self._nth(_bare(citation.chunk_id))
                for claim in self._answer.claims
                for citation in claim.citations
            )
        return self._numbered


def _bare(handle: str) -> str:
    return handle.strip("[]【】^ ") or handle


def _is_from(chunk: Chunk, source: str) -> bool:
    return not chunk.source_id or source in (chunk.source_id, chunk.url, chunk.title)
