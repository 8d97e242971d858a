"""Amazon Bedrock: Converse with documents, and a knowledge base's RetrieveAndGenerate."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from citations.formats.providers import offsets
from citations.formats.providers.calls import (
    NO_PAGE_TEXT,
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
from citations.records import Chunk, Span


def matches(response: Body) -> bool:
    return bool(at(response, "output", "message") or at(response, "output", "text"))


def read(request: Body, response: Body, call: Call) -> None:
    if at(response, "output", "message"):
        _converse(request, response, call)
    else:
        _knowledge_base(request, response, call)


def _converse(request: Body, response: Body, call: Call) -> None:
    call.messages += items(request.get("messages"))
    documents, results = Documents(call, "document"), Documents(call, "search-result")
    for block in _blocks(call.messages):
        if source := at(block, "document", "source"):
            chunk = Chunk("", title=string(at(block, "document", "name")))
            documents.add(texts(at(source, "text") or at(source, "content")), chunk)
        elif result := block.get("searchResult"):
            title, source_id = string(at(result, "title")), string(at(result, "source"))
            results.add(texts(at(result, "content")), Chunk("", title=title, source_id=source_id))
    call.add_system(request.get("system"))
    for block in objects(at(response, "output", "message", "content")):
        cited = block.get("citationsContent")
        span = call.say("".join(texts(at(cited, "content") or [block])))
        for citation in objects(at(cited, "citations")):
            _cite(call, span, citation, documents, results)


def _blocks(messages: list[Any]) -> Iterator[Body]:
    for message in objects(messages):
        for block in objects(message.get("content")):
            yield block
            yield from objects(at(block, "toolResult", "content"))


def _cite(call: Call, span: Span, cited: Body, documents: Documents, results: Documents) -> None:
    place = cited.get("location")
    page = at(place, "documentPage")
    excerpt = Chunk(
        "".join(texts(cited.get("sourceContent"))),
        title=string(cited.get("title")),
        locator=pages(at(page, "start"), at(page, "end")),
    )
    if url := string(at(place, "web", "url")):
        call.no_passage_because = NO_PAGE_TEXT
        call.cite(span, call.returned(replace(excerpt, chunk_id=url, url=url)))
    elif result := at(place, "searchResultLocation"):
        results.cite(span, whole(at(result, "searchResultIndex")), excerpt)
    else:
        within = page or at(place, "documentChar") or at(place, "documentChunk")
        documents.cite(span, whole(at(within, "documentIndex")), excerpt)


def _knowledge_base(request: Body, response: Body, call: Call) -> None:
    call.messages.append({"role": "user", "content": string(at(request, "input", "text"))})
    call.no_passage_because = "The knowledge base returned no text for this source."
    block = call.say(at(response, "output", "text"))
    for citation in objects(response.get("citations")):
        part = at(citation, "generatedResponsePart", "textResponsePart")
        start, end = at(part, "span", "start"), at(part, "span", "end")
        span = offsets.fragment(call.text, block, start, end, at(part, "text"))
        for reference in objects(citation.get("retrievedReferences")):
            source = _address(reference.get("location"))
            text = string(at(reference, "content", "text"))
            call.cite(span, call.returned(Chunk(text, source or "reference", source_id=source)))


def _address(location: Any) -> str:
    places = objects(list(location.values())) if isinstance(location, dict) else []
    return next((string(it.get("uri") or it.get("url") or it.get("id")) for it in places), "")
