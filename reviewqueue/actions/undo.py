"""Undoing adds a reversal, reopens the entry and withdraws all that followed."""

from collections.abc import Sequence

from django.db.models import F, QuerySet
from django.utils import timezone

from reviewqueue import locks
from reviewqueue.actions import (
    bulk,
    calibration,
    cause_rules,
    causes,
    entries,
    reports,
    stepwise,
    webhooks,
)
from reviewqueue.errors import ConflictError
from reviewqueue.models import BulkRun, Decision, Entry, Outcome, User
from reviewqueue.roles import Right


def undo(decision: Decision, user: User, most: int | None = None) -> list[Decision]:
    """The reversals: one, or one for each part of a bulk decision.

    With `most`, only that many of the newest parts. Pages offer Undo while the first one stands.
    """
    user.require(Right.DECIDE if decision.reviewer_id == user.pk else Right.MANAGE_CAUSES)
    if decision.outcome == Outcome.UNDO:
        raise ConflictError("An undo cannot be undone. Decide the entry again instead.")
    whole = {"bulk": decision.bulk} if decision.bulk else {"pk": decision.pk}
    parts = Decision.objects.filter(user.scope(), **whole).standing()
    _refuse_if_built_on(parts)
    if decision.bulk:
        deciding = BulkRun.objects.filter(bulk=decision.bulk, is_undo=False, ended_at=None)
        deciding.update(ended_at=timezone.now(), error="It was undone before it had finished.")
    rows = sorted(parts.order_by("-pk").values_list("pk", "entry__request_key")[:most])
    steps = stepwise.write(rows, lambda step: _undo_step(step, user), bulk.STEP)
    reversals = [reversal for step in steps for reversal in step]
    if not reversals:
        raise ConflictError("This decision has been undone already.")
    causes.withdraw(decision, user)
    return reversals


def _refuse_if_built_on(parts: QuerySet[Decision]) -> None:
    later = Entry.objects.filter(follows__in=parts, decision__entry=F("pk")).first()
    if later and later.decision:
        raise ConflictError(
            f"This accept led to entry {later}, which {later.decision.reviewer} has {later.state}. "
            "Undo that first."
        )


def _undo_step(step: Sequence[tuple[int, int]], user: User) -> list[Decision]:
    locks.lock_requests(request_key for _, request_key in step)
    standing = Decision.objects.filter(pk__in=[pk for pk, _ in step]).standing()
    _refuse_if_built_on(standing)
    undone = list(standing)
    reversals = Decision.objects.bulk_create(
        Decision(
            entry_id=decision.entry_id,
            reviewer=user,
            outcome=Outcome.UNDO,
            reverses=decision,
            bulk=decision.bulk,
            surface_id=decision.surface_id,
            reason=decision.reason,
        )
        for decision in undone
    )
    calibration.withdraw_samples(undone)
    _reopen(undone)
    reports.withdraw(undone)
    webhooks.announce_decisions(reversals)
    return reversals


def _reopen(undone: list[Decision]) -> None:
    followers = Entry.objects.filter(follows__in=undone)
    entries.supersede(list(followers))
    closed = list(Entry.objects.filter(decision__in=undone))
    # A citation has one open entry, and the reopened one is it.
    rivals = Entry.objects.filter(citation__in=[entry.citation_id for entry in closed])
    entries.supersede(list(rivals.filter(state=Entry.State.OPEN)))
    own = Entry.objects.filter(
        pk__in=[decision.entry_id for decision in undone if decision.cause_id]
    )
    own.update(cause=F("rule_cause"))
    Entry.objects.filter(decision__in=undone).update(
        state=Entry.State.OPEN, decision=None, closed_at=None
    )
    _restore_remaining([decision.entry_id for decision in undone])
    reopened = Entry.objects.filter(pk__in=[entry.pk for entry in closed])
    entries.close_erased(reopened)
    cause_rules.apply(list(reopened.filter(state=Entry.State.OPEN)))


def _restore_remaining(entry_ids: list[int]) -> None:
    """An entry that was escalated and then repaired has two decisions, and one still stands."""
    for decision in Decision.objects.filter(entry__in=entry_ids).standing().order_by("pk"):
        entry = Entry.objects.filter(pk=decision.entry_id)
        if decision.cause:
            entry.update(cause=decision.cause.survivor)
        if decision.outcome == Outcome.ESCALATE:
            entry.filter(state=Entry.State.OPEN).update(
                state=Entry.State.ESCALATED, decision=decision, closed_at=decision.made_at
            )
