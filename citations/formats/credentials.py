"""Drops the keys and passwords that get logged along with a provider call."""

import json
import re
from collections.abc import Mapping
from typing import Any

from citations.formats import values
from citations.formats.fields import is_plain, squeezed

_SECRET_NAME = (
    r"(?:api|access|secret|subscription|private|account)[-_]?key(?:[-_]?id)?"
    r"|(?:access|auth|authorization|bearer|session|security|refresh|api)[-_]?token"
    r"|authorization|authentication|credentials?|password|secret|cookies?|connection[-_]?string"
)
_SECRET_KEY = re.compile(rf"(?:{_SECRET_NAME}|headers|^auth|^key|^token)$", re.IGNORECASE)
_SECRET_PAIR = re.compile(
    rf"""((?:{_SECRET_NAME}|"key|"token)\\?["']+\s*:\s*\\?["']+)[^"'\\]+""", re.IGNORECASE
)
_URL_KEYS = re.compile(r"(?:url|uri|endpoint|apibase)$")
_URL_SECRET = re.compile(
    r"(?<=://)[^/@\s\"]{1,500}@|(?<=[?&])(?:api[-_]?key|key|\w{0,20}token|sig)=[^&\s\"]*"
)
# What the model was shown, and what it said, is evidence, and is kept exactly.
_SHOWN = frozenset(
    {"messages", "input", "contents", "documents", "system", "instructions"}
    | {"output", "content", "choices", "message", "candidates", "citations", "search_results"}
)
_EVIDENCE = frozenset({"prompt", "chunks", "claims", "answer", "question"})


def dropped_from_record(record: dict[str, Any], columns: Mapping[str, str]) -> dict[str, Any]:
    """Return the record itself, unless it is a provider call."""
    if "request" not in record and is_plain(record, columns):
        return record
    names = {key: columns.get(key) or squeezed(str(key)) for key in record}
    given = set(names.values())
    is_batch_request = "customid" in given and not given.isdisjoint(("params", "body"))
    if "request" not in given and not is_batch_request:
        return record
    return {
        key: value if names[key] in _EVIDENCE else _within(value, names[key])
        for key, value in record.items()
        if not _SECRET_KEY.search(str(key))
    }


def dropped_from_text(text: str) -> str:
    """Remove credentials from a record that is too broken to parse."""
    return _URL_SECRET.sub("", _SECRET_PAIR.sub(r"\1", text)) if "request" in text else text


def _within(value: Any, key: str) -> Any:
    if isinstance(value, dict):
        return {
            name: item if name in _SHOWN else _within(item, squeezed(str(name)))
            for name, item in value.items()
            if not _SECRET_KEY.search(str(name))
        }
    if isinstance(value, list | tuple):
        return [_within(item, key) for item in value]
    if not isinstance(value, str):
        return value
    if key in ("request", "response", "body"):  # JSON in a cell, or a body logged as text.
        try:
            inner = values.unpacked(value)
            if isinstance(inner, dict):
                return json.dumps(values.strict(_within(inner, key)), ensure_ascii=False)
        except RecursionError:
            pass
        return value if key == "response" else _URL_SECRET.sub("", _SECRET_PAIR.sub(r"\1", value))
    return _URL_SECRET.sub("", value) if _URL_KEYS.search(key) else value
