"""What a prompt shows with each chunk: its number, its other labels, its title and its date."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

from citations.normalise import LINE_HYPHEN, normalise
from citations.provenance.blocks import Block, find_blocks
from citations.provenance.context import Context
from citations.provenance.header_fields import Field, read_fields
from citations.provenance.naming import OTHER_COUNT, SOURCE_WORD, is_number, is_url
from citations.records import Chunk

_LONGEST_HEADER = 600
_LONGEST_FOOTER = 200
_NUMBERED = re.compile(r"(\D{0,30}?)[\s.#:_-]*(\d{1,9})(?:(?![A-Za-z])[^\d\s]){0,3}")
_NAMES_CHUNKS = re.compile(rf"(?:\w*_)?(?:{SOURCE_WORD}|index|marker|number)", re.IGNORECASE)
_DESCRIBES = re.compile(r"\w*(?:title|date|name|heading|author|url|path)")
_FIGURE = re.compile("[1-9][0-9]*")
_YEARS = range(1500, 2101)

_fields_between = lru_cache(512)(read_fields)  # A template repeats what it puts between chunks.

# A place in the template: its side of the text, key, bracket, words, and rank among its like.
_Slot = tuple[bool, str, str, str, int]


class _Shown(NamedTuple):
    """One appearance of a chunk's text. A field's `line` is its distance from that text."""

    chunk: int
    message: int
    before: list[Field]  # The nearest first, as in `after`.
    after: list[Field]
    has_footer: bool  # Whether `after` ends before the next chunk's header begins.


class _Label(NamedTuple):
    shown: _Shown
    number: int
    field: Field


class Headers:
    """A template writes each chunk's header alike, so the chunks that are found reveal it."""

    def __init__(self, chunks: Sequence[Chunk], context: Context) -> None:
        self._chunks, self._context = chunks, context
        self._holders: dict[str, list[int]] = {}
        for index, chunk in enumerate(chunks):
            text = normalise(chunk.text).replace(LINE_HYPHEN, "-")
            self._holders.setdefault(text, []).append(index)
        self._blocks = find_blocks(self._holders, context)

    @cached_property
    def _shown(self) -> list[_Shown]:
        return list(self._appearances())

    @cached_property
    def numbered(self) -> dict[int, tuple[int, ...]]:
        """Return the chunks under each number that the prompt shows."""
        _, labels = self._labels
        steps = {label.number - label.shown.chunk for label in labels}
        if steps in ({0}, {1}):
            # The prompt counts as the list does, which also numbers the chunks that it dropped.
            first = steps.pop()
            return {index + first: (index,) for index in range(len(self._chunks))}
        # Each turn of a chat may start counting again, and the last one holds.
        last = {label.number: label.shown.message for label in labels}
        found: dict[int, dict[int, None]] = {}
        for shown, number, _ in labels:
            if shown.message == last[number]:
                found.setdefault(number, {})[shown.chunk] = None
        return {number: tuple(indexes) for number, indexes in found.items()}

    @cached_property
    def label_words(self) -> set[str]:
        """Return the words beside the numbers that label the chunks, in lower case."""
        fields = [label.field for label in self._labels[1][-1:]]
        words = (re.sub(r"[\s.#:_-]*\d+", "", it.value.casefold()).strip() for it in fields)
        return {*words, *(field.key for field in fields)}

    @cached_property
    def fields(self) -> dict[int, list[Field]]:
        """Return the header of each chunk that the prompt shows, less its number."""
        follows, labels = self._labels
        label_of = {id(label.shown): label.field for label in labels}
        found: dict[int, list[Field]] = {}
        for shown in self._shown:
            label = label_of.get(id(shown))
            header = [] if follows and not label else self._header(shown, label, follows)
            footer = shown.after if shown.has_footer or (follows and label) else []
            found.setdefault(shown.chunk, []).extend(
                field for field in (*header[::-1], *footer) if field is not label
            )
        return found

    def may_hold(self, numbers: Sequence[str]) -> bool:
        """Say whether these digits stand between the chunks, which is quicker than reading the
        headers.
        """
        text = self._context.text
        between = " ".join(text[low:high] for low, high in self._blocks.gaps(len(text)))
        figures = set(_FIGURE.findall(between))
        return any(not found or found[0] in figures for found in map(_FIGURE.search, numbers))

    def heading(self, index: int) -> str:
        """Return what the header says about the chunk's subject, without its ids, pages and
        scores.
        """
        chunk = self._chunks[index]
        return "\n".join(
            field.value
            for field in self.fields.get(index, ())
            if field.value not in (chunk.chunk_id, chunk.marker, chunk.locator)
            and not is_url(field.value)
            and not _counts_something(field)
        )

    def _appearances(self) -> Iterator[_Shown]:
        context, holders, blocks = self._context, self._holders, self._blocks
        seen: dict[str, int] = {}
        for block in blocks.all:
            if not _is_the_chunk(block):
                continue
            # Equal chunks are shown in turn.
            turn = seen[block.text] = seen.get(block.text, -1) + 1
            index = holders[block.text][min(turn, len(holders[block.text]) - 1)]
            limits = context.message_around(block.at)
            low = blocks.gap_around(block.at - 1, *limits)[0]
            high = blocks.gap_around(block.until - 1, *limits)[1]
            before, last = self._read(max(low, block.at - _LONGEST_HEADER), block.at)
            before = [field._replace(line=last - field.line) for field in reversed(before)]
            after, last = self._read(block.until, min(high, block.until + _LONGEST_FOOTER))
            footer = _up_to_an_empty_line(after) if block.whole else []
            is_closed = bool(footer) and (len(footer) < len(after) or last > footer[-1].line + 1)
            has_footer = is_closed and all(field.key for field in footer)
            yield _Shown(index, context.part_at(block.at), before, footer, has_footer)

    def _read(self, start: int, end: int) -> tuple[list[Field], int]:
        if start >= end:
            return [], 0
        part, span = self._context.to_original(start, end)
        text = part.original[span.start : span.end]
        for low, high in self._context.questions:
            if start <= low and high <= end:
                _, question = self._context.to_original(low, high)
                text = text.replace(part.original[question.start : question.end], "\n\n")
        return _fields_between(text) if len(text) <= _LONGEST_HEADER else read_fields(text)

    @cached_property
    def _labels(self) -> tuple[bool, list[_Label]]:
        """Say whether numbers follow their texts, and the series that most likely labels them."""
        series: dict[_Slot, list[_Label]] = {}
        messages: set[int] = set()
        for shown in self._shown:
            for slot, label in _numbers(shown, is_first=shown.message not in messages):
                series.setdefault(slot, []).append(label)
            messages.add(shown.message)
        merits = {slot: self._merit(slot, labels) for slot, labels in series.items()}
        best = max((slot for slot in series if merits[slot]), key=merits.__getitem__, default=None)
        return (best[0], series[best]) if best else (False, [])

    def _merit(self, slot: _Slot, labels: list[_Label]) -> tuple[float, ...]:
        """Rank a series as the labels. Higher is likelier, and empty means that it cannot be."""
        follows, key, opener, words, _ = slot
        numbers = [label.number for label in labels]
        is_marked = opener in ("[", "【", "{{") or bool(_NAMES_CHUNKS.fullmatch(words or key))
        is_count = max(numbers) <= len(self._chunks)
        are_ids = all(self._chunks[shown.chunk].chunk_id == it.value for shown, _, it in labels)
        varies = len(labels) == 1 or len(set(numbers)) > 1
        if 2 * len(labels) <= len(self._shown) or all(number in _YEARS for number in numbers):
            return ()
        if not (is_marked or are_ids or (is_count and varies)):
            return ()
        distance = sum(label.field.line for label in labels)
        return is_marked and is_count, is_marked, len(labels), are_ids, -distance, not follows

    def _header(self, shown: _Shown, label: Field | None, follows: bool) -> list[Field]:
        """Return the fields above a chunk that are about it, and not the instructions before
        them.
        """
        if label and not follows:
            reach = next(at for at, field in enumerate(shown.before) if field is label) + 1
            above = _up_to_an_empty_line(shown.before[reach - 1 :], label.line)[1:]
            return shown.before[:reach] + [it for it in above if _DESCRIBES.fullmatch(it.key)]
        if not shown.before:
            return []
        title = normalise(self._chunks[shown.chunk].title)
        header = []
        for field in _up_to_an_empty_line(shown.before, shown.before[0].line):
            if field.value != title and (_is_sentence(field) or (follows and field.line)):
                break
            header.append(field)
        return header


def _is_the_chunk(block: Block) -> bool:
    """Say whether a block is the chunk itself.

    A short stretch from the middle of a chunk may be only an echo of it.
    """
    return block.whole or not block.run.start or 2 * (block.until - block.at) > len(block.text)


def _numbers(shown: _Shown, is_first: bool) -> Iterator[tuple[_Slot, _Label]]:
    for follows, fields in ((False, shown.before), (True, shown.after)):
        taken: dict[tuple[str, str, str], int] = {}
        for place, field in enumerate(fields):
            if field.line > 1 and _is_sentence(field) and not field.key:
                break
            found = _NUMBERED.fullmatch(field.value)
            touches_text = place == field.line == 0
            if not found or not (field.key or field.words_before <= 1 or touches_text):
                continue
            words = found[1].lower()
            if OTHER_COUNT.fullmatch(words or field.key) or _DESCRIBES.fullmatch(field.key):
                continue
            if len(words.split()) > 2 or re.search(r"[.#/]", words):
                continue
            # What seems the first label's key may introduce them all, as in "Context: [1]".
            for key in dict.fromkeys((field.key, "" if is_first and not follows else field.key)):
                style = key, field.opener, words
                taken[style] = taken.get(style, 0) + 1
                yield (follows, *style, taken[style]), _Label(shown, int(found[2]), field)


def _up_to_an_empty_line(fields: list[Field], line: int = 0) -> list[Field]:
    for count, field in enumerate(fields):
        if field.line > line + 1:
            return fields[:count]
        line = field.line
    return fields


def _is_sentence(field: Field) -> bool:
    return field.value.endswith((".", "。")) and (" " in field.value or not field.value.isascii())


def _counts_something(field: Field) -> bool:
    found = _NUMBERED.fullmatch(field.value)
    if any(OTHER_COUNT.fullmatch(word) for word in (field.key, found[1] if found else "")):
        return not (found and int(found[2]) in _YEARS) and not re.search(r"\D{4}", field.value[4:])
    return is_number(field.value) and int(field.value) not in _YEARS
