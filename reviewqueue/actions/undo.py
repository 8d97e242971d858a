"""Undoing adds a reversal, reopens the entry and withdraws all that followed."""

from collections.abc import Sequence

from django.db.models import Case, F, Q, QuerySet, Value, When
from django.utils import timezone

from reviewqueue import locks
from reviewqueue.actions import (
    bulk,
    calibration,
    cause_rules,
    causes,
    entries,
    reports,
    second_looks,
    stepwise,
    webhooks,
)
from reviewqueue.errors import ConflictError
from reviewqueue.models import BulkRun, Decision, Entry, Outcome, SecondLook, User
from reviewqueue.roles import Right

_IDS_AT_ONCE = 5_000


def undo(decision: Decision, user: User, most: int | None = None) -> list[Decision]:
    """Return the reversals: one, or one for each repeat or each part of a bulk decision.

    With `most`, only that many of the newest parts. Pages offer Undo while the first one stands.
    """
    user.require(Right.DECIDE if decision.reviewer_id == user.pk else Right.MANAGE_CAUSES)
    if decision.outcome == Outcome.UNDO:
        raise ConflictError("An undo cannot be undone. Decide the entry again instead.")
    original = decision.repeat_of_id or decision.pk
    whole = Q(bulk=decision.bulk) if decision.bulk else Q(pk=original) | Q(repeat_of=original)
    parts = Decision.objects.filter(user.scope(), whole).standing()
    _refuse_if_built_on(parts)
    if decision.bulk:
        deciding = BulkRun.objects.filter(bulk=decision.bulk, is_undo=False, ended_at=None)
        deciding.update(ended_at=timezone.now(), error="It was undone before it had finished.")
    rows = sorted(parts.order_by("-pk").values_list("pk", "entry__request_key")[:most])
    stepwise.write(_remembered([pk for pk, _ in rows]), _forget, bulk.STEP)
    steps = stepwise.write(rows, lambda step: _undo_step(step, user), bulk.STEP)
    reversals = [reversal for step in steps for reversal in step]
    if not reversals:
        raise ConflictError("This decision has been undone already.")
    causes.withdraw(decision, user)
    return reversals


def _remembered(decision_ids: Sequence[int]) -> list[tuple[int, int]]:
    """Return the ids and request keys of the entries that closed by themselves on these accepts."""
    found: list[tuple[int, int]] = []
    for start in range(0, len(decision_ids), _IDS_AT_ONCE):
        accepted = Entry.objects.filter(
            decision__in=decision_ids[start : start + _IDS_AT_ONCE], state=Entry.State.ACCEPTED
        )
        found += accepted.exclude(decision__entry=F("pk")).values_list("pk", "request_key")
    return found


def _forget(step: Sequence[tuple[int, int]]) -> None:
    """Reopen one step of the entries that closed on a remembered accept, before it is undone."""
    locks.lock_requests(request_key for _, request_key in step)
    accepted = Entry.objects.filter(pk__in=[pk for pk, _ in step], state=Entry.State.ACCEPTED)
    reopen(list(accepted))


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
    locks.lock_accepts(one.surface_id for one in undone if one.outcome == Outcome.ACCEPT)
    reversals = Decision.objects.bulk_create(
        Decision(
            entry_id=decision.entry_id,
            reviewer=user,
            outcome=Outcome.UNDO,
            reverses=decision,
            bulk=decision.bulk,
            repeat_of_id=decision.repeat_of_id,
            surface_id=decision.surface_id,
            reason=decision.reason,
        )
        for decision in undone
    )
    calibration.withdraw_samples(undone)
    second_looks.withdraw(SecondLook.objects.filter(decision__in=undone))
    _reopen(undone)
    reports.withdraw(undone)
    webhooks.announce_decisions(reversals)
    return reversals


def _reopen(undone: list[Decision]) -> None:
    entries.supersede(list(Entry.objects.filter(follows__in=undone)))
    own = Entry.objects.filter(
        pk__in=[decision.entry_id for decision in undone if decision.cause_id]
    )
    own.update(cause=F("rule_cause"))
    closed = list(Entry.objects.filter(decision__in=undone))
    _put_back(closed)
    _restore_remaining([decision.entry_id for decision in undone])
    _follow_reopening(closed)


def reopen(closed: Sequence[Entry]) -> None:
    """Take back the closing of entries that nobody decided. The caller locks their requests."""
    _put_back(closed)
    _follow_reopening(closed)
    webhooks.announce_requests(closed)


def _put_back(closed: Sequence[Entry]) -> None:
    """Return each entry to where it was: in the queue, or set aside."""
    ids = [entry.pk for entry in closed]
    # A citation has one undecided entry, and the reopened one is it.
    rivals = Entry.objects.filter(citation__in=[entry.citation_id for entry in closed])
    entries.supersede(list(rivals.filter(state__in=Entry.UNDECIDED).exclude(pk__in=ids)))
    now, was_open = timezone.now(), Q(set_aside_because="")
    Entry.objects.filter(pk__in=ids).update(
        state=Case(
            When(was_open, then=Value(Entry.State.OPEN)), default=Value(Entry.State.SET_ASIDE)
        ),
        closed_at=Case(When(~was_open, then=Value(now))),
        decision=None,
        reopened_at=now,
    )


def _follow_reopening(closed: Sequence[Entry]) -> None:
    reopened = Entry.objects.filter(pk__in=[entry.pk for entry in closed])
    entries.close_erased(reopened)
    cause_rules.apply(list(reopened.filter(state__in=Entry.UNDECIDED)))


def _restore_remaining(entry_ids: list[int]) -> None:
    """Restore the decisions that an undo leaves.

    An entry that was escalated and then repaired has two decisions, and one still stands.
    """
    for decision in Decision.objects.filter(entry__in=entry_ids).standing().order_by("pk"):
        entry = Entry.objects.filter(pk=decision.entry_id)
        if decision.cause:
            entry.update(cause=decision.cause.survivor)
        if decision.outcome == Outcome.ESCALATE:
            entry.filter(state__in=Entry.UNDECIDED).update(
                state=Entry.State.ESCALATED, decision=decision, closed_at=decision.made_at
            )
