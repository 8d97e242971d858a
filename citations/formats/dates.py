"""Dates as logs and spreadsheets spell them. Nothing is guessed and no part is filled in."""

import re
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from typing import Any

from citations.formats.errors import AmbiguousDateError, expected, shown
from citations.formats.options import Options
from citations.formats.values import is_unset

_EXPECTED = "an ISO 8601 date such as 2026-03-25T14:30:00Z, or Unix seconds or milliseconds"
_YEARS = range(1900, 9999)  # Leaves room for any zone's offset and for week arithmetic.
_UNIX_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_SPREADSHEET_EPOCH = datetime.combine(date(1899, 12, 30), time())
_MONTH_NAMES = (
    "january february march april may june july august september october november december"
)
_MONTHS = {
    spelling: number
    for number, month in enumerate(_MONTH_NAMES.split(), 1)
    for spelling in (month, month[:3], month[:4])
}
# Names with several meanings, such as CST, IST and BST, are left out and so refused.
_ZONE_HOURS = {"z": 0, "utc": 0, "gmt": 0, "cet": 1, "cest": 2, "jst": 9}
_ZONE_HOURS |= {"est": -5, "edt": -4, "mst": -7, "mdt": -6, "pst": -8, "pdt": -7}

_UNIX = re.compile(r"-?\d+([.,]\d+)?")
_COMPACT = re.compile(r"(19|20)\d{6}(\d{6})?")
_WEEKDAY = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? ")
_CLOCK = re.compile(
    r"(?:,? at |,? |t|:)(?P<hour>\d\d?):(?P<minute>\d\d)"
    r"(?::(?P<second>\d\d)(?:[.,](?P<fraction>\d+))?)?"
    r"(?: ?(?P<half>[ap])\.?m\.?)?"
    r"(?: ?(?P<zone>[a-z]{1,4}))?"
    r"(?: ?(?P<sign>[+-])(?P<hours>\d\d?)(?::?(?P<minutes>\d\d))?)?"
    r"(?: utc| \([a-z ]+\))?(?P<year> \d{4})?$"
)
_YEAR_FIRST = re.compile(r"(\d{4})[-/.年] ?(\d\d?)[-/.月] ?(\d\d?)[日.]?")
_YEAR_LAST = re.compile(r"(\d\d?)[-/.] ?(\d\d?)[-/.] ?(\d{4}|\d\d)(?!\d)")
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_NAMED = (
    re.compile(_DAY + r"[-/. ]+(?P<month>[a-z]+)[-/., ]+(?P<year>\d{4}|\d\d)"),
    re.compile(r"(?P<month>[a-z]+)[-/. ]+" + _DAY + r"[-/, ]+(?P<year>\d{4}|\d\d)"),
    re.compile(r"(?P<year>\d{4})[-/ ](?P<month>[a-z]+)[-/ ]" + _DAY),
)


def moment(value: Any, field: str, options: Options) -> datetime | None:
    """The instant that a value names, in UTC."""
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
    except (ValueError, OverflowError, KeyError):
        raise expected(field, _EXPECTED, value) from None
    raise expected(field, f"a date in the years {_YEARS[0]} to {_YEARS[-1]}", value)


def shows_day_first(value: Any) -> bool | None:
    """The order that a date proves: 25/03/2026 can only have its day first."""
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
        spelled = _WEEKDAY.sub("", " ".join(value.lower().split()))
    clock = _CLOCK.search(spelled)
    if not clock:
        return datetime.combine(_day(spelled, field, options), time())
    day = _day(spelled[: clock.start()] + (clock["year"] or ""), field, options)
    return datetime.combine(day, _time(clock), _zone(clock))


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


def _day(spelled: str, field: str, options: Options) -> date:
    if parts := _YEAR_FIRST.fullmatch(spelled):
        return date(*map(int, parts.groups()))
    for pattern in _NAMED:
        if parts := pattern.fullmatch(spelled):
            return date(_year(parts["year"]), _MONTHS[parts["month"]], int(parts["day"]))
    parts = _YEAR_LAST.fullmatch(spelled)
    if not parts:
        raise ValueError(spelled)
    first, second = int(parts[1]), int(parts[2])
    day_first = shows_day_first(spelled) if options.day_first is None else options.day_first
    day, month = (first, second) if day_first else (second, first)
    found = date(_year(parts[3]), month, day)
    if day_first is None and day != month:
        raise AmbiguousDateError(
            field,
            f"The field {field} is {shown(spelled)}, where day and month could be either way "
            "round. Say which comes first, or write it as year-month-day.",
        )
    return found


def _year(digits: str) -> int:
    year = int(digits)
    return year if len(digits) == 4 else year + (2000 if year < 69 else 1900)


def _time(clock: re.Match[str]) -> time:
    hour = int(clock["hour"])
    if clock["half"]:
        if hour > 12:
            raise ValueError(hour)
        hour = hour % 12 + (12 if clock["half"] == "p" else 0)
    microseconds = int((clock["fraction"] or "")[:6].ljust(6, "0"))
    return time(hour, int(clock["minute"]), int(clock["second"] or 0), microseconds)


def _zone(clock: re.Match[str]) -> tzinfo | None:
    if clock["sign"]:
        offset = timedelta(hours=int(clock["hours"]), minutes=int(clock["minutes"] or 0))
        return timezone(-offset if clock["sign"] == "-" else offset)
    return timezone(timedelta(hours=_ZONE_HOURS[clock["zone"]])) if clock["zone"] else None
