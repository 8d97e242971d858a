"""Take markers out of a sentence and leave it readable."""

import re
from collections.abc import Iterable

from citations.markers.spellings import is_prose
from citations.records import Span

_GAP = "\ue000"  # Stands where a marker stood.
_RUN = rf"{_GAP}(?:(?:[ \t]?[,;–-]|,? and|,? &)?[ \t]*+{_GAP})*+"
_LABEL = r"(?:(?:the )?(?:passage|source|document|reference|context)s?(?: ids?)?:? ?)?"
_REPORTS = r"(?:say|state|note|mention|report|show|explain|suggest|indicate|add|confirm)s?"
_AS_IN = r"(?:according to|based on|as per|per|as (?:\w+ed|shown|seen) (?:in|by)|in|from|see)"
_OPENING = re.compile(
    rf"\A(?:{_AS_IN} {_LABEL}{_GAP}, |{_LABEL}{_GAP} (?:also )?{_REPORTS}(?: that|:|,)? )(\w?)",
    re.IGNORECASE,
)
_ASIDE = re.compile(
    rf", (?:{_AS_IN}|says) {_LABEL}{_GAP}(?:,|(?=[.;!?]|\Z))"
    rf"| (?:according to|as (?:\w+ed|shown|seen) (?:in|by)) {_LABEL}{_GAP}(?=[.,;!?]|\Z)",
    re.IGNORECASE,
)
_WRAPPED = re.compile(
    rf"[(\[](?:see(?: also)? |cf\. |e\.g\.,? )?{_LABEL}{_GAP}[)\]]|(\*\*|\^){_GAP}\1", re.IGNORECASE
)
_SPACED = re.compile(rf"(?<![ \t])([ \t]*+){_GAP}([ \t]*+)")


def without_markers(text: str, markers: Iterable[Span]) -> str:
    """The text less these markers, and less words such as "according to" that led only to them.

    A marker that is part of the grammar ("Passage 3 says") stays.
    """
    return remove(text, [span for span in markers if not is_prose(text[span.start : span.end])])


def remove(text: str, markers: Iterable[Span]) -> str:
    """Take out these markers. One in prose that the sentence cannot lose becomes "a source"."""
    pieces, done, in_prose = [], 0, []
    for start, end in sorted(markers):
        pieces.append(text[done:start].replace(_GAP, ""))
        in_prose.append(is_prose(text[start:end]))
        done = end
    if not pieces:
        return text
    marked = re.sub(_RUN, _GAP, _GAP.join([*pieces, text[done:].replace(_GAP, "")]))
    marked = _ASIDE.sub("", _WRAPPED.sub(_GAP, marked))
    marked = _OPENING.sub(lambda opening: opening[1].upper(), marked)
    if any(in_prose):
        marked = re.sub(rf"\A{_GAP}(?= \w)", "A source", marked)
        marked = re.sub(rf"(?<= ){_GAP}(?= \w)|(?<= in | by | to ){_GAP}", "a source", marked)
    return _SPACED.sub(_close_gap, marked).strip()


def _close_gap(gap: re.Match[str]) -> str:
    before = gap.string[gap.start() - 1 : gap.start()]
    after = gap.string[gap.end() : gap.end() + 1]
    if after in ".,;:!?)”’。，；：！？、\r\n" or before in "(“‘\n":
        return ""
    joins_words = before.isascii() and after.isascii() and after.isalnum()
    return gap[2][:1] or (" " if joins_words else "")
