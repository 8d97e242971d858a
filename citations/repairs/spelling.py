"""Write a marker for other chunks in the answer's own style, and read it back to be sure."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple
from urllib.parse import quote

from citations.markers import Handles, Marker, find_markers
from citations.markers.spellings import form_pattern, is_prose
from citations.provenance import naming
from citations.repairs.frames import ANCHOR, Frame, frame_of, is_link
from citations.repairs.names import Names

_MARKDOWN_LINK = re.compile(r"\[(.+)\]\((\S+?)(?: \".*\")?\)", re.DOTALL)
_PAGE_ATTRIBUTE = re.compile(r"""(\spage\w*\s?=\s?["']?)\d+(["']?)""", re.IGNORECASE)
_LINES = re.compile(r"(?<=†)L\d+(?:-L?\d+)?")
_NUMBERED_WORDS = re.compile(r"(\W*(?:\w+\W+)?)\d{1,3}(\W*)")
_SAFE_IN_A_LINK = "%/:?#@!$&*+,;=~"


class Source(NamedTuple):
    """What one citation names."""

    name: str
    chunks: tuple[int, ...] = ()  # Empty for a name that is no chunk's, which is written as it is.

    def is_among(self, other: "Source") -> bool:
        if self.chunks and other.chunks:
            return set(self.chunks) <= set(other.chunks)
        return self.name == other.name


def sources_of(marker: Marker) -> list[Source]:
    return list(map(Source, marker.handles, marker.chunks or [()] * len(marker.handles)))


def respell(marker: str, old: Sequence[str], new: Sequence[str]) -> str:
    """Return a marker that named the `old` handles, naming the `new` ones, of which there are
    some.
    """
    frame = Frame(items=tuple(old)) if "†" in marker else frame_of(marker, old)
    kept = dict(zip(old, frame.items, strict=True))
    return frame.holding([kept.get(name) or frame.item(name) for name in new])


class Speller:
    def __init__(self, text: str, markers: Sequence[Marker], handles: Handles) -> None:
        self._text, self._markers, self._handles = text, markers, handles

    def spell(self, marker: Marker, sources: Sequence[Source]) -> str:
        """Return what takes the place of `marker` to name these sources, of which there are
        some.
        """
        spelled = self._spell(marker, sources, keep_words=True)
        loses_link = self.link_words(marker) and not is_link(spelled)
        return f"{self.link_words(marker)} {spelled}" if loses_link else spelled

    def as_note(self, marker: Marker, sources: Sequence[Source]) -> str:
        """Spell a marker for the end of a sentence, where it is no part of the words."""
        spelled = self._spell(marker, sources, keep_words=False)
        if not marker.words or (spelled[0] == "[" and not is_link(spelled)):
            return spelled
        return f"({spelled})" if is_link(spelled) else f"[{spelled}]"

    def first(self, source: Source) -> str:
        """Return a marker for an answer that has none."""
        before, _, after = (self._handles.reading.marker_form or "[ID]").rpartition("ID")
        frame = Frame(before, tail=after)
        item = self._item(frame, "", Source(""), source)
        return frame.holding([item]) if item else self._plain(source)

    def link_words(self, marker: Marker) -> str:
        """Return the words that stay in the sentence when a link goes."""
        is_words = marker.words and marker.words != marker.span
        return self._text[slice(*marker.words)] if marker.words and is_words else ""

    def _spell(self, marker: Marker, sources: Sequence[Source], keep_words: bool) -> str:
        written, old = self._text[slice(*marker.span)], sources_of(marker)
        if list(sources) == old:
            return written
        names = [_as_listed(name, written) for name in marker.names or marker.handles]
        frame = self._frame(written, names)
        kept = dict(zip(old, frame.items, strict=True))
        at = next((at for at, source in enumerate(old) if source not in sources), 0)
        if len(old) == len(sources) == 1:
            frame = self._retold(frame, names[0], old[0], sources[0])
        words = self.link_words(marker) if keep_words else ""
        items, apart = [], []
        for source in sources:
            if item := kept.get(source) or self._item(frame, names[at], old[at], source, words):
                items.append(item)
            else:
                apart.append(self._plain(source))
        return "".join([frame.holding(items) if items else "", *apart])

    def _frame(self, written: str, names: Sequence[str]) -> Frame:
        form = self._handles.reading.marker_form
        own = form_pattern(form).fullmatch(written) if form else None
        return frame_of(written, names, own.start("name") if own else 0)

    def _retold(self, frame: Frame, name: str, old: Source, new: Source) -> Frame:
        """Mend what else the marker says of its chunk, such as a title or a page."""
        if not new.chunks:
            return Frame() if "†" in frame.tail else frame
        names = Names(self._handles, new.chunks[0])

        def retold(part: str) -> str:
            if old.chunks:
                part = names.in_place_of(Names(self._handles, old.chunks[0]), part, name)
            page = rf"\g<1>{names.page}\g<2>" if names.page else ""
            return _LINES.sub("source", _PAGE_ATTRIBUTE.sub(page, part))

        return frame._replace(head=retold(frame.head), tail=retold(frame.tail))

    def _item(self, frame: Frame, name: str, old: Source, new: Source, words: str = "") -> str:
        """Return what to list in place of `name`. Blank if this frame cannot name the new chunk."""
        if not new.chunks:
            is_address = frame.holds_links and naming.is_url(new.name)
            site = new.name.partition("//")[2].partition("/")[0] or new.name
            return _link(frame, words or site, new.name) if is_address else frame.item(new.name)
        chunk = new.chunks[0]
        options = self._options(frame, name, old, Names(self._handles, chunk), words)
        return next((item for item in options if chunk in self._read(frame.holding([item]))), "")

    def _options(
        self, frame: Frame, name: str, old: Source, new: Names, words: str
    ) -> Iterator[str]:
        was = Names(self._handles, old.chunks[0]) if old.chunks else None
        if frame.holds_links and new.url:
            said = (ANCHOR.fullmatch(frame.items[0]) or ["", "", ""])[2]
            said = said or (_MARKDOWN_LINK.fullmatch(frame.items[0]) or ["", ""])[1]
            yield _link(frame, words or _words_for_link(said, was, new), new.url)
        role = (was and was.role_of(name)) or self._usual_role
        yield from map(frame.item, new.like(name, "" if frame.holds_links else role))

    def _plain(self, source: Source) -> str:
        item = self._item(Frame(), "", Source(""), source)
        return f"[{item or source.name}]"

    def _read(self, marker: str) -> tuple[int, ...]:
        """Return the chunks that a marker with one name gives.

        Some spellings count only if repeated.
        """
        found = find_markers(f"It holds {marker}.\n\nIt stands {marker}.", self._handles)
        return found[0].chunks[0] if len(found) == 2 and len(found[0].chunks) == 1 else ()

    @cached_property
    def _usual_role(self) -> str:
        """Say whether the answer calls its chunks by number, by id, by file, or what else."""
        roles = (
            Names(self._handles, chunks[0]).role_of(name)
            for marker in self._markers
            for name, chunks in zip(marker.names, marker.chunks, strict=False)
            if chunks
        )
        return next(filter(None, roles), "")


def _as_listed(name: str, marker: str) -> str:
    """Return a name without the noun of "Passage 3", or a page that a tag gives in another
    attribute.
    """
    if is_prose(marker):
        return naming.unlabelled(name)
    return name if name in marker else naming.split_place(name)[0]


def _words_for_link(said: str, old: Names | None, new: Names) -> str:
    """Choose the words of a new link.

    A link that is only a note shows a number, a site, a name, or a word such as "source".
    """
    number = new.by_role.get("marker") or new.by_role.get("number", "")
    role = old.role_of(said) if old else ""
    numbered = _NUMBERED_WORDS.fullmatch(said)
    if numbered and naming.is_number(number) and not (role and re.search(r"[^\W\d]", said)):
        return f"{numbered[1]}{number}{numbered[2]}"
    if re.fullmatch(naming.SOURCE_WORD, said, re.IGNORECASE):
        return said
    is_site = "." in said and " " not in said
    usual = new.site if is_site else new.by_role.get("title", new.site)
    name = new.by_role.get(role, usual)
    return re.sub(r"[\[\]<>\s]+", " ", name).strip() or "source"


def _link(frame: Frame, words: str, url: str) -> str:
    url = "".join(quote(sign, _SAFE_IN_A_LINK) if sign.isascii() else sign for sign in url)
    is_html = frame.items[0].startswith("<")
    return f'<a href="{url}">{words}</a>' if is_html else f"[{words}]({url})"
