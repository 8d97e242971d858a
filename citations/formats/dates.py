"""Dates as logs and spreadsheets spell them. Nothing is guessed and no part is filled in."""

import re
from datetime import UTC, date, datetime, time, timedelta
from typing import Any

from citations.formats.errors import AmbiguousDateError, expected, shown
from citations.formats.options import Options
from citations.formats.values import is_unset

_EXPECTED = "an ISO 8601 date such as 2026-03-25T14:30:00Z, or Unix seconds or milliseconds"
_YEARS = range(1900, 9999)  # Leaves room for any zone's offset and for week arithmetic.
_UNIX_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_SPREADSHEET_EPOCH = datetime.combine(date(1899, 12, 30), time())

_UNIX = re.compile(r"-?\d+([.,]\d+)?")
_COMPACT = re.compile(r"(19|20)\d{6}(\d{6})?")
_YEAR_LAST = re.compile(r"(\d\d?)[-/.] ?(\d\d?)[-/.] ?(\d{4}|\d\d)(?!\d)")


def moment(value: Any, field: str, options: Options) -> datetime | None:
    """Return the instant that a value names, in UTC."""
    if is_unset(value):
        return None
    try:
        found = _read(value, field, options)
        if found.tzinfo is None:
            found = found.replace(tzinfo=options.time_zone)
        if found.year in _YEARS:
            return found.astimezone(UTC)
    except AmbiguousDateError:
        raise
    except (ValueError, ArithmeticError, KeyError):
        raise expected(field, _EXPECTED, value) from None
    raise expected(field, f"a date in the years {_YEARS[0]} to {_YEARS[-1]}", value)


def shows_day_first(value: Any) -> bool | None:
    """Return the order that a date proves: 25/03/2026 can only have its day first."""
    parts = _YEAR_LAST.match(value.strip()) if isinstance(value, str) else None
    if not parts:
        return None
    low, high = sorted((int(parts[1]), int(parts[2])))
    return int(parts[1]) == high if 1 <= low <= 12 < high <= 31 else None


def is_ambiguous(value: Any) -> bool:
    parts = _YEAR_LAST.match(value.strip()) if isinstance(value, str) else None
    if not parts:
        return False
    low, high = sorted((int(parts[1]), int(parts[2])))
    return 1 <= low < high <= 12


def _read(value: Any, field: str, options: Options) -> datetime:
    if isinstance(value, str) and len(value) <= 100:
        return _from_text(value.strip(), field, options)
    if isinstance(value, datetime):
        return value
    if isinstance(value, date):
        return datetime.combine(value, time())
    if isinstance(value, int | float) and not isinstance(value, bool):
        return _from_number(value)
    raise ValueError(value)


def _from_text(value: str, field: str, options: Options) -> datetime:
    if _UNIX.fullmatch(value):
        return _from_number(float(value.replace(",", ".")))
    try:
        return datetime.fromisoformat(value)
    except ValueError:
        from citations.formats.spelled_dates import readings  # Slow to import.

    day_first, month_first = readings(value)
    if options.day_first is not None:
        if shows_day_first(value) not in (None, options.day_first):
            raise ValueError(value)
        return day_first if options.day_first else month_first
    if day_first != month_first:
        raise AmbiguousDateError(
            field,
            f"The field {field} is {shown(value)}, where day and month could be either way "
            "round. Say which comes first, or write it as year-month-day.",
        )
    return day_first


def _from_number(value: float) -> datetime:
    if value == int(value) and _COMPACT.fullmatch(digits := str(int(value))):
        return datetime.fromisoformat(f"{digits[:8]}T{digits[8:] or '00'}")
    if 30_000 < value < 80_000:  # A spreadsheet's count of days; as seconds, 1 January 1970.
        return _SPREADSHEET_EPOCH + timedelta(seconds=round(value * 86_400))
    if 1900 <= value <= 2200:  # A bare year names no instant.
        raise ValueError(value)
    if abs(value) < 1e11:
        return _UNIX_EPOCH + timedelta(seconds=value)
    return _UNIX_EPOCH + timedelta(milliseconds=value)
