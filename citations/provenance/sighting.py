"""What the model saw of one chunk."""

import re
from typing import NamedTuple

from citations.normalise import UNSPACED, Mapped, normalise
from citations.provenance.alignment import Run, is_whole
from citations.provenance.context import Context
from citations.provenance.layout import Layout
from citations.provenance.places import Place
from citations.provenance.quotes import Quote
from citations.provenance.retrieved import Retrieved
from citations.provenance.shortcuts import plain_run
from citations.provenance.words import HAS_WORD
from citations.records import Span

_ECHO_MARGIN = 8  # An echo of a quote may match a little of the text round it by chance.
_MOST_CHUNKS_COMPARED = 200
_CARRIES_ON = re.compile(
    rf"(?!.{{0,24}}(?:[:：]|runcat))[,，]? ?(?:(?:[^\W_]{{1,30}},? ){{2}}[^\W_]|[{UNSPACED}]{{6}})"
)
_LONGEST_REWRITE = 300


class Sighting(NamedTuple):
    runs: list[Run]  # In the chunk's order.
    label: Span | None
    is_whole: bool
    span_runs: list[Run]  # The runs that hold the cited span; empty if the model never saw it.


class Seen(NamedTuple):
    passage: str
    unseen: tuple[Span, ...]  # In the chunk's original text.
    is_rewritten: bool = False


class Lookout:
    """Finds chunks in one context. The whole layout is worked out only when it is needed."""

    def __init__(self, retrieved: Retrieved, context: Context) -> None:
        self._retrieved, self._context = retrieved, context
        self._layout: Layout | None = None
        self._plain: dict[int, tuple[Run, Span] | None] = {}
        self._places: dict[int, list[Place]] = {}
        self._mapped: dict[int, Mapped] = {}

    def sight(self, index: int, quote: Quote | None, found: list[Span]) -> Sighting:
        """Say how much of a chunk the model saw.

        `found` is where the quote stands in the chunk. Without a quote, all must be seen.
        """
        text = self._retrieved.text(index)
        # A doubtful run is believed once it holds more of the chunk than an echo would.
        echo = (found[-1].end - found[0].start if found else 0) + _ECHO_MARGIN
        if index not in self._plain:
            self._plain[index] = plain_run(index, self._retrieved, self._context)
        if plain := self._plain[index]:
            run, label = plain
            if run.end == len(text):
                return Sighting([run], label, True, [run])
            if run.end > echo and not is_whole(run, text):
                if found and found[-1].end <= run.end:
                    return Sighting([run], label, False, [run])
                if not quote or not quote.find(self._context.hyphenated):
                    return Sighting([run], label, False, [])
        if index not in self._places:
            self._places[index] = self._laid_out().places(index)
        return self._sight_among(self._places[index], text, quote, found, echo)

    def _sight_among(
        self, places: list[Place], text: str, quote: Quote | None, found: list[Span], echo: int
    ) -> Sighting:
        runs: list[Run] = []
        for place in places:
            believed = place.runs + [run for run in place.doubtful if run.end - run.start > echo]
            for run in believed:
                if run.end - run.start == len(text) or is_whole(run, text):
                    return Sighting([run], place.label, True, [run])
            runs += believed
        holding = self._holding(quote, text, found, runs, places) if quote else []
        label = next((place.label for place in places if place.label), None)
        return Sighting(sorted({*runs, *holding}), label, False, holding)

    def seen(self, index: int, sighting: Sighting) -> Seen:
        """Return the chunk as the model saw it, in the chunk's own spelling."""
        original = self._retrieved.chunks[index].text
        if sighting.is_whole:
            return Seen(original, ())
        if not sighting.runs:
            return Seen("", (Span(0, len(original)),))
        if index not in self._mapped:
            self._mapped[index] = Mapped(original, self._retrieved.text(index))
        parts, unseen = [], []
        done, previous, is_rewritten = 0, None, False
        for run in sighting.runs:
            start, end = self._mapped[index].to_original(run.start, run.end)
            if end <= done:
                continue
            if HAS_WORD.search(original, done, start):
                unseen.append(Span(done, start))
            if previous and start >= done:
                instead = self._between(previous, run)
                is_rewritten |= bool(HAS_WORD.search(instead)) and "..." not in instead
                parts.append(instead if instead.strip() else " … ")
            parts.append(original[max(start, done) : end])
            done, previous = end, run
        if HAS_WORD.search(original, done):
            unseen.append(Span(done, len(original)))
            is_rewritten |= previous is not None and self.goes_on(previous)
        return Seen("".join(parts), tuple(unseen), is_rewritten)

    def goes_on(self, run: Run) -> bool:
        """Say whether other words carry the run's sentence on, so that it was not simply cut
        there.
        """
        part, span = self._context.to_original(run.until, run.until)
        if not (found := _CARRIES_ON.match(part.original, span.end)):
            return False
        words = normalise(found[0])
        chunks = range(min(len(self._retrieved.chunks), _MOST_CHUNKS_COMPARED))
        is_the_next = any(self._retrieved.text(index).startswith(words) for index in chunks)
        return not is_the_next and not self._context.in_question(run.until + 1, run.until + 2)

    def _between(self, run: Run, following: Run) -> str:
        between = self._context.text[run.until : following.at]
        return between if len(between) <= _LONGEST_REWRITE and "\n" not in between else ""

    def _holding(
        self, quote: Quote, text: str, found: list[Span], runs: list[Run], places: list[Place]
    ) -> list[Run]:
        def holders(start: int, end: int) -> list[Run]:
            return [run for run in runs if run.start <= start and end <= run.end]

        if spans := quote.find(text, lambda start, end: bool(holders(start, end))):
            return [holders(*span)[0] for span in spans]
        # A quote too short to line up may still stand in a place whose text was rewritten.
        for low, high in (place.region for place in places if place.region):
            there = quote.find(self._context.hyphenated[low:high])
            if len(there) == len(found):
                pairs = zip(found, there, strict=True)
                return [Run(*ours, low + theirs.start, low + theirs.end) for ours, theirs in pairs]
        return []

    def _laid_out(self) -> Layout:
        if self._layout is None:
            self._layout = Layout(self._retrieved, self._context)
        return self._layout
