"""An answer's chunks: which one a citation names, and which ones hold a quote."""

from bisect import bisect_right
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate

from citations.normalise import LINE_HYPHEN, normalise
from citations.provenance.finder import Finder
from citations.provenance.handles import Handles
from citations.provenance.naming import is_number, unlabelled, without_brackets
from citations.provenance.quotes import Quote, skeleton
from citations.provenance.vocabulary import Vocabulary
from citations.records import Answer, Chunk, Citation


class Retrieved:
    def __init__(self, answer: Answer) -> None:
        self.chunks = answer.chunks
        self.names = Handles(answer.chunks, answer.prompt, answer.reading, answer.question)
        self._answer = answer
        self._texts: dict[int, str] = {}
        self._numbered: bool | None = None
        self._joined: tuple[Finder, list[int]] | None = None

    def text(self, index: int) -> str:
        """Return a chunk's normalised text.

        It is made on first use, as most checks read only one chunk.
        """
        if index not in self._texts:
            self._texts[index] = normalise(self.chunks[index].text)
        return self._texts[index]

    def placed_text(self, index: int) -> str:
        """Return the text as `Context.text` would spell it."""
        return self.text(index).replace(LINE_HYPHEN, "-")

    def named(self, citation: Citation) -> Sequence[int]:
        """Return the chunks that a citation may mean. Several can share an id."""
        if self._answer.imported:
            return (0,)  # A failure record brings the cited chunk and no other.
        if citation.named_chunks is not None:
            return citation.named_chunks
        named = self.with_handle(citation.chunk_id)
        if source := citation.source_id:
            return [index for index in named if _is_from(self.chunks[index], source)]
        return named

    def with_handle(self, handle: str) -> Sequence[int]:
        """Find the chunks that a handle names.

        A structured citation's field is called chunk_id, so an id comes first.
        """
        if named := self.names.by_id.get(handle):
            return named
        found = self.names.find_labelled(handle)
        return found.chunks if found else ()

    def is_handle(self, word: str) -> bool:
        return word in self.names.by_id or word in self.names.by_marker

    def handles(self, index: int) -> list[str]:
        """Return what the prompt may have labelled this chunk with."""
        chunk = self.chunks[index]
        number = self.names.number_of(index) if self._cited_by_number() else ""
        label = without_brackets(chunk.marker) if chunk.marker else number
        handles = [label] if label else []
        # The model saw markers and numbers, so one outranks another chunk's equal id.
        is_taken = chunk.chunk_id in self.names.by_marker or (number and self._is_number(chunk))
        return [*handles, chunk.chunk_id] if chunk.chunk_id and not is_taken else handles

    def name(self, index: int) -> str:
        chunk = self.chunks[index]
        return chunk.chunk_id or chunk.marker or self.names.label(index)

    def holding(self, quote: Quote) -> int | None:
        """Return the first chunk that holds the quote."""
        if self._joined is None:
            texts = [skeleton(self.text(index)) for index in range(len(self.chunks))]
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

    def _is_number(self, chunk: Chunk) -> bool:
        return is_number(chunk.chunk_id) and int(chunk.chunk_id) <= len(self.chunks)

    def _cited_by_number(self) -> bool:
        """Say whether the answer cites by number.

        A prompt's numbering says nothing about chunks that are cited by id.
        """
        if self._numbered is None:
            self._numbered = any(
                self.named(citation) != self.names.by_id.get(citation.chunk_id, ())
                and is_number(unlabelled(without_brackets(citation.chunk_id)))
                for claim in self._answer.claims
                for citation in claim.citations
            )
        return self._numbered


def _is_from(chunk: Chunk, source: str) -> bool:
    return not chunk.source_id or source in (chunk.source_id, chunk.url, chunk.title)
