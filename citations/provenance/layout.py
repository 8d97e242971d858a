"""Each chunk's own place in the context, found without knowing the prompt's template."""

from bisect import bisect_left
from collections.abc import Iterator
from functools import cached_property

from citations.provenance.alignment import Run
from citations.provenance.blocks import Block, find_blocks, fragments
from citations.provenance.context import Context
from citations.provenance.labels import find_labels, opens_an_example
from citations.provenance.mentions import find_mentions
from citations.provenance.places import Place, clear_around, is_prose, open_place, runs_in
from citations.provenance.retrieved import Retrieved
from citations.records import Span

_LEAD = 200  # How far back a heading can announce something.
_HEADING_TO_LABEL = 40
_SEPARATOR = 6  # How much of the text before two chunks must be alike.


class Layout:
    def __init__(self, retrieved: Retrieved, context: Context) -> None:
        self._retrieved, self._context = retrieved, context
        self._texts = [retrieved.placed_text(index) for index in range(len(retrieved.chunks))]
        self._blocks = find_blocks(self._texts, context)
        self._named: dict[str, set[str]] = {}  # The texts that each handle names.
        self._ranks: dict[str, int] = {}
        for index, text in enumerate(self._texts):
            for handle in retrieved.handles(index):
                self._named.setdefault(handle, set()).add(text)
                self._ranks.setdefault(handle, index)
        self._mentions = find_mentions(self._named, context, self._blocks.gaps(len(context.text)))
        self._labels, self._follow = find_labels(self._mentions, self._blocks, self._named, context)
        self._positions: dict[str, list[int]] = {}  # Where each handle is among the labels.
        for position, label in enumerate(self._labels):
            self._positions.setdefault(label.handle, []).append(position)

    def places(self, index: int) -> list[Place]:
        text = self._texts[index]
        labelled = [
            place
            for handle in self._retrieved.handles(index)
            for position in self._positions.get(handle, ())
            if (place := self._at_label(text, position))
        ]
        if any(place.label for place in labelled):
            return labelled
        own = self._blocks.of.get(text, [])
        if self._labels:
            return labelled + [Place([], [block.run]) for block in own if self._lost_label(block)]
        if whole := [block.run for block in own if block.whole]:
            return [Place(whole[:1], [])]
        own = own or fragments(text, self._context, self._blocks)
        return list(self._without_labels(own, self._retrieved.chunks[index].title))

    def _extent(self, position: int) -> tuple[int, int, bool]:
        """Return the stretch that a label governs, and whether another label closes it."""
        label = self._labels[position]
        low, high = self._context.message_around(label.start)
        if self._follow:
            other = self._labels[position - 1].end if position else -1
            return max(low, other), label.start, other >= low
        is_last = position + 1 == len(self._labels)
        other = high + 1 if is_last else self._labels[position + 1].start
        return label.end, min(high, other), other <= high

    def _at_label(self, text: str, position: int) -> Place | None:
        label = self._labels[position]
        span = Span(label.start, label.end)
        low, high, is_closed = self._extent(position)
        blocks = self._blocks.within(low, high)
        own = [block for block in blocks if block.text == text]
        if whole := [block.run for block in own if block.whole]:
            return Place(whole[:1], [], span)
        if any(block.whole and block.text in self._named[label.handle] for block in blocks):
            return None  # It labels another chunk with the same id.
        anchor = span
        if own:  # A question between the label and the text is the chunk's title.
            nearest = own[-1] if self._follow else own[0]
            if not self._question_between(span, nearest):
                anchor = Span(min(span.start, nearest.at), max(span.end, nearest.until))
        region = clear_around(anchor, Span(low, high), text, self._blocks, self._context)
        runs = runs_in(region, text, own, self._context)
        if self._is_example(position, low, high, is_closed):
            return Place([], runs)
        if is_closed and region == (low, high):
            return Place(runs, [], span, region)
        return open_place(runs, span, region, self._context.text, self._follow)

    def _question_between(self, label: Span, block: Block) -> bool:
        """Say whether the prompt's own question parts the two, rather than a title that repeats
        it.
        """
        low, high = min(label.end, block.until), max(label.start, block.at)
        questions = self._context.questions
        return bool(questions) and all(low <= start and end <= high for start, end in questions)

    def _is_example(self, position: int, low: int, high: int, is_closed: bool) -> bool:
        """Say whether a label belongs to a worked example, which has sources of its own."""
        label = self._labels[position]
        if len(self._positions) < len(self._labels) and position in self._repeated_labels:
            return True
        inside = self._mentions[
            bisect_left(self._mentions, (low,)) : bisect_left(self._mentions, (high,))
        ]
        is_cited = any(other.handle == label.handle and other.in_sentence for other in inside)
        if is_cited and is_closed and position == 0:
            return True
        lead = self._lead(label.start, self._labels[position - 1].end if position else 0)
        is_near = len(lead.lower().rpartition("example")[2]) < _HEADING_TO_LABEL
        return (is_cited or is_near) and opens_an_example(lead, label.style)

    @cached_property
    def _repeated_labels(self) -> set[int]:
        """Find the labels that belong to a worked example.

        Where numbering starts again, the series with less of the chunks' text is an example.
        """
        series: list[list[int]] = []
        previous = len(self._texts)
        for position, label in enumerate(self._labels):
            if self._ranks[label.handle] <= previous:
                series.append([])
            series[-1].append(position)
            previous = self._ranks[label.handle]
        weights = [sum(map(self._own_text_at, positions)) for positions in series]
        best: dict[str, int] = {}
        for positions, weight in zip(series, weights, strict=True):
            for handle in (self._labels[position].handle for position in positions):
                best[handle] = max(weight, best.get(handle, 0))
        repeated: set[int] = set()
        for positions, weight in zip(series, weights, strict=True):
            if any(best[self._labels[position].handle] > weight for position in positions):
                repeated.update(positions)
        return repeated

    def _own_text_at(self, position: int) -> int:
        low, high, _ = self._extent(position)
        texts = self._named[self._labels[position].handle]
        return sum(b.until - b.at for b in self._blocks.within(low, high) if b.text in texts)

    def _lost_label(self, block: Block) -> bool:
        """Say whether text with no label of its own is the chunk, in a prompt that has labels."""
        position = bisect_left(self._labels, (block.at,)) - (not self._follow)
        if 0 <= position < len(self._labels):
            low, high, _ = self._extent(position)
            if low <= block.at < high:
                # In another's place, it counts only if one cut took that one's end and this label.
                hosts = self._named[self._labels[position].handle]
                words = self._context.text[block.at : block.until]
                return (
                    (block.run.start == 0 if self._follow else block.run.end == len(block.text))
                    and not any(words in host for host in hosts)
                    and not any(b.whole and b.text in hosts for b in self._blocks.within(low, high))
                )
        return not opens_an_example(self._lead(block.at))

    def _without_labels(self, own: list[Block], title: str) -> Iterator[Place]:
        done = 0
        for block in own:
            if block.at < done:
                continue
            first, last = self._context.message_around(block.at)
            low, _ = self._blocks.gap_around(block.at - 1, first, last)
            limits = Span(min(low, block.at), self._blocks.next_other(block, last))
            anchor = Span(block.at, block.until)
            region = clear_around(anchor, limits, block.text, self._blocks, self._context)
            runs, done = runs_in(region, block.text, own, self._context), region.end
            sure: list[Run] = []
            if self._starts_afresh(block, low == first, title):
                onward = [run for run in runs if run.until > block.at]
                sure = open_place(onward, None, Span(block.at, done), self._context.text).runs
            yield Place(sure, [run for run in runs if run not in sure])

    def _starts_afresh(self, block: Block, is_first: bool, title: str) -> bool:
        """Say whether a block is set off as the other chunks are, rather than part of a
        sentence.
        """
        lead = self._lead(block.at)
        if opens_an_example(lead):
            return False
        if not is_prose(lead) or (is_first and block.run.start == 0) or (title and title in lead):
            return True
        return lead[-_SEPARATOR:] in self._separators or lead.endswith((">", '": "'))

    @cached_property
    def _separators(self) -> set[str]:
        return {self._lead(block.at)[-_SEPARATOR:] for block in self._blocks.all if block.whole}

    def _lead(self, at: int, earliest: int = 0) -> str:
        """Return the template's own words before this point."""
        low, _ = self._blocks.gap_around(at - 1, *self._context.message_around(at))
        return self._context.text[max(low, earliest, at - _LEAD) : at]
