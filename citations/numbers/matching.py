"""Whether a passage holds a claim's quantities."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, lru_cache

from citations.numbers import digits, times
from citations.numbers.amounts import Amount, Measure
from citations.numbers.hedges import Hedge, is_limit
from citations.numbers.passages import CENTURY, Ordered, Passage, sums
from citations.numbers.quantities import Claim
from citations.numbers.reading import Number
from citations.numbers.shortcuts import LONG_PASSAGE, MOST_REMEMBERED, unsettled
from citations.numbers.units import PARTS, is_currency
from citations.records import Span

ABOUT_YEARS = 10  # A tenth of a year's number would be two centuries.
CONVERTED = 0.02
CONVERTED_KELVIN = 0.6

_SEASON = re.compile(r"\b(\d{4})[-–/](\d{4}|\d\d)\b")
_MOST_APART = 20


def missing_numbers(claim: str, passages: Sequence[str], question: str = "") -> tuple[str, ...]:
    """Return the claim's quantities that no passage holds, as the claim spells them."""
    missing = missing_quantities(claim, passages, question)
    if not missing:
        return ()
    return tuple(dict.fromkeys(claim[number.start : number.end] for number in missing))


def missing_quantities(claim: str, passages: Sequence[str], question: str = "") -> list[Number]:
    """Return the claim's numbers that no passage backs.

    Where a passage has the digits with another unit or thing, the span covers those words too.
    """
    if len(passages) > _MOST_APART:
        passages = _with_short_ones_joined(passages)
    doubts = unsettled(claim, passages)
    if not doubts:
        return []
    read = Claim(claim)
    wanted = [_Wanted(read, number) for number in read.quantities(doubts)]
    for text in filter(None, (*passages, question)):
        if not wanted:
            break
        passage = _remembered(text) if len(text) > LONG_PASSAGE else Passage(text)
        if text is not question or passage.numbers:
            wanted = [one for one in wanted if not one.is_in(passage)]
    return list({one.span: one.as_missing() for one in wanted}.values())


@lru_cache(maxsize=MOST_REMEMBERED)
def _remembered(text: str) -> Passage:
    """Read a long passage once, however many claims cite it."""
    return Passage(text)


def _with_short_ones_joined(passages: Sequence[str]) -> list[str]:
    """Join the short passages, so that a claim's cost is not its numbers times its passages."""
    short = "\n\n".join(text for text in passages if len(text) <= LONG_PASSAGE)
    return [short, *(text for text in passages if len(text) > LONG_PASSAGE)]


class _Wanted(Amount):
    """A quantity of a claim."""

    def __init__(self, claim: Claim, number: Number) -> None:
        super().__init__(claim, number)
        self.claim = claim
        self.contradicted: Span | None = None

    @property
    def span(self) -> Span:
        if self.clock:
            return Span(self.clock.start, self.clock.end)
        return self.contradicted or Span(self.number.start, self.number.end)

    def as_missing(self) -> Number:
        return replace(self.number, start=self.span.start, end=self.span.end)

    def is_in(self, passage: Passage) -> bool:
        if self._has_equal(passage):
            return True
        if self.clock and self.clock.minutes & passage.minutes:
            return True
        hedge = self._hedge_against(passage)
        return (
            self._is_within(passage, hedge)
            or self._is_a_date_in(passage)
            or self._is_a_share_in(passage, hedge)
            or self._is_a_list_item_in(passage)
            or self._is_implied_in(passage, hedge)
            or self._is_converted_in(passage, hedge)
        )

    def _has_equal(self, passage: Passage) -> bool:
        number = self.number
        _, _, decimals = number.digits.replace(",", ".").partition(".")
        # 1.2 million is a way to write 1,234,567.
        is_rounded = number.scale >= 1000 and len(number.digits) > 1 and len(decimals) < 3
        slack = number.scale / 10 ** len(decimals) / 2 * 0.999999 if is_rounded else 0
        for value in number.values:
            least, most = value - slack * (value >= slack), value + slack * (value >= slack)
            for held in passage.by_value.between(least, most):
                if not self._is_same_kind(passage, held) or self._is_opposed_by(held):
                    continue
                if not (difference := self.difference(held)):
                    return True
                self.contradicted = difference
            if passage.by_value.has_too_many(least, most):
                return True
        return False

    def _is_opposed_by(self, held: Amount) -> bool:
        return self.hedge in (Hedge.OVER, Hedge.UNDER) and self.hedge.opposes(held.hedge)

    def _is_same_kind(self, passage: Passage, held: Amount) -> bool:
        ours, theirs = self.number, held.number
        if ours.is_percent == theirs.is_percent:
            return True
        percent, other = (self, held) if ours.is_percent else (held, self)
        if percent.number.is_borrowed or other.number.is_borrowed or other.may_be_percent:
            return True
        return ours.is_percent and passage.has_percent_column

    def _hedge_against(self, passage: Passage) -> Hedge:
        """Return the hedge to compare by. A ceiling of €45 does not bear out "up to €65"."""
        is_set = self.hedge is not Hedge.EXACT and is_limit(self.text.text, self.number)
        if is_set and (self.hedge, self.number.is_percent) in passage.limits:
            return Hedge.EXACT
        return self.hedge

    def _is_within(self, passage: Passage, hedge: Hedge) -> bool:
        if hedge is Hedge.EXACT:
            return False
        value = self.number.value
        least, most = hedge.bounds(value)
        # Some larger number is nearly always there; it has to be of the same thing, or close.
        near = [it for it in passage.by_value.between(least, most) if not it.number.is_year]
        if self.number.is_year:
            years = passage.by_value.between(value - ABOUT_YEARS, value + ABOUT_YEARS)
            near += [it for it in years if it.number.is_year and not self._counts_as(it)]
        if same_thing := passage.by_thing.get(self.counted):
            least, most = (
                0 if hedge is Hedge.UNDER else least,
                math.inf if hedge is Hedge.OVER else most,
            )
            near += same_thing.between(least, most)
        return any(self._may_be(passage, held) for held in near)

    def _counts_as(self, held: Amount) -> bool:
        return bool(self.counted) and self.counted == held.counted

    def _may_be(self, passage: Passage, held: Amount) -> bool:
        if held.number.ending == "th" or self._is_opposed_by(held):
            return False
        return self._is_same_kind(passage, held) and not self.difference(held)

    def _is_a_date_in(self, passage: Passage) -> bool:
        """Say whether the passage has this as a date.

        A year bears out its decade, its century and its season, and a month its number.
        """
        number, value = self.number, self.number.value
        if number.ending == "th" and CENTURY.match(self.text.text, number.end):
            return passage.years.has((value - 1) * 100, value * 100 - 1)
        if number.ending == "s" and value < 100:
            return value // 10 * 10 in passage.decades
        if number.ending == "s":
            return passage.years.has(value, value + (9 if value % 100 else 99))
        for season in _SEASON.finditer(self.text.text, max(0, number.start - 5), number.end + 5):
            first = int(season[1])
            is_ours = str(first + 1).endswith(season[2]) and value in (first, first + 1)
            if is_ours and passage.years.has(first, first + 1):
                return True
        if number.is_year:
            return value % 100 in passage.short_years
        return times.is_month_number(self.text, number) and value in passage.months

    def _is_a_share_in(self, passage: Passage, hedge: Hedge) -> bool:
        """Say whether the passage has this share in another form: 85% is 0.85, and 17 in 20."""
        if (share := self.share) is None:
            return False
        number = self.number
        is_stated = number.share is not None or not number.units.isdisjoint(PARTS)
        least, most = hedge.bounds(share)
        if number.share is not None:  # 1 in 3 is 33%.
            rounded = [round(share, places) for places in (2, 3, 4)]
            least, most = min(least, *rounded), max(most, *rounded)
        for held in passage.by_share.between(least, most):
            is_other_form = not held.number.units & number.units or held.number.is_borrowed
            is_a_share = is_stated or not held.number.units.isdisjoint(PARTS)
            if is_other_form and is_a_share and not self.other_sign(held):
                return True
        step = 10 ** -len(number.digits.replace(",", ".").partition(".")[2]) / 2
        slack = step / 100 if number.is_percent else step if not is_stated and share < 1 else 0
        return passage.fractions.has(min(least, share - slack), max(most, share + slack))

    def _is_a_list_item_in(self, passage: Passage) -> bool:
        """Say whether the passage has this number in a list without spaces. 100,150,200 is three
        numbers to a claim that names them.
        """
        if self.number.scale != 1:
            return False
        ours = digits.list_items(self.number.digits)
        is_grouped = self.number.value > 1000 and self.number.value.is_integer()
        if len(ours) > 1 + is_grouped and all(passage.by_value.has(item, item) for item in ours):
            return True
        lists = passage.list_items.get(self.number.value, ())
        return any(self.claim.values.issuperset(items) for items in lists)

    def _is_implied_in(self, passage: Passage, hedge: Hedge) -> bool:
        return not self.number.is_percent and passage.implied.has(*hedge.bounds(self.number.value))

    def _is_converted_in(self, passage: Passage, hedge: Hedge) -> bool:
        if not self.number.units or self.number.is_percent or not passage.has_units:
            return False
        if self.number.is_year and self.number.units <= {"year", "gram"}:
            return False
        measures = [*self.measures(), *self._sums]
        return any(
            self._has_measure(passage.by_dimension.get(it.dimension), it, hedge) for it in measures
        )

    @cached_property
    def _sums(self) -> list[Measure]:
        pairs = sums(self.text, self.claim.neighbours(self.number))
        return [total for total, _ in pairs]

    def _has_measure(
        self, held_measures: Ordered[tuple[Measure, Amount]] | None, ours: Measure, hedge: Hedge
    ) -> bool:
        if not held_measures:
            return False
        is_heat = ours.dimension == "kelvin"
        slack = CONVERTED_KELVIN if is_heat else ours.amount * CONVERTED
        slack *= ours.dimension != "money"
        least, most = (Hedge.EXACT if is_heat else hedge).bounds(ours.amount)
        least, most = min(least, ours.amount - slack), max(most, ours.amount + slack)
        return any(
            self._converts(ours, theirs, held)
            for theirs, held in held_measures.between(least, most)
        )

    def _converts(self, ours: Measure, theirs: Measure, held: Amount) -> bool:
        if ours.unit == theirs.unit and ours.unit:
            # No conversion, so no rounding. "A year" is the one amount that has no number.
            is_unnumbered = not held.number.digits and held.number.value <= 1
            if not is_unnumbered or not math.isclose(ours.amount, theirs.amount):
                return False
        unit, other = ours.unit.partition(" ")[0], theirs.unit.partition(" ")[0]
        if (is_currency(unit) and is_currency(other) and unit != other) or self._is_opposed_by(
            held
        ):
            return False
        if ours.dimension == "kelvin":  # The sign is part of the measure.
            return True
        return not self.other_sign(held) and (ours.is_rate or not self.other_rate(held))
