"""Which numbers of a claim are quantities that its passage must hold."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from enum import Enum, auto

from citations.numbers.reading import Number, read_numbers
from citations.numbers.units import measure
from citations.numbers.words import SCALES

SMALLEST_BARE_WORD = 13

_REFERENCE = re.compile(
    r"\b(?:passages?|sources?|documents?|docs?|chunks?|contexts?|references?|refs?|ids?|excerpts?"
    r"|snippets?|figures?|figs?|tables?|steps?|options?|footnotes?|pages?|pp?|items?|examples?)"
    r"\.?:? ?#?(?:\d{1,3}(?:,? and |,? or |, ?|[-–]| & ))*\Z",
    re.IGNORECASE,
)
_NOT_COUNTED = re.compile(
    r"\[\^?\d{1,3}(?:\s?[,–-]\s?\d{1,3})*+\]|【[^【】]{1,60}】|https?://\S+|`[^`]{1,200}`"
    r"|\b(?:24/7(?:/365)?|9/11|20/20)\b|(?<=\d):00\b"
)
_NUMBERING = re.compile(r"(?:\A[\s*#-]*|[:;.,]\s+|\n\s*| and | or )\(?\Z|\s\(\Z")
_MONTH = r"(?:Jan|Feb|Ma[ry]|Apr|Ju[nl]|Aug|Sep|Oct|Nov|Dec)(?:[a-z]?|\w*(?:ary|ber)|ch|il|ust)"
_GLUED_NAME = re.compile(r"(?:[A-Za-z_]|[A-Za-z]{1,20}[-‑]|[A-Za-z]\d{1,4}[-.:/]|§ ?)\Z")
_GLUED_WORD = re.compile(
    r"(?:\b(?:mid|pre|post|top|under|over|late|early|to|by|in|of|and|sub|near|age)-|\dx)\Z", re.I
)
_LABEL = re.compile(
    r"\b(?:rule|article|section|chapter|clause|type|phase|stage|tier|form|title|version)s? \Z", re.I
)
_SPACED_NAME = re.compile(
    r"(?:(?<=[\w,] )[A-Z][\w&]*|\b[A-Z]{2,}|\b[a-z][A-Z]\w+|\b(?:Windows|Python|Apollo)) \Z"
)
_DATE_OR_RANK = re.compile(rf"\b(?:{_MONTH}|Top|AD|No|[A-Z][a-z]+day) \Z")
_NAME_AFTER = re.compile(
    r"[DGK]\b|[A-Za-z]+\d|-[A-Z]+\b|[A-Z][a-z]{3}|\([a-z]\)"
    r"|(?![KMGT][BW]\b|[AP]M|BC|AD|CE|[A-Z]Hz|USD|EUR)[A-Z]{2,}\b"
)
_COUNTED = re.compile(r" (?!is |was |has |does |as )[a-z]+(?:[^su]s|ple|men|ren)\b")
_TITLE_AFTER = re.compile(rf"(?:[-–/]\d{{2,4}})? (?!BC|AD|CE|{_MONTH}\b)[A-Z]")
_WORKED_OUT = re.compile(r"\d[^=]{0,20}[-+*/×÷x] ?[$€£]?\d[^=]{0,20}[=≈] ?\Z")
_CONVERSION = re.compile(r"\d ?[°A-Za-z][A-Za-z/² ]{0,18} \((?:about |approximately |or |~)?\Z")
_DENIED = re.compile(r"(?:\bnot|\bnever|n't)(?: (?!only|until)[a-z]+){1,4} (?:in|by) \Z")
_CJK_UNIT = re.compile(r"[年天元人岁倍]|个月|小时|分钟|公里|美元")

_HEDGES = re.compile(
    r"""
    (?: (?P<about>\b(?:about|around|approximately|approx\.|roughly|nearly|almost|circa|ca?\.|some
            |close\ to|near|estimated(?:\ at|\ to\ be)?|environ|etwa|rund)|[~≈约約近])
      | (?P<over>\b(?:(?:no|not)\ (?:less|fewer)\ than|over|above|(?:more|greater|higher|larger
            |older|longer)\ than|at\ least|exceed(?:s|ed|ing)?|in\ excess\ of|upwards\ of
            |surpass(?:es|ed|ing)?|minimum\ of|beyond)|[>≥]=?|超过|至少)
      | (?P<under>\b(?:(?:no|not)\ (?:more\ than|exceed(?:ing)?)|under|below|(?:less|fewer|lower
            |smaller|younger|shorter)\ than|at\ most|up\ to|maximum\ of)|[<≤]=?|不到|不超过)
    ) \ ?(?:[-−]|the\ age\ of\ )?\Z
    """,
    re.IGNORECASE | re.VERBOSE,
)
_LIMIT = re.compile(
    r"\b(?:up to|at (?:most|least)|(?:max|min)imum of|not? (?:more|less|fewer) than) \Z",
    re.IGNORECASE,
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


def quantities(claim: str, at: Sequence[int] | None = None) -> list[Number]:
    """The claim's quantities; given some offsets in order, only those that stand at one."""
    text = claim
    if any(sign in claim for sign in "[【`/:"):
        text = _NOT_COUNTED.sub(lambda found: " " * len(found[0]), claim)
    numbers = read_numbers(text)
    if at is not None:
        numbers = [n for n in numbers if bisect_left(at, n.start) < bisect_left(at, n.end)]
    return [number for number in numbers if _is_quantity(text, number)]


def hedge_of(text: str, number: Number) -> Hedge:
    before = text[max(0, number.start - 32) : number.start]
    # "Between about 5 and 10" hedges both ends.
    before = re.sub(r"(?<![\d.,])[\d.,]+%? ?(?:[-–]|to|and) ?\Z", "", before)
    found = _HEDGES.search(before) or _HEDGE_AFTER.match(text, number.end)
    return Hedge[found.lastgroup.upper()] if found and found.lastgroup else Hedge.EXACT


def is_limit(text: str, number: Number) -> bool:
    """Whether it is a ceiling or a floor, such as "up to 20", rather than a rounded count."""
    return bool(_LIMIT.search(text[max(0, number.start - 20) : number.start]))


def _is_quantity(text: str, number: Number) -> bool:
    before = text[max(0, number.start - 40) : number.start]
    if before.endswith(("=", "= ", "≈ ")) and _WORKED_OUT.search(before):
        return False
    if number.is_percent or number.is_money:
        return True
    if not number.digits:
        return _is_spelled_quantity(text, number)
    if number.value < 1000 and _REFERENCE.search(before):
        return False
    is_numbering = number.value < 100 and text[number.end : number.end + 2] in {". ", ") ", ".*"}
    if is_numbering and _NUMBERING.search(before):
        return False
    if number.is_year and _DENIED.search(before):
        return False
    if "(" in before and measure(text, number) and _CONVERSION.search(before):
        return False
    return not _is_in_a_name(text, number, before)


def _is_in_a_name(text: str, number: Number, before: str) -> bool:
    """COVID-19, 2D, Rule 19, the 2018 London Film Festival."""
    if _NAME_AFTER.match(text, number.start + len(number.digits)):
        return number.scale == 1 and not (number.digits.isdecimal() and _is_thousands(text, number))
    if not before.endswith(" ") or before.endswith("§ "):
        return bool(_GLUED_NAME.search(before)) and not _GLUED_WORD.search(before)
    if number.is_year:
        return before.lower().endswith("the ") and bool(_TITLE_AFTER.match(text, number.end))
    if number.scale > 1 or number.ending or "," in number.digits or measure(text, number):
        return False
    if _LABEL.search(before):
        return True
    is_count_or_date = _COUNTED.match(text, number.end) or _DATE_OR_RANK.search(before)
    return not is_count_or_date and bool(_SPACED_NAME.search(before))


def _is_thousands(text: str, number: Number) -> bool:
    return text[number.end - 1] == "K" and number.value >= 10


def _is_spelled_quantity(text: str, number: Number) -> bool:
    written = text[number.start : number.end]
    if written[0] > "\u2e80":
        return number.value >= SMALLEST_BARE_WORD and bool(_CJK_UNIT.match(text, number.end))
    if written.lower() in SCALES or (written[0].isupper() and number.start > 1):
        return False  # "Several hundred", "the Thirty Years' War".
    if number.value >= SMALLEST_BARE_WORD:
        return True
    return not number.ending and number.value > 1 and bool(measure(text, number))
