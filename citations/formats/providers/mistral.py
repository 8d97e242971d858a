"""Mistral: a reference follows the text that it backs, and names keys of a tool's result."""

from collections.abc import Iterator
from typing import Any

from citations.formats import values
from citations.formats.prompts import object_text
from citations.formats.providers.calls import Body, Call, at, items, objects, string, texts
from citations.records import Chunk, Citation


def matches(response: Body) -> bool:
    return any(part.get("type") == "reference" for part in _parts(response))


def read(request: Body, response: Body, call: Call) -> None:
    call.messages += items(request.get("messages"))
    for key, entry in _entries(call):
        title, url = string(at(entry, "title")), string(at(entry, "url"))
        call.sent_under_shared_id(Chunk(_passage(entry), key, title=title, url=url))
    for part in _parts(response):
        span = call.say(part.get("text"))
        for cited in items(at(part, "referenceIds")):
            key = str(cited).strip() if isinstance(cited, str | int) else ""
            if key and call.chunks and key not in call.chunks:
                call.attach(span, Citation(key, named_chunks=()))  # A key is never a position.
            else:
                call.cite(span, key)


def _parts(response: Body) -> list[Body]:
    choices = objects(response.get("choices"))
    return objects(at(choices[0], "message", "content")) if choices else []


def _entries(call: Call) -> Iterator[tuple[str, Any]]:
    for message in objects(call.messages):
        if message.get("role") == "tool":
            content: Any = message.get("content")
            for result in map(values.unpacked, texts(content) or [content]):
                values.check_bounds({"request": result}, call.limits)
                if isinstance(result, dict):
                    yield from ((str(key), it) for key, it in values.strict(result).items())


def _passage(entry: Any) -> str:
    """Join an entry's snippets. One that has none was laid out by the caller, and is read whole."""
    if isinstance(entry, dict) and "snippets" not in entry:
        return object_text(entry)
    return "\n".join(_strings(entry["snippets"] if isinstance(entry, dict) else entry))


def _strings(snippets: Any) -> Iterator[str]:
    if isinstance(snippets, list):
        for snippet in snippets:
            yield from _strings(snippet)
    elif snippets:
        yield object_text(snippets) if isinstance(snippets, dict) else str(snippets)
