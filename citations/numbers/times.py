"""Times of day on either clock, and the month that a day belongs to."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from citations.numbers.phrases import Phrase, Text
from citations.numbers.reading import Number
from citations.numbers.vocabulary import DAY_PARTS, MONTHS

_OCLOCK = r"o['’]clock|Uhr|uur|heures?|horas?|часов|часа|बजे|giờ|[hu]"
_CLOCK = re.compile(
    r"(?<![\d.,:])(?P<hour>\d\d?)(?:"
    r"(?:(?P<colon>[:：]|(?<=0\d)(?=\d\d ?h))|\.| ?(?P<joined>[hu]|Uhr) ?)"
    r"(?P<minute>\d\d)(?::\d\d)?(?![.,]?\d)"
    r"|(?P<eastern>[点點時时시])(?![間间간])(?: ?(?P<counted>\d\d?) ?[分분]| ?(?P<half>[半반]))?"
    rf"|(?![.,:]?\d))(?P<named> ?(?:{_OCLOCK})(?![^\W\d]))?"
)
_SPELLED_HOUR = re.compile(r" o['’]clock|[点點時]")
_UNTIL = re.compile(r"\s?(?:[-–—~]|[^\W\d]{1,5})\s?")
_NAMED_HOURS = re.compile(r"\b(?:(noon|midday|midi|mediodía)|midnight|minuit|Mitternacht)\b|(正午)")
_HALF_A_DAY = 12 * 60

_NUMERIC_DATE = re.compile(
    r"(?<![\d./-])(?:\d{4}(?:[-/.]|\. )(?P<month>\d\d?)(?:(?:[-/.]|\. )(?P<day>\d\d?))?"
    r"|(?P<first>\d\d?)(?:[-/.]|\. )(?:(?P<second>\d\d?)(?:[-/.]|\. )(?:\d{4}|\d\d)|\d{4}))(?!\d)"
)
_MONTH_SIGN = re.compile(r" ?[月월]")
_COUNTED_MONTH = re.compile(r"(\d\d?) ?[月월] ?\Z")
_BEFORE_A_MONTH = re.compile(r"(?:\.|er|º|°)?(?: (?:de|of)\b)?")


class Clock(NamedTuple):
    start: int
    end: int
    minutes: frozenset[int]  # Since midnight. 5:00 may be either of two times.


def clock_at(text: Text, number: Number, in_range: bool = True) -> Clock | None:
    """Return the time of day that this number is the hour or the minutes of."""
    is_too_large = number.value >= 60 and not number.digits.startswith("0")  # But for 0800 hours.
    if is_too_large or number.is_money or number.scale != 1:
        return None
    if not number.digits:
        return _spelled_clock(text, number)
    for start in range(max(0, number.start - 7), number.start + 1):
        found = _CLOCK.match(text.text, start)
        if found and found.end() > number.start:
            return _clock(text, found, in_range)
    return None


def _clock(text: Text, found: re.Match[str], in_range: bool) -> Clock | None:
    hour = int(found["hour"])
    minute = int(found["minute"] or found["counted"] or (30 if found["half"] else 0))
    if hour > 24 or minute > 59:
        return None
    start, end = found.span()
    part = DAY_PARTS.after(text, end)
    if part and text.text[part.start : part.end] == "am" and part.start > end and text.is_foreign:
        part = None  # German "um 5 Uhr am Abend".
    if not part and not text.is_english and (part := DAY_PARTS.before(text, start)):
        written = text.text[part.start : part.end]
        part = None if len(written) < 3 and written.isascii() else part  # Spanish "de" is none.
    if part:
        return Clock(min(start, part.start), max(end, part.end), _minutes(hour, minute, part))
    is_marked = found["colon"] is not None or found["joined"] or found["eastern"] or found["named"]
    if not is_marked and not (in_range and _opens_a_range(text, end)):
        return None
    is_sure = len(found["hour"]) == 2 and hour < 10
    return Clock(start, end, frozenset([hour * 60 + minute]) if is_sure else _minutes(hour, minute))


def _opens_a_range(text: Text, end: int) -> bool:
    """Say whether a number opens a range of times, as the 2 of "2–4 pm" does."""
    link = _UNTIL.match(text.text, end)
    last = _CLOCK.match(text.text, link.end()) if link else None
    return bool(last and _clock(text, last, in_range=False))


def _spelled_clock(text: Text, number: Number) -> Clock | None:
    named = _SPELLED_HOUR.match(text.text, number.end)
    end = named.end() if named else number.end
    part = DAY_PARTS.after(text, end) or (DAY_PARTS.before(text, number.start) if named else None)
    if not (named or part) or number.value > 24:
        return None
    return Clock(number.start, end, _minutes(int(number.value), 0, part))


def _minutes(hour: int, minute: int, part: Phrase[range] | None = None) -> frozenset[int]:
    hours = {hour % 24} if hour > 12 or not hour else {hour % 12, hour % 12 + 12}
    if part:
        within = {h for h in hours for span in part.meanings if h in span or h + 24 in span}
        hours = within or hours
    return frozenset(hour * 60 + minute for hour in hours)


def named_times(text: str) -> set[int]:
    """Return the minutes of the day that the text names as noon or midnight."""
    return {_HALF_A_DAY if any(noon) else 0 for noon in _NAMED_HOURS.findall(text)}


def is_month_number(text: Text, number: Number) -> bool:
    if not 1 <= number.value <= 12:
        return False
    if _MONTH_SIGN.match(text.text, number.end) or text.text.endswith("háng ", 0, number.start):
        return True
    date = _date_round(text, number)
    return date is not None and date.start("day") != number.start


def months_of_day(text: Text, number: Number) -> Phrase[int] | None:
    """Return the month, if this is a day of one. 3/8/2024 has two."""
    if not 1 <= number.value <= 31 or number.is_percent or number.is_money:
        return None
    if date := _date_round(text, number):
        others = {"day": "month", "first": "second", "second": "first"}
        for day, month in others.items():
            if date.start(day) == number.start and date[month] and int(date[month]) <= 12:
                return Phrase(*date.span(), (int(date[month]),), frozenset())
        return None
    if found := _COUNTED_MONTH.search(text.text, max(0, number.start - 5), number.start):
        return Phrase(*found.span(), (int(found[1]),), frozenset())
    link = _BEFORE_A_MONTH.match(text.text, number.end)
    names = (
        MONTHS.after(text, link.end() if link else number.end),
        MONTHS.before(text, number.start),
    )
    return next((name for name in names if name and _is_a_month(text, name)), None)


def named_months(text: Text) -> Iterator[int]:
    for name in MONTHS.within(text, 0, len(text.text)):
        if _is_a_month(text, name):
            yield from name.meanings


def _is_a_month(text: Text, name: Phrase[int]) -> bool:
    """Say whether a name is a month here. In English, "may" and "march" are not."""
    written = text.text[name.start : name.end]
    return not written.islower() or text.is_foreign or (len(written) > 3 and written != "march")


def _date_round(text: Text, number: Number) -> re.Match[str] | None:
    dates = _NUMERIC_DATE.finditer(text.text, max(0, number.start - 10), number.end + 12)
    return next((date for date in dates if date.start() <= number.start < date.end()), None)
