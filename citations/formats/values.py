"""Single values, read alike whether they come typed from JSON or as the text of a cell."""

import ast
import json
import math
import re
import warnings
from collections.abc import Mapping
from datetime import date, time
from typing import Any

from citations.formats.errors import expected, record_too_large, too_deep
from citations.formats.options import Limits
from citations.records import Span

Fields = Mapping[str, Any]

LARGEST_INT = 2**31 - 1
TRUE_WORDS = ("true", "yes", "y", "1", "wahr", "vrai", "verdadero")
FALSE_WORDS = ("false", "no", "n", "0", "falsch", "faux", "falso")
# What databases and spreadsheets write for "no value". Never applied to free text.
NO_VALUE = frozenset({"", "null", "none", "n/a", "#n/a", "na", "-", "\\n"})

_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?", re.IGNORECASE)
# "1,234" is left out: it is a thousand in one country and about one in the next.
_DECIMAL_COMMA = re.compile(r"[+-]?(?![1-9]\d{0,2},\d{3}$)\d+,\d+(e[+-]?\d+)?", re.IGNORECASE)
_STRING_LITERAL = re.compile(r"""'(?:[^'\\]++|\\.)*+'|"(?:[^"\\]++|\\.)*+\"""", re.DOTALL)
_WIDE_FORMS = {code + 0xFEE0: code for code in range(0x21, 0x7F)}
_LONGEST_PYTHON_LITERAL = 1_000_000


def is_blank(value: Any) -> bool:
    return value is None or (isinstance(value, str) and (not value or value.isspace()))


def is_unset(value: Any) -> bool:
    """Say whether a date, number or verdict is left out."""
    return value is None or (isinstance(value, str) and value.strip().lower() in NO_VALUE)


def text(value: Any, field: str) -> str:
    """Return text exactly as given. A number or date stands for its usual spelling."""
    if isinstance(value, str):
        return value
    if value is None or value != value:  # Data frames write NaN for a missing text.
        return ""
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e16:
        return str(int(value))
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, Mapping | list | tuple | set | bytes):
        raise expected(field, "text", value)
    return str(value)


def name(value: Any, field: str, longest: int | None = None) -> str:
    """Return an id or label, where space round it means nothing."""
    found = text(value, field).strip()
    if longest and len(found) > longest:
        raise expected(field, f"at most {longest} characters long", found)
    return found


def folded(word: str) -> str:
    """Return a keyword or number in lower case, and without the wide forms that an IME types."""
    return (word if word.isascii() else word.translate(_WIDE_FORMS)).lower()


def number(value: Any, field: str) -> float | None:
    if is_unset(value):
        return None
    found = math.nan
    if isinstance(value, str):
        found = _spelled_number(value)
    elif isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < 1e308:
        found = float(value)
    if not math.isfinite(found):
        raise expected(field, "a finite number such as 0.85, with no thousands separator", value)
    return found


def _spelled_number(value: str) -> float:
    spelled = folded(value.strip()).replace("\N{MINUS SIGN}", "-")
    digits = spelled.removesuffix("%").rstrip()
    if len(digits) > 400 or not (_NUMBER.fullmatch(digits) or _DECIMAL_COMMA.fullmatch(digits)):
        return math.nan
    found = float(digits.replace(",", "."))
    return round(found / 100, 15) if spelled.endswith("%") else found


def integer(value: Any, field: str) -> int | None:
    found = number(value, field)
    if found is None:
        return None
    if not found.is_integer() or not -LARGEST_INT - 1 <= found <= LARGEST_INT:
        raise expected(field, "a whole number that fits in 32 bits", value)
    return int(found)


def boolean(value: Any, field: str) -> bool:
    if is_unset(value):
        return False
    word = folded(name(value, field))
    if word not in TRUE_WORDS + FALSE_WORDS:
        raise expected(field, "true or false", value)
    return word in TRUE_WORDS


def span(value: Any, field: str) -> Span | None:
    if is_unset(value):
        return None
    ends = unpacked(value)
    if isinstance(ends, Mapping):
        ends = [ends.get("start"), ends.get("end")]
    if isinstance(ends, list | tuple) and len(ends) == 2:
        start, end = integer(ends[0], f"{field}.start"), integer(ends[1], f"{field}.end")
        if start is not None and end is not None:
            if 0 <= start < end:
                return Span(start, end)
            raise expected(field, "a span with 0 <= start < end", f"{start} to {end}")
    raise expected(field, "an object with start and end", value)


def listed(value: Any, field: str) -> list[Any]:
    if is_unset(value):
        return []
    items = unpacked(value)
    if not isinstance(items, list | tuple):
        raise expected(field, "a list (in a table, a JSON list in one cell)", value)
    return list(items)


def unpacked(value: Any) -> Any:
    """Return the list or object that a cell spells, in JSON or as Python prints it; else the
    value.
    """
    if not isinstance(value, str) or not value.lstrip().startswith(("[", "{")):
        return value
    try:
        return json.loads(value, strict=False)
    except (ValueError, RecursionError):
        return _python_literal(value) if len(value) <= _LONGEST_PYTHON_LITERAL else value


def _python_literal(value: str) -> Any:
    # NumPy prints ['a' 'b'], which Python would read as the one string 'ab'.
    strings = _STRING_LITERAL.findall(value) if value.rstrip().endswith(("']", '"]')) else []
    spaced = strings and "".join(_STRING_LITERAL.sub("", value).split()) == "[]"
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.literal_eval(f"[{','.join(strings)}]" if spaced else value.strip())
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return value


def strict(value: Any) -> Any:
    """Return the nearest value that strict JSON can hold."""
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, float):
        return value if math.isfinite(value) else None if math.isnan(value) else str(value)
    if isinstance(value, Mapping):
        return {str(key): strict(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [strict(item) for item in value]
    return value.isoformat() if isinstance(value, date | time) else str(value)


def to_json(value: Any) -> str:
    return json.dumps(strict(value), ensure_ascii=False)


def check_bounds(record: Fields, limits: Limits) -> None:
    """Refuse a record that is too big or too deep, before anything recurses into it."""
    room = limits.record_bytes
    for field, value in record.items():
        if isinstance(value, str):
            room -= len(value)
        else:
            room = _room_after(value, str(field), room, limits)
    if room < 0:
        raise record_too_large(limits)


def _room_after(value: Any, field: str, room: int, limits: Limits) -> int:
    level, depth = [value], 1
    while level:
        depth += 1
        below: list[Any] = []
        for item in level:
            room -= len(item) if isinstance(item, str) else 1
            if room < 0:
                raise record_too_large(limits)
            if isinstance(item, dict | list | tuple):
                if depth > limits.nesting:
                    raise too_deep(field, limits)
                below.extend(item.values() if isinstance(item, dict) else item)
            elif isinstance(item, int) and item.bit_length() > 4096:
                raise expected(field, "free of numbers over a thousand digits long", item)
        level = below
    return room
