"""Numbers written in digits, of any script."""

import re
import unicodedata

FRACTIONS = "¼½¾⅓⅔⅕⅛⅜⅝⅞"
_GROUP_SPACE = " \u00a0\u202f\u2009'’"
_DIGITS = (
    rf"\d{{1,3}}(?:[{_GROUP_SPACE}]\d{{3}}(?!\d)){{1,5}}(?:[.,]\d+)?"
    r"|\d++(?:(?:[.,٫٬，．]|\{,\})\d++)*+|(?<![\w.)\]])\.\d++"
)
IN_DIGITS = re.compile(
    rf"(?P<digits>{_DIGITS})(?: ?(?P<part>[{FRACTIONS}]| [1-7]/[2348](?![\d/])))?"
    rf"|(?P<vulgar>[{FRACTIONS}])"
)

_EXPONENT = (
    r"(?:\s?(?:\^|\*\*)\s?(?:[{(]\s?(?P<closed>[-−–+]?\s?\d{1,2})\s?[})]|(?P<open>[-−–+]?\d{1,2}))"
    r"|(?P<raised>[⁻⁺]?[⁰¹²³⁴⁵⁶⁷⁸⁹]{1,2})|<sup>(?P<tagged>[-−–+]?\d{1,2})</sup>)(?!\d)"
)
_TIMES = r"\)?\s?(?:[×xX*·⋅∙]|\\times|\\cdot)\s?"
EXPONENT = re.compile(_EXPONENT)
POWER_OF_TEN = re.compile(rf"{_TIMES}10{_EXPONENT}|[eE](?P<short>[-−+]?\d{{1,2}})(?![\w])")
# Text taken from a PDF loses the raising: 3 × 10⁶ comes out as 3 × 106.
FLATTENED_POWER = re.compile(
    rf"(?<![\d.])(\d{{1,3}}(?:\.\d{{1,9}})?){_TIMES}10 ?([-−–]?[1-9]\d?)\b"
)

_PLAIN_MARKS = str.maketrans("٫٬，．", ".,,.", _GROUP_SPACE + "{}")
_POINT_FOR_DECIMALS = re.compile(r"(?:\d*|(?!0)\d{1,3}(?:,\d{2,3})*,\d{3})(?:\.\d+)?")
_COMMA_FOR_DECIMALS = re.compile(r"(?:\d+|[1-9]\d{0,2}(?:\.\d{3})+)(?:,(?P<decimals>\d+))?")
_ITEM = re.compile(r"\d+(?:\.\d+)?")


def digit_values(digits: str, is_foreign: bool) -> tuple[float, ...]:
    """Return what the digits may mean, the likeliest first. Nothing, for 1,2,3 or 24.12.2020."""
    if digits.isdecimal():
        return (float(digits),)
    digits = digits.translate(_PLAIN_MARKS)
    values = []
    if _POINT_FOR_DECIMALS.fullmatch(digits):
        values.append(float(digits.replace(",", "")))
    found = _COMMA_FOR_DECIMALS.fullmatch(digits)
    if found and (is_foreign or not values or not found["decimals"]):
        value = float(digits.replace(".", "").replace(",", "."))
        values.insert(0 if is_foreign and "," not in digits else len(values), value)
    return tuple(dict.fromkeys(values))


def fraction_value(written: str) -> float:
    above, _, below = written.partition("/")
    return int(above) / int(below) if below else unicodedata.numeric(written)


def power_value(found: re.Match[str]) -> float:
    """Return the power of ten that `EXPONENT` or `POWER_OF_TEN` found."""
    return ten_to(found[found.lastgroup or 0])


def ten_to(exponent: str) -> float:
    plain = unicodedata.normalize("NFKC", exponent)
    return float(f"1e{int(re.sub('[−–]', '-', ''.join(plain.split())))}")


def list_items(digits: str) -> tuple[float, ...]:
    """Return the items, if these digits may be a list without spaces, or neighbouring cells of a
    table.
    """
    items = re.split("[,， ]", digits)
    if len(items) < 2 or not all(_ITEM.fullmatch(item) for item in items):
        return ()
    return () if any(re.match(r"0\d", item) for item in items) else tuple(map(float, items))
