"""Apply a reviewer's edits to an answer."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from citations.markers import Handles
from citations.records import Chunk, Claim, Prompt, Reading, Scope
from citations.repairs.edits import Edit, Plan, Repaired, RepairedClaim, plan
from citations.repairs.locating import Locator, Place
from citations.repairs.rewriting import Rewriter
from citations.repairs.sentences import keep_neighbours, sentences_of, unwrap
from citations.repairs.spelling import Speller


def apply_edits(
    text: str,
    claims: Sequence[Claim],
    edits: Iterable[Edit],
    chunks: Sequence[Chunk] = (),
    *,
    prompt: Prompt | None = None,
    reading: Reading | None = None,
    question: str = "",
) -> Repaired:
    """Return the answer with all these edits made.

    Their order does not matter: dropping outranks every other edit of a claim, and unciting
    outranks replacing. Only when two narrow the same claim, or replace the same citation, does the
    later one win. Given the chunks, prompt, reading and question that the answer was read with, the
    new text reads back as the new claims. Raises ValueError for an edit that names no claim or
    citation, or whose new text is blank.
    """
    plans = plan(claims, edits)
    kept = [
        _repaired_claim(index, claim, plans.get(index, Plan()))
        for index, claim in enumerate(claims)
        if index not in plans or not plans[index].dropped
    ]
    if not text.strip():
        listed = (_as_text(claim, plans.get(claim.index, Plan())) for claim in kept)
        return Repaired(" ".join(listed), tuple(kept))
    handles = Handles(chunks, prompt, reading, question)
    locator = Locator(text, claims, chunks, handles)
    places = {index: at for index, claim in enumerate(claims) if (at := locator.place(claim))}
    sentences = sentences_of(places, plans)
    rewriter = Rewriter(text, locator.markers, Speller(text, locator.markers, handles))
    rewriter.remove_tags(unwrap(sentences))
    unplaced = {index for index in plans if not _can_show(places.get(index), plans[index])}
    if _cites_by_paragraph(claims, places, handles.reading):
        unplaced.update(keep_neighbours(sentences, locator, text))
    return Repaired(
        rewriter.rewrite(sentences),
        tuple(_as_they_stand(kept, places, plans)),
        tuple(sorted(unplaced)),
    )


def _cites_by_paragraph(
    claims: Sequence[Claim], places: dict[int, Place], reading: Reading
) -> bool:
    """Say whether markers cite their paragraph.

    The setting does not reach claims that the record itself gave.
    """
    if any(not marker.covers for place in places.values() for marker in place.borrowed):
        return True
    from_markers = all(it.marker_spans for claim in claims for it in claim.citations)
    return reading.citation_scope == Scope.PARAGRAPH and from_markers


def _can_show(place: Place | None, planned: Plan) -> bool:
    """Say whether an edit can be shown: the text has the claim, and it is clear which marker is
    meant.
    """
    if not place:
        return False
    written = {name for marker in (*place.markers, *place.borrowed) for name in marker.handles}
    is_unmarked = any(place.names[citation] not in written for citation in planned.handles)
    return planned.dropped or not is_unmarked or written.issubset(place.names)


def _repaired_claim(index: int, claim: Claim, planned: Plan) -> RepairedClaim:
    still_cited = {
        chunk
        for at, citation in enumerate(claim.citations)
        if at not in planned.handles
        for chunk in citation.named_chunks or ()
    }
    handles = (
        planned.handles.get(at, citation.chunk_id)
        for at, citation in enumerate(claim.citations)
        if planned.chunks.get(at) not in still_cited
    )
    return RepairedClaim(
        index,
        planned.text or claim.text,
        tuple(dict.fromkeys(filter(None, (*handles, *planned.added)))),
        tuple(sorted(planned.labels)),
    )


def _as_text(claim: RepairedClaim, planned: Plan) -> str:
    return " ".join((claim.text, *(f"[{handle}]" for handle in planned.added), *claim.labels))


def _as_they_stand(
    claims: list[RepairedClaim], places: dict[int, Place], plans: dict[int, Plan]
) -> Iterable[RepairedClaim]:
    """Yield the claims that are left after the edits.

    Claims that share a sentence share its fate.
    """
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
