"""Dates that are not ISO 8601, read by dateutil with Babel's names of the months."""

import re
from collections import defaultdict
from datetime import date, datetime, time
from typing import Any

from dateutil import parser

from citations.numbers import cldr

# Names with several meanings, such as CST, IST and BST, are left out and so refused.
_ZONE_HOURS = {"UTC": 0, "GMT": 0, "CET": 1, "CEST": 2, "JST": 9}
_ZONE_HOURS |= {"EST": -5, "EDT": -4, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
_READ_AS_A_SPACE = re.compile(
    r"""^(MON|TUE|WED|THU|FRI|SAT|SUN)[A-Z]*  # dateutil would make a missing day of it.
    | (?<=[A-Z])(?=[+-][\d:]+([ ]|$))  # It would take GMT+3 for three hours behind.
    | :(?=\d\d:\d\d:\d\d)  # Web servers write 2026:14:30:00.
    | \([A-Z ]+\)$ | (?<=[+-]\d\d:\d\d)[ ]UTC$ | (?<=[+-]\d{4})[ ]UTC$  # A name after an offset.
    | (?<=\d)([年月日]|\.(?!\d)) | (?<=[AP])\.M\.? | (?<=[AP]M)(?=Z$)
    """,
    re.VERBOSE,
)
_YEAR_FIRST = re.compile(r"\D*\d{4}")
# A part that the text leaves out is filled in from these, and so makes the two readings differ.
_FILLERS = [datetime.combine(date(n, n, n), time()) for n in (1, 2)]


def _month_names() -> list[tuple[str, ...]]:
    """List each month's names, without those that mean another month in another language."""
    months = defaultdict(set)
    for name, month, language in cldr.months():
        for spelling in (name, name[:4]) if language == "en" else (name.rstrip("."),):
            months[spelling.upper()].add(month)
    return [tuple(name for name in months if months[name] == {month}) for month in range(1, 13)]


class _Words(parser.parserinfo):
    MONTHS: list[Any] = _month_names()
    JUMP = [*parser.parserinfo.JUMP, "de", "à", "um"]
    WEEKDAYS = []
    UTCZONE = []


_parse = parser.parser(_Words()).parse


def readings(text: str) -> tuple[datetime, datetime]:
    """Read a date with its day first, and with its month first. Most read the same both ways."""
    spelled = _READ_AS_A_SPACE.sub(" ", text.upper())
    may_swap = not _YEAR_FIRST.match(spelled)
    one = _parse(spelled, _FILLERS[0], dayfirst=may_swap, tzinfos=_offset)
    other = _parse(spelled, _FILLERS[1], dayfirst=False, tzinfos=_offset)
    if (one.year, {one.month, one.day}) != (other.year, {other.month, other.day}):
        raise ValueError(f"{text} lacks its year, month or day.")
    return one, other


def _offset(zone: str | None, seconds: int | None) -> int | None:
    return _ZONE_HOURS[zone] * 3600 if zone and seconds is None else seconds
