"""Read the numbers of a text, in digits or in words."""

import math
import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from citations.numbers.words import (
    CJK_SCALES,
    SCALES,
    SPELLED,
    cjk_value,
    number_words,
    plain_bytes,
    spelled_value,
)

_SUFFIXES = {"k": 1e3, "m": 1e6, "mm": 1e6, "mn": 1e6, "mln": 1e6, "mil": 1e6, "mio": 1e6}
_SUFFIXES |= {"b": 1e9, "bn": 1e9, "bln": 1e9, "mrd": 1e9, "t": 1e12, "tn": 1e12, "trn": 1e12}
_FRACTIONS = "¼½¾⅓⅔⅛⅜⅝⅞"
_GROUP_SPACE = " \u00a0\u202f\u2009'’"

_DIGITS = (
    rf"\d{{1,3}}(?:[{_GROUP_SPACE}]\d{{3}}(?!\d)){{1,5}}(?:[.,]\d+)?"
    r"|\d++(?:[.,٫٬，．]\d++)*+|(?<![\w.)\]])\.\d++"
)
_CJK = "[零〇一二两三四五六七八九十百千][零〇一二两三四五六七八九十百千万萬亿億]{0,20}"
_IN_DIGITS = rf"(?P<digits>{_DIGITS})(?: ?(?P<part>[{_FRACTIONS}]))?|(?P<vulgar>[{_FRACTIONS}])"
_NUMBER = re.compile(rf"{_IN_DIGITS}|(?P<cjk>{_CJK})|\b(?P<words>{SPELLED})\b", re.IGNORECASE)
_ASCII_NUMERALS = re.compile(rb"[0-9][0-9]*")
_OTHER_NUMERALS = re.compile(rf"[^\D0-9]|[{_FRACTIONS}零〇一二两三四五六七八九十百千]")
_NOT_LATIN = re.compile(r"[^\x00-\xbb\xbf-\u065f\u2000-\u214f]")
_ARTICLE = re.compile(r"\b(?:half )?an? \Z", re.IGNORECASE)
SCALE = re.compile(
    rf"(?:[\s-]?(?P<word>{'|'.join(SCALES)})s?\b| ?(?P<cjk>[十百千]?[万萬亿億]|千|만|억)"
    rf"| ?(?P<suffix>{'|'.join(_SUFFIXES)})\b(?![-/²³]))",
    re.IGNORECASE,
)
PERCENT = re.compile(
    r"\s?(?:(?:\\|wt\.? ?|vol\.? ?|mol ?)?[%％٪]|-?per[ -]?cent(?:age points?|age)?\b|pct\b|pc\b"
    r"|prozent|por ?cien?to|pour ?cent|パーセント|(?:out of|in|per) (?:every )?100\b(?![,.]\d))",
    re.IGNORECASE,
)
_ENDING = re.compile(r"(?:st|nd|rd|th|['’]?s)\b", re.IGNORECASE)
_ANY_TAIL = re.compile(f"{SCALE.pattern}|{PERCENT.pattern}|{_ENDING.pattern}", re.IGNORECASE)
_RANGE_LINK = re.compile(r" ?(?:[-–—‑−~/]|to|and|or|through) ?")
_MONEY = re.compile(r"(?:(?:\b[A-Z]{1,2})?[$€£¥₹]|\b(?:USD|EUR|GBP|Rs\.?)) ?\Z")
_PERCENT_BEFORE = re.compile(r"(?:百分之|(?<![^\s(])(?<!\d )%)\Z")
_LONGEST = 40


class Number(NamedTuple):
    start: int
    end: int
    values: tuple[float, ...]  # The likeliest first: `1.200` is 1.2 or 1200.
    digits: str = ""  # As written; blank for a number in words.
    scale: float = 1
    is_percent: bool = False
    is_money: bool = False
    ending: str = ""  # The `th` of 4th, the `s` of 1990s.

    @property
    def value(self) -> float:
        return self.values[0]

    @property
    def is_year(self) -> bool:
        is_plain = self.scale == 1 and not (self.is_percent or self.is_money)
        return is_plain and self.digits.isdecimal() and 1000 <= self.value <= 2100


def read_numbers(text: str) -> list[Number]:
    """Every number, without its sign: "-5%" is as often written "fell 5%"."""
    numbers = list(_each_alone(text))
    for index in range(len(numbers) - 1, 0, -1):
        first, second = numbers[index - 1], numbers[index]
        if _RANGE_LINK.fullmatch(text, first.end, second.start):
            numbers[index - 1 : index + 1] = _as_range(first, second, text)
    return numbers


def has_other_numerals(text: str) -> bool:
    """Whether the text has numerals beside 0 to 9."""
    return not text.isascii() and bool(_NOT_LATIN.search(text) and _OTHER_NUMERALS.search(text))


def _starts(text: str) -> list[int]:
    """Where a number may start. Trying the full pattern everywhere costs far more."""
    plain = plain_bytes(text)
    starts = [found.start() for found in _ASCII_NUMERALS.finditer(plain)]
    starts += [start - 1 for start in starts if start and text[start - 1] == "."]
    for start, end in number_words(plain):
        starts.append(start)
        if plain[start:end].decode() in SCALES:
            article = _ARTICLE.search(text, max(0, start - 8), start)
            starts += [article.start()] if article else []
    if has_other_numerals(text):
        starts += [found.start() for found in _OTHER_NUMERALS.finditer(text)]
    return sorted(starts)


def _each_alone(text: str) -> Iterator[Number]:
    position = 0
    for start in _starts(text):
        found = _NUMBER.match(text, start) if start >= position else None
        if not found:
            continue
        position = found.end()
        if len(found[0]) > (_LONGEST if found["digits"] else 200):
            continue
        values = _values(found)
        if not values:  # A list or a date without spaces: 1,2,3 or 24.12.2020.
            for part in re.finditer(r"\d+", found[0]):
                start = found.start() + part.start()
                yield Number(start, start + len(part[0]), (float(part[0]),), part[0])
            continue
        if found["digits"] and len(found[0]) > 4 and " " in found["digits"]:
            values += tuple(map(float, re.findall(r"\d+", found["digits"])))  # Or a table's cells.
        number = _with_surroundings(text, Number(*found.span(), values, found["digits"] or ""))
        if found["words"] and found[0].lower().endswith(("st", "nd", "rd", "th")):
            is_ordinal = not found[0].lower().endswith("thousand")
            number = number._replace(ending="th" if is_ordinal else "")
        position = number.end
        yield number


def _values(found: re.Match[str]) -> tuple[float, ...]:
    if found["words"]:
        return (spelled_value(found["words"]),)
    if found["cjk"]:
        return (cjk_value(found["cjk"]),)
    if found["vulgar"]:
        return (unicodedata.numeric(found["vulgar"]),)
    part = unicodedata.numeric(found["part"]) if found["part"] else 0
    return tuple(value + part for value in _digit_values(found["digits"]))


def _digit_values(digits: str) -> tuple[float, ...]:
    if digits.isdecimal():
        return (float(digits),)
    digits = re.sub(f"[{_GROUP_SPACE}]", "", digits).translate(str.maketrans("٫٬，．", ".,,."))
    values = []
    if re.fullmatch(r"(?:\d*|\d{1,3}(?:,\d{2,3})*,\d{3})(?:\.\d+)?", digits):
        values.append(float(digits.replace(",", "")))
    if re.fullmatch(r"(?:\d+|[1-9]\d{0,2}(?:\.\d{3})+)(?:,\d{1,2})?|0,\d+", digits):
        values.append(float(digits.replace(".", "").replace(",", ".")))
    return tuple(values)


def _is_bare(text: str, number: Number) -> bool:
    """Whether nothing round a number changes its meaning, as is true of most."""
    before = text[max(0, number.start - 2) : number.start]
    if not (before[-1:] == " " and (before[0] in "," or before[0].islower())):
        return False
    return not _ANY_TAIL.match(text, number.end) and not text.endswith("Rs ", 0, number.start)


def _with_surroundings(text: str, number: Number) -> Number:
    if _is_bare(text, number):
        return number
    before = text[max(0, number.start - 12) : number.start]
    money = _MONEY.search(before)
    end, values, scale, ending = number.end, number.values, 1.0, ""
    if found := SCALE.match(text, end):
        scale = _scale_of(found)
        scaled = tuple(value * scale for value in values)
        # 5m is five million or five metres.
        if found["suffix"] and not money and len(found["suffix"]) < 3:
            values, scale = (*values, *scaled), 1
            end = end if found[0].startswith(" ") else found.end()
        else:
            values, end = scaled, found.end()
    elif number.digits and (found := _ENDING.match(text, end)):
        end, ending = found.end(), "s" if found[0].lower().strip("'’") == "s" else "th"
    percent = PERCENT.match(text, end)
    percent_before = _PERCENT_BEFORE.search(before)
    sign = money or percent_before
    return Number(
        number.start - (len(sign[0]) if sign else 0),
        percent.end() if percent else end,
        values,
        number.digits,
        scale,
        is_percent=bool(percent or percent_before),
        is_money=bool(money),
        ending=ending,
    )


def _scale_of(found: re.Match[str]) -> float:
    if found["word"]:
        return SCALES.get(found["word"].lower(), 1)
    if found["suffix"]:
        return _SUFFIXES.get(found["suffix"].lower(), 1)
    return math.prod(CJK_SCALES[character] for character in found["cjk"])


def _as_range(first: Number, second: Number, text: str) -> tuple[Number, Number]:
    """Let the ends of a range share what only one spells out: 5–10%, 2 to 3 million, 1904–05."""
    if first.is_year:
        is_short_year = len(second.digits) in (1, 2) and second.digits.isdecimal()
        if is_short_year and second.start - first.end <= 3 and not second.is_percent:
            step = 10 ** len(second.digits)
            year = first.value - first.value % step + second.value
            year += step if year < first.value else 0
            is_date = text[second.end : second.end + 1] in {"-", "/"} or year > first.value + 60
            second = second if is_date else second._replace(values=(year, second.value))
        return first, second
    if second.scale > 1 and first.scale == 1 and first.value * second.scale <= second.value:
        scaled = tuple(value * second.scale for value in first.values)
        first = first._replace(values=scaled + first.values, scale=second.scale)
    if second.is_percent and not first.is_money:
        first = first._replace(is_percent=True)
    return first, second
