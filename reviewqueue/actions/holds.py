"""Handing out entries, so that two reviewers never work on the same claim."""

from datetime import timedelta

from django.conf import settings
from django.db import connection, transaction
from django.utils import timezone

from reviewqueue import locks
from reviewqueue.models import Answer, Entry, Skip, User
from reviewqueue.queries.filters import EntryFilter
from reviewqueue.queries.queue import next_in_turn, open_on_claim, with_claim
from reviewqueue.roles import Right


def take_next(reviewer: User, wanted: EntryFilter) -> Entry | None:
    """Hold the next entry. Asking again without deciding gives the same one."""
    reviewer.require(Right.DECIDE)
    if connection.features.has_select_for_update_skip_locked and (
        entry := _take_without_waiting(reviewer, wanted)
    ):
        return entry
    lost: set[int] = set()
    while candidates := next_in_turn(reviewer, wanted, without=lost):
        for pk, request_key in candidates:
            if entry := _hold(pk, request_key, reviewer):
                return entry
            lost.add(pk)
    return None


@transaction.atomic
def _take_without_waiting(reviewer: User, wanted: EntryFilter) -> Entry | None:
    """Reviewers who ask at the same moment each get another entry, and need no second try."""
    for pk, request_key in next_in_turn(reviewer, wanted, lock=True)[:1]:
        if locks.try_request(request_key):  # Waiting with a row locked could deadlock.
            return _hold_locked(pk, request_key, reviewer)
    return None


def hold(entry: Entry, reviewer: User) -> bool:
    """Take or renew the hold on an open entry and its claim's others, unless someone has it."""
    reviewer.require(Right.DECIDE)
    if held := _hold(entry.pk, entry.request_key, reviewer):
        entry.holder, entry.held_until = reviewer, held.held_until
    return held is not None


@transaction.atomic
def _hold(pk: int, request_key: int, reviewer: User) -> Entry | None:
    locks.lock_requests([request_key])
    return _hold_locked(pk, request_key, reviewer)


def _hold_locked(pk: int, request_key: int, reviewer: User) -> Entry | None:
    entry, on_claim = with_claim(pk, request_key)
    if not entry.is_open or any(other.is_held_against(reviewer) for other in on_claim):
        return None
    entry.holder = reviewer
    entry.held_until = timezone.now() + timedelta(seconds=settings.HOLD_SECONDS)
    held = Entry.objects.filter(pk__in=[other.pk for other in on_claim])
    held.update(holder=reviewer, held_until=entry.held_until)
    return entry


@transaction.atomic
def skip(entry: Entry, reviewer: User, note: str = "") -> None:
    """Release the entry, and put it last for this reviewer. The note is there when it returns."""
    reviewer.require(Right.DECIDE)
    locks.lock_requests([entry.request_key])
    open_on_claim(entry).filter(holder=reviewer).update(holder=None, held_until=None)
    is_erased = Answer.objects.filter(pk=entry.answer_id).exclude(erased_at=None).exists()
    kept = {"skipped_at": timezone.now(), "note": "" if is_erased else note}
    Skip.objects.update_or_create(entry=entry, reviewer=reviewer, defaults=kept)
