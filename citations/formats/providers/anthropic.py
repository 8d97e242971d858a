"""Anthropic Messages: each text block cites documents, search results or web pages."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from citations.formats.providers.calls import (
    Body,
    Call,
    at,
    items,
    objects,
    pages,
    string,
    texts,
    whole,
)
from citations.formats.providers.documents import Documents
from citations.records import Chunk, Citation, Span

# Web search returns up to 150 characters of what was cited, and a cut may fall between words.
_LONGEST_WHOLE_EXCERPT = 140


def matches(response: Body) -> bool:
    return any("type" in block for block in objects(response.get("content")))


def read(request: Body, response: Body, call: Call) -> None:
    call.messages += items(request.get("messages"))
    documents, results = Documents(call, "document"), Documents(call, "search-result")
    for block in _blocks(call.messages):
        chunk = Chunk("", title=string(block.get("title")))
        if block.get("type") == "document":
            documents.add(_document_texts(block.get("source")), chunk)
        elif block.get("type") == "search_result":
            source = string(block.get("source"))
            url = source if source.startswith(("http://", "https://")) else ""
            results.add(texts(block.get("content")), replace(chunk, source_id=source, url=url))
        elif not call.formerly:
            _add_page(block, documents)
    call.add_system(request.get("system"))
    previous = "text"
    for block in objects(response.get("content")):
        if block.get("type") == "text":
            if previous != "text" and call.text:
                call.say("\n\n")  # What was said before a tool call does not run on after it.
            span = call.say(block.get("text"))
            for citation in objects(block.get("citations")):
                _cite(call, span, citation, documents, results)
        elif not call.formerly:
            _add_page(block, documents)
        previous = string(block.get("type"))


def _blocks(messages: list[Any]) -> Iterator[Body]:
    for message in objects(messages):
        for block in objects(message.get("content")):
            yield block
            if block.get("type") == "tool_result":
                yield from objects(block.get("content"))


def _document_texts(source: Any) -> list[str]:
    return texts(at(source, "data" if at(source, "type") == "text" else "content"))


def _add_page(block: Body, documents: Documents) -> None:
    fetched = block.get("content") if block.get("type") == "web_fetch_tool_result" else None
    if at(fetched, "type") == "web_fetch_result":
        page = Chunk(
            "",
            title=string(at(fetched, "content", "title")),
            url=string(at(fetched, "url")),
            retrieved_at=string(at(fetched, "retrievedAt")),
        )
        documents.add_fetched("\n".join(_document_texts(at(fetched, "content", "source"))), page)


def _cite(call: Call, span: Span, cited: Body, documents: Documents, results: Documents) -> None:
    excerpt = Chunk(
        string(cited.get("cited_text")),
        title=string(cited.get("title") or cited.get("document_title")),
        locator=pages(cited.get("start_page_number"), cited.get("end_page_number")),
    )
    if url := string(cited.get("url")):
        chunk_id = call.returned(replace(excerpt, chunk_id=url, url=url))
        call.attach(span, Citation(chunk_id, excerpt_only=_is_cut(excerpt.text)))
    elif "search_result_index" in cited:
        results.cite(span, whole(cited["search_result_index"]), excerpt)
    else:
        documents.cite(span, whole(cited.get("document_index")), excerpt)


def _is_cut(excerpt: str) -> bool:
    return len(excerpt) > _LONGEST_WHOLE_EXCERPT or excerpt.rstrip().endswith(("...", "…"))
