"""What reached the model other than as the text of the request's messages.

Where the log holds that text, it joins the prompt. Where it does not, a chunk that the prompt
lacks may still have been seen, and the call says why nobody can tell.
"""

from collections.abc import Iterator
from typing import Any

from citations.formats.providers.calls import Body, Call, at, items, objects, string

EARLIER_TURNS = "Earlier turns are kept by the provider, and are not in this log."
_CACHE = "Part of the prompt is in the provider's cache, and is not in this log."
_TEMPLATE = "The prompt's template is stored with the provider, and is not in this log."
_FILE = "The request holds a file or an image, whose text is not in this log."
_TOOL = "The provider ran a tool itself, and what it gave the model is not in this log."

_KEPT_ELSEWHERE = {
    ("previousResponseId",): EARLIER_TURNS,
    ("previousInteractionId",): EARLIER_TURNS,
    ("conversation",): EARLIER_TURNS,
    ("cachedContent",): _CACHE,
    ("config", "cachedContent"): _CACHE,
    ("extraBody", "google", "cachedContent"): _CACHE,
    ("prompt", "id"): _TEMPLATE,
    ("promptVariables",): _TEMPLATE,
}
_HIDING_TYPES = {
    **dict.fromkeys(("item_reference", "compaction"), EARLIER_TURNS),
    **dict.fromkeys(("file", "input_file", "document_url", "container_upload"), _FILE),
    **dict.fromkeys(("image", "image_url", "input_image", "computer_screenshot"), _FILE),
    **dict.fromkeys(("audio", "input_audio", "video", "video_url"), _FILE),
    **dict.fromkeys(("file_search_call", "web_search_call", "code_interpreter_call"), _TOOL),
    **dict.fromkeys(("web_search_tool_result", "file_search_result", "retrieval_result"), _TOOL),
    **dict.fromkeys(("google_search_result", "google_maps_result", "url_context_result"), _TOOL),
}
# Gemini and Bedrock name a part by its key, and Anthropic a file by its source.
_FILE_PATHS = (
    *(("fileData",), ("inlineData",), ("mimeType",), ("uri",), ("image",), ("video",)),
    *(("document", "source", "bytes"), ("document", "source", "s3Location")),
    *(("source", "fileId"), ("source", "url")),
)
# The key under which a tool that the provider ran reports what it gave the model.
_TOOL_OUTPUTS = {
    "mcp_call": "output",
    "mcp_tool_result": "content",
    "mcp_server_tool_result": "result",
    "code_execution_result": "result",
    "code_execution_tool_result": "content",
    "bash_code_execution_tool_result": "content",
    "text_editor_code_execution_tool_result": "content",
    "shell_call_output": "output",
}


def complete_prompt(request: Body, response: Body, call: Call) -> None:
    variables = at(request, "prompt", "variables") or at(request, "promptVariables")
    if isinstance(variables, dict) and variables:
        call.messages.insert(0, {"role": "variables", "content": list(variables.values())})
    if not call.messages:
        return
    added = [part for key in ("output", "content", "steps") for part in objects(response.get(key))]
    # An earlier assistant turn is no evidence, but what a tool returned within it is.
    turns = [it for it in objects(call.messages) if it.get("role") == "assistant"]
    for part in (*(part for turn in turns for part in objects(turn.get("content"))), *added):
        if output := part.get(_TOOL_OUTPUTS.get(string(part.get("type")), "")):
            call.messages.append({"role": "tool", "content": output})
    causes = _causes(request, response, [*call.messages, *added])
    call.unverified_because = call.unverified_because or next(causes, "")


def _causes(request: Body, response: Body, seen: list[Any]) -> Iterator[str]:
    for path, cause in _KEPT_ELSEWHERE.items():
        if at(request, *path) or at(response, *path):
            yield cause
    for part in _parts(seen):
        if hiding := _HIDING_TYPES.get(string(part.get("type"))):
            yield hiding
        elif _is_file(part):
            yield _FILE
    for candidate in objects(response.get("candidates")):
        if at(candidate, "urlContextMetadata", "urlMetadata"):
            yield _TOOL


def _is_file(part: Body) -> bool:
    if part.get("type") == "resource" or isinstance(part.get("text"), str):
        return False
    return at(part, "source", "type") == "base64" or any(at(part, *path) for path in _FILE_PATHS)


def _parts(content: Any) -> Iterator[Body]:
    """Yield messages and all their parts, but not the objects that a caller made up for its
    tools.
    """
    for part in objects(content):
        yield part
        for key in ("content", "parts", "output", "result"):
            yield from _parts(part.get(key))
        for key, inner in (("toolResult", "content"), ("functionResponse", "parts")):
            yield from _parts(at(part, key, inner))
        yield from _parts(items(at(part, "source", "content")))
