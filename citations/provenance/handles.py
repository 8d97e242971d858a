"""From what a model wrote to the chunks that it meant."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from citations.provenance import naming
from citations.provenance.context import Context
from citations.provenance.documents import Documents
from citations.provenance.header_fields import Field
from citations.provenance.headers import Headers
from citations.provenance.naming import fold, is_number, unlabelled
from citations.records import Chunk, Prompt, Reading

LARGEST_INVENTED = 999  # A larger unknown number in brackets is a year or an amount.

_NUMBERED = re.compile(r"\D{0,30}(\d{1,9})\W?")
_USUAL_ID = re.compile(r"[A-Z]\d{1,3}|[a-z]{1,12}[-_:]?\d[\w-]*|turn\d+[a-z]+\d+")
_PROMPT_LABEL = re.compile(r"""(?:^\[|\b(?i:id)["']?\s?[=:]\s?["']?)([\w.:/#-]{1,100})""", re.M)


class Named(NamedTuple):
    handle: str  # The name to report.
    chunks: tuple[int, ...]  # Empty for an invented name, and where no chunks were logged.


class Handles:
    """The names by which an answer's chunks can be cited. The prompt is read only if needed."""

    def __init__(
        self,
        chunks: Sequence[Chunk] = (),
        prompt: Prompt | None = None,
        reading: Reading | None = None,
        question: str = "",
    ) -> None:
        self.chunks = chunks
        self.reading = reading or Reading()
        self.by_id = _grouped([chunk.chunk_id for chunk in chunks])
        markers = [it.marker and naming.without_brackets(it.marker) for it in chunks]
        self.by_marker = _grouped(markers) if any(markers) else {}
        self._prompt, self._question = prompt, question
        self._context: Context | None = None

    def find(self, name: str) -> Named | None:
        """Return the chunks that have exactly this handle, with no word beside it."""
        if marked := self.by_marker.get(name):
            # The model saw markers, so one outranks another chunk's equal id.
            clashes = self.by_id.get(name, marked) != marked
            return self._plainest(name, marked) if clashes else Named(name, marked)
        if is_number(name):
            return self._find_number(name)
        if name in self.by_id or name in self.names:
            return Named(name, self.by_id.get(name, ()))
        if (key := fold(name)) in self._spellings and not is_number(key):
            return self.find(self._spellings[key])
        found = self._as_logged.find(name)
        if not found and self._prompt_may_show(name):
            found = self._as_shown.find(name)
        return self._plainest(name, found) if found else None

    def find_labelled(self, written: str) -> Named | None:
        """Do as `find` does, for a name that may have brackets, or a word such as "Source" before
        it.
        """
        name = naming.without_brackets(written)
        if found := self.find(written) or (name != written and self.find(name)):
            return found
        if self.is_of_the_series(name) or unlabelled(name) == name:
            return None
        return self.find(unlabelled(name))

    def label(self, index: int) -> str:
        """Return what a marker has to say to name this chunk."""
        chunk = self.chunks[index]
        for name in (naming.without_brackets(chunk.marker), self.number_of(index), chunk.chunk_id):
            if name:
                return name
        shown = (field.value for field in self._shown_fields(index) if field.opener)
        return next(shown, "") or chunk.source_id or chunk.title or chunk.url or str(index + 1)

    def number_of(self, index: int) -> str:
        """Return the number that the prompt or the order of the list gives a chunk; "" if none."""
        return self._numbers_by_chunk.get(index, "")

    def is_of_the_series(self, name: str) -> bool:
        """Say whether a name is of the same kind as the ids, as `kb-9` is of `kb-1`."""
        return bool(self._kinds) and naming.kind_of(name) in self._kinds

    def could_be_invented(self, name: str) -> bool:
        """Say whether an unknown name in square brackets looks like a handle."""
        if is_number(name):
            is_year = 1500 <= int(name) <= 2100
            return int(name) <= LARGEST_INVENTED or (not is_year and len(name) in self._lengths)
        return (
            self.is_of_the_series(name)
            or naming.shape_of(name) in self._shapes
            or bool(_USUAL_ID.fullmatch(name))
        )

    def chunk(self, handle: str) -> Chunk | None:
        """Return the first chunk that a handle names."""
        found = self.by_id.get(handle) or (self.find(handle) or Named("", ())).chunks
        return self.chunks[found[0]] if found else None

    def resolve(self, written: str) -> str | None:
        """Return the handle of the chunk that was meant, or None when there is no such chunk."""
        found = self.find_labelled(written)
        return found.handle if found else None

    resolve_name = resolve

    def resolve_url(self, url: str, preferred: str | None = None) -> str | None:
        """Return the handle for a link.

        `preferred` stands unless the link is to another chunk's page.
        """
        linked, named = self.find(url), self.find(preferred) if preferred else None
        return linked.handle if linked and not (named and overlap(named, linked)) else preferred

    @property
    def has_urls(self) -> bool:
        return any(chunk.url or naming.is_url(chunk.source_id) for chunk in self.chunks)

    @cached_property
    def names(self) -> frozenset[str]:
        """Return every id and marker. Without chunks, the labels that the prompt shows."""
        if self.chunks or not self._prompt:
            return frozenset(self.by_id) | frozenset(self.by_marker)
        texts = (message.text for message in self._prompt.messages)
        return frozenset(
            label.rstrip(".:") for text in texts for label in _PROMPT_LABEL.findall(text)
        )

    @property
    def context(self) -> Context:
        if self._context is None:
            if self._prompt is None:
                raise ValueError("This answer has no prompt.")
            self._context = Context(self._prompt, self._question, self.chunks)
        return self._context

    @cached_property
    def headers(self) -> Headers | None:
        return Headers(self.chunks, self.context) if self._prompt and self.chunks else None

    def _find_number(self, written: str) -> Named | None:
        number = str(int(written))
        if found := self._numbered.get(number):
            return Named(number, found)
        for name in (written, number):
            # With the ids 0 to 7 shown as 1 to 8, the model was given no 0.
            if name in self.names and not self._is_renumbered(name):
                return Named(name, self.by_marker.get(name) or self.by_id.get(name, ()))
        marker = self._markers_by_number.get(number)
        return Named(marker, self.by_marker[marker]) if marker else None

    def _is_renumbered(self, chunk_id: str) -> bool:
        named = self.by_id.get(chunk_id, ())
        return int(chunk_id) <= len(self.chunks) and any(map(self.number_of, named))

    @cached_property
    def _numbered(self) -> dict[str, tuple[int, ...]]:
        if self.by_marker:
            return {}
        if self.headers and self.headers.numbered:
            return {str(number): found for number, found in self.headers.numbered.items()}
        if any(map(is_number, self.by_id)) or self._shows_labels():
            return {}
        first = 0 if self.reading.markers_from == 0 else 1
        return {str(index + first): (index,) for index in range(len(self.chunks))}

    @cached_property
    def _numbers_by_chunk(self) -> dict[int, str]:
        return {index: number for number, found in self._numbered.items() for index in found}

    def _shows_labels(self) -> bool:
        """Say whether most chunks stand under their ids, or under names in square brackets."""
        shown = self.headers.fields if self.headers else {}
        labelled = sum(
            any(it.value == self.chunks[index].chunk_id or it.opener == "[" for it in fields)
            for index, fields in shown.items()
        )
        return 2 * labelled > len(shown)

    def _prompt_may_show(self, name: str) -> bool:
        """Say whether the prompt may show this name.

        An unknown member of the ids' own series is invented, without a look at the prompt.
        """
        is_invented = naming.kind_of(name).startswith(naming.SERIES) and self.is_of_the_series(name)
        return bool(self._prompt) and not is_invented

    def _plainest(self, written: str, found: tuple[int, ...]) -> Named:
        """Name one chunk by its own name, and several by the name that they share."""
        chunk = self.chunks[found[0]]
        if self.by_id.get(chunk.chunk_id) == found:
            return Named(chunk.chunk_id, found)
        own = chunk.marker or self.number_of(found[0]) if len(found) == 1 else ""
        return Named(own or written, found)

    def _shown_fields(self, index: int) -> Sequence[Field]:
        return self.headers.fields.get(index, ()) if self.headers else ()

    @cached_property
    def _as_logged(self) -> Documents:
        return Documents(self.chunks, self._shown_fields, by_label=False)

    @cached_property
    def _as_shown(self) -> Documents:
        return Documents(self.chunks, self._shown_fields, by_label=True)

    @cached_property
    def _spellings(self) -> dict[str, str]:
        return _unambiguous((fold(name), name) for name in self.names)

    @cached_property
    def _markers_by_number(self) -> dict[str, str]:
        """Index markers such as `S7` by their number, for a model that drifts to `[7]`."""
        matches = (_NUMBERED.fullmatch(marker) for marker in self.by_marker)
        return _unambiguous((str(int(found[1])), found[0]) for found in matches if found)

    @cached_property
    def _kinds(self) -> set[str]:
        return set(map(naming.kind_of, self.names)) - {""}

    @cached_property
    def _shapes(self) -> set[str]:
        # A plain word has the shape of every other word.
        return set(map(naming.shape_of, self.names)) - {"a", "A", "a a", "A a", "A A", "9"}

    @cached_property
    def _lengths(self) -> set[int]:
        return {len(name) for name in self.names if is_number(name)}


def overlap(one: Named, other: Named) -> bool:
    return not set(one.chunks).isdisjoint(other.chunks)


def _grouped(names: Sequence[str]) -> dict[str, tuple[int, ...]]:
    """Return the positions of each name that is not blank."""
    alone: dict[str, tuple[int, ...]] = {name: (at,) for at, name in enumerate(names) if name}
    if len(alone) in (0, len(names)):
        return alone
    shared: dict[str, list[int]] = {name: [] for name in alone}
    for index, name in enumerate(names):
        if name:
            shared[name].append(index)
    return {name: tuple(indexes) for name, indexes in shared.items()}


def _unambiguous(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    found: dict[str, str] = {}
    for key, handle in pairs:
        found[key] = handle if found.get(key, handle) == handle else ""
    return {key: handle for key, handle in found.items() if key and handle}
