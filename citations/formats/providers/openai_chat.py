"""OpenAI chat completions: web search, Azure's own data, or an answer with inline markers."""

from citations.formats.providers.calls import (
    NO_PAGE_TEXT,
    Body,
    Call,
    at,
    items,
    objects,
    string,
    texts,
)
from citations.formats.providers.links import cite_links
from citations.records import Chunk


def matches(response: Body) -> bool:
    return bool(objects(response.get("choices")))


def read(request: Body, response: Body, call: Call) -> None:
    call.messages += items(request.get("messages"))
    call.no_passage_because = NO_PAGE_TEXT
    message = objects(response["choices"])[0].get("message")
    block = call.say("".join(texts(at(message, "content"))))
    links = [annotation.get("url_citation") for annotation in objects(at(message, "annotations"))]
    cite_links(call, block, objects(links))
    for number, source in enumerate(items(at(message, "context", "citations")), 1):
        chunk = Chunk(
            string(at(source, "content")),
            chunk_id=f"doc{number}",
            marker=f"doc{number}",
            source_id=string(at(source, "filepath")),
            title=string(at(source, "title")),
            url=string(at(source, "url")),
        )
        call.returned(chunk)
