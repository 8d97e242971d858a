"""Cohere v2 chat: fragments of the answer cite documents and tool results."""

from collections.abc import Iterator
from typing import Any

from citations.formats.prompts import object_text
from citations.formats.providers import offsets
from citations.formats.providers.calls import (
    Body,
    Call,
    at,
    items,
    objects,
    string,
    texts,
    whole,
)
from citations.records import Chunk

_LABELS = frozenset({"id", "title", "url"})
_NOT_LOGGED = "The logged request does not hold this document. Log its documents and tool results."


def matches(response: Body) -> bool:
    return isinstance(at(response, "message", "content"), list | str)


def read(request: Body, response: Body, call: Call) -> None:
    call.messages += items(request.get("messages"))
    sent = {}
    for chunk in _sent_chunks(request):
        sent[chunk.chunk_id] = sent[chunk.text] = call.sent(chunk)
    if documents := items(request.get("documents")):
        call.messages.append({"role": "documents", "content": documents})
    content = at(response, "message", "content")
    parts = [{"text": content}] if isinstance(content, str) else objects(content)
    blocks = {index: call.say(part["text"]) for index, part in enumerate(parts) if "text" in part}
    for citation in objects(at(response, "message", "citations")):
        index = whole(citation.get("content_index"))
        block = next(iter(blocks.values()), None) if index is None else blocks.get(index)
        if not block or citation.get("type") in ("THINKING_CONTENT", "PLAN"):
            continue
        start, end = citation.get("start"), citation.get("end")
        span = offsets.fragment(call.text, block, start, end, citation.get("text"))
        for source in objects(citation.get("sources")):
            chunk = _chunk(source.get("id"), source.get("document") or source.get("tool_output"))
            known = sent.get(chunk.text) if chunk.text else None
            call.cite(span, known or sent.get(chunk.chunk_id) or call.returned(chunk, _NOT_LOGGED))


def _sent_chunks(request: Body) -> Iterator[Chunk]:
    for index, document in enumerate(items(request.get("documents"))):
        yield _chunk(at(document, "id") or f"doc:{index}", at(document, "data") or document)
    for message in objects(request.get("messages")):
        if message.get("role") == "tool":
            content, call_id = message.get("content"), string(message.get("tool_call_id"))
            documents = [part["document"] for part in objects(content) if "document" in part]
            for index, document in enumerate(documents or texts(content)):
                data = at(document, "data") or document
                yield _chunk(at(document, "id") or f"{call_id}:{index}", data)


def _chunk(chunk_id: Any, data: Any) -> Chunk:
    """Make a chunk of a document with keys of the caller's own.

    One key of content is its text; several are written out as an object.
    """
    name = str(chunk_id or "")
    if not isinstance(data, dict):
        return Chunk(string(data), name)
    content = [value for key, value in data.items() if key not in _LABELS]
    text = content[0] if len(content) == 1 and isinstance(content[0], str) else object_text(data)
    return Chunk(text, name, title=string(data.get("title")), url=string(data.get("url")))
