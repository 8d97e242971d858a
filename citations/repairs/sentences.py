"""What is to become of each sentence, and what that asks of the sentences round it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import groupby, takewhile

from citations.markers import Marker
from citations.records import Span
from citations.repairs.edits import Plan
from citations.repairs.locating import Locator, Place
from citations.repairs.spelling import Source, sources_of


@dataclass
class Sentence:
    """One stretch of the text, with the edits of all the claims that stand there."""

    span: Span
    claims: list[int] = field(default_factory=list)
    markers: list[Marker] = field(default_factory=list)
    borrowed: list[Marker] = field(default_factory=list)  # They stand in another sentence.
    dropped: bool = False
    text: str = ""
    changes: dict[str, Source | None] = field(default_factory=dict)  # By the old handle.
    added: list[Source] = field(default_factory=list)
    labels: set[str] = field(default_factory=set)
    repeats_borrowed: bool = False  # It must carry those markers itself.
    ends_paragraph: bool = False  # Otherwise it would take a marker that is not its own.

    @property
    def is_reworded(self) -> bool:
        """Say whether its words or its citations change."""
        return bool(self.dropped or self.text or self.changes or self.added)

    @property
    def cited_by_lead_in(self) -> bool:
        return any(it.span.start < self.span.start and not it.covers for it in self.borrowed)

    def include(self, index: int, place: Place, planned: Plan) -> None:
        self.claims.append(index)
        self.markers = _in_order([*self.markers, *place.markers])
        self.borrowed = _in_order([*self.borrowed, *place.borrowed])
        self.dropped |= planned.dropped
        self.text = planned.text or self.text
        self.labels |= planned.labels
        self.added += (_source(name, chunk) for name, chunk in planned.added.items())
        for at, name in planned.handles.items():
            self.changes[place.names[at]] = _source(name, planned.chunks.get(at)) if name else None

    def naming(self, markers: Sequence[Marker]) -> dict[Marker, list[Source]]:
        """Return what each of these markers names after the edits.

        A new chunk is named only once.
        """
        old = {marker: sources_of(marker) for marker in markers}
        cited = [it for listed in old.values() for it in listed if it.name not in self.changes]
        named: dict[Marker, list[Source]] = {marker: [] for marker in markers}
        for marker, listed in old.items():
            is_prose = marker.words == marker.span
            for source in listed:
                new = self.changes.get(source.name)
                if source.name not in self.changes:
                    named[marker].append(source)
                elif new and (is_prose or not any(map(new.is_among, cited))):
                    named[marker].append(new)
                    cited += [] if is_prose else [new]
        return named


def _source(name: str, chunk: int | None) -> Source:
    return Source(name, () if chunk is None else (chunk,))


def _in_order(markers: Iterable[Marker]) -> list[Marker]:
    return sorted(set(markers), key=lambda marker: (marker.span, marker.handles))


def sentences_of(places: dict[int, Place], plans: dict[int, Plan]) -> list[Sentence]:
    """Group the planned changes by sentence, in the order of the text."""
    edited = {places[index].span for index in plans if index in places}
    by_span: dict[Span, Sentence] = {}
    for index, place in places.items():
        if index in plans or place.span not in edited:
            sentence = by_span.setdefault(place.span, Sentence(place.span))
            sentence.include(index, place, plans.get(index, Plan()))
    return [by_span[span] for span in sorted(by_span)]


def unwrap(sentences: list[Sentence]) -> list[Marker]:
    """Return the wrapping tags that have to go.

    Each sentence that they cited gets tags of its own.
    """
    tags = {tag for it in sentences for tag in (*it.markers, *it.borrowed) if tag.covers}
    reworded = [sentence for sentence in sentences if sentence.is_reworded]
    going = {tag for tag in tags if any(_breaks(sentence, tag) for sentence in reworded)}
    for sentence in sentences:
        sentence.borrowed += (tag for tag in sentence.markers if tag in going)
        sentence.markers = [marker for marker in sentence.markers if marker not in going]
        sentence.repeats_borrowed = not going.isdisjoint(sentence.borrowed)
    return _in_order(going)


def _breaks(sentence: Sentence, tag: Marker) -> bool:
    (start, end), (first, last) = sentence.span, tag.covers or tag.span
    stays_whole = start <= first and last <= end and not (sentence.dropped or sentence.text)
    return first < end and start < last and not stays_whole


def keep_neighbours(sentences: list[Sentence], locator: Locator, text: str) -> list[int]:
    """Keep each sentence with the right marker, where a marker cites its whole paragraph.

    Returns the claims that will take a marker all the same, since a list cannot be ended.
    """
    stuck = []
    changing = {marker.span for it in sentences if it.is_reworded for marker in it.markers}
    for _, group in groupby(reversed(sentences), lambda it: locator.paragraph(it.span)):
        backwards = list(group)
        following: set[Source] = set()
        borrowed = (marker.span for it in backwards for marker in it.borrowed)
        is_touched = any(it.is_reworded for it in backwards) or not changing.isdisjoint(borrowed)
        for sentence in backwards if is_touched else ():
            if sentence.dropped:
                continue
            own = {tag: named for tag, named in sentence.naming(sentence.markers).items() if named}
            lent = sentence.naming(sentence.borrowed)
            wanted = {source for named in lent.values() for source in named}
            if own or sentence.added:
                following = _first_run(sentence, own, text) or following
            elif wanted:
                is_intact = not sentence.changes and changing.isdisjoint(it.span for it in lent)
                is_still_led = sentence.cited_by_lead_in and is_intact and not following
                if not (is_still_led or any(marker.covers for marker in lent)):
                    sentence.repeats_borrowed, following = wanted != following, wanted
            elif following and locator.can_end_paragraph(sentence.span):
                sentence.ends_paragraph, following = True, set()
            elif following or sentence.cited_by_lead_in:
                stuck += sentence.claims
    return stuck


def _first_run(sentence: Sentence, own: dict[Marker, list[Source]], text: str) -> set[Source]:
    """Return what the sentences before this one would take from it."""
    notes = [marker for marker in own if not marker.covers]
    if notes and not sentence.text:

        def adjoins(at: int) -> bool:
            between = text[notes[at - 1].span.end : notes[at].span.start] if at else ""
            return not between.strip(" ,")

        notes = [notes[at] for at in takewhile(adjoins, range(len(notes)))]
    return {source for marker in notes for source in own[marker]} or set(sentence.added)
