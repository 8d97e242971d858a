"""Whether a number is below zero, by a sign or by the words round it."""

import re
from typing import NamedTuple

from citations.numbers.phrases import Text
from citations.numbers.reading import Number

FALLS = (
    "fell fall falls fallen falling drop drops dropped decline declines declined decrease"
    " decreases decreased shrank shrunk down"
).split()
RISES = ("rose rise rises risen rising grew grow grows grown increase increases increased").split()
NEGATIVES = ("minus", "negative")

_FALLS_ABROAD = (
    "sank sanken fiel fielen gesunken baissé chuté cayó cayeron bajó caiu daalde"
).split()
_RISES_ABROAD = ("stieg stiegen wuchs augmenté subió creció aumentó subiu cresceu steeg").split()
_CHANGE = re.compile(
    rf"(?:\b(?:(?P<fall>{'|'.join([*FALLS, *_FALLS_ABROAD])})"
    rf"|(?P<rise>up|{'|'.join([*RISES, *_RISES_ABROAD])}))"
    r"(?: (?:by|of|um|de|un|met))?(?: (?:about|around|nearly|almost))? "
    r"|(?P<fall_>下降|下跌|减少|減少|降低)了?|(?P<rise_>增长|上涨|增加|上升)了?)\Z",
    re.IGNORECASE,
)
_CHANGE_AFTER = re.compile(
    r" (?:(?P<fall>drop|fall|decline|decrease)|(?P<rise>rise|increase|growth))\b(?! to\b)"
)
_MARK = re.compile(r"(?:(?<![^\s(\[=:~≈<>≤≥|$*\u2e80-\ud7af])[-−–+－]|−\s?)\Z")
_SIGN_AFTER_CURRENCY = re.compile(r"\D{1,3}[-−]\d")
_AFTER_A_NUMBER = re.compile(r"\d\s?(?:[^\s,;:]{0,2}|°\s?[CF])\s?\Z")
_NO_RANGE = re.compile(r"(?:to|or|[aàeiy]|et|en|до|至|到)\s?\Z")
_MINUS_WORD = re.compile(
    r"(?:(?<!or )\b(?:minus|negative|moins|menos|meno|минус|eksi) "
    r"|零下|负|マイナス|氷点下|영하 ?)\Z",
    re.IGNORECASE,
)
_BELOW_ZERO = re.compile(
    r" (?:below(?: zero| freezing|(?=[.,]))|unter [Nn]ull|bajo cero|sous zéro|sotto zero|onder nul"
    r"|abaixo de zero|negativos|ниже нуля|мороза)"
)
# Any of these may be how a text says "minus".
_LESSENING = re.compile(
    r"\b(?:f[ae]ll|drop|declin|decreas|shr[aiu]nk|down|los[set]|low|less|few|reduc|cut|deficit|neg"
    r"|below|under|contract|short|small|slow|dip|slid|slip|s[aiu]nk|plung|plumm|tumbl|slump|shed"
    r"|off\b|discount|sav|invers|debt|owe|behind|cool|cold|weak|wors|minus|chang|diff|depth|deep"
    r"|west|south|retreat|eas|dimin|degrad|deduct|penal|outflow|overdr|magnitude|absolute)",
    re.IGNORECASE,
)
_TEMPERATURES = frozenset(["celsius", "fahrenheit"])
_NEARBY = 80


class Sign(NamedTuple):
    direction: int  # 1 or -1; 0 where the text leaves it open.
    start: int
    end: int
    is_stated: bool = True
    is_a_change: bool = False  # It comes from a word such as "fell".


def sign_of(text: Text, number: Number) -> Sign:
    whole = text.text
    start, end = number.start, number.unit_end
    if number.is_year or number.ending:
        return Sign(0, start, end)
    if number.is_money and _SIGN_AFTER_CURRENCY.match(whole, start, number.end):
        return Sign(-1, start, end)
    if mark := _MARK.search(whole, max(0, start - 2), start):
        return Sign(_direction_of_mark(whole, mark), mark.start(), end)
    if word := _MINUS_WORD.search(whole, max(0, start - 10), start):
        return Sign(-1, word.start(), end)
    if word := _BELOW_ZERO.match(whole, end):
        return Sign(-1, start, word.end())
    word = _CHANGE.search(whole, max(0, start - 28), start) or _CHANGE_AFTER.match(whole, end)
    if word and word.lastgroup:
        direction = -1 if word.lastgroup.startswith("fall") else 1
        return Sign(direction, min(start, word.start()), max(end, word.end()), is_a_change=True)
    return Sign(0, start, end, is_stated=False)


def is_plainly_positive(text: Text, number: Number) -> bool:
    """Say whether a number with no sign can stand for nothing below zero."""
    around = text.text[max(0, number.start - _NEARBY) : number.unit_end + _NEARBY]
    if number.units & _TEMPERATURES:
        return not re.search(
            r"(?i)drop|f[ae]ll|lower|decreas|reduc|cool(?:er|ed by)|colder", around
        )
    is_bracketed = text.text.endswith(("(", "-", "–"), 0, number.start)  # As a loss is in accounts.
    return not (text.is_foreign or is_bracketed or _LESSENING.search(around))


def _direction_of_mark(text: str, mark: re.Match[str]) -> int:
    """Return 1 for a plus and -1 for a minus, or 0 for a bullet or the dash of a range."""
    before = text[max(0, mark.start() - 8) : mark.start()]
    if _AFTER_A_NUMBER.search(before) and not _NO_RANGE.search(before):
        return 0
    if mark[0] in "-+" and before.rstrip(" ").endswith("\n"):
        return 0
    return 1 if mark[0] == "+" else -1
