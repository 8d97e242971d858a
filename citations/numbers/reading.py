"""Read the numbers of a text, each with its scale and its unit."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from citations.numbers import digits as in_digits
from citations.numbers import words
from citations.numbers.phrases import Phrase, Text, plain_bytes
from citations.numbers.units import PERCENT, is_currency, unit_after, unit_before
from citations.numbers.vocabulary import SCALES, UNITS

_ASCII_NUMERALS = re.compile(rb"[0-9][0-9]*")
_OTHER_NUMERALS = re.compile(rf"[^\D0-9]|[{in_digits.FRACTIONS}{words.HAN_STARTS}]")
_NOT_LATIN = re.compile(r"[^\x00-\xbb\xbf-\u065f\u2000-\u214f]")
_ENDING = re.compile(r"(?:st|nd|rd|th|['’]?s)\b", re.IGNORECASE)
_CLOSED_PAIR = re.compile(r"(?:±|\+/-|\\pm)\s?\Z")
_INFLECTED = re.compile(r" ([^\W\d]{6,20})")
_IN_A_COMPOUND = re.compile(r"[-/][a-z]", re.IGNORECASE)
_THOUSANDS = re.compile(r"(?<=\d\d)(?:k\b|K(?= [a-z]{3,}s\b))")  # Unlike 4K and 300K on a dial.
_LONGEST = 40
_LONGEST_AMBIGUOUS = 2


@dataclass(slots=True)
class Number:
    start: int
    end: int  # After its scale or percent sign, and before any other unit.
    values: tuple[float, ...]  # The likeliest first: `1.200` is 1.2 or 1200.
    digits: str = ""  # As written; blank for a number in words.
    scale: float = 1
    suffix: float = 1  # The scale that a letter after it may stand for, as in 5m.
    ending: str = ""  # The `th` of 4th, the `s` of 1990s.
    units: frozenset[str] = frozenset()  # All that its unit may mean: a pound is mass or money.
    unit_end: int = 0
    is_money: bool = False  # It follows a currency's sign.
    is_borrowed: bool = False  # Its unit is a neighbour's, as the 5 of "5 to 10 mg".
    is_vague: bool = False  # "Several hundred", or a word that may be no number at all.
    share: float | None = None  # 0.25 for both numbers of "1 in 4".

    @property
    def value(self) -> float:
        return self.values[0]

    @property
    def is_percent(self) -> bool:
        return PERCENT in self.units

    @property
    def is_year(self) -> bool:
        is_plain = self.scale == 1 and not (self.is_percent or self.is_money)
        return is_plain and self.digits.isdecimal() and 1000 <= self.value <= 2100


def has_other_numerals(text: str) -> bool:
    """Say whether the text has numerals beside 0 to 9."""
    return not text.isascii() and bool(_NOT_LATIN.search(text) and _OTHER_NUMERALS.search(text))


def each_number(text: Text, in_any_language: bool) -> Iterator[Number]:
    """Yield each number alone, with its words read in English, Chinese and Japanese.

    With `in_any_language`, the number words of every known language are read.
    """
    position = 0
    for start in _starts(text, in_any_language):
        if start < position:
            continue
        numbers, end = _read_at(text, start, in_any_language)
        for number in numbers[:-1]:
            number.unit_end = number.end
        if numbers:
            _add_surroundings(text, numbers[-1], position)
            end = numbers[-1].unit_end
        position = max(position, end)
        yield from numbers


def _starts(text: Text, in_any_language: bool) -> list[int]:
    """Say where a number may start. Trying the full pattern everywhere costs far more."""
    starts = [found.start() for found in _ASCII_NUMERALS.finditer(plain_bytes(text.text))]
    starts += [start - 1 for start in starts if start and text.text[start - 1] == "."]
    starts += words.word_starts(text, in_any_language)
    if has_other_numerals(text.text):
        starts += [found.start() for found in _OTHER_NUMERALS.finditer(text.text)]
    return sorted(starts)


def _read_at(text: Text, start: int, in_any_language: bool) -> tuple[list[Number], int]:
    """Return the number here, or the items of a list or a date without spaces, and where they
    end.
    """
    if not text.text.isascii() and (found := words.EAST_ASIAN.match(text.text, start)):
        written = found[0] if found[0][0].isdecimal() else ""
        return [Number(*found.span(), (words.east_asian_value(found[0]),), written)], found.end()
    if found := in_digits.IN_DIGITS.match(text.text, start):
        return _from_digits(text, found), found.end()
    if not (spelled := words.read_spelled(text, start, in_any_language)):
        return [], 0
    number = Number(start, spelled.end, (spelled.value,), ending="th" * spelled.is_ordinal)
    number.is_vague = spelled.is_only_a_scale
    if "en" not in spelled.languages:
        unit = UNITS.after(text, spelled.end)
        number.is_vague |= not (unit and unit.languages & spelled.languages)
    return [number], spelled.end


def _from_digits(text: Text, found: re.Match[str]) -> list[Number]:
    if found["vulgar"]:
        value = in_digits.fraction_value(found["vulgar"])
        return [Number(*found.span(), (value,), share=value)]
    digits = found["digits"]
    if len(digits) <= _LONGEST and (values := in_digits.digit_values(digits, text.is_foreign)):
        if found["part"]:
            values = tuple(value + in_digits.fraction_value(found["part"]) for value in values)
        return [Number(*found.span(), values, digits)]
    is_list = "," in digits and not re.search(r"\.\d+\.", digits)
    items = re.compile(r"\d+(?:\.\d+)?" if is_list else r"\d+").finditer(text.text, *found.span())
    return [Number(*it.span(), (float(it[0]),), it[0]) for it in items if len(it[0]) <= _LONGEST]


def _add_surroundings(text: Text, number: Number, free_from: int) -> None:
    """Read the scale and the unit round a number.

    Text before `free_from` belongs to the number before.
    """
    leading = unit_before(text, number.start, number.end, free_from)
    if leading:
        number.start, number.units = leading.start, leading.units
        number.is_money = not number.is_percent
    if number.digits:
        _add_power(text.text, number)
        if ending := _ENDING.match(text.text, number.end):
            number.end = ending.end()
            number.ending = "s" if ending[0].lower().strip("'’") == "s" else "th"
        else:
            _add_scales(text, number)
    number.unit_end = number.end
    if not number.ending:
        _add_unit(text, number)


def _add_power(text: str, number: Number) -> None:
    if number.digits == "10" and (found := in_digits.EXPONENT.match(text, number.end)):
        number.values, number.end = (in_digits.power_value(found),), found.end()
    elif found := in_digits.POWER_OF_TEN.match(text, number.end):
        _multiply(number, (in_digits.power_value(found),), found.end())


def _add_scales(text: Text, number: Number) -> None:
    scale = SCALES.after(text, number.end) or _inflected_scale(text, number.end)
    if not scale or ((unit := UNITS.after(text, number.end)) and unit.end > scale.end):
        return
    if scale.end - scale.start > _LONGEST_AMBIGUOUS or not text.text[scale.start].isascii():
        _multiply(number, scale.meanings, scale.end)
        larger = SCALES.after(text, scale.end)  # "2 lakh crore".
        if larger and larger.end - larger.start > 3 and larger.meanings[0] > scale.meanings[0]:
            _multiply(number, larger.meanings, larger.end)
    elif (
        number.is_money
        or _THOUSANDS.match(text.text, scale.start)
        or _is_before_a_currency(text, scale.end)
    ):
        _multiply(number, scale.meanings, scale.end)
    elif not _IN_A_COMPOUND.match(text.text, scale.end):
        # 5m is five million or five metres.
        number.values += tuple(value * size for value in number.values for size in scale.meanings)
        number.suffix = scale.meanings[0]
        if scale.start == number.end and (not unit or unit_after(text, scale.end)):
            number.end = scale.end


def _is_before_a_currency(text: Text, position: int) -> bool:
    unit = unit_after(text, position)
    return unit is not None and any(map(is_currency, unit.units))


def _inflected_scale(text: Text, position: int) -> Phrase[float] | None:
    """Find a scale with a case ending, such as Turkish "milyonu", which CLDR does not list."""
    if not text.is_foreign or not (word := _INFLECTED.match(text.text, position)):
        return None
    for cut in (1, 2, 3):
        stem = word[1][:-cut]
        if len(stem) >= 5 and (scale := SCALES.after(Text(stem), 0)):
            return scale._replace(start=word.start(1), end=word.end(1))
    return None


def _multiply(number: Number, sizes: tuple[float, ...], end: int) -> None:
    number.values = tuple(value * size for size in sizes for value in number.values)
    number.scale *= sizes[0]
    number.end = end


def _add_unit(text: Text, number: Number) -> None:
    position = number.end
    if text.text.startswith(")", position):  # (63.5 ± 2.4)%
        position += bool(_CLOSED_PAIR.search(text.text, max(0, number.start - 5), number.start))
    unit = unit_after(text, position, follows_scale=number.scale > 1 or number.value >= 1e6)
    if not unit or (number.units and not number.units & unit.units):
        return
    number.units = number.units & unit.units or unit.units
    number.unit_end = unit.end
    if number.is_percent:
        number.end = unit.end
