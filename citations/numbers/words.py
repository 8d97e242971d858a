"""Numbers written as words."""

import math
import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from citations.numbers import cldr
from citations.numbers.phrases import Phrase, Text, plain_bytes
from citations.numbers.vocabulary import ENGLISH_NUMBERS, NUMBERS, SCALES, UNITS
from citations.stems import FUNCTION_WORDS

_HAN_DIGITS = "零〇一二两兩三四五六七八九"
_HAN_SCALES = "十百千万萬亿億兆"
_HANGUL_SCALES = dict(zip("십백천만억조", "十百千万億兆", strict=True))
_SCALE_SIGNS = _HAN_SCALES + "".join(_HANGUL_SCALES)
_FIGURE = r"\d{1,4}(?:,\d{3})?(?:\.\d{1,4})?"
HAN_STARTS = f"{_HAN_DIGITS}十百千"
# 三十五, 3万5000 and 1억 2천만 are each one number.
EAST_ASIAN = re.compile(
    rf"(?:{_FIGURE} ?[{_SCALE_SIGNS}]{{1,2}}(?!分之)(?: ?{_FIGURE} ?[{_SCALE_SIGNS}]{{1,2}}){{0,4}}"
    rf"\d{{1,4}}(?:,\d{{3}})?(?![\d.]| ?[{_SCALE_SIGNS}])"
    rf"|{_FIGURE} ?[{_SCALE_SIGNS}]{{1,2}}(?: ?{_FIGURE} ?[{_SCALE_SIGNS}]{{1,2}}){{1,4}}"
    rf"|(?![百千]分|千[米克瓦卡])[{HAN_STARTS}](?:(?!千[米克瓦卡])[{_HAN_DIGITS}{_HAN_SCALES}]){{0,20}})"
)
_ENGLISH_SCALES = ("dozen", "hundred", "thousand", "million", "billion", "trillion")
_ARTICLE = re.compile(r"\b(?:half )?an? \Z", re.IGNORECASE)
_ONE = re.compile(r"(half )?an? ", re.IGNORECASE)
_AND = re.compile(r",? (?:and|y|e|et|und) ", re.IGNORECASE)
_HALF = re.compile(r"[- ](?:and[- ]a[- ]half|et demie?|y medi[oa]|e mezz[oa]|e mei[oa])\b")
_SHORTEST_SCALE_WORD = 3
_MOST_WORDS = 12
_ROMAN = {"I": 1, "V": 5, "X": 10, "L": 50, "C": 100}


class Part(NamedTuple):
    value: float
    is_scale: bool = False


class Spelled(NamedTuple):
    end: int
    value: float
    is_ordinal: bool
    is_only_a_scale: bool  # As in "several hundred".
    languages: frozenset[str]


@cache
def english_words() -> dict[bytes, float]:
    """Map each English number word to its value. An ordinal's value is negative."""
    words = {word.encode(): math.inf for word in _ENGLISH_SCALES}
    for word, (value, is_ordinal), _ in cldr.number_words(["en"]):
        if word.isalpha():
            words[word.encode()] = -value if is_ordinal else value
    return words


def english_spans(plain: bytes, words: Iterable[bytes]) -> Iterator[tuple[int, int]]:
    """Return the start and end of each number word among the words of some `plain_bytes`."""
    for word in english_words().keys() & words:
        padded, start = b" %b " % plain, -1
        while (start := padded.find(b" %b " % word, start + 1)) >= 0:
            yield start, start + len(word)


def word_starts(text: Text, in_any_language: bool) -> Iterator[int]:
    plain = plain_bytes(text.text)
    for start, end in english_spans(plain, plain.split()):
        yield start
        is_scale = plain[start:end].decode() in _ENGLISH_SCALES
        if is_scale and (article := _ARTICLE.search(text.text, max(0, start - 8), start)):
            yield article.start()
    if in_any_language:
        for table in (NUMBERS, SCALES):
            yield from (phrase.start for phrase in table.within(text, 0, len(text.text)))


def has_foreign_units(text: Text) -> bool:
    """Say whether a short text has a unit of another language, which may be its only sign of
    one.
    """
    found = (phrase for table in (UNITS, SCALES) for phrase in table.within(text, 0, 200))
    return any("en" not in phrase.languages and phrase.end - phrase.start > 3 for phrase in found)


def read_spelled(text: Text, start: int, in_any_language: bool) -> Spelled | None:
    parts: list[Part] = []
    end, room, is_ordinal, languages = start, math.inf, False, frozenset[str]()
    if one := _ONE.match(text.text, start):
        parts, end, room = [Part(0.5 if one[1] else 1)], one.end(), 0
    while len(parts) < _MOST_WORDS and not is_ordinal:
        if parts and (half := _HALF.match(text.text, end)):
            parts.append(Part(parts[-1].value / 2 if parts[-1].is_scale else 0.5))
            end, room = half.end(), 0
        link = (
            _AND.match(text.text, end) if parts and (room > 10 or "en" not in languages) else None
        )
        word = _number_word(text, link.end() if link else end, in_any_language)
        scale = SCALES.after(text, end)
        if scale and _is_a_word(text, scale) and (not word or scale.end >= word.end):
            parts.append(Part(room := scale.meanings[0], is_scale=True))
            end, languages = scale.end, languages or scale.languages
        elif word and word.meanings[0][0] < room:
            value, is_ordinal = min(word.meanings, key=lambda meaning: meaning[1])
            parts.append(Part(value))
            end, room, languages = word.end, _room_after(value), languages or word.languages
        else:
            break
    if len(parts) <= bool(one):
        return None
    is_only_a_scale = len(parts) == 1 and parts[0].is_scale
    return Spelled(end, total_of(parts), is_ordinal, is_only_a_scale, languages)


def _number_word(text: Text, at: int, in_any_language: bool) -> Phrase[tuple[int, bool]] | None:
    word = (NUMBERS if in_any_language else ENGLISH_NUMBERS).after(text, at)
    if not word or "en" in word.languages:
        return word
    # Turkish "on" is ten, and Danish "to" two.
    is_doubtful = text.text[word.start : word.end].lower() in FUNCTION_WORDS
    if is_doubtful or text.text[word.start] > "\u2e80":
        follower = SCALES.after(text, word.end) or UNITS.after(text, word.end)
        return word if follower and follower.languages & word.languages else None
    return word


def _is_a_word(text: Text, scale: Phrase[float]) -> bool:
    written = text.text[scale.start : scale.end]
    return len(written) >= _SHORTEST_SCALE_WORD and (written.islower() or len(written) > 4)


def _room_after(value: int) -> int:
    """Return what may be added: "twenty" takes a "one", and "twelve" takes nothing."""
    return next((step for step in (1000, 100, 10) if value % step == 0 and value > 10), 0)


def total_of(parts: Iterable[Part]) -> float:
    """Add up the words of a number.

    A scale multiplies all the smaller terms before it, and the terms are added.
    """
    terms: list[float] = []
    for value, is_scale in parts:
        if is_scale:
            smaller = [terms.pop()] if terms and terms[-1] < value else []
            while terms and terms[-1] < value:
                smaller.append(terms.pop())
            value *= sum(smaller) if smaller else terms.pop() if terms else 1
        terms.append(value)
    return math.fsum(terms)


def east_asian_value(written: str) -> float:
    parts: list[Part] = []
    for figure, sign in re.findall(rf"(\d[\d,.]*|[{_HAN_DIGITS}]+)|(\S)", written):
        if sign:
            scale = unicodedata.numeric(_HANGUL_SCALES.get(sign, sign))
            if parts and parts[-1].is_scale and parts[-1].value > scale:
                parts.append(Part(1))  # 百十 is 110.
            parts.append(Part(1e12 if sign in "兆조" else scale, is_scale=True))
        elif figure[0].isdecimal():
            parts.append(Part(float(figure.replace(",", ""))))
        else:
            digits = (str(int(unicodedata.numeric(digit, 2))) for digit in figure)  # 两 is two.
            parts.append(Part(float("".join(digits))))
    return total_of(parts)


def roman_value(numeral: str) -> int:
    values = [_ROMAN[letter] for letter in numeral]
    return sum(-value if value < after else value for value, after in pairwise([*values, 0]))
