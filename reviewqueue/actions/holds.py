"""Handing out entries, so that two reviewers never work on the same claim."""

from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from reviewqueue import locks
from reviewqueue.models import Entry, Skip, User
from reviewqueue.queries.filters import EntryFilter
from reviewqueue.queries.queue import next_in_turn, open_on_claim
from reviewqueue.roles import Right


def take_next(reviewer: User, wanted: EntryFilter) -> Entry | None:
    """Hold the next entry. Asking again without deciding gives the same one."""
    reviewer.require(Right.DECIDE)
    lost: set[int] = set()
    while candidates := next_in_turn(reviewer, wanted, without=lost):
        for entry in candidates:
            if hold(entry, reviewer):
                return entry
            lost.add(entry.pk)
    return None


@transaction.atomic
def hold(entry: Entry, reviewer: User) -> bool:
    """Take or renew the hold on an open entry and its claim's others, unless someone has it."""
    reviewer.require(Right.DECIDE)
    locks.lock_requests([entry.request_key])
    now = timezone.now()
    holds = list(open_on_claim(entry).values_list("pk", "holder", "held_until"))
    taken = any(until and until > now and holder != reviewer.pk for _, holder, until in holds)
    if taken or entry.pk not in [pk for pk, _, _ in holds]:
        return False
    entry.holder, entry.held_until = reviewer, now + timedelta(seconds=settings.HOLD_SECONDS)
    open_on_claim(entry).update(holder=reviewer, held_until=entry.held_until)
    return True


@transaction.atomic
def skip(entry: Entry, reviewer: User) -> None:
    """Release the entry, and put it last for this reviewer."""
    reviewer.require(Right.DECIDE)
    locks.lock_requests([entry.request_key])
    open_on_claim(entry).filter(holder=reviewer).update(holder=None, held_until=None)
    Skip.objects.update_or_create(
        entry=entry, reviewer=reviewer, defaults={"skipped_at": timezone.now()}
    )
