"""A passage's numbers, ordered so that a claim's can be looked up. Each part is read on demand."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import pairwise
from typing import Generic, TypeVar

from citations.numbers import digits, times, words
from citations.numbers.amounts import Amount, Measure
from citations.numbers.hedges import Hedge, is_limit
from citations.numbers.links import read_numbers
from citations.numbers.phrases import Text
from citations.numbers.reading import Number
from citations.numbers.units import unit_after
from citations.numbers.vocabulary import SCALES

Item = TypeVar("Item")

CENTURY = re.compile(r"(?:[- ](?:and|to|or) (?:the )?\w+)?[- ]centur", re.IGNORECASE)
_MOST_COMPARED = 40
_ROUNDING = 1e-9
_SHORT_YEAR = re.compile(
    r"\d(?:(?<=['’].)|(?<=FY.)|(?<=FY .)|(?<=\d[/.]\d[/.].)|(?<=\d[/.]\d\d[/.].)"
    r"|(?<=\d[- ][A-Z][a-z]{2}[- ].))\d(?![\d:])"
)
_FRACTION = re.compile(
    r"\b(?P<parts>one|two|three|four|seven|nine|a(?= \w+ of))[- ]"
    r"(?P<whole>third|quarter|fourth|fifth|sixth|eighth|tenth)s?\b"
    r"|(?<!first )(?<!second )\b(?:half|hälfte|moitié|mitad|metà|metade|helft|половин\w)\b"
    r"|一半|半数|半分|(?P<tenths>\d|[一二三四五六七八九])[成割]"
)
_ONE_OF = re.compile(r"\b(half )?an?(?= [a-z]{3})", re.IGNORECASE)
_JOINS = ("", " ", " and ", ", ", " und ", " et ", " y ", " e ")
_ROMAN = re.compile(r"[IVXL](?<!\w.)[IVXL]{1,7}\b")
_TABLE_SCALE = re.compile(r"\b(?:in|en|em) (?=[^\W\d]{3})", re.IGNORECASE)
_TABLE_PERCENT = re.compile(r"\((?:in )?(?:%|percent)\)|\| ?%")


class Ordered(Generic[Item]):
    """Items by their values."""

    def __init__(self, pairs: Iterable[tuple[float, Item]]) -> None:
        ordered = sorted(pairs, key=lambda pair: pair[0])
        self._values = [value for value, _ in ordered]
        self._items = [item for _, item in ordered]

    def between(self, least: float, most: float) -> list[Item]:
        """Return the first few items in this range, so that a claim's cost does not grow with its
        passage.
        """
        first, last = self._places(least, most)
        return self._items[first : min(last, first + _MOST_COMPARED)]

    def has(self, least: float, most: float) -> bool:
        first, last = self._places(least, most)
        return first < last

    def has_too_many(self, least: float, most: float) -> bool:
        first, last = self._places(least, most)
        return last - first > _MOST_COMPARED

    def _places(self, least: float, most: float) -> tuple[int, int]:
        first = bisect_left(self._values, least - abs(least) * _ROUNDING)
        return first, bisect_right(self._values, most + abs(most) * _ROUNDING)


def _ordered(values: Iterable[float]) -> Ordered[None]:
    return Ordered((value, None) for value in values)


class Passage(Text):
    @cached_property
    def numbers(self) -> list[Number]:
        is_unclear = not (self.is_english or self.is_foreign)
        return read_numbers(self, is_unclear and words.has_foreign_units(self))

    @cached_property
    def amounts(self) -> list[Amount]:
        """List each number once, unless the words round it differ."""
        text = self.text
        unlike = {
            (it.values, text[max(0, it.start - 28) : it.start], text[it.start : it.end + 40]): it
            for it in self.numbers
        }
        return [Amount(self, number) for number in unlike.values()]

    @cached_property
    def by_value(self) -> Ordered[Amount]:
        return Ordered((value, held) for held in self.amounts for value in held.number.values)

    @cached_property
    def by_thing(self) -> dict[str, Ordered[Amount]]:
        """Group the amounts by what they count."""
        groups: dict[str, list[tuple[float, Amount]]] = defaultdict(list)
        for held in self.amounts:
            groups[held.counted] += [(value, held) for value in held.number.values]
        return {thing: Ordered(pairs) for thing, pairs in groups.items() if thing}

    @cached_property
    def by_dimension(self) -> dict[str, Ordered[tuple[Measure, Amount]]]:
        groups = defaultdict(list)
        for held in [*self.amounts, *self._unnumbered()]:
            for measure in held.measures():
                groups[measure.dimension].append((measure.amount, (measure, held)))
        for measure, (first, _) in sums(self, self.numbers):
            groups[measure.dimension].append((measure.amount, (measure, first)))
        return {dimension: Ordered(pairs) for dimension, pairs in groups.items()}

    def _unnumbered(self) -> Iterator[Amount]:
        """Yield the amounts that have no numeral, such as "a year" and "half an hour"."""
        for found in _ONE_OF.finditer(self.text):
            if unit := unit_after(self, found.end()):
                values = (0.5 if found[1] else 1.0,)
                yield Amount(
                    self, Number(*found.span(), values, units=unit.units, unit_end=unit.end)
                )

    @cached_property
    def has_units(self) -> bool:
        return any(number.units for number in self.numbers) or any(self._unnumbered())

    @cached_property
    def limits(self) -> set[tuple[Hedge, bool]]:
        """Return the ceilings and floors that it sets, and whether each is a percentage."""
        limits = (held for held in self.amounts if is_limit(self.text, held.number))
        return {(held.hedge, held.number.is_percent) for held in limits}

    @cached_property
    def has_percent_column(self) -> bool:
        return bool(_TABLE_PERCENT.search(self.text))

    @cached_property
    def by_share(self) -> Ordered[Amount]:
        return Ordered((share, held) for held in self.amounts if (share := held.share) is not None)

    @cached_property
    def fractions(self) -> Ordered[None]:
        """Return the shares that a claim may round, such as two thirds and 2 in 7."""
        spelled = map(_fraction_value, _FRACTION.finditer(self.text.lower()))
        return _ordered({*spelled, *(n.share for n in self.numbers if n.share is not None)})

    @cached_property
    def list_items(self) -> dict[float, list[tuple[float, ...]]]:
        """Return the lists that each value may be an item of. An empty one is surely a list."""
        lists: dict[float, list[tuple[float, ...]]] = defaultdict(list)
        for number in self.numbers:
            items = digits.list_items(number.digits) if len(number.digits) > 2 else ()
            is_long = len(items) > 2 and items[0] >= 10 and list(items) == sorted(items)
            is_sure = is_long or len(items) > 3 or (" " in number.digits and not self.is_foreign)
            for item in items if number.scale == 1 and not number.is_money else ():
                if len(lists[item]) < _MOST_COMPARED:
                    lists[item].append(() if is_sure else items)
        return dict(lists)

    @cached_property
    def minutes(self) -> set[int]:
        """Return the passage's times of day, in minutes."""
        clocks = (held.clock.minutes for held in self.amounts if held.clock)
        return times.named_times(self.text).union(*clocks)

    @cached_property
    def months(self) -> set[int]:
        return set(times.named_months(self))

    @cached_property
    def years(self) -> Ordered[None]:
        return _ordered(self._years())

    def _years(self) -> Iterator[float]:
        for held in self.numbers:
            if held.ending == "th" and CENTURY.match(self.text, held.end):
                yield (held.value - 1) * 100
            elif held.ending == "s" and held.value < 100:
                yield 1900 + held.value
            elif held.digits.isdecimal() and not held.is_percent:
                yield held.value

    @cached_property
    def decades(self) -> set[float]:
        """Return the tens of its numbers, for the '90s and someone's 40s."""
        return {number.value % 100 // 10 * 10 for number in self.numbers}

    @cached_property
    def short_years(self) -> set[int]:
        return set(map(int, _SHORT_YEAR.findall(self.text)))

    @cached_property
    def implied(self) -> Ordered[None]:
        """Return the values of Roman numerals, flattened powers, and a table that is "in
        millions".
        """
        values: list[float] = [*map(words.roman_value, _ROMAN.findall(self.text))]
        if "10" in self.text:
            for figure, exponent in digits.FLATTENED_POWER.findall(self.text):
                values.append(float(figure) * digits.ten_to(exponent))
        scales = (SCALES.after(self, found.end()) for found in _TABLE_SCALE.finditer(self.text))
        if scale := next(filter(None, scales), None):
            scaled = (number.value * scale.meanings[0] for number in self.numbers)
            values += (value for value in scaled if value >= 100)
        return _ordered(values)


def sums(text: Text, numbers: list[Number]) -> Iterator[tuple[Measure, tuple[Amount, Amount]]]:
    """Add up amounts that are given in two units, such as "1 hour 30 minutes"."""
    for first, second in pairwise(numbers):
        if first.units and second.units and text.text[first.unit_end : second.start] in _JOINS:
            parts = Amount(text, first), Amount(text, second)
            for large in parts[0].measures():
                for small in parts[1].measures():
                    if large.dimension == small.dimension and large.unit != small.unit:
                        yield small._replace(amount=large.amount + small.amount, unit=""), parts


def _fraction_value(found: re.Match[str]) -> float:
    if found["tenths"]:
        return words.east_asian_value(found["tenths"]) / 10
    if not found["parts"]:
        return 0.5
    values = words.english_words() | {b"a": 1, b"quarter": 4}
    return values[found["parts"].encode()] / abs(values[found["whole"].encode()])
