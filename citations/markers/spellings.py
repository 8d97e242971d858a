"""The ways of setting a marker off from its sentence, and of listing several chunks in one."""

import re
from functools import lru_cache

from citations.prose.markup import ATTRIBUTES, URL
from citations.provenance.naming import SOURCE_WORD

LONGEST_RANGE = 30
SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹"

_TARGET = rf'\({URL}(?:\ "[^"\n]{{0,300}}")?\)'
_LINK = rf"\[[^\[\]\n]{{1,300}}+\]{_TARGET}"
_BODY = r"[^\[\]【】［］〔〕〖〗⟦⟧\n]{1,400}+"
_IN_PARENTHESES = r"[^()（）\[\]\n]"
_PROSE_LABEL = r"(?:passage|source|document|doc|chunk|context|excerpt|snippet|reference)"
_PROSE_ID = r"(?:[a-z]{1,12}[-_]?)?\d\w{0,40}+(?![.,]\d|%|-[^\W\d])"
_PROSE_LIST = rf"(?:(?:,? and |,? or |, | & |[-–])(?:id )?{_PROSE_ID})"

LINK = re.compile(rf'\[[^\[\]\n]+\]\(({URL})(?: "[^"\n]*")?\)')
# Every delimited piece of a text. What it holds decides whether it is a marker.
PIECE = re.compile(
    rf"""
      (?P<token>\ue200\w{{1,20}}\ue202[^\ue200\ue201\n]{{1,1000}}+\ue201
        | (?:file)?cite(?:turn\d++[a-z]++\d++(?:L\d++-L\d++)?)++)
    | (?P<links>\((?:[^\[\]()\n]{{1,20}}:\ ?)?{_LINK}(?:[,;]\ ?{_LINK}){{0,20}}\))
    | (?P<tag><(?P<element>[A-Za-z][\w:-]*+)(?P<attributes>{ATTRIBUTES})
        (?:/>|>(?:(?P<content>[^<>\n]{{0,200}}+)</(?P=element)>)?))
    | (?P<paired>\[(?P<code>[A-Za-z]{{1,20}})\]{_BODY}\[/(?P=code)\]
        | &\#91;[^&\n]{{1,200}}+&\#93; | \\cite[pt]?\{{[^{{}}\n]{{1,200}}+\}})
    | (?P<bracket>[\^\\]?(?:\[\[{_BODY}\]\]|[\[【［〔〖⟦]{_BODY}[\]】］〕〗⟧]))
      (?P<target>(?=\((?:\w+://|[/\#]|url|\d+\)|[^\s()]{{1,300}}\.[a-z]{{2,4}}[\#)])){_TARGET})?
    | (?P<aside>[(（]{_IN_PARENTHESES}{{1,300}}+
        (?:\({_IN_PARENTHESES}{{1,40}}+\){_IN_PARENTHESES}{{0,100}}+){{0,5}}[)）]
        | \{{[^{{}}\n]{{1,200}}+\}}(?!\}}) | <[^<>\s][^<>\n]{{0,200}}+(?<!\s)>(?!>)
        | [⟨〈][^⟨⟩〈〉\n]{{1,200}}+[⟩〉])
    | (?P<fenced>\{{\{{[^{{}}\n]{{1,200}}+\}}\}} | <<[^<>\n]{{1,200}}+>>
        | [\#$@%~§†]{{2}}[^\s\#$@%~§†][^\n\#$@%~§†]{{0,60}}+(?<!\s)[\#$@%~§†]{{2}})
    | (?P<raised>[{SUPERSCRIPTS}]++(?:[,˒⁻][{SUPERSCRIPTS}]++)*+ | \^\d{{1,3}}(?:,\d{{1,3}})*+\^)
    """,
    re.VERBOSE,
)
PROSE = re.compile(
    rf"\b(?:{_PROSE_LABEL}(?:s(?: ids?)?:? #?{_PROSE_ID}{_PROSE_LIST}{{0,30}}"
    rf"|(?: id:?)? #?{_PROSE_ID}(?: and {_PROSE_ID}(?! (?!also|both)[a-z]+s\b))?)|ref\d{{1,3}}\b)",
    re.IGNORECASE,
)
SEPARATOR = re.compile(r"(?:[,;，；、،˒|]|\s(?:and|or|&)\s|\]\s?\[)(?:\s?(?:and|or)\s)?")
LOCATOR = re.compile(
    r"(?:(?:pp?|paras?|sec|ch)\.?|pages?|lines?|section|chapter|§|¶)\s?\d[\d\s.–-]*|L\d+-L?\d+",
    re.IGNORECASE,
)

_DELIMITERS = "^\\[]【】［］〔〕〖〗⟦⟧{}<>⟨⟩〈〉#$@%~§† \t"
_WRAPPERS = re.compile(
    r"\A(?:<sup>|&#91;|\\cite[pt]?|\[\w+\](?=.+\[/))|(?:</sup>|&#93;|(?<=.)\[/\w+\])\Z"
)
_RANGE = re.compile(r"(\D{0,20}?)(\d{1,4})\s?(?:[-–—~]|to)\s?(?:\1|[A-Za-z]{0,3})(\d{1,4})")
_LEAD = re.compile(
    rf"(?:see(?: also)?|cf\.|from|per|as (?:\w+ )?in|according to) (?={SOURCE_WORD})", re.IGNORECASE
)
_PLAIN_DIGITS = str.maketrans(SUPERSCRIPTS + "⁻", "0123456789-")
_PLACEHOLDER = re.compile(r"(.*)(?<![A-Z])ID(?![A-Z])(.*)|(.*)ID(.*)")


@lru_cache(maxsize=64)
def form_pattern(form: str) -> re.Pattern[str]:
    """Return what a team's own form matches. Its last `ID` is the name, and all else is literal."""
    found = _PLACEHOLDER.fullmatch(form)
    before, after = (part for part in found.groups() if part is not None) if found else (form, "")
    name = r"[^\s,;()\[\]<>{}]{1,200}(?<![.:!?。*\"'”])"
    if before and after:
        name = rf"(?:(?!{re.escape(before.strip() or before)})[^\n]){{1,200}}?"
    opening = r"(?<!\w)" if before[:1].isalnum() else "" if before else r"(?<!\S)"
    before, after = (r"[ \t]*".join(map(re.escape, part.split(" "))) for part in (before, after))
    return re.compile(rf"{opening}{before}(?P<name>{name}){after}", re.IGNORECASE)


def body_of(marker: str) -> str:
    """Return what stands between a marker's delimiters."""
    body = _WRAPPERS.sub("", marker)
    body = body[1:-1] if body[:1] in "(（" and body[-1:] in ")）" else body
    body = body.strip(_DELIMITERS).replace("\\_", "_").translate(_PLAIN_DIGITS)
    lead = _LEAD.match(body)
    return body[lead.end() :] if lead else body


def items_of(body: str) -> list[str]:
    """Return the names in a list such as `1, 2 and 5`, less any page or line numbers after them."""
    first, *rest = (item.strip().lstrip("^") for item in SEPARATOR.split(body))
    return [item for item in (first, *(r for r in rest if not LOCATOR.fullmatch(r))) if item]


def expand(item: str) -> list[str]:
    """Return the names in a range such as `1-3` or `S1–S3`. Anything else stands for itself."""
    found = _RANGE.fullmatch(item)
    if not found or re.match(r"0\d", found[2]) or int(found[2]) >= int(found[3]):
        return [item]
    first, last = int(found[2]), int(found[3])
    numbers = range(first, last + 1) if last - first < LONGEST_RANGE else (first, last)
    return [f"{found[1]}{number}" for number in numbers]


def is_prose(marker: str) -> bool:
    """Say whether a marker is part of its sentence's grammar, as in "Passage 3 says"."""
    return marker[:1].isalpha() and " " in marker and bool(PROSE.fullmatch(marker))
