"""What the file readers hand on: records not yet parsed, and what they saw of the file."""

from dataclasses import dataclass, field
from typing import Any

from citations.formats.decoding import DAMAGE
from citations.formats.errors import RecordError


@dataclass(slots=True)
class Item:
    place: str
    raw: Any  # The record, or the text that should have been one.
    size: int = 0
    error: RecordError | None = None
    text: str = ""  # The JSON that it was read from, if it was.


@dataclass(slots=True)
class Layout:
    """Filled in as reading goes, so that it is there even when reading fails."""

    format: str = ""
    encoding: str = ""
    compressed: bool = False
    headers: list[str] = field(default_factory=list)


def damaged(place: str, text: str, raw: Any = None) -> Item:
    """Return a record with bytes that are not of the file's encoding."""
    message = "The record has bytes that are not text in the file's encoding; save it as UTF-8."
    return Item(place, raw or text.replace(DAMAGE, ""), len(text), RecordError("record", message))
