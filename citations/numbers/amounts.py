"""A number in its text, and what sets it apart from another of the same value."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from citations.numbers import rates, signs, times
from citations.numbers.hedges import Hedge, hedge_of
from citations.numbers.phrases import Phrase, Text
from citations.numbers.reading import Number
from citations.numbers.units import PARTS, numerators, size_of
from citations.records import Span
from citations.stems import FUNCTION_WORDS

_NEXT_WORD = re.compile(r"\+?[- ]?([^\W\d]+)")


class Measure(NamedTuple):
    dimension: str
    amount: float  # In the dimension's base unit.
    unit: str
    is_rate: bool = False


class Amount:
    """Each part is read only when a comparison asks for it."""

    def __init__(self, text: Text, number: Number) -> None:
        self.text = text
        self.number = number

    @cached_property
    def hedge(self) -> Hedge:
        return hedge_of(self.text.text, self.number)

    @cached_property
    def sign(self) -> signs.Sign:
        return signs.sign_of(self.text, self.number)

    @cached_property
    def rates(self) -> list[rates.Rate]:
        return rates.rates_of(self.text, self.number)

    @cached_property
    def clock(self) -> times.Clock | None:
        return times.clock_at(self.text, self.number)

    @cached_property
    def month(self) -> Phrase[int] | None:
        return times.months_of_day(self.text, self.number)

    @property
    def next_word(self) -> str:
        found = _NEXT_WORD.match(self.text.text, self.number.end)
        return found[1].lower() if found else ""

    @property
    def counted(self) -> str:
        """Return the stem of what it counts, if that is plain to see."""
        if self.number.is_percent or self.number.is_money:
            return "%" if self.number.is_percent else "$"
        return word[:5] if len(word := self.next_word) > 3 else ""

    @property
    def share(self) -> float | None:
        """Return the fraction of a whole that it may stand for."""
        number = self.number
        if number.share is not None:
            return number.share
        if parts := [PARTS[unit] for unit in number.units if unit in PARTS]:
            return number.value / parts[0]
        is_ratio = not number.units or number.is_borrowed
        return number.value if is_ratio and not number.value.is_integer() else None

    @property
    def may_be_percent(self) -> bool:
        """Say whether a number may be a percentage.

        A score such as 66.2 often goes without its sign.
        """
        number = self.number
        is_a_score = not number.units and not number.value.is_integer()
        return is_a_score and (not self.next_word or self.next_word in FUNCTION_WORDS)

    def measures(self) -> Iterator[Measure]:
        """Return the amount in base units, for each unit that it may have, alone and at its
        rate.
        """
        for unit in numerators(self.number.units):
            if not (size := size_of(unit)):
                continue
            value = (
                -self.number.value if size.zero and self.sign.direction < 0 else self.number.value
            )
            amount = value * size.factor + size.zero
            yield Measure(size.dimension, amount, unit)
            for per in self.rates[0].units if len(self.rates) == 1 else ():
                if each := size_of(per):
                    dimension = f"{size.dimension} per {each.dimension}"
                    yield Measure(dimension, amount / each.factor, f"{unit} per {per}", True)

    def difference(self, held: "Amount") -> Span | None:
        """Return the words of this amount that an equal one contradicts, if any."""
        ours, theirs = self.number, held.number
        if _units_differ(ours, theirs) or _suffixes_differ(ours, theirs):
            return Span(ours.start, ours.unit_end)
        if self.clock and held.clock and self.clock.minutes.isdisjoint(held.clock.minutes):
            return Span(self.clock.start, self.clock.end)
        if self.month and held.month and set(self.month.meanings).isdisjoint(held.month.meanings):
            return self._with(self.month.start, self.month.end)
        return self.other_sign(held) or self.other_rate(held)

    def other_sign(self, held: "Amount") -> Span | None:
        ours, theirs = self.sign, held.sign
        differs = ours.direction * theirs.direction < 0
        if ours.direction + theirs.direction < 0 and ours.is_stated != theirs.is_stated:
            stated, unsigned = (self, held) if ours.is_stated else (held, self)
            differs = not stated.sign.is_a_change and signs.is_plainly_positive(
                unsigned.text, unsigned.number
            )
        return Span(ours.start, ours.end) if differs else None

    def other_rate(self, held: "Amount") -> Span | None:
        if not self.rates or not rates.differ(self.rates, held.rates):
            return None
        return self._with(min(it.start for it in self.rates), max(it.end for it in self.rates))

    def _with(self, start: int, end: int) -> Span:
        return Span(min(start, self.number.start), max(end, self.number.unit_end))


def _units_differ(ours: Number, theirs: Number) -> bool:
    if not (ours.units and theirs.units) or ours.is_borrowed or theirs.is_borrowed:
        return False
    if 1 < ours.suffix == theirs.suffix * theirs.scale or 1 < theirs.suffix == ours.scale:
        return False  # The m of 5m was a million after all.
    return numerators(ours.units).isdisjoint(numerators(theirs.units))


def _suffixes_differ(ours: Number, theirs: Number) -> bool:
    """Say whether equal numbers have different scales. 5M and 5B may each be a plain 5, but not
    both.
    """
    are_both_scaled = ours.suffix > 1 and theirs.suffix > 1
    return are_both_scaled and ours.suffix != theirs.suffix and ours.value == theirs.value
