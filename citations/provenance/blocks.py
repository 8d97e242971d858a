"""Where each chunk's text stands in the context, before any label is read."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from citations.provenance.alignment import Run, grow, is_whole, seed_size
from citations.provenance.context import Context
from citations.provenance.words import stands_alone

_MOST_HITS = 8  # A probe with more is boilerplate, and says nothing about one chunk.
_MOST_PROBES = 12
_MOST_CLOSE_PROBES = 80
_CHANCE = 8  # So many characters beside a match may agree by chance.
_SHORT = 20  # A text this short could stand inside a longer word by chance.


class Block(NamedTuple):
    at: int
    until: int
    text: str  # The chunk's whole text. Equal chunks share their blocks.
    run: Run
    whole: bool


class Blocks:
    """Blocks in the context's order. One that lies inside another is the other's text."""

    def __init__(self, blocks: Iterable[Block]) -> None:
        self.all: list[Block] = []
        self.of: dict[str, list[Block]] = {}
        for block in sorted(blocks, key=_outermost_first):
            if not self.all or _is_its_own(block, self.all[-1]):
                self.all.append(block)
                self.of.setdefault(block.text, []).append(block)
        self._starts = [block.at for block in self.all]

    def gap_around(self, at: int, low: int, high: int) -> tuple[int, int]:
        """Return the stretch from the block that starts before `at` to the next block.

        If `at` is inside a block, the stretch leaves it out.
        """
        index = bisect_right(self._starts, at)
        if index:
            low = max(low, self.all[index - 1].until)
        if index < len(self.all):
            high = min(high, self._starts[index])
        return low, high

    def last_before(self, at: int) -> Block:
        return self.all[bisect_right(self._starts, at) - 1]

    def within(self, low: int, high: int) -> list[Block]:
        """Return the blocks that start in this stretch."""
        return self.all[bisect_right(self._starts, low - 1) : bisect_right(self._starts, high - 1)]

    def next_other(self, block: Block, high: int) -> int:
        """Return where the next block of another chunk starts, or `high` if that is sooner."""
        for index in range(bisect_right(self._starts, block.until - 1), len(self.all)):
            if self.all[index].text != block.text:
                return min(high, self._starts[index])
        return high

    def gaps(self, end: int) -> list[tuple[int, int]]:
        lows = [0, *(block.until for block in self.all)]
        return list(zip(lows, [*self._starts, end], strict=True))


def find_blocks(texts: Iterable[str], context: Context) -> Blocks:
    distinct = [text for text in dict.fromkeys(texts) if text]
    context.finder.expect(len(distinct))
    whole = Blocks(
        Block(at, at + len(text), text, Run(0, len(text), at, at + len(text)), True)
        for text in distinct
        for at in whole_occurrences(text, context)
    )
    partial = [
        block
        for text in distinct
        if text not in whole.of
        for block in _partial_blocks(text, context, whole)
    ]
    return Blocks(whole.all + partial) if partial else whole


def whole_occurrences(text: str, context: Context) -> Iterator[int]:
    delicate = len(text) < _SHORT or text[0].isdigit() or text[-1].isdigit()
    for at in context.finder.find_all(text):
        end = at + len(text)
        if delicate and not stands_alone(context.hyphenated, at, end):
            continue
        if not context.in_question(at, end) or _repeats_question(at, end, context):
            yield at


def _repeats_question(at: int, end: int, context: Context) -> bool:
    """Say whether this is a chunk that equals the question, rather than the question itself."""
    questions = context.questions
    if len(questions) < 2 or (at, end) not in questions:
        return False
    alone = [span for span in questions if context.message_around(span.start) == span]
    return (at, end) not in (alone or questions[-1:])


def fragments(text: str, context: Context, blocks: Blocks) -> list[Block]:
    """Search more closely between the blocks, for a chunk that may have lost both of its ends."""
    size = seed_size(text)
    runs: list[Run] = []
    for start in range(0, len(text) - size, max(size // 2, len(text) // _MOST_CLOSE_PROBES)):
        _probe(text, start, size + size // 2, context, blocks, runs)
    return sorted(Block(run.at, run.until, text, run, False) for run in runs)


def _partial_blocks(text: str, context: Context, whole: Blocks) -> list[Block]:
    """Find parts of a chunk by probing with its head and tail, and its middle if neither settles
    it.
    """
    size = seed_size(text)
    last = len(text) - size
    if last <= 0:
        return []
    runs: list[Run] = []
    is_distinctive = _probe(text, 0, size, context, whole, runs)
    _probe(text, last, size, context, whole, runs)
    if not is_distinctive or all(run.end - run.start < 3 * size for run in runs):
        for start in range(size, last - size // 2, max(2 * size, last // _MOST_PROBES)):
            _probe(text, start, size + size // 2, context, whole, runs)
    return [Block(run.at, run.until, text, run, is_whole(run, text)) for run in runs]


def _probe(
    text: str, start: int, size: int, context: Context, whole: Blocks, runs: list[Run]
) -> bool:
    """Add the runs that grow from one piece of the text. False if the piece is too common."""
    hits = list(islice(context.finder.find_all(text[start : start + size]), _MOST_HITS + 1))
    if len(hits) > _MOST_HITS:
        return False
    for at in hits:
        if any(run.at <= at and at + size <= run.until + _CHANCE for run in runs):
            continue
        low, high = whole.gap_around(at, *context.message_around(at))
        if at >= low:
            run = grow(text, context.text, start, at, low, high)
        else:
            run = _grow_past(whole.last_before(at), text, start, at, context)
        # Punctuation beside the question may match by chance, hence the margin.
        if run and not context.in_question(run.at + 2, run.until - 2):
            runs.append(run)
    return True


def _grow_past(host: Block, text: str, start: int, at: int, context: Context) -> Run | None:
    """Grow a match beyond the chunk that it lies in, or return None.

    A match inside another chunk is that chunk's, unless this one holds it and goes on.
    """
    if host.text not in text:
        return None
    run = grow(text, context.text, start, at, *context.message_around(at))
    return run if run and run.until - run.at > len(host.text) + _CHANCE else None


def _outermost_first(block: Block) -> tuple[int, int, bool, bool]:
    return block.at, -block.until, not block.whole, block.run.start > 0


def _is_its_own(block: Block, previous: Block) -> bool:
    if block.until > previous.until:
        return True
    # Two chunks that begin alike, cut before they differ: it could be either.
    return block[:2] == previous[:2] and not previous.whole and block.run.start == 0
