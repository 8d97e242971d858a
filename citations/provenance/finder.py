"""Substring search that stays linear when one long text is searched thousands of times."""

from collections import defaultdict
from collections.abc import Iterator

_GRAM = 8
_SHORTEST_INDEXED = 2 * _GRAM - 1  # Holds a whole gram wherever it stands.
_SCANS_BEFORE_INDEXING = 150  # About what building the index costs.
_GRAMS_TRIED = 12


class Finder:
    def __init__(self, text: str) -> None:
        self.text = text
        self._scans = 0
        self._index: dict[str, list[int]] = {}

    def expect(self, searches: int) -> None:
        """Index from the start if this many searches will call for it anyway."""
        if searches > _SCANS_BEFORE_INDEXING:
            self._scans += searches

    def is_slow_for(self, needle: str) -> bool:
        """Say whether searches are many, and this one is too short for the index."""
        return self._scans > _SCANS_BEFORE_INDEXING and len(needle) < _SHORTEST_INDEXED

    def find_all(self, needle: str) -> Iterator[int]:
        """Return every offset at which the needle stands, in order."""
        self._scans += 1
        if self._scans > _SCANS_BEFORE_INDEXING and len(needle) >= _SHORTEST_INDEXED:
            candidates = self._candidates(needle)
            if candidates is not None:
                return (at for at in candidates if self.text.startswith(needle, at))
        return occurrences(self.text, needle)

    def _candidates(self, needle: str) -> list[int] | None:
        """Say where the needle's rarest grams stand; None when a scan would be quicker."""
        index = self._index or self._build()
        last = len(needle) - _GRAM
        step = _GRAM * (len(needle) // (_GRAM * _GRAMS_TRIED) + 1)
        rarest = []
        for phase in range(_GRAM):
            offsets = range(phase, last + 1, step)
            grams = ((offset, index.get(needle[offset : offset + _GRAM], ())) for offset in offsets)
            rarest.append(min(grams, key=lambda gram: len(gram[1])))
        if sum(len(places) for _, places in rarest) > len(self.text) // 500:
            return None
        return sorted(at - offset for offset, places in rarest for at in places if at >= offset)

    def _build(self) -> dict[str, list[int]]:
        index: dict[str, list[int]] = defaultdict(list)
        for at in range(0, len(self.text), _GRAM):
            index[self.text[at : at + _GRAM]].append(at)
        self._index = index
        return index


def occurrences(text: str, needle: str, start: int = 0, end: int | None = None) -> Iterator[int]:
    at = text.find(needle, start, end)
    while at >= 0:
        yield at
        at = text.find(needle, at + 1, end)
