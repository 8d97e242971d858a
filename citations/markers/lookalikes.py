"""Numbers that look like markers and are none: indexes, intervals, powers and list numbers."""

import re

from citations.prose.masking import blank as blank  # Also released from here.
from citations.prose.masking import literal_spans as literal_spans  # Also released from here.
from citations.records import Span

_VARIABLE = re.compile(
    r"(?<![\w'’-])(?:[a-z]|arr|dp|nums|argv|args|lst|vec|buf|df|xs|idx|tmp|obj|str|foo|ptr"
    r"|[a-z][a-z\d]*+_\w+|[a-z]{2,}\.(?:shape|args|argv))\Z|\w\(\)\Z|\[[a-z]\]\Z"
)
_CODE_AFTER = re.compile(r"\[[a-z]\]| ?(?:[-+*]?=|\.[a-z_]+\()")
_VALUE_BEFORE = re.compile(r"(?:[=∈⊂⊆×]|\breturns|\bprints) ?\Z")
_LIST_BEFORE = re.compile(
    r"\b(?:interval|range|array|list|vector|shape|tuple|domain|CI|IQR)(?: of| is)?:? \Z"
)
_BASE = re.compile(
    r"(?:(?<![^\W\d])(?:[^\W\d]{1,2}|sin|cos|tan|log|sec|inch|feet|foot|mile|yard|chi)s?|\d"
    r"|(?:met(?:er|re)|second|inche)s?|[-+=*/^][\w ]{1,8}\)|\n|\d )\Z"
)
_NUMBER_OF_SOMETHING = re.compile(
    r"(?:[A-Za-z\d]|\([a-z]\)|\b(?:one|two|three|four|five|six|seven|eight|nine|ten|eq|equation|formula"
    r"|paragraph|subsection|clause|step|point|item|option|and|or)s?\.? )\Z",
    re.IGNORECASE,
)
_LOOK_BACK = 40


def is_index_or_value(text: str, span: Span, numbers: list[str]) -> bool:
    """Say whether bracketed numbers are `arr[1]`, `x = [1]` or `the interval [1, 2]`."""
    before = text[max(0, span.start - _LOOK_BACK) : span.start]
    if _VALUE_BEFORE.search(before) or (len(numbers) > 1 and _LIST_BEFORE.search(before)):
        return True
    if len(numbers) > 1 and numbers[0] == "0" and before.endswith((" in ", " to ", " on ")):
        return True
    if before[-1:].isspace():
        return False
    return bool(_VARIABLE.search(before) or _CODE_AFTER.match(text, span.end))


def is_exponent(text: str, span: Span) -> bool:
    """Say whether raised digits are a power (`m²`), an isotope (`¹⁴C`) or a charge (`Ca²⁺`)."""
    before = text[max(0, span.start - _LOOK_BACK) : span.start]
    after = text[span.end : span.end + 1]
    if not before or before[-1] in "⁻⁺-" or after in {"⁺", "⁻", "⁄"}:
        return True
    if before[-1] >= "\u2e80":  # Scripts without spaces have no short unit names.
        return False
    return (after.isascii() and after.isalnum()) or bool(_BASE.search(before))


def is_part_of_a_name(text: str, span: Span) -> bool:
    """Say whether a number in parentheses is as in `f(2)`, `two (2)` or `equation (2)`."""
    return bool(_NUMBER_OF_SOMETHING.search(text[max(0, span.start - _LOOK_BACK) : span.start]))
