"""Whether a passage holds a claim's quantities."""

import math
import re
from collections.abc import Iterator, Sequence
from functools import cached_property

from citations.numbers.quantities import Hedge, hedge_of, is_limit, quantities
from citations.numbers.reading import Number, read_numbers
from citations.numbers.shortcuts import unsettled
from citations.numbers.units import Measure, measure, unnumbered_measures
from citations.numbers.words import SCALES, roman_value

ABOUT = 0.10
ABOUT_YEARS = 10  # A tenth of a year's number would be two centuries.
CONVERTED = 0.02

_OPPOSITES = {Hedge.OVER: Hedge.UNDER, Hedge.UNDER: Hedge.OVER}
_CENTURY = re.compile(r"(?:[- ](?:and|to|or) (?:the )?\w+)?[- ]centur", re.IGNORECASE)
_SEASON = re.compile(r"\b(\d{4})[-–/](\d{4}|\d\d)\b")
_NEXT_WORD = re.compile(r"\+?[- ]?([^\W\d]{1,5})")
_SHORT_YEAR = re.compile(
    r"\d(?:(?<=['’].)|(?<=FY.)|(?<=FY .)|(?<=\d[/.]\d[/.].)|(?<=\d[/.]\d\d[/.].)"
    r"|(?<=\d[- ][A-Z][a-z]{2}[- ].))\d(?![\d:])"
)
_AFTERNOON = re.compile(r"(?::\d\d)? ?p\.?m\b", re.IGNORECASE)
_SHARE = re.compile(
    r"\b(one|two|three|four|a(?= \w+ of))[- ](third|quarter|fifth|tenth)s?\b"
    r"|(?<!first )(?<!second )\bhalf\b"
)
_PARTS = {"two": 2, "three": 3, "four": 4}
_SHARES = {"third": 3, "quarter": 4, "fifth": 5, "tenth": 10}
_ROMAN = re.compile(r"[IVXL](?<!\w.)[IVXL]{1,7}\b")
_TABLE_SCALE = re.compile(r"in (thousand|million|billion)s\b")
_TABLE_PERCENT = re.compile(r"\((?:in )?(?:%|percent)\)|\| ?%")
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_NUMERIC_DATE = re.compile(r"\d{4}-\d\d-\d\d|\d{1,2}[/.]\d{1,2}[/.]\d{4}")


def missing_numbers(claim: str, passages: Sequence[str], question: str = "") -> tuple[str, ...]:
    """The claim's quantities that no passage holds, as the claim spells them."""
    missing = missing_quantities(claim, passages, question)
    if not missing:
        return ()
    return tuple(dict.fromkeys(claim[number.start : number.end] for number in missing))


def missing_quantities(claim: str, passages: Sequence[str], question: str = "") -> list[Number]:
    doubts = unsettled(claim, passages)
    if not doubts:
        return []
    texts = [_Text(text) for text in (*passages, question) if text]
    every = quantities(claim, doubts)
    missing = {n for n in every if not any(text.holds(claim, n) for text in texts)}
    return [
        number
        for number in every
        if number in missing and not _season_is_held(claim, number, texts)
    ]


def _season_is_held(claim: str, year: Number, texts: Sequence["_Text"]) -> bool:
    """1904–05 is one date, which a passage may call by either year."""
    for season in _SEASON.finditer(claim, max(0, year.start - 5), year.end + 5):
        first = int(season[1])
        if str(first + 1).endswith(season[2]) and year.value in (first, first + 1):
            return any(n.value in (first, first + 1) for text in texts for n in text.numbers)
    return False


class _Text:
    """A passage, read only as far as a claim needs."""

    def __init__(self, text: str) -> None:
        self.text = text

    def holds(self, claim: str, wanted: Number) -> bool:
        hedge = hedge_of(claim, wanted)
        alike = [held for held in self.numbers if self._is_same_kind(wanted, held)]
        if equal := [held for held in alike if _is_equal(wanted, held)]:
            return any(hedge_of(self.text, held) is not _OPPOSITES.get(hedge) for held in equal)
        if is_limit(claim, wanted) and any(self._sets_limit(held, hedge) for held in alike):
            hedge = Hedge.EXACT  # "Up to €45" does not bear out "up to €65".
        if any(self._is_within(claim, wanted, hedge, held) for held in alike):
            return True
        if self._holds_period(claim, wanted) or self._holds_converted(claim, wanted, hedge):
            return True
        implied = self._implied(claim, wanted)
        return any(_satisfies(wanted.value, hedge, value) for value in implied)

    @cached_property
    def numbers(self) -> list[Number]:
        """Each number once, unless the words round it differ."""
        text = self.text
        read = read_numbers(text)
        return list({(n.values, text[max(0, n.start - 12) : n.end + 8]): n for n in read}.values())

    def _sets_limit(self, held: Number, hedge: Hedge) -> bool:
        return is_limit(self.text, held) and hedge_of(self.text, held) is hedge

    def _is_same_kind(self, wanted: Number, held: Number) -> bool:
        if wanted.is_percent == held.is_percent:
            return True
        return wanted.is_percent and self._has_percent_column

    @cached_property
    def _has_percent_column(self) -> bool:
        return bool(_TABLE_PERCENT.search(self.text))

    def _is_within(self, claim: str, wanted: Number, hedge: Hedge, held: Number) -> bool:
        if hedge is Hedge.EXACT or held.ending == "th":
            return False
        if wanted.is_year and held.is_year and not _counts_the_same(claim, wanted, self.text, held):
            return abs(wanted.value - held.value) <= ABOUT_YEARS
        # Some larger number is nearly always there; it has to be of the same thing, or close.
        same_thing = _counts_the_same(claim, wanted, self.text, held)
        if held.is_year and not same_thing:
            return False
        return any(_satisfies(wanted.value, hedge, value, same_thing) for value in held.values)

    def _holds_period(self, claim: str, wanted: Number) -> bool:
        """A year of the passage bears out its decade and its century."""
        if wanted.ending == "th" and _CENTURY.match(claim, wanted.end):
            first, length = (wanted.value - 1) * 100, 100
        elif wanted.ending == "s":
            first, length = wanted.value, 10 if wanted.value % 100 else 100
        else:
            return False
        if first < 100 and wanted.ending == "s":  # The '90s, or someone's 40s.
            return any(first <= held.value % 100 < first + 10 for held in self.numbers)
        return any(first <= year < first + length for year in self._years())

    def _years(self) -> Iterator[float]:
        for held in self.numbers:
            if held.ending == "th" and _CENTURY.match(self.text, held.end):
                yield (held.value - 1) * 100
            elif held.ending == "s" and held.value < 100:
                yield 1900 + held.value
            elif held.digits.isdecimal() and not held.is_percent:
                yield held.value

    def _holds_converted(self, claim: str, wanted: Number, hedge: Hedge) -> bool:
        asked = measure(claim, wanted)
        return asked is not None and any(
            math.isclose(asked.amount, held.amount, rel_tol=CONVERTED * (asked.unit != held.unit))
            or _satisfies(asked.amount, hedge, held.amount)
            for held in self._measures
            if held.dimension == asked.dimension
        )

    @cached_property
    def _measures(self) -> list[Measure]:
        numbered = (measure(self.text, held) for held in self.numbers)
        return [*filter(None, numbered), *unnumbered_measures(self.text)]

    def _implied(self, claim: str, wanted: Number) -> Iterator[float]:
        """Values that the text gives in some other form."""
        if wanted.is_percent:
            yield from self._shares
            return
        if wanted.is_year:
            if wanted.digits[-2:] in self.text:
                yield from (wanted.value // 100 * 100 + year for year in self._short_years)
        elif _AFTERNOON.match(claim, wanted.end):
            yield from (held.value - 12 for held in self.numbers if held.value < 24)
        elif _NUMERIC_DATE.search(claim[max(0, wanted.start - 6) : wanted.end + 8]):
            yield from (n for n, month in enumerate(_MONTHS, start=1) if month in self.text)
        if wanted.value < 100:
            yield from self._roman_numerals
        else:
            yield from self._table_figures

    @cached_property
    def _shares(self) -> set[int]:
        """Two thirds is 67%."""
        found = _SHARE.findall(self.text.lower())
        return {round(100 * _PARTS.get(parts, 1) / _SHARES.get(share, 2)) for parts, share in found}

    @cached_property
    def _short_years(self) -> set[int]:
        return set(map(int, _SHORT_YEAR.findall(self.text)))

    @cached_property
    def _roman_numerals(self) -> set[int]:
        return set(map(roman_value, _ROMAN.findall(self.text)))

    @cached_property
    def _table_figures(self) -> set[float]:
        """The figures of a table that is "in millions"."""
        heading = _TABLE_SCALE.search(self.text)
        return {held.value * SCALES[heading[1]] for held in self.numbers} if heading else set()


def _is_equal(wanted: Number, held: Number) -> bool:
    if any(math.isclose(a, b) for a in wanted.values for b in held.values):
        return True
    # 1.2 million is a way to write 1,234,567.
    whole, _, decimals = wanted.digits.partition(".")
    if wanted.scale < 1000 or len(whole + decimals) < 2:
        return False
    return abs(wanted.value - held.value) < wanted.scale / math.pow(10, len(decimals)) / 2


def _satisfies(wanted: float, hedge: Hedge, held: float, unbounded: bool = False) -> bool:
    if hedge is Hedge.ABOUT:
        return abs(wanted - held) <= ABOUT * wanted * (1 + 1e-9)
    if hedge is Hedge.OVER:
        return wanted <= held and (unbounded or held <= 2 * wanted)
    if hedge is Hedge.UNDER:
        return held <= wanted and (unbounded or wanted <= 2 * held)
    return math.isclose(wanted, held)


def _counts_the_same(claim: str, wanted: Number, text: str, held: Number) -> bool:
    if wanted.is_percent or (wanted.is_money and held.is_money):
        return True
    ours, theirs = _NEXT_WORD.match(claim, wanted.end), _NEXT_WORD.match(text, held.end)
    return bool(ours and theirs and len(ours[1]) > 3 and ours[1].lower() == theirs[1].lower())
