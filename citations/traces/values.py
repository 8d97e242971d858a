"""Attribute values, which are often JSON in a string, or a list spread over many keys."""

import ast
import json
import re
import warnings
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

from citations.traces.spans import Json

_LONGEST_LITERAL = 1_000_000
_LIKE_JSON = re.compile(r'\s*(?:\[\s*)*\{\s*"|\s*\[\s*"')
_LIKE_PYTHON = re.compile(r"\s*(?:\[\s*)*\{'")
_HIDDEN = "__REDACTED__"  # OpenInference writes this where it was told to hide a value.


def loaded(value: Any) -> Any:
    """Return the object or list that a string spells, in JSON or as Python prints it; else the
    value.
    """
    if not isinstance(value, str):
        return value
    try:
        if value[:20].lstrip().startswith(("{", "[")) and not _LIKE_PYTHON.match(value):
            return json.loads(value, strict=False)
        if _LIKE_PYTHON.match(value) and len(value) <= _LONGEST_LITERAL:
            with warnings.catch_warnings(action="ignore"):
                return ast.literal_eval(value.strip())
        if len(value) > 1 and value[0] == value[-1] == '"':
            return loaded(json.loads(value))
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        pass
    return value


def breaks_off(value: Any) -> bool:
    """Say whether it starts as JSON does and has no end."""
    if not isinstance(value, str) or not _LIKE_JSON.match(value):
        return False
    try:
        json.JSONDecoder(strict=False).raw_decode(value.lstrip())
    except (ValueError, RecursionError):
        return True
    return False


def text(value: Any) -> str:
    if value is None or value == _HIDDEN:
        return ""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)


def label(value: Any) -> str:
    return str(value).strip() if isinstance(value, str | int | float) and value == value else ""


def first(given: Mapping[str, Any], *keys: str) -> Any:
    for key in keys:
        if (value := given.get(key)) is not None and value != "":
            return value
    return None


def mapping(value: Any) -> Json:
    found = loaded(value)
    return found if isinstance(found, dict) else {}


def under(attributes: Json, prefix: str) -> Json:
    return {key[len(prefix) :]: it for key, it in attributes.items() if key.startswith(prefix)}


def indexed(attributes: Json, prefix: str) -> list[Json]:
    """Return the items of a list that was flattened to `prefix.0.name`, `prefix.1.name` and so
    on.
    """
    items: dict[int, Json] = defaultdict(dict)
    for key, value in under(attributes, prefix + ".").items():
        index, _, name = key.partition(".")
        if index.isdecimal() and len(index) < 9:
            items[int(index)][name] = value
    return [items[index] for index in sorted(items)]


def flattened(value: Any, prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Flatten objects and lists of objects, at any depth, to keys such as `prefix.0.name`."""
    if isinstance(value, list) and value and isinstance(value[0], dict):
        value = dict(enumerate(value))
    if not isinstance(value, dict) or prefix.endswith("metadata"):
        yield prefix, value
        return
    for key, item in value.items():
        yield from flattened(item, f"{prefix}.{key}" if prefix else str(key))


def strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from strings(item)


def unwrapped(value: Any) -> Any:
    """Return an object as LangChain serialises it, without the name of its class."""
    if isinstance(value, dict) and "lc" in value and isinstance(value.get("kwargs"), dict):
        path = value.get("id")
        name = str(path[-1]) if isinstance(path, list) and path else ""
        return {"type": name.removesuffix("Chunk").removesuffix("Message"), **value["kwargs"]}
    return value
