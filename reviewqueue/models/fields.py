"""Columns that hold any Python string on both databases."""

import json
import re
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from django.db import models

# PostgreSQL refuses NUL, and neither database takes a lone surrogate. Each is stored as a
# noncharacter and four hex digits, so that all other text stays searchable as it is.
_ESCAPE = "\ufdd0"
_UNSTORABLE = re.compile(f"[\x00\ud800-\udfff{_ESCAPE}]")
_ESCAPED = re.compile(f"{_ESCAPE}([0-9a-f]{{4}})")
_compact_json = json.JSONEncoder(separators=(",", ":")).encode

_Set = TypeVar("_Set", contravariant=True)
_Get = TypeVar("_Get", covariant=True)

if TYPE_CHECKING:
    _Text = models.TextField
    _Json = models.Field[Any, Any]
else:
    _Json = models.TextField

    class _Text(models.TextField, Generic[_Set, _Get]):
        """Django's own fields take type parameters only in the stubs."""


def escape(text: str) -> str:
    if text.isascii() and "\x00" not in text:
        return text
    return _UNSTORABLE.sub(lambda found: f"{_ESCAPE}{ord(found[0]):04x}", text)


def unescape(stored: str) -> str:
    if _ESCAPE not in stored:
        return stored
    return _ESCAPED.sub(lambda found: chr(int(found[1], 16)), stored)


class ExactText(_Text[_Set, _Get]):
    """Django does not prepare the values of pattern lookups: pass those through `escape`."""

    def get_prep_value(self, value: Any) -> str | None:
        return None if value is None else escape(str(value))

    def from_db_value(self, value: str | None, *_: Any) -> str | None:
        return None if value is None else unescape(value)


class ExactJSON(_Json):
    """JSON kept as ASCII text, because PostgreSQL's jsonb refuses those same characters."""

    def get_prep_value(self, value: Any) -> str:
        return _compact_json(value)

    def to_python(self, value: Any) -> Any:
        return value

    def from_db_value(self, value: str | None, *_: Any) -> Any:
        return None if value is None else json.loads(value)
