"""Which numbers of a claim are quantities that its passage must hold."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from functools import cached_property

from citations.numbers.links import read_numbers
from citations.numbers.phrases import Text
from citations.numbers.reading import Number

SMALLEST_BARE_WORD = 13

_REFERENCE = re.compile(
    r"\b(?:passages?|sources?|documents?|docs?|chunks?|contexts?|references?|refs?|ids?|excerpts?"
    r"|snippets?|figures?|figs?|tables?|steps?|options?|footnotes?|pages?|pp?|items?|examples?"
    r"|principles?|fuentes?|font[ei]s?|quellen?|bron|источник\w?)"
    r"\.?:? ?#?(?:\d{1,3}(?:,? and |,? or |, ?|[-–]| & ))*\Z",
    re.IGNORECASE,
)
_STANDARDS = "ISO|IEC|IEEE|EN|DIN|BS|ASTM|ANSI|ASME|RFC|GB/T|JIS|NFPA|NIST(?: SP)?|ГОСТ(?: Р)?"
_NOT_COUNTED = re.compile(
    r"\[\^?\d{1,3}(?:\s?[,–-]\s?\d{1,3})*+\]|【[^【】]{1,60}】|https?://\S+|`[^`]{1,200}`"
    r"|\b(?:24/7(?:/365)?|9/11|20/20)\b"
    r"|_\{(?:[^{}]|\{[^{}]{0,30}\}){1,30}\}|<sub>[^<]{1,20}</sub>|(?<!10)\^(?:\{[^{}]{1,20}\}|[-−]?\d+)"
    r"|(?<=et.al\.),? \(?\d{4}"
    rf"|(?<![A-Za-z])(?:{_STANDARDS})(?:/[A-Z]{{1,4}})?[ -]?[A-Z]?\d+(?:[-–:./]\d+)*"
)
_NUMBERING = re.compile(r"(?:\A[\s*#-]*|[:;.,]\s+|\n\s*| and | or )\(?\Z|\s\(\Z")
_MONTH = r"(?:Jan|Feb|Ma[ry]|Apr|Ju[nl]|Aug|Sep|Oct|Nov|Dec)(?:[a-z]?|\w*(?:ary|ber)|ch|il|ust)"
_GLUED_NAME = re.compile(
    r"(?:[A-Za-z_α-ωΑ-Ω]|来源|文档|資料|[A-Za-z]{1,20}[-‑]|[A-Za-z]\d{1,4}[-.:/]|§ ?)\Z"
)
_GLUED_WORD = re.compile(
    r"(?:\b(?:mid|pre|post|top|under|over|late|early|to|by|in|of|and|sub|near|age)-|\dx)\Z", re.I
)
_LABEL = re.compile(
    r"\b(?:rule|article|section|chapter|clause|type|phase|stage|tier|form|title|version)s? \Z", re.I
)
_SPACED_NAME = re.compile(
    r"(?:(?<=[\w,] )[A-Z][\w&]*|(?<![A-Za-z])[A-Z]{2,}(?:/[A-Z])?|\b[a-z][A-Z]\w+"
    r"|\b(?:Windows|Python|Apollo)) \Z"
)
_ACRONYM = re.compile(r"[a-z] [A-Z]{4,} \Z")
_DATE_OR_RANK = re.compile(rf"\b(?:{_MONTH}|Top|AD|No|[A-Z][a-z]+day) \Z")
_NAME_AFTER = re.compile(
    r"[DGK]\b|[A-Za-z]+\d|-[A-Z]+\b|[A-Z][a-z]{3}|\([a-z]\)"
    r"|(?![KMGT][BW]\b|[AP]M|BC|AD|CE|[A-Z]Hz|USD|EUR)[A-Z]{2,}\b"
)
_TIME = re.compile(r"[hu]\d\d\b")
_COUNTED = re.compile(r" (?!is |was |has |does |as )[a-z]+(?:[^su]s|ple|men|ren)\b")
_TITLE_AFTER = re.compile(rf"(?:[-–/]\d{{2,4}})? (?!BC|AD|CE|{_MONTH}\b)[A-Z]")
_WORKED_OUT = re.compile(r"\d[^=]{0,20}[-+*/×÷x] ?[$€£]?\d[^=]{0,20}[=≈] ?\Z")
_CONVERSION = re.compile(r"\d ?[°A-Za-z][A-Za-z/² ]{0,18} \((?:about |approximately |or |~)?\Z")
_DENIED = re.compile(r"(?:\bnot|\bnever|n't)(?: (?!only|until)[a-z]+){1,4} (?:in|by) \Z")
_CJK_COUNTER = re.compile("[人岁倍]")


def quantities(claim: str) -> list[Number]:
    return Claim(claim).quantities()


class Claim(Text):
    """A claim with its references, addresses and subscripts blanked."""

    def __init__(self, text: str) -> None:
        super().__init__(_NOT_COUNTED.sub(lambda found: " " * len(found[0]), text))
        self.numbers = read_numbers(self)

    def quantities(self, at: Sequence[int] | None = None) -> list[Number]:
        """List the numbers that are quantities.

        Given offsets in order, keep only those that stand at one.
        """
        kept = []
        name_end = -2
        for number in self.numbers:
            is_asked = at is None or bisect_left(at, number.start) < bisect_left(at, number.end)
            if number.start == name_end + 1 and self.text[name_end] in "-:/.":
                name_end = number.end  # The rest of a name, such as ISO 9001:2015.
            elif not is_asked and self.text[number.end : number.end + 1] not in "-:/.":
                continue
            elif _is_a_name(self.text, number):
                name_end = number.end
            elif is_asked and _is_quantity(self.text, number):
                kept.append(number)
        return kept

    @cached_property
    def values(self) -> set[float]:
        return {value for number in self.numbers for value in number.values}

    def neighbours(self, number: Number) -> list[Number]:
        """Return the number with the one before it and the one after."""
        index = bisect_left(self.numbers, number.start, key=lambda other: other.start)
        return self.numbers[max(0, index - 1) : index + 2]


def _is_quantity(text: str, number: Number) -> bool:
    before = text[max(0, number.start - 40) : number.start]
    if before.endswith(("=", "= ", "≈ ")) and _WORKED_OUT.search(before):
        return False
    if (number.is_percent and not number.is_vague) or number.is_money:
        return not number.is_borrowed or bool(number.digits)
    if not number.digits:
        return _is_spelled_quantity(text, number)
    if number.value == 0 and before.endswith(":"):  # The minutes of 9:00.
        return False
    if number.value < 1000 and _REFERENCE.search(before):
        return False
    is_numbering = number.value < 100 and text[number.end : number.end + 2] in {". ", ") ", ".*"}
    if is_numbering and _NUMBERING.search(before):
        return False
    if number.is_year and _DENIED.search(before):
        return False
    return not ("(" in before and _has_a_unit(number) and _CONVERSION.search(before))


def _has_a_unit(number: Number) -> bool:
    return bool(number.units) and not number.is_borrowed


def _is_a_name(text: str, number: Number) -> bool:
    """Say whether a number is part of a name, as in COVID-19, 2D, Rule 19 or MARPOL 1973."""
    if not number.digits or number.is_money or (number.is_percent and not number.is_borrowed):
        return False
    before = text[max(0, number.start - 40) : number.start]
    after = number.start + len(number.digits)
    is_plain = number.scale == 1 and number.unit_end - after < 2 and number.value < 1e4
    if (
        (is_plain or not number.units)
        and number.end <= after + 1
        and _NAME_AFTER.match(text, after)
    ):
        is_thousands = text[after] == "K" and number.value >= 10
        return number.scale == 1 and not is_thousands and not _TIME.match(text, after)
    if not before.endswith(" ") or before.endswith("§ "):
        return bool(_GLUED_NAME.search(before)) and not _GLUED_WORD.search(before)
    if number.is_year:
        is_titled = before.lower().endswith("the ") and _TITLE_AFTER.match(text, number.end)
        return bool(is_titled or _ACRONYM.search(before))
    if number.scale > 1 or number.ending or "," in number.digits or _has_a_unit(number):
        return False
    if _LABEL.search(before):
        return True
    is_count_or_date = _COUNTED.match(text, number.end) or _DATE_OR_RANK.search(before)
    return not is_count_or_date and bool(_SPACED_NAME.search(before))


def _is_spelled_quantity(text: str, number: Number) -> bool:
    written = text[number.start : number.end]
    if written[0] > "\u2e80":
        is_counted = _has_a_unit(number) or _CJK_COUNTER.match(text, number.end)
        return number.value >= SMALLEST_BARE_WORD and bool(is_counted)
    if number.is_vague or (written[0].isupper() and number.start > 1):
        return False  # "Several hundred", "the Thirty Years' War".
    if number.value >= SMALLEST_BARE_WORD:
        return True
    return not number.ending and number.value > 1 and _has_a_unit(number)
