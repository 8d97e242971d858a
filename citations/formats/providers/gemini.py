"""Gemini grounding: segments of the answer, in UTF-8 bytes, cite retrieved or web sources."""

from typing import Any

from citations.formats.providers import offsets
from citations.formats.providers.calls import (
    NO_PAGE_TEXT,
    Body,
    Call,
    at,
    items,
    objects,
    string,
    whole,
)
from citations.records import Chunk, Span


def matches(response: Body) -> bool:
    return bool(objects(response.get("candidates")))


def read(request: Body, response: Body, call: Call) -> None:
    contents = request.get("contents")
    sent = contents if isinstance(contents, list) else [contents] if contents else []
    call.messages += sent if call.formerly else map(_as_turn, sent)
    call.add_system(at(request, "systemInstruction") or at(request, "config", "systemInstruction"))
    call.no_passage_because = NO_PAGE_TEXT
    candidate = objects(response["candidates"])[0]
    blocks = {
        index: call.say(part["text"])
        for index, part in enumerate(objects(at(candidate, "content", "parts")))
        if part.get("text") and not part.get("thought")
    }
    grounding = at(candidate, "groundingMetadata")
    for index, source in enumerate(items(at(grounding, "groundingChunks"))):
        call.returned(_chunk(f"source-{index}", source))
    for support in objects(at(grounding, "groundingSupports")):
        span = _segment(call.text, blocks, support.get("segment"))
        for cited in map(whole, items(at(support, "groundingChunkIndices"))):
            call.cite(span, "" if cited is None else f"source-{cited}")


def _as_turn(sent: Any) -> Any:
    """Turn what the SDK takes, such as strings, parts and files, into a turn of the API."""
    if isinstance(sent, dict) and ("parts" in sent or "role" in sent):
        return sent
    parts = [{"text": part} if isinstance(part, str) else part for part in items(sent) or [sent]]
    is_models = any(at(part, "functionCall") for part in parts)
    return {"role": "model" if is_models else "user", "parts": parts}


def _chunk(chunk_id: str, source: Any) -> Chunk:
    found = at(source, "retrievedContext") or at(source, "web") or at(source, "maps")
    return Chunk(
        string(at(found, "text") or at(found, "ragChunk", "text")),
        chunk_id,
        source_id=string(at(found, "documentName")),
        title=string(at(found, "title")),
        url=string(at(found, "uri")),
    )


def _segment(text: str, blocks: dict[int, Span], segment: Any) -> Span:
    # Without an index, the part is whichever holds the words: often not the first.
    words, index = string(at(segment, "text")), whole(at(segment, "partIndex"))
    holding = (it for it in blocks.values() if text.find(words, it.start, it.end) >= 0)
    block = blocks[index] if index in blocks else next(holding, Span(0, len(text)))
    start, end = at(segment, "startIndex"), at(segment, "endIndex")
    return offsets.fragment(text, block, start, end, words, in_bytes=True)
