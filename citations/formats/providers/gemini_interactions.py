"""Gemini's Interactions API: annotations, in UTF-8 bytes of their text, cite files and pages."""

from itertools import takewhile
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
)
from citations.records import Chunk, Span

_CONTENT = ("text", "document", "image", "audio", "video")
_CITATIONS = ("file_citation", "url_citation", "place_citation")
_NO_SOURCE = "File search returned no text for this source."


def matches(response: Body) -> bool:
    return isinstance(response.get("steps"), list)


def read(request: Body, response: Body, call: Call) -> None:
    # An interaction that was fetched afterwards holds its input, and its steps may too.
    steps = objects(response["steps"])
    own = list(takewhile(lambda step: step.get("type") != "user_input", reversed(steps)))[::-1]
    sent = request.get("input") or response.get("input") or steps[: len(steps) - len(own)]
    call.messages += map(_as_turn, items(sent) or [sent] if sent else [])
    if call.messages:
        call.add_system(at(request, "systemInstruction") or at(response, "systemInstruction"))
    for step in own:
        if step.get("type") == "model_output":
            _read_output(call, [it for it in objects(step.get("content")) if it.get("text")])


def _as_turn(sent: Any) -> Any:
    if isinstance(sent, str):
        return {"role": "user", "content": sent}
    if at(sent, "type") == "user_input":
        return {"role": "user", "content": sent.get("content")}
    return {"role": "user", "content": [sent]} if at(sent, "type") in _CONTENT else sent


def _read_output(call: Call, parts: list[Body]) -> None:
    if parts and call.text:
        call.say("\n\n")
    for part in parts:
        block = call.say(part["text"])
        for annotation in objects(part.get("annotations")):
            if annotation.get("type") in _CITATIONS:
                call.cite(_span(call, block, annotation), call.returned(_chunk(call, annotation)))


def _span(call: Call, block: Span, annotation: Body) -> Span:
    start, end = at(annotation, "startIndex"), at(annotation, "endIndex")
    if not start and not end:
        return block
    return offsets.fragment(call.text, block, start, end, "", in_bytes=True)


def _chunk(call: Call, annotation: Body) -> Chunk:
    if annotation["type"] != "file_citation":
        call.no_passage_because = NO_PAGE_TEXT
        url, title = (
            string(annotation.get("url")),
            annotation.get("title") or annotation.get("name"),
        )
        name = url or string(at(annotation, "placeId") or title)
        return Chunk("", name, title=string(title), url=url)
    text, title = string(annotation.get("source")), string(at(annotation, "fileName"))
    if not text:
        call.no_passage_because = _NO_SOURCE
    name = title or string(at(annotation, "documentUri"))  # The address may name only the store.
    page = pages(at(annotation, "pageNumber"), None)
    return Chunk(text, name or "file", source_id=name, title=title, locator=page)
