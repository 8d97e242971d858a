"""A hash of what a record says, whatever file it came in."""

import json
from collections.abc import Iterable, Mapping
from hashlib import sha256
from typing import Any

from citations.formats import values
from citations.records import Prompt

_ID_LENGTH = 24


def digest(parts: Iterable[object]) -> str:
    texts = ["" if part is None else str(part) for part in parts]
    # The lengths go first, so that no text can pass for the end of its neighbour.
    whole = repr(list(map(len, texts))) + "".join(texts)
    return sha256(whole.encode("utf-8", "surrogatepass")).hexdigest()


def identify(content: str, request_id: str) -> tuple[str, str]:
    """Return the request id and fingerprint. Sending a default id back changes neither."""
    default = content[:_ID_LENGTH]
    if request_id in ("", default):
        return default, content
    return request_id, digest((content, request_id))


def of_prompt(prompt: Prompt | None) -> tuple[object, ...]:
    if prompt is None:
        return None, None, None
    sent = prompt.as_sent
    if prompt.is_chat:
        sent = json.dumps(json.loads(sent), sort_keys=True)
    return sent, prompt.truncated, prompt.context_span and tuple(prompt.context_span)


def of_metadata(metadata: Mapping[str, Any]) -> str:
    """Spell metadata as a table would, since a cell cannot tell 3 from "3"."""
    cells = {key: cell for key, value in metadata.items() if (cell := _as_cell(value))}
    return json.dumps(cells, sort_keys=True) if cells else ""


def _as_cell(value: Any) -> str:
    if isinstance(value, str):
        if value.lower() in ("true", "false"):
            return value.lower()
        try:
            spelled = json.loads(value)
            return value if isinstance(spelled, str) else _as_cell(spelled)
        except (ValueError, RecursionError):
            return value
    if isinstance(value, dict | list):
        return json.dumps(value, sort_keys=True) if value else ""
    return values.text(value, "metadata")
