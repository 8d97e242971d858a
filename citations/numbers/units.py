"""Units, so that "48 hours" is found in "two days"."""

import re
from typing import NamedTuple

from citations.numbers.reading import Number

_DAY = 86400
_YEAR = 365.25 * _DAY
_SIZES: dict[str, dict[str, float]] = {
    "time": {
        "second sec": 1,
        "minute min": 60,
        "hour hr h": 3600,
        "day": _DAY,
        "week": 7 * _DAY,
        "fortnight": 14 * _DAY,
        "month": _YEAR / 12,
        "year yr": _YEAR,
        "decade": 10 * _YEAR,
        "century centuries": 100 * _YEAR,
    },
    "length": {
        "millimeter millimetre mm": 0.001,
        "centimeter centimetre cm": 0.01,
        "meter metre m": 1,
        "kilometer kilometre km": 1000,
        "inch inches": 0.0254,
        "foot feet ft": 0.3048,
        "yard": 0.9144,
        "mile mi": 1609.344,
    },
    "mass": {
        "milligram mg": 0.001,
        "gram g": 1,
        "kilogram kilo kg": 1000,
        "tonne ton": 1e6,
        "ounce oz": 28.3495,
        "pound lb": 453.592,
    },
    "volume": {"milliliter millilitre ml": 0.001, "liter litre l": 1, "gallon": 3.78541},
    "area": {"acre": 4046.86, "hectare ha": 10000},
    "speed": {"mph": 1.609344, "kph km/h": 1},
    "degrees": {"degree °c °f": 1},
    "dollars": {"dollar": 1, "cent": 0.01},
    "euros": {"euro": 1},
}
_UNITS = {
    name: (dimension, size)
    for dimension, sizes in _SIZES.items()
    for names, size in sizes.items()
    for name in names.split()
}
UNIT_NAMES = frozenset(_UNITS)
_NAME = "|".join(sorted(_UNITS, key=len, reverse=True))
_UNIT = re.compile(rf"[-\s]?({_NAME})s?\b", re.IGNORECASE | re.ASCII)
_ONE_OF = re.compile(rf"\b(half )?an? ({_NAME})\b", re.IGNORECASE | re.ASCII)


class Measure(NamedTuple):
    dimension: str
    amount: float  # In the dimension's base unit.
    unit: float


def measure(text: str, number: Number) -> Measure | None:
    found = _UNIT.match(text, number.end)
    if not found or number.ending or number.is_percent or number.is_money:
        return None
    dimension, size = _UNITS[found[1].lower()]
    return Measure(dimension, number.value * size, size)


def unnumbered_measures(text: str) -> list[Measure]:
    """Amounts such as "a year" and "half an hour"."""
    found = [(_UNITS[unit.lower()], half) for half, unit in _ONE_OF.findall(text)]
    return [Measure(kind, size / 2 if half else size, size) for (kind, size), half in found]
