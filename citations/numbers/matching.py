"""Whether a passage holds a claim's quantities."""

import math
import re
from collections.abc import Iterator, Sequence
from functools import cached_property

from citations.numbers.quantities import Hedge, hedge_of, quantities
from citations.numbers.reading import Number, read_numbers
from citations.numbers.shortcuts import is_plainly_held
from citations.numbers.units import Measure, measure, unnumbered_measures
from citations.numbers.words import SCALES

ABOUT = 0.10
ABOUT_YEARS = 10  # A tenth of a year's number would be two centuries.
CONVERTED = 0.02

_OPPOSITES = {Hedge.OVER: Hedge.UNDER, Hedge.UNDER: Hedge.OVER}
_CENTURY = re.compile(r"(?:[- ](?:and|to|or) (?:the )?\w+)?[- ]centur", re.IGNORECASE)
_NEXT_WORD = re.compile(r"\+?[- ]?([^\W\d]{1,5})")
_SHORT_YEAR = re.compile(
    r"(?:['’]|\bFY ?|\b\d{1,2}[/.]\d{1,2}[/.]|\b\d{1,2}[- ][A-Z][a-z]{2}[- ])(\d\d)(?![\d:])"
)
_AFTERNOON = re.compile(r"(?::\d\d)? ?p\.?m\b", re.IGNORECASE)
_SHARE = re.compile(
    r"(?<!first )(?<!second )\b(?:(two|three)[- ])?(half|third|quarter|fifth|tenth)s?\b",
    re.IGNORECASE,
)
_SHARES = {"half": 2, "third": 3, "quarter": 4, "fifth": 5, "tenth": 10}
_TABLE_SCALE = re.compile(r"\bin (thousand|million|billion)s\b")
_TABLE_PERCENT = re.compile(r"\((?:in )?(?:%|percent)\)|\| ?%")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_NUMERIC_DATE = re.compile(r"\d{4}-\d\d-\d\d|\d{1,2}[/.]\d{1,2}[/.]\d{4}")


def missing_numbers(claim: str, passages: Sequence[str], question: str = "") -> tuple[str, ...]:
    """The claim's quantities that no passage holds, as the claim spells them."""
    if is_plainly_held(claim, passages):
        return ()
    missing = missing_quantities(claim, passages, question)
    return tuple(dict.fromkeys(claim[number.start : number.end] for number in missing))


def missing_quantities(claim: str, passages: Sequence[str], question: str = "") -> list[Number]:
    every = quantities(claim)
    texts = [_Text(text) for text in (*passages, question) if text]
    verdicts: dict[str, bool] = {}

    def is_held(number: Number) -> bool:
        context = claim[max(0, number.start - 32) : number.end + 20]
        key = f"{number.values}{context}"
        if key not in verdicts:
            verdicts[key] = any(text.holds(claim, number) for text in texts)
        return verdicts[key]

    held = [is_held(number) for number in every]
    for index in range(len(every) - 1):
        if _is_one_season(claim, every[index], every[index + 1]):
            held[index] = held[index + 1] = held[index] or held[index + 1]
    return [number for number, found in zip(every, held, strict=True) if not found]


def _is_one_season(claim: str, first: Number, second: Number) -> bool:
    """1904–05 is one date, which a passage may call by either year."""
    joined = claim[first.end : second.start] in {"-", "–", "/"}
    return joined and first.is_year and second.value == first.value + 1


class _Text:
    """A passage, read only as far as a claim needs."""

    def __init__(self, text: str) -> None:
        self.text = text

    def holds(self, claim: str, wanted: Number) -> bool:
        hedge = hedge_of(claim, wanted)
        if hedge is Hedge.EXACT and self._spells(claim, wanted):
            return True
        alike = [held for held in self.numbers if self._is_same_kind(wanted, held)]
        if equal := [held for held in alike if _is_equal(wanted, held)]:
            return any(hedge_of(self.text, held) is not _OPPOSITES.get(hedge) for held in equal)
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

    def _spells(self, claim: str, wanted: Number) -> bool:
        written = claim[wanted.start : wanted.end]
        is_as_written = wanted.digits == written and not wanted.is_percent and wanted.scale == 1
        return is_as_written and len(wanted.values) == 1 and is_plainly_held(written, [self.text])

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
            for count, share in _SHARE.findall(self.text):
                parts = {"two": 2, "three": 3}.get(count.lower(), 1)
                if count or share.lower() == "half" or self._is_a_share(share):
                    yield round(100 * parts / _SHARES.get(share.lower(), 1))
        elif wanted.is_year:
            yield from (wanted.value // 100 * 100 + int(y) for y in _SHORT_YEAR.findall(self.text))
        elif _AFTERNOON.match(claim, wanted.end):
            yield from (held.value - 12 for held in self.numbers if held.value < 24)
        elif _NUMERIC_DATE.search(claim[max(0, wanted.start - 6) : wanted.end + 8]):
            words = set(re.findall(r"\b([A-Z][a-z]{2})[a-z]*\.? \d", self.text))
            yield from (n for n, name in enumerate(_MONTHS, start=1) if name.title() in words)
        if not wanted.is_percent and (heading := _TABLE_SCALE.search(self.text)):
            yield from (held.value * SCALES[heading[1]] for held in self.numbers)

    def _is_a_share(self, word: str) -> bool:
        return f"a {word} of" in self.text.lower() or f"one-{word}" in self.text.lower()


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
        return abs(wanted - held) <= ABOUT * max(wanted, held)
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
