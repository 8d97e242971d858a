"""Words that loosen a number: about, over, under."""

import re
from enum import Enum, auto

from citations.numbers.reading import Number

ABOUT = 0.10

_HEDGES = re.compile(
    r"""
    (?: (?P<about>\b(?:about|around|approximately|approx\.|roughly|nearly|almost|circa|ca?\.|some
            |close\ to|near|estimated(?:\ at|\ to\ be)?|environ|près\ de|etwa|rund|knapp|ungefähr
            |aproximadamente|alrededor\ de|cerca\ de|casi|quasi|ongeveer|bijna|około|около|почти
            |yaklaşık)|[~∼≈约約近약])
      | (?P<over>\b(?:(?:no|not)\ (?:less|fewer)\ than|over|above|(?:more|greater|higher|larger
            |older|longer)\ than|at\ least|exceed(?:s|ed|ing)?|in\ excess\ of|upwards\ of
            |surpass(?:es|ed|ing)?|minimum\ of|beyond|mehr\ als|über|plus\ de|más\ de|mais\ de
            |più\ di|oltre|meer\ dan|ponad|более|свыше)|[>≥]=?|超过|至少)
      | (?P<under>\b(?:(?:no|not)\ (?:more\ than|exceed(?:ing)?)|under|below|(?:less|fewer|lower
            |smaller|younger|shorter)\ than|at\ most|up\ to|maximum\ of|weniger\ als|moins\ de
            |menos\ de|meno\ di|minder\ dan|менее)|[<≤]=?|不到|不超过)
    ) \s?(?:[-−]|the\ age\ of\ )?\Z
    """,
    re.IGNORECASE | re.VERBOSE,
)
_DENIED_IN_ANOTHER_LANGUAGE = re.compile(r"\b(?:nicht|pas|no|não|non|niet|не)\b", re.IGNORECASE)
_RANGE_START = re.compile(r"(?<![\d.,])[\d.,]+%? ?(?:[-–]|to|and) ?\Z")
_LIMIT = re.compile(
    r"\b(?:up to|at (?:most|least)|(?:max|min)imum of|not? (?:more|less|fewer) than) \Z",
    re.IGNORECASE,
)
_HEDGE_AFTER = re.compile(
    r"(?P<over>\+(?!/?[-−])|(?: \w+)? (?:or|and) (?:more|over|above|older|higher)\b|以上|多)"
    r"|(?P<under>(?: \w+)? (?:or|and) (?:less|fewer|under|below|younger|lower)\b|以下|以内)"
    r"|(?P<about>(?: \w+)? or so\b|-odd|左右)"
)


class Hedge(Enum):
    EXACT = auto()
    ABOUT = auto()
    OVER = auto()
    UNDER = auto()

    def opposes(self, other: "Hedge") -> bool:
        return {self, other} == {Hedge.OVER, Hedge.UNDER}

    def bounds(self, value: float) -> tuple[float, float]:
        """Return the least and the most that bear out a value with this hedge."""
        if self is Hedge.ABOUT:
            return value * (1 - ABOUT), value * (1 + ABOUT)
        if self is Hedge.OVER:
            return value, 2 * value
        return (value / 2 if self is Hedge.UNDER else value), value


def hedge_of(text: str, number: Number) -> Hedge:
    # "Between about 5 and 10" hedges both ends.
    before = _RANGE_START.sub("", text[max(0, number.start - 32) : number.start])
    found = _HEDGES.search(before) or _HEDGE_AFTER.match(text, number.end)
    if not found or not found.lastgroup:
        return Hedge.EXACT
    if found.re is _HEDGES and _DENIED_IN_ANOTHER_LANGUAGE.search(before, 0, found.start()):
        return Hedge.ABOUT  # "No puede durar más de 5" is a ceiling.
    return Hedge[found.lastgroup.upper()]


def is_limit(text: str, number: Number) -> bool:
    """Say whether it is a ceiling or a floor, such as "up to 20", rather than a rounded count."""
    return bool(_LIMIT.search(text[max(0, number.start - 20) : number.start]))
