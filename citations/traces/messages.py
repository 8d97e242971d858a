"""A model call's input and output, in the shapes that frameworks and providers give them."""

from collections.abc import Iterator
from typing import Any

from citations.traces.spans import Json
from citations.traces.values import breaks_off, first, label, loaded, text, unwrapped

_ROLES = {"human": "user", "ai": "assistant", "model": "assistant", "chatbot": "assistant"}
_ROLES |= {"developer": "system", "function": "tool", "aimessagechunk": "assistant"}
_ROLES |= {role: role for role in ("user", "assistant", "system", "tool")}
_SYSTEM = ("system", "system_instruction", "systemInstruction", "instructions")
_LISTS = (
    *("messages", "choices", "generations", "candidates", "contents", "message", "input"),
    *("inputs", "prompts", "prompt", "output", "outputs", "completion", "kwargs", "args"),
)
_RESULTS = ("tool_call_response", "tool_result", "tool-result", "function_call_output")
_CALLS = ("tool_call", "tool_use", "tool-call", "function_call")
_UNSEEN = ("reasoning", "thinking", "redacted_thinking", "blob", "uri", "image", "image_url")
_ANSWER_KEYS = ("answer", "final_answer", "response", "reply")


def messages_of(value: Any, role: str = "user") -> list[Json]:
    """Read chat messages with a role and text. `role` is that of a text which names none."""
    return list(_messages(loaded(value), role))


def answer_in(value: Any) -> str:
    """Return the text of a call's first reply, without its reasoning and its calls of tools."""
    if breaks_off(value):
        return ""
    given = loaded(value)
    if isinstance(given, dict) and (chosen := first(given, "choices", "candidates")):
        given = chosen[:1] if isinstance(chosen, list) else chosen
    said = (it["content"] for it in _messages(given, "assistant") if it["role"] == "assistant")
    return plain_answer(next(filter(str.strip, said), ""))


def plain_answer(output: str) -> str:
    """Return a structured output's field for the reader, if it has one."""
    given = loaded(output)
    answer = first(given, *_ANSWER_KEYS) if isinstance(given, dict) else None
    return answer if isinstance(answer, str) else output


def _messages(value: Any, role: str) -> Iterator[Json]:
    value = unwrapped(value)
    if isinstance(value, list | tuple):
        if len(value) == 2 and isinstance(value[0], str) and value[0] in _ROLES:
            yield from _message({"content": value[1]}, _ROLES[value[0]])
        else:
            yield from (message for item in value for message in _messages(item, role))
    elif isinstance(value, dict):
        yield from _in_object(value, role)
    elif content := text(value):
        yield {"role": role, "content": content}


def _in_object(value: Json, role: str) -> Iterator[Json]:
    kind = label(value.get("type"))
    named = _ROLES.get(label(value.get("role")).lower()) or _ROLES.get(kind.lower())
    if kind in (*_RESULTS, *_CALLS, *_UNSEEN):  # An item of OpenAI's Responses API.
        yield from _message({"content": [value]}, "assistant")
    elif named and ("content" in value or not isinstance(value.get("data"), dict)):
        yield from _message(value, named)
    elif named:
        yield from _message(value["data"], named)
    elif key := next((key for key in _LISTS if value.get(key)), None):
        yield from _messages(first(value, *_SYSTEM) if role == "user" else None, "system")
        yield from _messages(value[key], role)
    elif isinstance(value.get("content"), dict):
        yield from _messages(value["content"], role)
    elif first(value, "content", "parts", "text") is not None:
        yield from _message(value, role)
    elif value:
        yield {"role": role, "content": text(value)}


def _message(value: Json, role: str) -> Iterator[Json]:
    """Read one message.

    A tool's result that came inside another turn becomes a message of its own.
    """
    body = first(value, "content", "parts", "blocks", "text")
    calls = list(value["tool_calls"]) if isinstance(value.get("tool_calls"), list) else []
    texts = []
    for part in body if isinstance(body, list) else [body]:
        kind = label(part.get("type")) if isinstance(part, dict) else "text"
        if not isinstance(part, dict):
            texts.append(text(part))
        elif kind in _RESULTS or "functionResponse" in part or "function_response" in part:
            yield {"role": "tool", "content": _result(part)}
        elif kind in _CALLS or "functionCall" in part or "function_call" in part:
            calls.append(part)
        elif kind not in _UNSEEN and not part.get("thought"):
            is_text = kind.endswith("text") or part.keys() <= {"text", "block_type"}
            texts.append(text(first(part, "text", "content") if is_text else part))
    if (content := "\n".join(filter(None, texts))) or calls:
        yield {"role": role, "content": content} | ({"tool_calls": calls} if calls else {})


def _result(part: Json) -> str:
    keys = ("response", "result", "content", "output", "functionResponse", "function_response")
    result = first(part, *keys)
    if isinstance(result, list) and all(_is_text_part(item) for item in result):
        return "\n".join(text(item["text"]) for item in result)
    return text(result)


def _is_text_part(item: Any) -> bool:
    return isinstance(item, dict) and item.get("type") == "text" and "text" in item
