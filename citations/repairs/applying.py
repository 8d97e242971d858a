"""Apply a reviewer's edits to an answer."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from citations.markers import Marker
from citations.markers.removal import GAP, close_gaps
from citations.markers.spellings import body_of, is_prose, items_of
from citations.records import Chunk, Claim, Span
from citations.repairs.edits import Edit, Plan, Repaired, RepairedClaim, plan
from citations.repairs.layout import HOLE, close_holes
from citations.repairs.locating import Locator, Place
from citations.repairs.spelling import respell

_STOPS = ".!?。！？"
_FINAL_STOP = re.compile(rf"(?:[{_STOPS}]{{1,3}}|:)\Z")


def apply_edits(
    text: str, claims: Sequence[Claim], edits: Iterable[Edit], chunks: Sequence[Chunk] = ()
) -> Repaired:
    """The answer with all these edits made.

    Their order does not matter: dropping outranks every other edit of a claim, and unciting
    outranks replacing. Only when two narrow the same claim, or replace the same citation, does
    the later one win. `chunks` lets a citation given by id be matched with its marker in the text.
    Raises ValueError for an edit that names no claim or citation, or whose new text is blank.
    """
    plans = plan(claims, edits)
    kept = [
        _repaired_claim(index, claim, plans.get(index, Plan()))
        for index, claim in enumerate(claims)
        if index not in plans or not plans[index].dropped
    ]
    if not text.strip():
        return Repaired(" ".join(" ".join((c.text, *c.labels)) for c in kept), tuple(kept))
    locator = Locator(text, claims, chunks)
    places = {index: at for index, claim in enumerate(claims) if (at := locator.place(claim))}
    draft = _Draft(text)
    draft.edit([(places[index], plans[index]) for index in sorted(plans) if index in places])
    return Repaired(
        draft.text(),
        tuple(_as_they_stand(kept, places, plans)),
        tuple(index for index in sorted(plans) if not _can_show(places.get(index), plans[index])),
    )


def _can_show(place: Place | None, planned: Plan) -> bool:
    """False if the text lacks the claim, or nothing tells which marker is an edited citation's."""
    if not place:
        return False
    written = {name for marker in place.markers for name in marker.handles}
    is_unmarked = any(place.names[citation] not in written for citation in planned.handles)
    return planned.dropped or not is_unmarked or written.issubset(place.names)


def _repaired_claim(index: int, claim: Claim, planned: Plan) -> RepairedClaim:
    handles = (planned.handles.get(n, c.chunk_id) for n, c in enumerate(claim.citations))
    return RepairedClaim(
        index,
        planned.text or claim.text,
        tuple(dict.fromkeys(handle for handle in handles if handle)),
        tuple(sorted(planned.labels)),
    )


def _as_they_stand(
    claims: list[RepairedClaim], places: dict[int, Place], plans: dict[int, Plan]
) -> Iterable[RepairedClaim]:
    """Claims that share a sentence share its fate."""
    edited = [(places[i].span, plans[i]) for i in sorted(plans) if i in places]
    dropped = [span for span, planned in edited if planned.dropped]
    narrowed = {span: planned.text for span, planned in edited if planned.text}
    for claim in claims:
        if claim.index not in places:
            yield claim
            continue
        span = places[claim.index].span
        if not any(start <= span.start and span.end <= end for start, end in dropped):
            yield replace(claim, text=narrowed.get(span, claim.text))


class _Draft:
    """The text as one cell for each character, so that an edit never moves an offset."""

    def __init__(self, text: str) -> None:
        self._original = text
        self._cells = [cell if cell != HOLE else "" for cell in text]

    def text(self) -> str:
        return close_holes("".join(self._cells))

    def edit(self, edits: list[tuple[Place, Plan]]) -> None:
        by_span: dict[Span, list[tuple[Place, Plan]]] = {}
        for place, planned in edits:
            by_span.setdefault(place.span, []).append((place, planned))
        # Shortest first, so that an edit of a whole sentence sees the edits of its parts.
        for span in sorted(by_span, key=lambda span: (span.end - span.start, span)):
            self._edit_sentence(span, by_span[span])

    def _edit_sentence(self, span: Span, edits: list[tuple[Place, Plan]]) -> None:
        original = self._original[span.start : span.end]
        if any(planned.dropped for _, planned in edits):
            self._write(span, HOLE + self._stop_to_keep(span))
            return
        changes = {
            place.names[citation]: handle
            for place, planned in edits
            for citation, handle in planned.handles.items()
        }
        markers = sorted({m for place, _ in edits for m in place.markers}, key=lambda m: m.span)
        spelled = self._respelled(markers, changes)
        if narrowed := [planned.text for _, planned in edits if planned.text]:
            sentence = _narrowed(narrowed[-1], original, spelled, self._ends_with(span, markers))
        else:
            sentence = self._with_markers(span, spelled)
        labels = sorted({label for _, planned in edits for label in planned.labels})
        self._write(span, _followed_by(sentence, " ".join(labels)))

    def _with_markers(self, span: Span, spelled: dict[Marker, str]) -> str:
        for run in self._runs(list(spelled)):
            first, last = run[0].span, run[-1].span
            if any(spelled[marker] != self._at(marker) for marker in run):
                joiner = self._original[first.end : run[1].span.start] if run[1:] else ""
                written = joiner.join(spelled[marker] for marker in run if spelled[marker])
                self._write(Span(first.start, last.end), written or GAP)
        sentence = "".join(self._cells[span.start : span.end])
        lost_noun = any(is_prose(self._at(m)) for m, written in spelled.items() if not written)
        return close_gaps(sentence, lost_noun) if GAP in sentence else sentence

    def _runs(self, markers: list[Marker]) -> list[list[Marker]]:
        """The markers, with those that stand side by side together: `[1], [2]`."""
        runs: list[list[Marker]] = []
        for marker in markers:
            between = self._original[runs[-1][-1].span.end : marker.span.start] if runs else None
            if between is not None and between.strip() in {"", ",", ";", "and"}:
                runs[-1].append(marker)
            else:
                runs.append([marker])
        return runs

    def _respelled(
        self, markers: list[Marker], changes: dict[str, str | None]
    ) -> dict[Marker, str]:
        """Each marker as it should now read; blank if it names nothing any more."""
        cited = {name for marker in markers for name in marker.handles if name not in changes}
        spelled = {}
        for marker in markers:
            written = self._at(marker)
            names = []
            for name in marker.handles:
                new = changes.get(name, name)
                if new and (name not in changes or new not in cited or is_prose(written)):
                    names.append(new)
                    cited.update([] if is_prose(written) else [new])
            if names and not changes.keys().isdisjoint(marker.handles):
                is_same = list(marker.handles) == names and len(items_of(body_of(written))) == 1
                written = written if is_same else respell(written, marker.handles, names)
            spelled[marker] = written if names else ""
        return spelled

    def _ends_with(self, span: Span, markers: list[Marker]) -> str:
        """What parts the sentence's last marker from the text before: a stop, a space, or both."""
        runs = self._runs([marker for marker in markers if not is_prose(self._at(marker))])
        if not runs:
            return " "
        start, end = runs[-1][0].span.start, runs[-1][-1].span.end
        before = self._original[span.start : start]
        space = " " if before.endswith(" ") else ""
        follows_stop = end == span.end and before.rstrip(' "”*')[-1:] in _STOPS
        return f".{space}" if follows_stop else space

    def _stop_to_keep(self, span: Span) -> str:
        """A claim that is only the last clause of a sentence leaves the full stop behind."""
        before = self._original[max(0, span.start - 12) : span.start]
        last = self._original[span.end - 1 : span.end]
        return last if last in _STOPS and re.search(r"(?:[,;]|\b[a-z]+) \Z", before) else ""

    def _at(self, marker: Marker) -> str:
        return self._original[marker.span.start : marker.span.end]

    def _write(self, span: Span, text: str) -> None:
        if span.start < span.end <= len(self._cells):
            self._cells[span.start : span.end] = [text, *[""] * (span.end - span.start - 1)]


def _narrowed(text: str, original: str, spelled: dict[Marker, str], joint: str) -> str:
    """New text with the old markers at its end, placed as the sentence had them."""
    markers = [written for written in spelled.values() if written and not is_prose(written)]
    shown = {
        name for marker, written in spelled.items() if written in markers for name in marker.handles
    }
    for marker, written in spelled.items():
        if is_prose(written) and written not in text and not shown.issuperset(marker.handles):
            markers.append(f"[{written}]")
    run = "".join(marker for marker in dict.fromkeys(markers) if marker not in text)
    had_stop = re.search(rf"([{_STOPS}])[^{_STOPS}]{{0,200}}\Z", original)
    if had_stop and text[-1].isalnum() and (joint.startswith(".") or original[-1] in _STOPS):
        text += had_stop[1]
    if not run:
        return text
    if text.endswith("|"):
        return _followed_by(text, run)
    stop = None if joint.startswith(".") else _FINAL_STOP.search(text)
    cut = stop.start() if stop else len(text)
    return f"{text[:cut]}{joint.removeprefix('.')}{run}{text[cut:]}"


def _followed_by(sentence: str, addition: str) -> str:
    if not addition:
        return sentence
    if sentence.endswith("|"):  # Inside a table row's last cell.
        return f"{sentence[:-1].rstrip()} {addition} |"
    return f"{sentence} {addition}"
