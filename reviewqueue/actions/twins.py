"""A failure row and a logged answer about the same claim and chunk share one entry."""

from collections import defaultdict
from collections.abc import Sequence

from reviewqueue.actions import entries
from reviewqueue.models import Answer, Entry
from reviewqueue.queries.standing import Cited, Standing, standings_of


def mixed_requests(new: Sequence[Standing], stored: set[int], logged: set[int]) -> set[int]:
    """Return the requests that have both kinds of record, with the `new` ones.

    `stored` are those that had any record before, and `logged` those that had a logged answer.
    """
    with_failure = {s.answer.request_key for s in new if s.answer.is_failure} | (stored - logged)
    return with_failure & ({s.answer.request_key for s in new if not s.answer.is_failure} | logged)


def join(new: Sequence[Standing]) -> None:
    """Open the entries of new records, whichever of the two kinds came first."""
    if not new:
        return
    new_ids = {standing.answer.pk for standing in new}
    newly_logged = {s.answer.request_key for s in new if not s.answer.is_failure}
    answers = Answer.objects.values_list("pk", flat=True)
    # A new logged answer meets every failure of its request, and a new failure only that answer.
    met = answers.filter(request_key__in=newly_logged).union(
        answers.filter(request_key__in={s.answer.request_key for s in new}, identity="")
    )
    requests: dict[int, list[Standing]] = defaultdict(list)
    for standing in standings_of(new_ids.union(met)):
        requests[standing.answer.request_key].append(standing)
    for records in requests.values():
        logged = next(standing for standing in records if not standing.answer.is_failure)
        alone = [
            failure
            for failure in records
            if failure.answer.imported_reason and not _attach(failure, logged)
        ]
        entries.reconcile([logged, *(s for s in alone if s.answer.pk in new_ids)])


def _attach(failure: Standing, logged: Standing) -> bool:
    theirs = failure.claims[0].cited[0]
    ours = _match(failure, logged)
    if ours is None:
        return False
    for entry in theirs.entries:
        entries.point_at(entry, logged, ours)
        entry.twin = failure.answer
        entry.save()
        ours.entries.append(entry)
    if theirs.entries:
        return True
    live = [entry for entry in ours.entries if entry.state != Entry.State.SUPERSEDED]
    if live and (ours.open_entry or ours.is_decided):
        live[-1].twin = failure.answer
        live[-1].save(update_fields=["twin"])
    elif entries.is_queueing(logged):
        entry = entries.draft(logged, ours, failure.answer.imported_reason)
        entry.twin = failure.answer
        entries.add([entry])
    return True


def _match(failure: Standing, logged: Standing) -> Cited | None:
    theirs = failure.claims[0].cited[0]
    candidates = [
        ours
        for claim in logged.claims
        if claim.key == failure.claims[0].key
        for ours in claim.cited
        if _same_chunk(ours, theirs) and not any(entry.twin_id for entry in ours.entries)
    ]
    return min(candidates, key=lambda ours: ours.quote != theirs.quote, default=None)


def _same_chunk(ours: Cited, theirs: Cited) -> bool:
    if not ours.citation or not theirs.citation:
        return not ours.citation and not theirs.citation
    chunk = ours.citation.chunk
    if named := theirs.citation.cited_id:
        return named in (ours.citation.cited_id, ours.citation.resolved_id, chunk and chunk.handle)
    return chunk is not None and chunk.content_id == theirs.passage_id
