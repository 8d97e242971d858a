"""Keeping the queue in step with the verdicts. Callers hold the lock on each request."""

from collections.abc import Iterable, Sequence

from django.db.models import QuerySet, Value
from django.db.models.functions import Coalesce
from django.utils import timezone

from citations.verdicts import Support
from judges import suspects
from reviewqueue import keys
from reviewqueue.actions import cause_rules
from reviewqueue.actions.inserting import insert, unsaved
from reviewqueue.models import Entry, Surface
from reviewqueue.queries.standing import Check, Cited, ClaimStanding, Standing

EXCERPT_LENGTH = 1_000
_JUDGED_ALONE = ("partial_support", "no_support")


def reconcile(standings: Iterable[Standing]) -> list[Entry]:
    """Open, move or supersede entries to match the verdicts, and return the new ones."""
    drafts = []
    for standing in standings:
        for claim in standing.claims:
            for cited, reason in _reasons(standing, claim):
                if entry := cited.open_entry:
                    _update(entry, cited, reason)
                elif reason and not cited.is_decided and is_queueing(standing):
                    drafts.append(draft(standing, cited, reason))
    return add(drafts)


def is_queueing(standing: Standing) -> bool:
    return standing.answer.surface.mode != Surface.Mode.SHADOW and not standing.answer.erased_at


def _reasons(standing: Standing, claim: ClaimStanding) -> list[tuple[Cited, str]]:
    reasons = [(cited, _queued_reason(cited)) for cited in claim.cited]
    if standing.answer.may_be_held and all(
        cited.citation
        and not (reason or cited.is_supported or cited.is_decided or cited.provenance_accept)
        and cited.support != Support.PENDING
        for cited, reason in reasons
    ):
        # Nothing failed and nothing passed, so only a person can lift the hold.
        reasons[0] = (claim.cited[0], "unverifiable")
    return reasons


def _queued_reason(cited: Cited) -> str:
    reason, surface = cited.reason, cited.answer.surface
    if cited.answer.is_failure:
        return reason
    if reason == "uncited_claim" and not (surface.queues_uncited or cited.entries):
        return ""
    left_out = not (surface.queue_supported_together or cited.answer.may_be_held)
    return "" if left_out and reason in _JUDGED_ALONE and cited.supported_together else reason


def _update(entry: Entry, cited: Cited, reason: str) -> None:
    if entry.reason == "audit_flag" and not cited.answer.is_failure:
        return  # The gates missed it, so they cannot clear it.
    flag = cited.latest(Check.AUDIT)  # It opened no entry while this one stood.
    reason = (
        reason or (entry.twin.imported_reason if entry.twin else "") or (flag and flag.reason) or ""
    )
    if not reason:
        supersede([entry])
    elif (reason, cited.supported_together) != (entry.reason, entry.supported_together):
        if reason != entry.reason:
            entry.suspect, entry.suspect_detail = suspects.from_reason(reason)
        entry.reason, entry.supported_together = reason, cited.supported_together
        entry.save(update_fields=["reason", "supported_together", "suspect", "suspect_detail"])
        cause_rules.apply([entry])


def supersede(entries: Sequence[Entry]) -> None:
    for entry in entries:
        entry.state = Entry.State.SUPERSEDED
    Entry.objects.filter(pk__in=[entry.pk for entry in entries]).update(
        state=Entry.State.SUPERSEDED,
        closed_at=Coalesce("closed_at", Value(timezone.now())),  # When it left the queue.
        decision=None,
        holder=None,
        held_until=None,
    )


def close_erased(entries: QuerySet[Entry]) -> None:
    """Nobody can decide what nobody can read. They were failures, so they still count as such."""
    entries.filter(state=Entry.State.OPEN, answer__erased_at__isnull=False).update(
        state=Entry.State.ERASED, closed_at=timezone.now(), holder=None, held_until=None
    )


def draft(standing: Standing, cited: Cited | None, reason: str) -> Entry:
    """An entry to pass to `add`. With no `cited` it is about the whole answer."""
    answer = standing.answer
    suspect, suspect_detail = suspects.from_reason(reason)
    entry = unsaved(
        Entry,
        surface_id=answer.surface_id,
        answer_id=answer.pk,
        reason=reason,
        suspect=suspect,
        suspect_detail=suspect_detail,
        request_key=answer.request_key,
        claim_key=answer.request_key,
        pair_key=answer.request_key,
        routine=not answer.surface.high_stakes,
        turn_at=standing.entries[0].turn_at if standing.entries else answer.given_at,
        given_at=answer.given_at,
        dated=answer.dated,
        request_id=answer.request_id,
        excerpt=answer.text[:EXCERPT_LENGTH],
        model=answer.model,
        assembly_version=answer.assembly_version,
        chunking_strategy=answer.chunking_strategy,
        producing_agent=answer.producing_agent,
    )
    entry.surface = answer.surface
    standing.entries.append(entry)
    if cited:
        _join_claim(entry, cited, standing.claim_of(cited))
    return entry


def _join_claim(entry: Entry, cited: Cited, claim: ClaimStanding) -> None:
    point_at(entry, cited)
    entry.claim_key = claim.key
    if overruled := cited.provenance_accept:
        entry.follows_id = overruled.decision_id
    if claim.rewrite:
        # The claim is gone already. Undoing that repair opens this entry with the others.
        entry.state, entry.decision = Entry.State.REPAIRED, claim.rewrite
        entry.closed_at = entry.opened_at
    cited.entries.append(entry)


def point_at(entry: Entry, cited: Cited) -> None:
    answer, citation = cited.answer, cited.citation
    entry.answer, entry.claim, entry.citation = answer, cited.claim, citation
    entry.excerpt = cited.claim.text[:EXCERPT_LENGTH]
    entry.supported_together = cited.supported_together
    for name in ("model", "assembly_version", "chunking_strategy", "producing_agent"):
        setattr(entry, name, getattr(answer, name) or getattr(entry, name))
    if citation:
        entry.chunk_id = citation.resolved_id
        cited_source = citation.written.get("source_id", "")
        entry.source_id = (citation.chunk and citation.chunk.source_id) or cited_source
    entry.pair_key = keys.number(
        answer.surface_id,
        keys.fold(cited.claim.text),
        cited.passage_id or entry.chunk_id,
        cited.quote,
    )


def add(drafts: list[Entry]) -> list[Entry]:
    cause_rules.apply(insert(drafts))
    return drafts
