"""The two ways input is refused: one record, or the whole file."""

import reprlib
from typing import Any

from citations.formats.options import MB, Limits, Options
from citations.records import Answer


class RecordError(ValueError):
    """One record is unusable. The message is a sentence that names the field."""

    def __init__(self, field: str, message: str) -> None:
        super().__init__(field, message)
        self.field = field
        self.message = message
        self.formerly: Answer | None = None  # As format version 1 read it, if that took it.

    def __str__(self) -> str:
        return self.message


class AmbiguousDateError(RecordError):
    """Day and month could be either way round, and nobody has said which."""


class FormatError(ValueError):
    """The input cannot be read, or cannot be read any further."""


class TooLargeError(FormatError):
    """The input as a whole is over its limit."""


def expected(field: str, what: str, found: Any) -> RecordError:
    return RecordError(field, f"The field {field} must be {what}, but is {shown(found)}.")


def missing(field: str, what: str) -> RecordError:
    return RecordError(field, f"The field {field} is missing or empty; expected {what}.")


def record_too_large(limits: Limits) -> RecordError:
    limit = size(limits.record_bytes)
    return RecordError("record", f"The record is over the limit of {limit} (record_bytes).")


def too_deep(field: str, limits: Limits) -> RecordError:
    return RecordError(
        field, f"The record is nested deeper than the limit of {limits.nesting} levels (nesting)."
    )


def too_many(what: str, limit: int) -> RecordError:
    return RecordError(what, f"The answer has more than the limit of {limit:,} {what}.")


def input_too_large(options: Options) -> TooLargeError:
    return TooLargeError(
        f"The {options.total} is over the limit of {size(options.total_bytes or 0)} "
        f"({options.total}_bytes), counted after decompression. Send it in smaller parts."
    )


def size(count: int) -> str:
    for unit, name in ((1024 * MB, "GB"), (MB, "MB")):
        if count >= unit and count % unit == 0:
            return f"{count // unit} {name}"
    return f"{count:,} bytes"


def shown(value: Any) -> str:
    """Return a short, printable form of a user's value, with NUL and surrogates escaped."""
    if isinstance(value, str):
        return repr(value if len(value) <= 60 else value[:57] + "...")
    if isinstance(value, int) and value.bit_length() > 128:
        return "a very long number"
    kinds = {dict: "an object", list: "a list", type(None): "null"}
    return kinds.get(type(value)) or reprlib.repr(value)
