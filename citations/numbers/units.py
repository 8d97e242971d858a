"""Units and currencies: which one a number has, and how much it is in another."""

import re
from collections.abc import Iterable
from functools import cache, lru_cache
from typing import Any, NamedTuple

from citations.numbers.phrases import Text
from citations.numbers.vocabulary import LEADING_UNITS, UNITS

PERCENT = "percent"
PARTS = {PERCENT: 100, "permille": 1000, "basis-point": 10000}

_DEGREES = ("degree", "celsius", "fahrenheit")
_ALSO_MEANS = {
    "degree": _DEGREES,
    "generic": _DEGREES,
    "foodcalorie": ("kilocalorie",),
    "calorie": ("calorie", "kilocalorie"),
    "karat": ("carat",),
    "ton": ("ton", "tonne"),
}
_PINT_NAMES = {
    "millimeter-ofhg": "mmHg",
    "inch-ofhg": "inHg",
    "ounce-troy": "troy_ounce",
    "pound-force-per-square-inch": "psi",
    "part-per-1e6": "ppm",
}
_OUT_OF_100 = re.compile(r" (?:out of|in|per) (?:every )?100\b(?![,.]\d)")
_KIND_OF = re.compile(r" (?:business|working|calendar|consecutive|full|more|extra|additional)\b")
_OF = re.compile(r"\.?(?: (?:de|di|of)\b| d['’])?")
_ELIDED = re.compile(r"[dl]['’]\w")
_MAY_END_A_LEADING_UNIT = re.compile(r"(?:[^\sa-z,(]|Rs|Rp|kr|yüzde)\s?[-−]?\Z")
_LATEX_OPEN = re.compile(r"\$[^$]{0,60}\Z")
_LATEX_GOES_ON = re.compile(r"\$|\^|_|\s?\\[a-z%,]")
_NUMBER_NEXT = re.compile(r"\d|(?<=[A-Z]{3}) \d")


class Unit(NamedTuple):
    start: int
    end: int
    units: frozenset[str]


class Size(NamedTuple):
    """An amount in this unit is `amount * factor + zero` in its dimension's base unit."""

    dimension: str
    factor: float
    zero: float = 0


def is_currency(unit: str) -> bool:
    return unit.isupper()


def unit_after(text: Text, position: int, follows_scale: bool = False) -> Unit | None:
    phrase = UNITS.after(text, position)
    if not phrase or _ELIDED.match(text.text, phrase.start):
        if found := _OUT_OF_100.match(text.text, position):
            return Unit(*found.span(), frozenset([PERCENT]))
        link = (_OF if follows_scale else _KIND_OF).match(text.text, position)
        if not link or not link[0] or not (phrase := UNITS.after(text, link.end())):
            return None
    if is_currency(phrase.meanings[0]) and text.text[phrase.start] < "\u2e80":
        ends_formula = text.text.startswith("$", position) and _LATEX_OPEN.search(
            text.text, max(0, position - 61), position
        )
        if ends_formula or _NUMBER_NEXT.match(text.text, phrase.end):
            return None
    return Unit(phrase.start, phrase.end, _all_meant(phrase.meanings))


def unit_before(text: Text, start: int, end: int, free_from: int) -> Unit | None:
    """Return the $ of $5 and the % of Turkish %5."""
    if not _MAY_END_A_LEADING_UNIT.search(text.text, max(free_from, start - 7), start):
        return None
    phrase = LEADING_UNITS.before(text, start - (text.text[start - 1] in "-−"))
    if not phrase or phrase.start < free_from:
        return None
    sign = text.text[phrase.start : phrase.end]
    is_apart = sign == "%" and phrase.end < start
    is_a_name = sign.isalpha() and text.text[phrase.end] == "-"
    opens_formula = sign == "$" and _LATEX_GOES_ON.match(text.text, end)
    if is_apart or is_a_name or opens_formula or sign in ("元", "円"):
        return None
    return Unit(phrase.start, phrase.end, _all_meant(phrase.meanings))


@lru_cache(maxsize=1024)
def _all_meant(meanings: tuple[str, ...]) -> frozenset[str]:
    return frozenset(unit for meaning in meanings for unit in _ALSO_MEANS.get(meaning, (meaning,)))


def numerators(units: Iterable[str]) -> set[str]:
    """Return the units without their rates: miles for miles per hour."""
    return {unit if unit in _PINT_NAMES else unit.partition("-per-")[0] for unit in units}


def denominators(units: Iterable[str]) -> frozenset[str]:
    rates = (unit for unit in units if "-per-" in unit and unit not in _PINT_NAMES)
    return frozenset(unit.partition("-per-")[2] for unit in rates)


@cache
def size_of(unit: str) -> Size | None:
    """Return the unit's size, or None if it converts to no other unit."""
    if is_currency(unit):
        return Size("money", 1)
    if unit == "cent":
        return Size("money", 0.01)
    if unit == "quarter":
        return (month := size_of("month")) and month._replace(factor=3 * month.factor)
    name = re.sub(r"^(.+)-imperial$", r"imperial-\1", unit)
    name = re.sub(r"^(square|cubic)-", r"\1 ", _PINT_NAMES.get(unit, name)).replace("-", "_")
    registry = _registry()
    if name.split()[-1] not in registry or unit in PARTS:
        return None
    zero, one = (registry.Quantity(amount, name).to_base_units() for amount in (0, 1))
    dimension = "degree" if unit == "degree" else str(one.units)
    return Size(dimension, one.magnitude - zero.magnitude, zero.magnitude)


@cache
def _registry() -> Any:
    from pint import UnitRegistry  # Slow to import.

    return UnitRegistry()
