"""Drops the keys and passwords that get logged along with a provider call."""

import json
import re
from typing import Any

from citations.formats import values
from citations.formats.fields import squeezed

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
# What the model was shown is evidence, and is kept exactly.
_SHOWN = frozenset({"messages", "input", "contents", "documents", "system", "instructions"})
_EVIDENCE = frozenset({"prompt", "chunks", "claims", "answer", "question", "response"})


def dropped_from_record(record: dict[str, Any]) -> dict[str, Any]:
    """The record itself, unless it is a provider call."""
    if not any(len(key) < 12 and key.strip().lower() == "request" for key in record):
        return record
    return _dropped(record, _EVIDENCE)


def dropped_from_text(text: str) -> str:
    """For a record too broken to parse."""
    return _URL_SECRET.sub("", _SECRET_PAIR.sub(r"\1", text)) if "request" in text else text


def _dropped(found: dict[str, Any], kept: frozenset[str]) -> dict[str, Any]:
    return {
        key: value if str(key).lower() in kept else _within(value, squeezed(str(key)))
        for key, value in found.items()
        if not _SECRET_KEY.search(str(key))
    }


def _within(value: Any, key: str) -> Any:
    if isinstance(value, dict):
        return _dropped(value, _SHOWN)
    if isinstance(value, list | tuple):
        return [_within(item, key) for item in value]
    if not isinstance(value, str):
        return value
    if key in ("request", "body"):  # JSON in a cell, or a body logged as text.
        try:
            inner = values.unpacked(value)
            if isinstance(inner, dict):
                return json.dumps(values.strict(_within(inner, key)), ensure_ascii=False)
        except RecursionError:
            pass
        return _URL_SECRET.sub("", _SECRET_PAIR.sub(r"\1", value))
    return _URL_SECRET.sub("", value) if _URL_KEYS.search(key) else value
