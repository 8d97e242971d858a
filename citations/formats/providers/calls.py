"""What every provider's reader fills in, and forgiving access to a logged body."""

import re
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any, NamedTuple

from citations.formats.errors import too_many
from citations.formats.options import Limits
from citations.records import Chunk, Citation, Span

Body = dict[str, Any]

HOSTED = "The provider retrieved this source itself, and does not return the prompt it built."
NOT_TEXT = "The request does not hold this document as text, so the cited words cannot be found."
NO_PAGE_TEXT = (
    "Web search returns no page text. To have support judged, fetch the pages yourself "
    "and send them as documents or chunks."
)


class Pointer(NamedTuple):
    """A native citation, at the part of the answer that it is attached to."""

    span: Span
    citation: Citation


@dataclass(slots=True)
class Call:
    limits: Limits
    # Read as format version 1 did, to recognise what that stored.
    formerly: bool = field(default=False, kw_only=True)
    text: str = ""
    messages: list[Any] = field(default_factory=list)
    chunks: dict[str, Chunk] = field(default_factory=dict)
    in_request: set[str] = field(default_factory=set)  # Chunks whose text the request holds.
    pointers: list[Pointer] = field(default_factory=list)
    unverified_because: str = ""
    no_passage_because: str = ""
    _versions: dict[str, dict[str, str]] = field(default_factory=dict)

    def say(self, text: Any) -> Span:
        """Add a block to the answer."""
        start = len(self.text)
        self.text += string(text)
        return Span(start, len(self.text))

    def add_system(self, content: Any) -> None:
        if content:
            self.messages.insert(0, {"role": "system", "content": content})

    def sent(self, chunk: Chunk) -> str:
        """Note a source whose text is in the request, and give its id."""
        chunk_id = self._add(chunk)
        self.in_request.add(chunk_id)
        return chunk_id

    def sent_under_shared_id(self, chunk: Chunk) -> None:
        """Note a source in the request whose id others may have too, so that it names them all."""
        self.chunks[self.sent(chunk)] = chunk

    def returned(self, chunk: Chunk, why: str = HOSTED) -> str:
        """Note a source that is known only from the response, and give its id."""
        self.unverified_because = self.unverified_because or why
        return self._add(chunk)

    def cite(self, span: Span, chunk_id: str, quote: str = "", is_marker: bool = False) -> None:
        citation = Citation(
            chunk_id,
            quote.strip() or None,
            malformed="" if chunk_id else "The citation names no source.",
            marker_spans=(span,) if is_marker else (),
        )
        self.attach(span, citation)

    def attach(self, span: Span, citation: Citation) -> None:
        if len(self.pointers) >= self.limits.citations:
            raise too_many("citations", self.limits.citations)
        self.pointers.append(Pointer(span, citation))

    def _add(self, chunk: Chunk) -> str:
        """Add a chunk and return its id.

        Several excerpts of one source get the ids `source`, `source#2` and so on.
        """
        if not chunk.chunk_id:
            return ""
        versions = self._versions.setdefault(chunk.chunk_id, {})
        if chunk.text not in versions:
            if len(self.chunks) >= self.limits.chunks:
                raise too_many("chunks", self.limits.chunks)
            chunk_id = chunk.chunk_id + (f"#{len(versions) + 1}" if versions else "")
            versions[chunk.text] = chunk_id
            self.chunks[chunk_id] = replace(chunk, chunk_id=chunk_id)
        return versions[chunk.text]


def at(body: Any, *path: str) -> Any:
    """Return the value at a path, or None. SDKs log camelCase keys in snake_case."""
    for key in path:
        if not isinstance(body, dict):
            return None
        body = body[key] if key in body else body.get(_snake_case(key))
    return body


@cache
def _snake_case(key: str) -> str:
    return re.sub("([A-Z])", r"_\1", key).lower()


def objects(value: Any) -> list[Body]:
    return [item for item in items(value) if isinstance(item, dict)]


def items(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def string(value: Any) -> str:
    return value if isinstance(value, str) else ""


def whole(value: Any) -> int | None:
    is_index = isinstance(value, int) and not isinstance(value, bool) and 0 <= value < 2**31
    return value if is_index else None


def texts(content: Any) -> list[str]:
    """Return the plain text blocks of some content, leaving out documents, tools and thinking."""
    if isinstance(content, str):
        return [content]
    return [part["text"] for part in objects(content) if isinstance(part.get("text"), str)]


def pages(first: Any, after_last: Any) -> str:
    start, end = whole(first), whole(after_last)
    if start is None:
        return ""
    return f"pp. {start}-{end - 1}" if end and end > start + 1 else f"p. {start}"
