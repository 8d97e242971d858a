"""Keeping the queue in step with the verdicts. Callers hold the lock on each request."""

from collections.abc import Iterable, Sequence

from django.db.models import QuerySet, Value
from django.db.models.functions import Coalesce
from django.utils import timezone

from citations.reasons import ReasonCode
from citations.verdicts import Support
from judges import suspects
from judges.statistics.chances import OUTSIDE
from reviewqueue import keys
from reviewqueue.actions import cause_rules, ordering, remembering
from reviewqueue.actions.inserting import insert, unsaved
from reviewqueue.models import Entry, Surface
from reviewqueue.queries.evidence import Texts
from reviewqueue.queries.fetching import attach
from reviewqueue.queries.standing import Check, Cited, ClaimStanding, Standing

EXCERPT_LENGTH = 1_000
_JUDGED_ALONE = (ReasonCode.PARTIAL_SUPPORT, ReasonCode.NO_SUPPORT)
_FOLLOWING_VERDICTS = (
    *("reason", "supported_together", "suspect", "suspect_detail"),
    *("repeat_key", "scorer", "score", "expected_faults"),
)


def reconcile(standings: Iterable[Standing]) -> list[Entry]:
    """Open, move or supersede entries to match the verdicts, and return the new ones."""
    drafts = []
    for standing in standings:
        for claim in standing.claims:
            for cited, reason in _reasons(standing, claim):
                if entry := cited.open_entry:
                    _update(entry, standing, cited, reason)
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
        reasons[0] = (claim.cited[0], ReasonCode.UNVERIFIABLE)
    return reasons


def _queued_reason(cited: Cited) -> str:
    reason, surface = cited.reason, cited.answer.surface
    if cited.answer.is_failure:
        return reason
    if reason == ReasonCode.UNCITED_CLAIM and not (surface.queues_uncited or cited.entries):
        return ""
    left_out = not (surface.queue_supported_together or cited.answer.may_be_held)
    return "" if left_out and reason in _JUDGED_ALONE and cited.supported_together else reason


def _update(entry: Entry, standing: Standing, cited: Cited, reason: str) -> None:
    if entry.reason == ReasonCode.AUDIT_FLAG and not cited.answer.is_failure:
        return  # The gates missed it, so they cannot clear it.
    flag = cited.latest(Check.AUDIT)  # It opened no entry while this one stood.
    reason = (
        reason or (entry.twin.imported_reason if entry.twin else "") or (flag and flag.reason) or ""
    )
    if not reason:
        supersede([entry])
        return
    now = reason, cited.supported_together, *_scored(cited)
    if now != (entry.reason, entry.supported_together, entry.scorer, entry.score):
        if reason != entry.reason:
            entry.suspect, entry.suspect_detail = suspects.from_reason(reason)
            entry.repeat_key = _repeat_key(reason, standing, cited)
        entry.reason, entry.supported_together, entry.scorer, entry.score = now
        entry.surface = standing.answer.surface
        ordering.weigh([entry])
        entry.save(update_fields=_FOLLOWING_VERDICTS)
        cause_rules.apply([entry])


def _scored(cited: Cited) -> tuple[str, float | None]:
    verdict = cited.support_verdict
    if not verdict or verdict.score is None:
        return "", None
    return (OUTSIDE if verdict.imported else "") + verdict.judge, verdict.score


def _repeat_key(reason: str, standing: Standing, cited: Cited) -> int:
    passage_id = cited.passage_id
    texts = standing.texts if passage_id in standing.texts else Texts([passage_id])
    passage = texts[passage_id] or (cited.citation.resolved_id if cited.citation else "")
    return keys.repeat_key(cited.answer.surface_id, reason, cited.claim.text, passage, cited.quote)


def supersede(entries: Sequence[Entry]) -> None:
    for entry in entries:
        entry.state = Entry.State.SUPERSEDED
    Entry.objects.filter(pk__in=[entry.pk for entry in entries]).update(
        state=Entry.State.SUPERSEDED,
        closed_at=Coalesce("closed_at", Value(timezone.now())),  # When it left the queue.
        decision=None,
        assignee=None,
        holder=None,
        held_until=None,
    )


def close_erased(entries: QuerySet[Entry]) -> None:
    """Close the undecided entries whose text was erased.

    They were failures, so they still count as such.
    """
    entries.filter(state__in=Entry.UNDECIDED, answer__erased_at__isnull=False).update(
        state=Entry.State.ERASED,
        closed_at=timezone.now(),
        assignee=None,
        holder=None,
        held_until=None,
    )


def draft(standing: Standing, cited: Cited | None, reason: str) -> Entry:
    """Return an entry to pass to `add`. With no `cited` it is about the whole answer."""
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
        repeat_key=0 if cited else keys.number(answer.request_key, reason),
        complained_of=answer.complained_of,
        tier=ordering.tier_of(answer),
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
    attach(entry, surface=answer.surface)
    standing.entries.append(entry)
    if cited:
        _join_claim(entry, standing, cited)
    return entry


def _join_claim(entry: Entry, standing: Standing, cited: Cited) -> None:
    claim = standing.claim_of(cited)
    point_at(entry, standing, cited)
    entry.claim_key = claim.key
    if overruled := cited.provenance_accept:
        entry.follows_id = overruled.decision_id
    if claim.rewrite:
        # The claim is gone already. Undoing that repair opens this entry with the others.
        entry.state, entry.decision = Entry.State.REPAIRED, claim.rewrite
        entry.closed_at = entry.opened_at
    cited.entries.append(entry)


def point_at(entry: Entry, standing: Standing, cited: Cited) -> None:
    answer, citation = cited.answer, cited.citation
    attach(entry, answer=answer, claim=cited.claim, citation=citation)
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
    entry.repeat_key = _repeat_key(entry.reason, standing, cited)
    if cited.support_verdict:
        entry.scorer, entry.score = _scored(cited)


def add(drafts: list[Entry]) -> list[Entry]:
    remembering.close_accepted(drafts)
    ordering.weigh(drafts)
    cause_rules.apply(insert(drafts))
    return drafts
