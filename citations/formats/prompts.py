"""The logged prompt: kept as it was sent, and read into the texts that the model saw."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from citations.formats import values
from citations.formats.errors import expected
from citations.formats.options import Limits
from citations.records import Message, Prompt, Span

_ROLES = {
    "model": "assistant",
    "ai": "assistant",
    "chatbot": "assistant",
    "function_call": "assistant",
    "reasoning": "assistant",
    "model_output": "assistant",
    "thought": "assistant",
    "human": "user",
    "user_input": "user",
    "system_input": "system",
    "function_call_output": "tool",
    "function_result": "tool",
}
# Keys that carry structure or binary data, in snake case and camel case alike.
_UNSEEN = frozenset(
    {"type", "role", "status", "format", "mediatype", "mimetype", "cachecontrol", "cachepoint"}
    | {"toolcallid", "tooluseid", "callid", "citations", "annotations"}
    | {"signature", "thoughtsignature", "encryptedcontent", "encryptedindex"}
    | {"image", "imageurl", "inlinedata", "inputaudio", "filedata", "bytes"}
)
# Keys whose objects the caller made up, so that their own keys and numbers are content too.
_CALLERS_OWN = frozenset({"input", "args", "arguments", "json", "response", "data", "output"})
_BINARY = ("base64", "image", "audio", "video", "redacted_thinking")
_BODIES = ("content", "parts", "text", "message", "tool_calls", "output", "arguments")


def prompt_from_sent(
    as_sent: str, is_chat: bool, truncated: bool = False, context_span: Span | None = None
) -> Prompt:
    """Rebuild a prompt from what was stored of it."""
    messages = _messages(json.loads(as_sent)) if is_chat else (Message("", as_sent),)
    return Prompt(as_sent, messages, is_chat, truncated, context_span)


def read_prompt(fields: values.Fields, limits: Limits) -> Prompt | None:
    sent = fields.get("prompt")
    truncated = values.boolean(fields.get("prompt_truncated"), "prompt_truncated")
    span = values.span(fields.get("context_span"), "context_span")
    if isinstance(sent, Mapping | list | tuple):
        if span:
            raise expected("context_span", "left out unless the prompt is a string", span)
        return prompt_from_sent(values.to_json(sent), True, truncated) if sent else None
    sent = values.text(sent, "prompt")
    if values.is_blank(sent) or sent == "[]":
        return None
    if span and span.end > len(sent) and not truncated:
        within = f"within the prompt's {len(sent):,} characters"
        raise expected("context_span", within, f"{span.start} to {span.end}")
    return prompt_from_sent(sent, not span and _spells_chat(sent, limits), truncated, span)


def _spells_chat(sent: str, limits: Limits) -> bool:
    """Say whether a string holds chat messages as JSON text, as in tables and many logs."""
    if not sent.startswith(("[", "{")):
        return False
    try:
        chat = json.loads(sent)
        values.check_bounds({"prompt": chat}, limits)
        return all(message.role for message in _messages(chat))
    except (ValueError, RecursionError):
        return False


def _messages(chat: Any) -> tuple[Message, ...]:
    if isinstance(chat, dict):
        if isinstance(chat.get("messages"), list):
            system = [{"role": "system", "content": chat["system"]}] if chat.get("system") else []
            chat = system + chat["messages"]
        else:
            chat = [chat]
    return tuple(_message(item, f"prompt[{index}]") for index, item in enumerate(chat))


def _message(item: Any, field: str) -> Message:
    if isinstance(item, str):
        return Message("", item)
    if not isinstance(item, dict) or not any(key in item for key in ("role", "type", *_BODIES)):
        raise expected(field, "a chat message with a role and content", item)
    role = values.name(item.get("role") or item.get("type"), f"{field}.role").lower()
    body = {key: value for key, value in item.items() if key not in ("id", "name")}
    return Message(_ROLES.get(role, role), _seen_text(body))


def _seen_text(content: Any) -> str:
    """Return every text in a message's content, whatever the provider's shape for it."""
    return "\n".join(filter(None, _texts(content)))


def object_text(data: dict[str, Any]) -> str:
    """Spell a tool's arguments or result as they read in a message."""
    return json.dumps(data, ensure_ascii=False, sort_keys=True)


def _texts(content: Any) -> Iterator[str]:
    if isinstance(content, list):
        for part in content:
            yield from _texts(part)
    elif isinstance(content, dict):
        if not _is_binary(content):
            yield from _part_texts(content)
    elif content is not None and not isinstance(content, bool):
        yield str(content)


def _is_binary(part: dict[str, Any]) -> bool:
    kind = part.get("type")
    return kind in _BINARY or (kind == "document" and isinstance(part.get("data"), str))


def _part_texts(part: dict[str, Any]) -> Iterator[str]:
    # The body goes last, after its labels, whatever order the logger gave the keys.
    for key in sorted(part, key=lambda key: (key in (*_BODIES, "data"), key == "tool_calls", key)):
        value = part[key]
        if key in _CALLERS_OWN and isinstance(value, dict):
            yield object_text(value)
        elif key.replace("_", "").lower() not in _UNSEEN:
            yield from _texts(value)
