"""From what a model wrote in a marker to the chunk it meant."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property

from citations.records import Chunk, Prompt

LABEL = (
    r"(?:(?:source|passage|document|doc|chunk|context|reference|ref|citation|cite|excerpt|snippet"
    r"|evidence|(?:search )?result|quelle|fuente)s?(?:[ _]?ids?)?|ids?|src|来源|文档|资料|出典)"
)
LABEL_PREFIX = re.compile(rf"{LABEL}(?:\.?\s?[:：#=]\s*|\.?\s+|[._-]?(?=\d))#?", re.IGNORECASE)
LARGEST_INVENTED = 999  # A larger unknown number in brackets is a year or an amount.

_NUMBERED = re.compile(r"(\D{0,30})(\d{1,9})\W?")
_USUAL_ID = re.compile(r"[A-Z]\d{1,3}|[a-z]{1,12}[-_:]?\d[\w-]*|turn\d+[a-z]+\d+")
_PROMPT_LABEL = re.compile(r"""(?:^\[|\b(?i:id)["']?\s?[=:]\s?["']?)([\w.:/#-]{1,100})""", re.M)


class Handles:
    """The names by which an answer's chunks can be cited."""

    def __init__(self, chunks: Sequence[Chunk] = (), prompt: Prompt | None = None) -> None:
        self.chunks = chunks
        self._prompt = prompt
        self._by_id = {c.chunk_id: c for c in reversed(chunks) if c.chunk_id}
        self._by_marker = {c.marker: c for c in reversed(chunks) if c.marker}

    def chunk(self, handle: str) -> Chunk | None:
        """The chunk that a resolved handle names: by id, by marker, then by position."""
        if found := self._by_id.get(handle) or self._by_marker.get(handle):
            return found
        if not self._by_marker and is_number(handle) and 0 < int(handle) <= len(self.chunks):
            return self.chunks[int(handle) - 1]
        return None

    def resolve(self, written: str) -> str | None:
        """The handle of the chunk that was meant, or None when there is no such chunk."""
        if found := self._spelled(written):
            return found
        name = unlabelled(written)
        if is_number(name):
            name = str(int(name))
            return self._spelled(name) or self._by_number.get(name)
        if name != written and (found := self._spelled(name)):
            return found
        if name[:1] == "S" and is_number(name[1:]):
            return self._spelled(name[1:])
        return None

    def resolve_name(self, written: str) -> str | None:
        """The handle of the chunk with this title or source, if there is just one."""
        return self._by_name.get(fold(unlabelled(written)))

    def resolve_url(self, url: str, preferred: str | None = None) -> str | None:
        wanted = _page(url)
        chunk = self.chunk(preferred) if preferred else None
        if chunk and _page(chunk.url) == wanted:
            return preferred
        return self._by_url.get(wanted) or preferred

    def could_be_invented(self, name: str) -> bool:
        """Whether an unknown name looks like a handle rather than like ordinary brackets."""
        if is_number(name):
            is_year = 1500 <= int(name) <= 2100
            return int(name) <= LARGEST_INVENTED or (not is_year and len(name) in self._lengths)
        return _shape(name) in self._shapes or bool(_USUAL_ID.fullmatch(name))

    @property
    def has_urls(self) -> bool:
        return bool(self._by_url)

    @cached_property
    def names(self) -> frozenset[str]:
        """Every id and marker. Without chunks, the labels that the prompt shows."""
        if self.chunks or not self._prompt:
            return frozenset(self._by_id) | frozenset(self._by_marker)
        texts = (message.text for message in self._prompt.messages)
        return frozenset(
            label.rstrip(".:") for text in texts for label in _PROMPT_LABEL.findall(text)
        )

    def _spelled(self, name: str) -> str | None:
        if marked := self._by_marker.get(name):
            # The model saw markers, so one outranks another chunk's equal id.
            clashes = self._by_id.get(name, marked) is not marked
            return (marked.chunk_id or name) if clashes else name
        if name in self.names or self.chunk(name):
            return name
        return self._by_fold.get(fold(name))

    def _handles(self) -> Iterable[tuple[Chunk, str]]:
        for position, chunk in enumerate(self.chunks, start=1):
            yield chunk, chunk.chunk_id or chunk.marker or str(position)

    @cached_property
    def _by_fold(self) -> dict[str, str]:
        return _unambiguous((fold(name), name) for name in self.names)

    @cached_property
    def _by_number(self) -> dict[str, str]:
        """Markers such as `S7` by their number, for a model that drifts to `[7]`."""
        matches = (_NUMBERED.fullmatch(marker) for marker in self._by_marker)
        return _unambiguous((str(int(m[2])), m[0]) for m in matches if m)

    @cached_property
    def _by_name(self) -> dict[str, str]:
        return _unambiguous(
            (fold(name), handle)
            for chunk, handle in self._handles()
            for name in (chunk.title, chunk.source_id, chunk.url)
        )

    @cached_property
    def _by_url(self) -> dict[str, str]:
        return {_page(c.url): handle for c, handle in reversed(list(self._handles())) if c.url}

    @cached_property
    def _shapes(self) -> set[str]:
        # A plain word has the shape of every other word.
        return {_shape(name) for name in self.names} - {"a", "A", "a a", "A a", "A A", "9"}

    @cached_property
    def _lengths(self) -> set[int]:
        return {len(name) for name in self.names if is_number(name)}


def is_number(text: str) -> bool:
    return text.isdecimal() and len(text) <= 18


def unlabelled(written: str) -> str:
    """`7` for `Source 7`, `doc7`, `ID:7` or `#7`."""
    label = LABEL_PREFIX.match(written)
    return (written[label.end() :] if label else written.removeprefix("#")) or written


def fold(name: str) -> str:
    """Forget case and punctuation, except between digits: `c1-2` is not `c12`."""
    parted = re.sub(r"(?<=\d)[\W_]+(?=\d)", "\0", name.casefold())
    return re.sub(r"[^\w\0]|_", "", parted)


def _shape(name: str) -> str:
    def kind(run: re.Match[str]) -> str:
        if run[0].isalpha():
            return "a" if run[0].islower() else "A"
        return "9" if run[0].isdecimal() else "x"

    return re.sub(r"[^\W_]+", kind, name)


def _page(url: str) -> str:
    """A link less the parts that search products add to it."""
    bare = re.sub(r"^https?://(?:www\.)?|[?&]utm_\w+=[^&#]*|#.*", "", url)
    return bare.rstrip("/")


def _unambiguous(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    found: dict[str, str] = {}
    for key, handle in pairs:
        found[key] = handle if found.get(key, handle) == handle else ""
    return {key: handle for key, handle in found.items() if key and handle}
