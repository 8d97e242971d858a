"""Documents that a request carries and a response cites by number, as Claude's APIs do."""

from dataclasses import replace

from citations.formats.providers.calls import NOT_TEXT, Call
from citations.records import Chunk, Span


class Documents:
    def __init__(self, call: Call, kind: str) -> None:
        self._call = call
        self._kind = kind
        self._blocks: list[list[str]] = []
        self._unnumbered: list[str] = []

    def add(self, blocks: list[str], chunk: Chunk) -> None:
        """Count a document. One with no text, such as a PDF, still takes its number."""
        if blocks:
            chunk_id = f"{self._kind}-{len(self._blocks)}"
            self._call.sent(replace(chunk, text="\n".join(blocks), chunk_id=chunk_id))
        self._blocks.append(blocks)

    def add_fetched(self, text: str, chunk: Chunk) -> None:
        """Count a page that the provider fetched. It takes the next number, like a document."""
        if not self._call.messages:  # Without the request, nobody knows which number is next.
            if text:
                self._unnumbered.append(
                    self._call.returned(replace(chunk, text=text, chunk_id=chunk.url or "page"))
                )
            return
        if text:
            chunk_id = f"{self._kind}-{len(self._blocks)}"
            self._call.returned(replace(chunk, text=text, chunk_id=chunk_id))
        self._blocks.append([text] if text else [])

    def cite(self, span: Span, index: int | None, excerpt: Chunk) -> None:
        chunk_id = "" if index is None else f"{self._kind}-{index}"
        if page := self._page_holding(excerpt.text.strip()):
            self._call.cite(span, page, excerpt.text)
        elif index is None or index >= len(self._blocks) > 0:
            self._call.cite(span, chunk_id, excerpt.text)
        elif self._blocks and self._blocks[index]:
            self._call.cite(span, chunk_id, _as_in_document(excerpt.text, self._blocks[index]))
        else:
            self._call.cite(
                span, self._call.returned(replace(excerpt, chunk_id=chunk_id), NOT_TEXT)
            )

    def _page_holding(self, cited: str) -> str:
        chunks = self._call.chunks
        return next((it for it in self._unnumbered if cited and cited in chunks[it].text), "")


def _as_in_document(cited: str, blocks: list[str]) -> str:
    """Put back the line breaks between cited blocks, which the response runs together."""
    start = "".join(blocks).find(cited) if len(blocks) > 1 else -1
    if start < 0:
        return cited
    pieces, end = [], start + len(cited)
    for block in blocks:
        if end > 0 and start < len(block):
            pieces.append(block[max(start, 0) : end])
        start, end = start - len(block), end - len(block)
    return "\n".join(pieces)
