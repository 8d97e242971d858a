"""Which numbers of a claim are quantities that its passage must hold."""

import re
from enum import Enum, auto

from citations.numbers.reading import Number, read_numbers

SMALLEST_BARE_WORD = 13

_REFERENCE = re.compile(
    r"\b(?:passages?|sources?|documents?|docs?|chunks?|contexts?|references?|refs?|ids?|excerpts?"
    r"|snippets?|figures?|figs?|tables?|steps?|options?|footnotes?|pages?|pp?|items?|examples?)"
    r"\.?:? ?#?(?:\d{1,3}(?:,? and |,? or |, ?|[-–]| & ))*\Z",
    re.IGNORECASE,
)
_MARKER = re.compile(
    r"\[\^?\d{1,3}(?:\s?[,–-]\s?\d{1,3})*\]|【[^【】]{1,60}】|https?://\S+|`[^`]{1,200}`"
)
_NUMBERING = re.compile(r"(?:\A[\s*#-]*|[:;.,]\s+|\n\s*| and | or )\(?\Z|\s\(\Z")
_NAME_BEFORE = re.compile(
    r"(?:[A-Za-z_]|[A-Z][A-Za-z]*[-‑]|[A-Za-z]\d+[-.:/]|\b(?:covid|omega)-)\Z"
)
_NOT_A_NAME = re.compile(r"(?:\b(?:USD|EUR|GBP|Rs|Mid|Pre|Post|Top|Under|Over|Late|Early)-?|\dx)\Z")
_NAME_AFTER = re.compile(r"[DGK]\b|[A-Za-z]+\d|-[A-Z]{1,}\b|/7\b|[A-Z][a-z]{3}")
_UNIT = re.compile(
    r"[- ](?:(?:second|minute|hour|day|week|month|year|decade|dollar|euro|pound|cent|mile|yard"
    r"|(?:kilo|centi|milli)?(?:met(?:er|re)|gram|lit(?:er|re))|ton|tonne|degree|acre|ounce)s?"
    r"|centur(?:y|ies)|inch(?:es)?|feet|foot|kg|km|mg|ml|cm)\b",
    re.IGNORECASE,
)
_CJK_UNIT = re.compile(r"[年天元人岁倍]|个月|小时|分钟|公里|美元")

_HEDGES = re.compile(
    r"""
    (?: (?P<about>\b(?:about|around|approximately|approx\.|roughly|nearly|almost|circa|ca?\.|some
            |close\ to|near|estimated(?:\ at|\ to\ be)?|or\ so|upwards\ of|environ|etwa|rund)|[~≈约約近])
      | (?P<over>\b(?:(?:no|not)\ (?:less|fewer)\ than|over|above|(?:more|greater|higher|larger
            |older|longer)\ than|at\ least|exceed(?:s|ed|ing)?|in\ excess\ of|surpass(?:es|ed|ing)?
            |minimum\ of|beyond)|[>≥]=?|超过|至少)
      | (?P<under>\b(?:(?:no|not)\ (?:more\ than|exceed(?:ing)?)|under|below|(?:less|fewer|lower
            |smaller|younger|shorter)\ than|at\ most|up\ to|within|maximum\ of)|[<≤]=?|不到|不超过)
    ) \ ?(?:[A-Z]{0,3}[$€£¥₹]\ ?|[-−]|the\ age\ of\ )?\Z
    """,
    re.IGNORECASE | re.VERBOSE,
)
_HEDGE_AFTER = re.compile(
    r"(?P<over>\+|(?: \w+)? (?:or|and) (?:more|over|above|older|higher)\b|以上|多)"
    r"|(?P<under>(?: \w+)? (?:or|and) (?:less|fewer|under|below|younger|lower)\b|以下|以内)"
    r"|(?P<about>(?: \w+)? or so\b|-odd|左右)"
)


class Hedge(Enum):
    EXACT = auto()
    ABOUT = auto()
    OVER = auto()
    UNDER = auto()


def quantities(claim: str) -> list[Number]:
    text = _MARKER.sub(lambda found: " " * len(found[0]), claim)
    return [number for number in read_numbers(text) if _is_quantity(text, number)]


def hedge_of(text: str, number: Number) -> Hedge:
    before = text[max(0, number.start - 32) : number.start]
    # "Between about 5 and 10" hedges both ends.
    before = re.sub(r"(?<![\d.,])[\d.,]+%? ?(?:[-–]|to|and) ?[$€£]?\Z", "", before)
    found = _HEDGES.search(before) or _HEDGE_AFTER.match(text, number.end)
    return Hedge[found.lastgroup.upper()] if found and found.lastgroup else Hedge.EXACT


def _is_quantity(text: str, number: Number) -> bool:
    if number.is_percent or number.is_money:
        return True
    before = text[max(0, number.start - 40) : number.start]
    if not number.digits:
        return _is_spelled_quantity(text, number)
    if number.value < 1000 and _REFERENCE.search(before):
        return False
    is_numbering = number.value < 100 and text[number.end : number.end + 2] in {". ", ") ", ".*"}
    if is_numbering and _NUMBERING.search(before):
        return False
    if _NAME_BEFORE.search(before) and not _NOT_A_NAME.search(before):
        return False
    return not _NAME_AFTER.match(text, number.end) and text[number.start - 3 : number.end] != "24/7"


def _is_spelled_quantity(text: str, number: Number) -> bool:
    written = text[number.start : number.end]
    if written[0] > "\u2e80":
        return number.value >= SMALLEST_BARE_WORD and bool(_CJK_UNIT.match(text, number.end))
    if number.value >= SMALLEST_BARE_WORD:
        return True
    return not number.ending and number.value > 1 and bool(_UNIT.match(text, number.end))
