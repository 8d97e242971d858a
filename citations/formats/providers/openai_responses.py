"""OpenAI Responses: annotations cite files from file search, and pages from web search."""

from citations.formats.providers import offsets
from citations.formats.providers.calls import NO_PAGE_TEXT, Body, Call, items, objects, string
from citations.formats.providers.links import cite_links
from citations.formats.providers.unlogged import EARLIER_TURNS
from citations.records import Chunk

_NO_RESULTS = (
    'File search returned no text. Add include=["file_search_call.results"] to the request.'
)


def matches(response: Body) -> bool:
    return isinstance(response.get("output"), list)


def read(request: Body, response: Body, call: Call) -> None:
    sent = request.get("input")
    call.messages += [{"role": "user", "content": sent}] if isinstance(sent, str) else items(sent)
    call.add_system(request.get("instructions"))
    if request.get("previous_response_id") or request.get("conversation"):
        call.unverified_because = EARLIER_TURNS
    output = objects(response["output"])
    files = _retrieved_files(output)
    for chunk in files.values():
        call.returned(chunk)
    said = [item for item in output if item.get("phase") != "commentary" or call.formerly]
    for part in (part for item in said for part in objects(item.get("content"))):
        if part.get("type") == "output_text":
            _read_text(call, part, files)


def _retrieved_files(output: list[Body]) -> dict[str, Chunk]:
    """Make one chunk of all that was retrieved from each file, since a citation names only a
    file.
    """
    found: dict[str, list[Body]] = {}
    for item in output:
        if item.get("type") == "file_search_call":
            for result in objects(item.get("results")):
                found.setdefault(string(result.get("file_id")), []).append(result)
    return {
        file_id: Chunk(
            "\n\n".join(dict.fromkeys(string(result.get("text")) for result in results)),
            file_id,
            title=string(results[0].get("filename")),
        )
        for file_id, results in found.items()
    }


def _read_text(call: Call, part: Body, files: dict[str, Chunk]) -> None:
    if call.text:
        call.say("\n\n")
    block = call.say(part.get("text"))
    annotations = objects(part.get("annotations"))
    if links := [it for it in annotations if it.get("type") == "url_citation"]:
        call.no_passage_because = call.no_passage_because or NO_PAGE_TEXT
        cite_links(call, block, links)
    for annotation in annotations:
        if annotation.get("type") == "file_citation":
            file_id = string(annotation.get("file_id"))
            if file_id not in files:
                call.no_passage_because = _NO_RESULTS
                call.returned(Chunk("", file_id, title=string(annotation.get("filename"))))
            call.cite(offsets.point(call.text, block, annotation.get("index")), file_id)
