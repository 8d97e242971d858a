"""Picks the reader for a call, and puts what it found under the names of an answer record."""

import re
from typing import Any

from citations.formats import values
from citations.formats.errors import RecordError, missing, shown
from citations.formats.options import Limits
from citations.formats.providers import (
    anthropic,
    batches,
    bedrock,
    cohere,
    gemini,
    gemini_interactions,
    mistral,
    openai_chat,
    openai_responses,
    perplexity,
    unlogged,
)
from citations.formats.providers.calls import Body, Call, at, objects, string, texts

# Perplexity's responses are chat completions too, so it is asked first.
_FORMER_READERS = (anthropic, openai_responses, perplexity, openai_chat, cohere, gemini, bedrock)
_READERS = (mistral, *_FORMER_READERS, gemini_interactions)
_REPEATING_ID = re.compile(r"chatcmpl-\d{1,3}")  # Some local servers draw from only a thousand.


def read_call(
    fields: values.Fields, limits: Limits, formerly: bool = False
) -> tuple[Call, dict[str, Any]]:
    """Return the call, and the record's own fields with what the call says wherever they are
    silent.

    `formerly` reads it as format version 1 did, whose fingerprints are stored.
    """
    bodies = fields if formerly else batches.unwrapped(fields)
    request, response = _body(bodies, "request", limits), _body(bodies, "response", limits)
    readers = _FORMER_READERS if formerly else _READERS
    reader = next((reader for reader in readers if reader.matches(response)), None)
    if reader is None:
        keys = ", ".join(map(shown, list(response)[:10])) or "none"
        raise batches.failure(bodies["response"]) or RecordError(
            "response",
            "The field response must be a whole response body of Anthropic, OpenAI, Cohere, "
            f"Gemini, Mistral, Bedrock or Perplexity, but its keys are: {keys}.",
        )
    call = Call(limits, formerly=formerly)
    reader.read(request, response, call)
    if values.is_blank(call.text):
        raise batches.failure(response) or missing(
            "response", "a response with answer text, not only tool calls, commentary or a refusal"
        )
    own = {key: value for key, value in fields.items() if not values.is_blank(value)}
    if "prompt" not in own and not formerly:
        unlogged.complete_prompt(request, response, call)
    return call, _fields(call, request, response) | own | {"answer": call.text}


def _body(fields: values.Fields, field: str, limits: Limits) -> Body:
    """Return the body of a request or response.

    HTTP logs and batch files keep it one level down.
    """
    body = values.unpacked(at(fields.get(field), "body")) or fields.get(field)
    values.check_bounds({field: body}, limits)
    return dict(values.strict(body)) if isinstance(body, dict) else {}


def _fields(call: Call, request: Body, response: Body) -> dict[str, Any]:
    call_id = string(response.get("id") or at(response, "responseId"))
    model = response.get("model") or at(response, "modelVersion")
    found: dict[str, Any] = {
        "request_id": "" if _REPEATING_ID.fullmatch(call_id) else call_id,
        "created_at": response.get("created")
        or response.get("created_at")
        or at(response, "createTime"),
        "model": model or request.get("model") or request.get("modelId"),
    }
    if call.chunks:  # Otherwise the user's turn may hold the evidence, and is no mere question.
        found["question"] = _question(call.messages)
    if not call.unverified_because or call.in_request or not call.chunks:
        found["prompt"] = call.messages
        found["prompt_truncated"] = bool(call.unverified_because)
    return found


def _question(messages: list[Any]) -> str:
    for message in reversed(objects(messages)):
        if message.get("role", "user") == "user":
            asked = "\n".join(texts(message.get("content") or message.get("parts")))
            if asked:
                return asked
    return ""
