"""A marker taken apart into the names that it lists and all that stands round them."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from citations.markers.spellings import LINK, LOCATOR, SEPARATOR, SUPERSCRIPTS, is_prose
from citations.provenance.naming import is_number
from citations.records import Span

ANCHOR = re.compile(r"""<a\s[^<>]*?href\s?=\s?["']?([^\s"'<>]+)[^<>]*>([^<>]+)</a>""", re.I)

_TOKEN_GAP = "\ue202"
_RAISED = str.maketrans("0123456789", SUPERSCRIPTS)
_LOWERED = str.maketrans(SUPERSCRIPTS, "0123456789")
# A page, lines or a quote after a name are about that chunk alone.
_DETAILS = re.compile(
    rf"""(?:[,:{_TOKEN_GAP}]?\s?(?:{LOCATOR.pattern})(?<!\s) | [:\#]L?\d+(?:-L?\d+)?
        | [:,]\s?["“„«][^"“”»]*["“”»])*""",
    re.IGNORECASE | re.VERBOSE,
)
_REMARK = re.compile(r"(?:[,;] [^\[\](){}<>]+(?=[\])}]+\Z))?")
_GLUED_WORD = re.compile(r"[^\W\d_]*\Z")


class Frame(NamedTuple):
    head: str = "["
    items: tuple[str, ...] = ()  # Each name as it is written, with any page after it.
    separator: str = ", "
    tail: str = "]"
    glued: str = ""  # The "doc" of doc1.
    is_raised: bool = False
    noun: str = ""  # The "Passage" of a marker that is part of its sentence.

    @property
    def holds_links(self) -> bool:
        return bool(self.items) and is_link(self.items[0])

    def item(self, name: str) -> str:
        """Return a new name as this marker would list it."""
        if self.holds_links:
            return f"[{name}]"
        return self.glued + name if is_number(name) else name

    def holding(self, items: Sequence[str]) -> str:
        if self.noun:
            listed = " and ".join(filter(None, (", ".join(items[:-1]), items[-1])))
            return f"{self.noun}{'s' if items[1:] else ''} {listed}"
        if self.holds_links and not any(map(is_link, items)):
            return "".join(items)
        breaks_tag = self.head.startswith("<") and re.search("[\"'<>]", "".join(items))
        if (self.is_raised and not all(map(is_number, items))) or (breaks_tag and "=" in self.head):
            return Frame().holding(items)
        marker = self.head + self.separator.join(items) + self.tail
        return marker.translate(_RAISED) if self.is_raised else marker


def is_link(text: str) -> bool:
    return bool(ANCHOR.fullmatch(text)) or (text[:1] == "[" and "](" in text)


def frame_of(marker: str, names: Sequence[str], start: int = 0) -> Frame:
    """Find what a marker has round and between its names.

    `names` stand after `start`. Where they cannot be found, the frame is square brackets.
    """
    if is_prose(marker):
        return Frame(items=tuple(names), noun=marker.split()[0].removesuffix(":").removesuffix("s"))
    if ANCHOR.fullmatch(marker) or (is_link(marker) and len(names) == 1):
        return Frame("", (marker,), " ", "")
    is_raised = marker[0] in SUPERSCRIPTS
    marker = marker.translate(_LOWERED) if is_raised else marker
    links = [Span(*link.span()) for link in LINK.finditer(marker)]
    places: Sequence[Span | None] = links if links else _places(marker, names, start)
    if len(places) != len(names) or not (first := places[0]) or not (last := places[-1]):
        return Frame(items=tuple(names))
    items = tuple(
        marker[slice(*at)] if at else name for at, name in zip(places, names, strict=True)
    )
    glued = items[0][: items[0].find(names[0])].rstrip("0") if is_number(names[0]) else ""
    return Frame(
        head=marker[: first.start],
        items=items,
        separator=_separator(marker, [at for at in places if at], is_raised),
        tail=marker[last.end :],
        glued="" if links else glued,
        is_raised=is_raised,
    )


def _places(marker: str, names: Sequence[str], start: int) -> list[Span | None]:
    """Say where each name stands. Those inside a range stand nowhere."""
    places: list[Span | None] = []
    for name in names:
        if not (found := _find(marker, name, start)):
            places.append(None)
            continue
        glued = _GLUED_WORD.search(marker, start, found.start()) if is_number(name) else None
        start = _end_of(_DETAILS, marker, found.end())
        if len(places) + 1 == len(names):
            start = _end_of(_REMARK, marker, start)
        places.append(Span(glued.start() if glued else found.start(), start))
    return places


def _find(marker: str, name: str, start: int) -> re.Match[str] | None:
    pattern = rf"(?<!\d)0*{name}" if is_number(name) else re.escape(name).replace("_", r"\\?_")
    return re.compile(rf"{pattern}(?!\d)").search(marker, start)


def _end_of(optional: re.Pattern[str], marker: str, start: int) -> int:
    found = optional.match(marker, start)
    return found.end() if found else start


def _separator(marker: str, places: list[Span], is_raised: bool) -> str:
    if marker.startswith(("\ue200", "cite", "filecite")):
        return _TOKEN_GAP if _TOKEN_GAP in marker else ""
    gaps = (marker[one.end : other.start] for one, other in pairwise(places))
    return next(filter(SEPARATOR.search, gaps), "," if is_raised else ", ")
