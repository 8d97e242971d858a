"""The ways of writing a marker, and of listing several chunks in one."""

import re

from citations.markers.handles import LABEL, LABEL_PREFIX

LONGEST_RANGE = 30
SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹"

_URL = r"(?:[^\s()\[\]]|\([^\s()]{0,200}\)){1,2000}+"
_LINK = rf"\[[^\[\]\n]{{1,300}}+\]\({_URL}\)"
_BODY = r"[^\[\]【】［］〔〕\n]{1,400}+"
_PROSE_LABEL = r"(?:passage|source|document|doc|chunk|context|excerpt|snippet|reference)"
_PROSE_ID = r"(?:[a-z]{1,12}[-_]?)?\d\w{0,40}+(?![.,]\d|%|-[^\W\d])"
_PROSE_LIST = rf"(?:(?:,? and |,? or |, | & |[-–])(?:id )?{_PROSE_ID})"

LINK = re.compile(rf"\[[^\[\]\n]+\]\(({_URL})\)")
MARKER = re.compile(
    rf"""
      (?P<private>\ue200cite\ue202[^\ue200\ue201\n]{{1,1000}}+\ue201)
    | (?P<links>\({_LINK}(?:[,;]\ ?{_LINK}){{0,20}}\))
    | (?P<tag><sup>[^<>\n]{{1,200}}+</sup>)
    | (?P<bracket>\^?(?:\[\[{_BODY}\]\]|[\[【［〔]{_BODY}[\]】］〕]))(?:\((?P<url>(?=\w+://|[/\#]|url){_URL})\))?
    | (?P<round>[(（][^()（）\[\]\n]{{1,200}}+[)）])
    | (?P<raised>[{SUPERSCRIPTS}]++(?:[,˒⁻][{SUPERSCRIPTS}]++)*+)
    """,
    re.VERBOSE,
)
PROSE = re.compile(
    rf"\b(?:{_PROSE_LABEL}(?:s(?: ids?)?:? #?{_PROSE_ID}{_PROSE_LIST}{{0,30}}"
    rf"|(?: id:?)? #?{_PROSE_ID}(?: and {_PROSE_ID}(?! (?!also|both)[a-z]+s\b))?)|ref\d{{1,3}}\b)",
    re.IGNORECASE,
)

_SEPARATOR = re.compile(r"(?:[,;，；、،˒|]|\s(?:and|or|&)\s|\]\s?\[)(?:\s?(?:and|or)\s)?")
_RANGE = re.compile(r"(\D{0,20}?)(\d{1,4})\s?(?:[-–—~]|to)\s?(?:\1|[A-Za-z]{0,3})(\d{1,4})")
_LOCATOR = re.compile(
    r"(?:(?:pp?|paras?|sec|ch)\.?|pages?|lines?|section|chapter|§|¶)\s?\d[\d\s.–-]*|L\d+-L?\d+",
    re.IGNORECASE,
)
_LEAD = re.compile(
    rf"(?:see(?: also)?|cf\.|from|per|as (?:\w+ )?in|according to) (?={LABEL})", re.IGNORECASE
)
_PLAIN_DIGITS = str.maketrans(SUPERSCRIPTS + "⁻", "0123456789-")


def body_of(marker: str) -> str:
    """What stands between a marker's brackets."""
    body = marker.removeprefix("<sup>").removesuffix("</sup>")
    body = body.strip("^[]【】［］〔〕()（） \t").translate(_PLAIN_DIGITS)
    lead = _LEAD.match(body)
    return body[lead.end() :] if lead else body


def items_of(body: str) -> list[str]:
    """The names in a list such as `1, 2 and 5`, less any page or line numbers after them."""
    first, *rest = (item.strip().lstrip("^") for item in _SEPARATOR.split(body))
    return [item for item in (first, *(r for r in rest if not _LOCATOR.fullmatch(r))) if item]


def expand(item: str) -> list[str]:
    """The names in a range such as `1-3` or `S1–S3`. Anything else stands for itself."""
    found = _RANGE.fullmatch(item)
    if not found or found[2].startswith("0") or int(found[2]) >= int(found[3]):
        return [item]
    first, last = int(found[2]), int(found[3])
    numbers = range(first, last + 1) if last - first < LONGEST_RANGE else (first, last)
    return [f"{found[1]}{number}" for number in numbers]


def is_labelled(item: str) -> bool:
    return bool(LABEL_PREFIX.match(item))


def is_prose(marker: str) -> bool:
    """Whether a marker is part of its sentence's grammar, as in "Passage 3 says"."""
    return marker[:1].isalpha() and " " in marker and bool(PROSE.fullmatch(marker))
