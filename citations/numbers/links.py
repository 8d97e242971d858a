"""What neighbouring numbers give each other: 5–10%, 2 to 3 million, 63 ± 2%, 1904–05, 1 in 4."""

import re
from itertools import pairwise

from citations.numbers.phrases import Text
from citations.numbers.reading import Number, each_number

_PLUS_OR_MINUS = re.compile(r"\s?(?:±|\+/?[-−]|\\pm)\s?")
_RANGE = re.compile(r"\s?(?:[-–—‑−~〜～/]|to|and|or|through)\s?")
# A list, or a range in any language. What is borrowed only ever helps a match.
_LOOSE = re.compile(r"[,、，]?\s?(?:[-–—‑−~〜～/×]|[^\W\d]{1,4}|through|versus|vs\.)?\s?[-−]?")
_OUT_OF = re.compile(
    r"[/⁄:]|\s(?:/|(?:out )?of(?: the)?|(?:out of |in )(?:every|each)|in|von|sur|su|de"
    r"|(?:de|em) cada|van de|op de|из|na|z)\s"
)
_PARTS_OF = re.compile(r"分之|分の|[人个名]中|명 중 ?")


def read_numbers(text: Text, in_any_language: bool = False) -> list[Number]:
    numbers = list(each_number(text, in_any_language or text.is_foreign))
    for second, first in pairwise(reversed(numbers)):
        if second.start - first.unit_end <= 14:
            _link(text.text, first, second)
    return numbers


def _link(text: str, first: Number, second: Number) -> None:
    between = text[first.unit_end : second.start]
    if first.is_year:
        if _RANGE.fullmatch(between):
            _complete_year(text, first, second)
        if second.is_year or not second.units or not 1000 <= second.value < 10000:
            return
    if _PARTS_OF.fullmatch(text, first.end, second.start):
        _share(second, first)
    elif _OUT_OF.fullmatch(between) and text[second.end : second.end + 1] != "/":
        _share(first, second)
    is_pair = bool(_PLUS_OR_MINUS.fullmatch(between))
    if is_pair and not second.units:
        second.units, second.is_borrowed = first.units, True
    if not between.strip() or not (is_pair or _LOOSE.fullmatch(between)):
        return
    if second.scale != 1 and first.scale == 1 and not first.is_percent:
        scaled = tuple(value * second.scale for value in first.values)
        is_likelier = is_pair or (_RANGE.fullmatch(between) and scaled[0] <= second.value)
        first.values = scaled + first.values if is_likelier else first.values + scaled
        first.scale = second.scale if is_likelier else 1
    if second.units and not first.units:
        first.units, first.is_borrowed = second.units, True


def _share(part: Number, whole: Number) -> None:
    if 0 < part.value < whole.value and not (part.is_percent or whole.is_year):
        part.share = whole.share = part.value / whole.value


def _complete_year(text: str, first: Number, second: Number) -> None:
    is_short_year = len(second.digits) in (1, 2) and second.digits.isdecimal()
    if not is_short_year or second.start - first.end > 3 or second.is_percent:
        return
    step = 10 ** len(second.digits)
    year = first.value - first.value % step + second.value
    year += step if year < first.value else 0
    if text[second.end : second.end + 1] not in {"-", "/"} and year <= first.value + 60:
        second.values = (year, second.value)
