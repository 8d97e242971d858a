"""Accepting, repairing and escalating."""

from collections.abc import Mapping, Sequence
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import OuterRef, Subquery
from django.utils import timezone

from citations.reasons import Gate
from reviewqueue import locks
from reviewqueue.actions import (
    assignments,
    calibration,
    causes,
    contents,
    jobs,
    judging,
    ordering,
    second_looks,
    webhooks,
)
from reviewqueue.choices import Choice, NewCause
from reviewqueue.errors import ConflictError, RefusedError
from reviewqueue.models import Cause, Decision, Entry, Job, Order, Outcome, Repair, User
from reviewqueue.queries.queue import open_on_claim, with_claim
from reviewqueue.queries.rechecks import Recheck, recheck
from reviewqueue.roles import Right

STATE_AFTER: dict[str, Entry.State] = {
    Outcome.ACCEPT: Entry.State.ACCEPTED,
    Outcome.REPAIR: Entry.State.REPAIRED,
    Outcome.ESCALATE: Entry.State.ESCALATED,
}
_LATEST_DECISION = Subquery(
    Decision.objects.filter(entry=OuterRef("pk")).order_by("-pk").values("pk")[:1]
)


@transaction.atomic
def decide(entry: Entry, reviewer: User, choice: Choice) -> Decision:
    """Accept, repair or escalate an entry.

    Sent twice, the same choice decides once and returns the same decision.
    """
    reviewer.require(Right.DECIDE)
    locks.lock_requests([entry.request_key])
    entry, on_claim = with_claim(entry.pk, entry.request_key)
    refuse_if_incomplete(choice)
    if entry.decision and _is_sent_again(entry.decision, entry, reviewer, choice):
        return entry.decision
    _refuse_unless_free(entry, on_claim, reviewer, choice)
    repair = _repair_fields(entry, choice) if choice.outcome == Outcome.REPAIR else {}
    cause = None
    if choice.cause:
        cause = causes.find_or_open(choice.cause, entry.reason, reviewer, entry.surface_id)
    own = {entry.pk: repair | _how_handed(entry, reviewer, choice)}
    [made] = record([entry], reviewer, choice, cause, is_alone=on_claim == [entry], own=own)
    ordering.count_towards_fit(made)
    second_looks.follow(made)
    if entry.assignee_id:
        assignments.tell_asker(made)
    return made


def _how_handed(entry: Entry, reviewer: User, choice: Choice) -> dict[str, Any]:
    is_drawn = entry.handed_by == Order.DRAWN and entry.is_open
    return {
        "handed_by": entry.handed_by or choice.order,
        "taken_at": entry.held_since if entry.holder_id == reviewer.pk else None,
        "draw_probability": entry.lot if is_drawn else None,
    }


def refuse_if_incomplete(choice: Choice) -> None:
    if choice.outcome == Outcome.ESCALATE and not choice.cause:
        raise RefusedError("Escalating needs a cause: choose one, or give a new one a title.")
    if choice.outcome == Outcome.ACCEPT and choice.cause:
        raise RefusedError("An accept says that nothing was wrong, so it takes no cause.")
    if (choice.outcome == Outcome.REPAIR) != (choice.repair in Repair.values):
        raise RefusedError("A repair, and only a repair, is a drop, narrow, uncite or replace.")


def _is_sent_again(made: Decision, entry: Entry, reviewer: User, choice: Choice) -> bool:
    if isinstance(choice.cause, NewCause):
        title = " ".join(choice.cause.title.split()).casefold()
        same_cause = made.cause is not None and made.cause.title.casefold() == title
    else:
        same_cause = made.cause_id == choice.cause
    if made.new_chunk:
        same_passage = choice.chunk in (
            made.new_chunk.pk,
            str(made.new_chunk),
            made.new_chunk.handle,
        )
    else:
        same_passage = not made.new_passage or made.new_passage.text == choice.passage
    return (
        (made.entry_id, made.reviewer_id) == (entry.pk, reviewer.pk)
        and (made.outcome, made.repair, made.note) == (choice.outcome, choice.repair, choice.note)
        and made.new_claim in ("", choice.claim.strip())
        and same_cause
        and same_passage
    )


def _refuse_unless_free(
    entry: Entry, on_claim: list[Entry], reviewer: User, choice: Choice
) -> None:
    repairs_later = entry.state == Entry.State.ESCALATED and choice.outcome == Outcome.REPAIR
    if entry.decision and not repairs_later:
        raise ConflictError(
            f"Entry {entry} was already {entry.state} by {entry.decision.reviewer}."
        )
    if entry.state == Entry.State.SUPERSEDED:
        raise ConflictError(f"Entry {entry} was closed by a later verdict.")
    if entry.state == Entry.State.ERASED:
        raise ConflictError(f"Entry {entry} was closed when its text was erased.")
    if entry.is_open and entry.assignee_id not in (None, reviewer.pk):
        raise ConflictError(f"Entry {entry} is assigned to {entry.assignee}.")
    if held := next((other for other in on_claim if other.is_held_against(reviewer)), None):
        raise ConflictError(
            f"Entry {entry} is reserved by {held.holder}, who is reviewing its claim."
        )


def _repair_fields(entry: Entry, choice: Choice) -> dict[str, Any]:
    if entry.claim_id is None:
        raise RefusedError("This entry is about a whole answer, so it has no claim to repair.")
    if choice.repair == Repair.UNCITE and entry.citation_id is None:
        raise RefusedError("This claim has no citation to remove.")
    if choice.repair in (Repair.DROP, Repair.UNCITE):
        return {}
    checked = recheck(entry, choice)
    fields: dict[str, Any] = {"recheck": checked.result, "overruled": checked.fails}
    if choice.repair == Repair.NARROW:
        return fields | {"new_claim": checked.pair.claim}
    if checked.chunk:
        return fields | {"new_chunk": checked.chunk}
    passage = contents.store_one(entry.surface_id, choice.passage)
    return fields | {"new_passage_id": passage, "new_source": choice.source.strip()}


def record(
    entries: Sequence[Entry],
    reviewer: User,
    choice: Choice,
    cause: Cause | None,
    bulk: UUID | None = None,
    is_alone: bool = False,  # Its claim is known to have no other open entry.
    own: Mapping[int, Mapping[str, Any]] | None = None,  # More fields, by the entry's id.
) -> list[Decision]:
    """Write one decision per entry, with all that follows. The caller has locked and checked."""
    now = timezone.now()
    decisions = Decision.objects.bulk_create(
        Decision(
            entry=entry,
            reviewer=reviewer,
            outcome=choice.outcome,
            repair=choice.repair,
            note=choice.note,
            cause=cause,
            bulk=bulk,
            made_at=now,
            surface_id=entry.surface_id,
            reason=entry.reason,
            **own[entry.pk] if own else {},
        )
        for entry in entries
    )
    closing: dict[str, Any] = {
        "state": STATE_AFTER[choice.outcome],
        "closed_at": now,
        "assignee": None,
        "holder": None,
        "held_until": None,
    }
    Entry.objects.filter(pk__in=[entry.pk for entry in entries]).update(
        decision=decisions[0] if len(decisions) == 1 else _LATEST_DECISION,
        **closing | ({"cause": cause} if cause else {}),
    )
    if decisions[0].rewrites_claim and not is_alone:
        _close_rest_of_claims(decisions, closing)
    calibration.add_samples(decisions)
    webhooks.announce_decisions(decisions)
    if choice.outcome == Outcome.ACCEPT:
        judging.let_support_run([e for e in entries if e.about.gate == Gate.PROVENANCE])
    return decisions


def _close_rest_of_claims(decisions: Sequence[Decision], closing: Mapping[str, Any]) -> None:
    requests = Entry.objects.filter(request_key__in={it.entry.request_key for it in decisions})
    waiting = set(requests.filter(state__in=Entry.UNDECIDED).values_list("claim_key", flat=True))
    for decision in decisions:
        if decision.entry.claim_key in waiting:
            open_on_claim(decision.entry).update(decision=decision, **closing)


def ask_judge(entry: Entry, reviewer: User, checked: Recheck) -> None:
    """Have a repair judged in the background. The verdict lands in the cache."""
    reviewer.require(Right.DECIDE)
    if checked.is_waiting:
        jobs.enqueue(
            "recheck", Job.Lane.QUICK, {"answer_id": entry.answer_id, **checked.pair._asdict()}
        )
