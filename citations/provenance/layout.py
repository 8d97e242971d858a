"""Each chunk's own place in the context, found without knowing the prompt's template."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple

from citations.provenance.alignment import Run, align
from citations.provenance.blocks import Block, find_blocks
from citations.provenance.context import Context
from citations.provenance.labels import find_labels, opens_an_example
from citations.provenance.mentions import Mention, find_mentions
from citations.provenance.retrieved import Retrieved
from citations.records import Span

_SUBSTANTIAL = 40  # A shorter chunk may be another's title.
_MARKUP = re.compile(r"""<[^<>]*>|["']\w+["']:|\[[^\]]*\]""")
_TWO_WORDS = re.compile(r"[^\W\d_]\W+[^\W\d_]")
_CLOSES = re.compile(r"""</|["'] ?}|---|===|[Ee]xample""")


class Place(NamedTuple):
    """What stands where a chunk belongs."""

    runs: list[Run]
    # Runs that could be an echo in an example or an instruction, not the chunk itself.
    doubtful: list[Run]
    label: Span | None = None
    region: Span | None = None  # Surely this chunk's, whatever was done to its text.


class Layout:
    def __init__(self, retrieved: Retrieved, context: Context) -> None:
        self._retrieved, self._context = retrieved, context
        self._texts = [retrieved.placed_text(index) for index in range(len(retrieved.chunks))]
        self._blocks = find_blocks(self._texts, context)
        self._named: dict[str, set[str]] = {}
        self._ranks: dict[str, int] = {}
        for index, text in enumerate(self._texts):
            for handle in retrieved.handles(index):
                self._named.setdefault(handle, set()).add(text)
                self._ranks.setdefault(handle, index)
        self._mentions = find_mentions(self._named, context, self._blocks.gaps(len(context.text)))
        self._labels, self._follow = find_labels(self._mentions, self._blocks, self._named, context)
        self._positions: dict[str, list[int]] = {}
        for position, label in enumerate(self._labels):
            self._positions.setdefault(label.handle, []).append(position)
        self._repeats: set[int] | None = None
        self._leads: set[str] | None = None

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
        return list(self._unlabelled(own, self._retrieved.chunks[index].title))

    def _extent(self, position: int) -> tuple[int, int, bool]:
        """The stretch that a label governs, and whether another label closes it."""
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
        anchor = (own[0].at, own[0].until) if own else (high, high) if self._follow else (low, low)
        region = self._clear_around(*anchor, low, high, text)
        runs = self._runs(text, own, region)
        if self._is_example(position, low, high, is_closed):
            return Place([], runs)
        if is_closed and region == (low, high):
            return Place(runs, [], span, region)
        return self._open_place(runs, span, region)

    def _clear_around(self, start: int, end: int, low: int, high: int, text: str) -> Span:
        """Narrow `low` and `high` to keep the question and other chunks out."""
        walls = [
            (block.at, block.until)
            for block in self._blocks.within(low, high)
            if block.until - block.at >= _SUBSTANTIAL
            and block.text != text
            and self._context.text[block.at : block.until] not in text
        ]
        for wall_start, wall_end in (*walls, *self._context.questions):
            if wall_end <= start:
                low = max(low, wall_end)
            elif wall_start >= end:
                high = min(high, wall_start)
        return Span(low, high)

    def _runs(self, text: str, own: list[Block], region: Span) -> list[Run]:
        """The blocks already known, and whatever else lines up between them."""
        runs, low = [], region.start
        for block in own:
            if low <= block.at and block.until <= region.end:
                runs += [*align(text, self._context.text, low, block.at), block.run]
                low = block.until
        return runs + align(text, self._context.text, low, region.end)

    def _open_place(self, runs: list[Run], label: Span, region: Span) -> Place:
        """No label closes this place, so it may run on into instructions or an example."""
        text = self._context.text
        ordered = runs[::-1] if self._follow else runs
        edge, sure = (region.end if self._follow else region.start), 0
        for run in ordered:
            gap = text[run.until : edge] if self._follow else text[edge : run.at]
            if _is_prose(gap) and (sure or _CLOSES.search(gap)) and (sure or run.start):
                break
            edge, sure = (run.at if self._follow else run.until), sure + 1
        margin = 0 if sure else _SUBSTANTIAL
        if self._follow:
            region = Span(max(region.start, edge - margin), region.end)
        else:
            region = Span(region.start, min(region.end, edge + margin))
        return Place(ordered[:sure], ordered[sure:], label, region)

    def _is_example(self, position: int, low: int, high: int, is_closed: bool) -> bool:
        label = self._labels[position]
        if position in self._repeated_labels():
            return True
        first = bisect_left(self._mentions, (low,))
        inside: list[Mention] = self._mentions[first : bisect_left(self._mentions, (high,))]
        is_cited = any(other.handle == label.handle and other.in_sentence for other in inside)
        if is_cited and is_closed and position == 0:
            return True
        start, _ = self._blocks.gap_around(label.start, *self._context.message_around(label.start))
        start = max(start, label.start - 200, self._labels[position - 1].end if position else 0)
        lead = self._context.text[start : label.start]
        return (is_cited or len(lead.rpartition("xample")[2]) < 40) and opens_an_example(
            lead, label.style
        )

    def _repeated_labels(self) -> set[int]:
        """Where numbering starts again, the series with less of the chunks' text is an example."""
        if self._repeats is not None:
            return self._repeats
        self._repeats = set()
        if len(self._positions) == len(self._labels):
            return self._repeats
        series: list[list[int]] = []
        previous = len(self._texts)
        for position, label in enumerate(self._labels):
            if self._ranks[label.handle] <= previous:
                series.append([])
            series[-1].append(position)
            previous = self._ranks[label.handle]
        weights = {
            position: sum(map(self._weight, part)) for part in series for position in part[:1]
        }
        weight_at = {position: weights[part[0]] for part in series for position in part}
        best = {
            handle: max(map(weight_at.__getitem__, at)) for handle, at in self._positions.items()
        }
        for part in series:
            if any(best[self._labels[position].handle] > weights[part[0]] for position in part):
                self._repeats.update(part)
        return self._repeats

    def _weight(self, position: int) -> int:
        low, high, _ = self._extent(position)
        texts = self._named[self._labels[position].handle]
        return sum(b.until - b.at for b in self._blocks.within(low, high) if b.text in texts)

    def _lost_label(self, block: Block) -> bool:
        """Whether text with no label of its own is the chunk, in a prompt that has labels."""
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
        return not opens_an_example(self._lead(block))

    def _unlabelled(self, own: list[Block], title: str) -> Iterator[Place]:
        if whole := [block.run for block in own if block.whole]:
            yield Place(whole[:1], [])
            return
        done = 0
        for block in own:
            if block.at < done:
                continue
            first, last = self._context.message_around(block.at)
            low, _ = self._blocks.gap_around(block.at - 1, first, last)
            high = self._blocks.next_other(block, last)
            region = self._clear_around(block.at, block.until, min(low, block.at), high, block.text)
            runs, done = self._runs(block.text, own, region), region.end
            if self._starts_afresh(block, low == first, title):
                place = self._open_place(runs, Span(0, 0), Span(runs[0].at, region.end))
                yield Place(place.runs, place.doubtful)
            else:
                yield Place([], runs)

    def _starts_afresh(self, block: Block, is_first: bool, title: str) -> bool:
        """Whether a block is set off as the other chunks are, rather than part of a sentence."""
        lead = self._lead(block)
        if opens_an_example(lead):
            return False
        if not _is_prose(lead) or (is_first and block.run.start == 0) or (title and title in lead):
            return True
        if self._leads is None:
            self._leads = {self._lead(other)[-6:] for other in self._blocks.all if other.whole}
        return lead[-6:] in self._leads or lead.endswith((">", '": "'))

    def _lead(self, block: Block) -> str:
        low, _ = self._blocks.gap_around(block.at - 1, *self._context.message_around(block.at))
        return self._context.text[max(low, block.at - 200) : block.at]


def _is_prose(gap: str) -> bool:
    """Someone else's words, rather than markup or the note that a cut leaves."""
    return not gap.strip(" [(").startswith("...") and bool(_TWO_WORDS.search(_MARKUP.sub(" ", gap)))
