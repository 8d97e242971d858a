"""The user's question, among all else that a chain is given."""

from collections.abc import Iterator
from typing import Any

from citations.traces.messages import messages_of
from citations.traces.values import breaks_off, loaded, text

# The likeliest first: a retriever's `query` may have been rewritten.
_KEYS = (
    "question",
    "user_input",
    "user_message",
    "query_str",
    "messages",
    "input",
    "query",
    "message",
    "prompt",
    "q",
    "text",
    "args",
    "inputs",
)
_DEEPEST = 4


def question_in(value: Any) -> str:
    given = loaded(value)
    if not isinstance(given, dict):
        return "" if breaks_off(given) else _asked(given)
    found = dict(reversed(list(_named(given, 0))))
    return next(filter(None, (_asked(found[key]) for key in _KEYS if key in found)), "")


def _named(given: dict[str, Any], depth: int) -> Iterator[tuple[str, Any]]:
    yield from ((key, value) for key, value in given.items() if not isinstance(value, dict))
    for key, value in given.items() if depth < _DEEPEST else ():
        if isinstance(value, dict) and key != "metadata":
            yield from _named(value, depth + 1)


def _asked(value: Any) -> str:
    if not isinstance(value, list):
        return text(value) if isinstance(value, str) else ""
    if value and isinstance(value[0], str):
        return value[0]
    if (
        value
        and isinstance(value[0], dict)
        and not value[0].keys().isdisjoint(("question", "query"))
    ):
        return question_in(value[0])
    asked = [it["content"] for it in messages_of(value) if it["role"] == "user"]
    return str(asked[-1]) if asked else ""
