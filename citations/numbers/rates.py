"""What an amount is for each of: the month of "$20 a month", the kilogram of "5 mg/kg"."""

import re
from typing import NamedTuple

from citations.numbers import cldr
from citations.numbers.phrases import TOKEN, Text
from citations.numbers.reading import Number
from citations.numbers.units import denominators, unit_after
from citations.numbers.vocabulary import PERIODS, RATE_WORDS

TIMES = frozenset([*cldr.PERIODS, "quarter"])

_CLAUSE_END = re.compile(
    r"[\d,;:()|\n，。；、]|\.(?:\s|\Z)"
    r"| (?:and|or|but|with|while|for|in (?!a |the )|of|to|und|et|y) "
)
_CLAUSE_START = re.compile(r"[\d,;|\n，。；、]|\.\s| (?:and|or|but) ")
_POINT_IN_TIME = re.compile(r" (?:ago|later|earlier|after|before|from)\b")
_REACH_AFTER = 40
_REACH_BEFORE = 28


class Rate(NamedTuple):
    units: frozenset[str]
    start: int
    end: int


def rates_of(text: Text, number: Number) -> list[Rate]:
    """Read a number's rates, up to the first period.

    With none after it, look before, as in "the monthly fee is $20".
    """
    rates = []
    if units := denominators(number.units):
        rates.append(Rate(units, number.start, number.unit_end))
    position = number.unit_end
    stop = _CLAUSE_END.search(text.text, position, position + _REACH_AFTER)
    limit = stop.start() if stop else position + _REACH_AFTER
    while not any(rate.units & TIMES for rate in rates):
        token = TOKEN.match(text.text, position)
        if not token or token.start(1) >= limit:
            return [*rates, *_period_before(text, number)]
        rate = _rate_at(text, token.start(1))
        rates += [rate] if rate else []
        position = rate.end if rate else token.end()
    return rates


def differ(ours: list[Rate], theirs: list[Rate]) -> bool:
    """Say whether each has a rate that the other lacks. "mg/kg" is only shorter than
    "mg/kg/day".
    """
    return _has_more(ours, theirs) and _has_more(theirs, ours)


def _has_more(ours: list[Rate], theirs: list[Rate]) -> bool:
    return any(all(rate.units.isdisjoint(other.units) for other in theirs) for rate in ours)


def _rate_at(text: Text, position: int) -> Rate | None:
    if period := PERIODS.after(text, position):
        return Rate(frozenset(period.meanings), period.start, period.end)
    word = RATE_WORDS.after(text, position)
    unit = unit_after(text, word.end) if word else None
    if not unit or _POINT_IN_TIME.match(text.text, unit.end):
        return None
    return Rate(unit.units, position, unit.end)


def _period_before(text: Text, number: Number) -> list[Rate]:
    start = max(0, number.start - _REACH_BEFORE)
    for stop in _CLAUSE_START.finditer(text.text, start, number.start):
        start = stop.end()
    tokens = TOKEN.finditer(text.text, start, number.start)
    found = [rate for token in tokens if (rate := _rate_at(text, token.start(1)))]
    # "The annual report lists 20 visits" says nothing of visits a year.
    is_close = bool(found) and (bool(number.units) or number.start - found[-1].end < 4)
    return found[-1:] if is_close and found[-1].units & TIMES else []
