"""Chunks by the document that they come from: its title, file, address, or file and page."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property

from citations.provenance import naming
from citations.provenance.header_fields import Field
from citations.records import Chunk


class Documents:
    """`header` gives what the prompt shows with a chunk. With `by_label`, that names it too."""

    def __init__(
        self, chunks: Sequence[Chunk], header: Callable[[int], Sequence[Field]], by_label: bool
    ) -> None:
        self._chunks, self._header = chunks, header
        self._names = [
            [name for name in (chunk.chunk_id, chunk.source_id, chunk.title, chunk.url) if name]
            + (self._labels(index) if by_label else [])
            for index, chunk in enumerate(chunks)
        ]

    def find(self, name: str) -> tuple[int, ...]:
        if naming.is_url(name):
            return self._by_address.get(name) or self._by_address.get(naming.page_address(name), ())
        if found := self._by_name.get(naming.fold(name)) or self._by_address.get(name.rstrip("/")):
            return found
        document, pages = naming.split_place(name)
        found = self._by_name.get(naming.fold(document), ()) if pages else ()
        if not any(self._pages[index] for index in found):
            return found  # With no pages logged, a page cannot be wrong.
        return tuple(index for index in found if not set(pages).isdisjoint(self._pages[index]))

    def _labels(self, index: int) -> list[str]:
        return [
            field.value
            for field in self._header(index)
            if field.opener or field.key or not field.line or _could_be_a_name(field.value)
            if not naming.OTHER_COUNT.fullmatch(field.key)
        ]

    @cached_property
    def _by_name(self) -> dict[str, tuple[int, ...]]:
        return self._index(_spellings)

    @cached_property
    def _by_address(self) -> dict[str, tuple[int, ...]]:
        return self._index(lambda it: (it, naming.page_address(it)) if naming.is_url(it) else ())

    def _index(self, keys: Callable[[str], Iterable[str]]) -> dict[str, tuple[int, ...]]:
        found: dict[str, dict[int, None]] = {}
        for index, names in enumerate(self._names):
            for name in names:
                for key in keys(name):
                    found.setdefault(key, {})[index] = None
        return {key: tuple(indexes) for key, indexes in found.items()}

    @cached_property
    def _pages(self) -> list[range]:
        return [next(filter(None, self._pages_of(at)), range(0)) for at in range(len(self._chunks))]

    def _pages_of(self, index: int) -> Iterator[range]:
        yield naming.pages_of(self._chunks[index].locator)
        yield from map(_page_of_file, self._names[index])
        for field in self._header(index):
            is_page = field.key.startswith("page") or field.value.lower().startswith(
                ("page ", "p. ")
            )
            yield naming.pages_of(field.value) if is_page else _page_of_file(field.value)


def _could_be_a_name(line: str) -> bool:
    return bool(naming.kind_of(line)) or (line[0].isalpha() and naming.is_distinctive(line))


def _page_of_file(name: str) -> range:
    document, pages = naming.split_place(name)
    return pages if naming.file_name(document) else range(0)


def _spellings(name: str) -> Iterator[str]:
    """Yield a file's names: also without its page, its folder and its ending."""
    spellings = [name]
    if "." in name and (file := naming.file_name(document := naming.split_place(name)[0])):
        spellings += [document, file, file.rpartition(".")[0]]
    return (
        key for key in map(naming.fold, spellings) if re.search(r"[^\d\0]|\A\d\d?\0\d\d?\Z", key)
    )
