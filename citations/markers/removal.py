"""Take markers out of a sentence and leave it readable."""

import re
from collections.abc import Iterable

from citations.markers.spellings import is_prose
from citations.records import Span

GAP = "\ufdd0"  # Stands where a marker stood. Unicode reserves it for such private use.
_RUN = rf"{GAP}(?:(?:[ \t]?[,;–-]|,? and|,? &)?[ \t]*+{GAP})*+"
_LABEL = r"(?:(?:the )?(?:passage|source|document|reference|context)s?(?: ids?)?:? ?)?"
_REPORTS = r"(?:say|state|note|mention|report|show|explain|suggest|indicate|add|confirm)s?"
_AS_IN = r"(?:according to|based on|as per|per|as (?:\w+ed|shown|seen) (?:in|by)|in|from|see)"
_OPENING = re.compile(
    rf"\A(?:{_AS_IN} {_LABEL}{GAP}, |{_LABEL}{GAP} (?:also )?{_REPORTS}(?: that|:|,)? )(\w*)",
    re.IGNORECASE,
)
_ASIDE = re.compile(
    rf", (?:{_AS_IN}|says) {_LABEL}{GAP}(?:,|(?=[.;!?]|\Z))"
    rf"| (?:according to|as (?:\w+ed|shown|seen) (?:in|by)) {_LABEL}{GAP}(?=[.,;!?]|\Z)",
    re.IGNORECASE,
)
_WRAPPED = re.compile(
    rf"[(\[](?:see(?: also)? |cf\. |e\.g\.,? )?{_LABEL}{GAP}[)\]]|(\*\*?|__?|[$^]){GAP}\1",
    re.IGNORECASE,
)
_OWN_LINE = re.compile(rf"(?<!\s)\s++[#*_ ]{{0,8}}\w{{1,20}}[*_]{{0,2}}:[*_ ]{{0,4}}(?={GAP}\Z)")
_SPACED = re.compile(rf"(?<![ \t])([ \t]*+){GAP}([ \t]*+)")


def without_markers(text: str, markers: Iterable[Span]) -> str:
    """Return the text less these markers, and less words such as "according to" that led only to
    them.

    A marker that is part of the grammar ("Passage 3 says") stays.
    """
    pieces, done = [], 0
    for start, end in markers:
        if not is_prose(text[start:end]):
            pieces.append(text[done:start])
            done = end
    return close_gaps(GAP.join([*pieces, text[done:]])) if pieces else text


def close_gaps(sentence: str, in_prose: bool = False) -> str:
    """Mend a sentence round each `GAP`. Where its grammar needs a noun, that is "a source"."""
    sentence = re.sub(_RUN, GAP, sentence)
    if "\n" in sentence:
        sentence = _OWN_LINE.sub("", sentence)  # A last line such as "Sources: [1]".
    sentence = _ASIDE.sub("", _WRAPPED.sub(GAP, sentence))
    sentence = _OPENING.sub(_capitalised, sentence)
    if in_prose:
        sentence = re.sub(rf"\A{GAP}(?= \w)", "A source", sentence)
        sentence = re.sub(rf"(?<= ){GAP}(?= \w)|(?<= in | by | to ){GAP}", "a source", sentence)
    return _SPACED.sub(_close_gap, sentence).strip()


def _capitalised(opening: re.Match[str]) -> str:
    word = opening[1]
    return word.capitalize() if word.islower() else word


def _close_gap(gap: re.Match[str]) -> str:
    before = gap.string[gap.start() - 1 : gap.start()]
    after = gap.string[gap.end() : gap.end() + 1]
    if after in ".,;:!?)”’。，；：！？、\r\n" or before in "(“‘\n":
        return ""
    joins_words = before.isascii() and after.isascii() and after.isalnum()
    return gap[2][:1] or (" " if joins_words else "")
