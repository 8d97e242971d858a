"""Retrieved documents, in whatever shape a retriever or a tool returned them."""

import math
import re
from itertools import pairwise
from typing import Any

from citations.traces.spans import Json
from citations.traces.values import first, label, loaded, mapping, text, unwrapped

_TEXT = (
    *("page_content", "pageContent", "text", "content", "snippet", "passage", "chunk"),
    *("chunk_text", "body", "document", "excerpt"),
)
_NAMES = {
    "chunk_id": ("chunk_id", "id", "id_", "node_id", "_id", "doc_id", "document_id"),
    "marker": ("marker", "citation_id", "label", "ref"),
    "source_id": ("source_id", "source", "file_name", "filename", "file_path", "sourcepage"),
    "title": ("title",),
    "url": ("url", "link", "uri"),
    "document_version": ("document_version", "version"),
}
_INNER = ("node", "document", "payload", "_source")
_LABELLED = re.compile(r"^[ \t]*\[([^\[\]\n]{1,100})\]:?\s*", re.MULTILINE)
_DEEPEST = 5


def documents_in(value: Any, of_a_retriever: bool = False, depth: int = 0) -> list[Json]:
    """Find the documents in a value. Bare strings and a lone object count only from a retriever."""
    value = unwrapped(loaded(value))
    if isinstance(value, list | tuple):
        found = (_document(item, of_a_retriever) for item in value)
        if documents := list(filter(None, found)):
            return documents
        inner = list(value)
    elif isinstance(value, dict):
        inner = [value["documents"]] if "documents" in value else list(value.values())
    else:
        return []
    for item in inner if depth < _DEEPEST else ():
        is_nested = not isinstance(item, str) or item.startswith(("[", "{"))
        if is_nested and (documents := documents_in(item, of_a_retriever, depth + 1)):
            return documents
    lone = _document(value, False) if isinstance(value, dict) and not depth else None
    return [lone] if lone and (of_a_retriever or len(lone) > 1) else []


def in_tool_result(result: str) -> list[Json]:
    """Return a tool result's documents, or its labelled parts, or else all of it as one."""
    if documents := documents_in(result):
        return documents
    if "function" in mapping(result):  # Langfuse lists the tools on offer as messages too.
        return []
    if labels := list(_LABELLED.finditer(result)):
        ends = [after.start() for _, after in pairwise(labels)] + [len(result)]
        pairs = zip(labels, ends, strict=True)
        return [{"text": result[it.end() : end].strip(), "marker": it[1]} for it, end in pairs]
    return [{"text": result}] if result.strip() else []


def _document(item: Any, may_be_a_string: bool) -> Json | None:
    if isinstance(item, str):
        return {"text": item} if may_be_a_string and item.strip() else None
    if isinstance(item, list | tuple) and len(item) == 2 and isinstance(item[1], float):
        item = {"document": item[0], "score": item[1]}
    item = unwrapped(item)
    if (
        not isinstance(item, dict)
        or "role" in item
        or item.get("type") in ("human", "ai", "system", "tool")
    ):
        return None
    for key in _INNER:
        if isinstance(inner := unwrapped(item.get(key)), dict):
            item = {**item, key: None, **inner}
    about = {**mapping(first(item, "metadata", "meta")), **_given(item)}
    content = first(item, *_TEXT) or first(about, *_TEXT)
    return chunk_of(content, about) if isinstance(content, str) else None


def chunk_of(content: Any, about: Json) -> Json:
    chunk: Json = {"text": text(content)}
    for field, keys in _NAMES.items():
        if name := label(first(about, *keys)):
            chunk[field] = name
    score = first(about, "score", "relevance_score", "similarity")
    if isinstance(score, int | float) and abs(score) < math.inf:
        chunk["score"] = score
    if page := label(first(about, "page", "page_label", "page_number")):
        chunk["locator"] = f"p. {page}"
    return chunk


def _given(item: Json) -> Json:
    return {key: value for key, value in item.items() if value is not None}
