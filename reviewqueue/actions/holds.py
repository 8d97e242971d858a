"""Handing out entries, so that two reviewers never work on the same claim or on repeats."""

from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db import connection, transaction
from django.utils import timezone

from reviewqueue import locks
from reviewqueue.models import Answer, Entry, Order, Skip, User
from reviewqueue.queries.filters import EntryFilter
from reviewqueue.queries.queue import open_on_claim, with_claim
from reviewqueue.queries.turns import Turn, current_reservations, order_of_turn
from reviewqueue.roles import Right


def take_next(reviewer: User, wanted: EntryFilter, order: str = Order.OLDEST) -> Entry | None:
    """Reserve the next entry. Asking again without deciding gives the same one."""
    reviewer.require(Right.DECIDE)
    order = order_of_turn(reviewer, wanted, order)
    if connection.features.has_select_for_update_skip_locked and (
        entry := _take_without_waiting(Turn(reviewer, wanted, order))
    ):
        return entry
    lost: set[int] = set()
    while first := Turn(reviewer, wanted, order, without=lost).first():
        if entry := _reserve(*first, reviewer, order):
            return entry
        lost.add(first[0])
    return None


@transaction.atomic
def _take_without_waiting(turn: Turn) -> Entry | None:
    """Reserve a free entry, passing over those that are locked.

    Reviewers who ask at the same moment each get another entry, and need no second try.
    """
    first = turn.first(lock=True)
    if first and locks.try_request(first[1]):  # Waiting with a row locked could deadlock.
        return _reserve_locked(*first, turn.reviewer, turn.order)
    return None


def hold(entry: Entry, reviewer: User) -> bool:
    """Reserve an open entry, or renew that, unless someone has its claim or a repeat of it."""
    reviewer.require(Right.DECIDE)
    if held := _reserve(entry.pk, entry.request_key, reviewer, order=""):
        entry.holder, entry.held_until = reviewer, held.held_until
    return held is not None


@transaction.atomic
def _reserve(pk: int, request_key: int, reviewer: User, order: str) -> Entry | None:
    locks.lock_requests([request_key])
    return _reserve_locked(pk, request_key, reviewer, order)


def _reserve_locked(pk: int, request_key: int, reviewer: User, order: str) -> Entry | None:
    """Reserve an entry with the other entries of its claim, so that they come next."""
    entry, on_claim = with_claim(pk, request_key)
    if not entry.is_open or any(other.is_held_against(reviewer) for other in on_claim):
        return None
    on_claim = [other for other in on_claim if other.assignee_id in (None, reviewer.pk)]
    if entry not in on_claim:
        return None
    locks.lock_repeats(other.repeat_key for other in on_claim)
    taken = {one.repeat_key for one in current_reservations() if one.holder_id != reviewer.pk}
    if entry.repeat_key in taken:
        return None
    changes: dict[str, Any] = {
        "holder": reviewer,
        "held_until": timezone.now() + timedelta(seconds=settings.HOLD_SECONDS),
    }
    ids = [other.pk for other in on_claim if other.is_open and other.repeat_key not in taken]
    if not entry.is_held:
        changes["held_since"] = timezone.now()
    if order and not entry.is_held:
        changes["handed_by"] = order
        _count_turn(reviewer, order)
    Entry.objects.filter(pk__in=ids).update(**changes)
    for name, value in changes.items():
        setattr(entry, name, value)
    return entry


def _count_turn(reviewer: User, order: str) -> None:
    if order in (Order.PRIORITY, Order.DRAWN):
        reviewer.priority_turns += 1
        User.objects.filter(pk=reviewer.pk).update(priority_turns=reviewer.priority_turns)


@transaction.atomic
def skip(entry: Entry, reviewer: User, note: str = "") -> None:
    """Release the entry, and put it last for this reviewer. The note is there when it returns."""
    reviewer.require(Right.DECIDE)
    locks.lock_requests([entry.request_key])
    open_on_claim(entry).filter(holder=reviewer).update(holder=None, held_until=None)
    is_erased = Answer.objects.filter(pk=entry.answer_id).exclude(erased_at=None).exists()
    kept = {"skipped_at": timezone.now(), "note": "" if is_erased else note}
    Skip.objects.update_or_create(entry=entry, reviewer=reviewer, defaults=kept)


def earmark(entry: Entry, reviewer: User) -> None:
    """Have colleagues take other entries first, for as long as this reviewer has one reserved."""
    reviewer.require(Right.DECIDE)
    if any(
        one.holder_id != reviewer.pk for one in current_reservations()
    ):  # Alone, spare the write.
        User.objects.filter(pk=reviewer.pk).update(earmark=entry.repeat_key)
