"""The table of owed work: adding to it, and leasing from it."""

from collections.abc import Iterable, Mapping
from datetime import datetime, timedelta
from functools import partial
from typing import Any
from uuid import uuid4

from django.conf import settings
from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from reviewqueue import wakeups
from reviewqueue.actions import history
from reviewqueue.models import Event, Job, User
from reviewqueue.roles import Right

MAX_ATTEMPTS = 5
_DIED_AGAIN = Q(lease__isnull=False, attempts__gte=2)  # A due job with a lease lost its worker.


def enqueue(kind: str, lane: Job.Lane, arguments: Mapping[str, Any], **fields: Any) -> None:
    """Call inside the transaction that makes the work owed."""
    enqueue_all([Job(kind=kind, lane=lane, arguments=dict(arguments), **fields)])


def enqueue_all(jobs: Iterable[Job]) -> None:
    lanes = [job.lane for job in Job.objects.bulk_create(jobs)]
    for lane in set(lanes):
        transaction.on_commit(partial(wakeups.send, lane, lanes.count(lane)))


def due(lane: str) -> QuerySet[Job]:
    return Job.objects.filter(lane=lane, due_at__lte=timezone.now())


def quarantined(lane: str) -> QuerySet[Job]:
    return due(lane).filter(_DIED_AGAIN)


def lease_next(lane: str, from_quarantine: bool = False) -> Job | None:
    free = quarantined(lane) if from_quarantine else due(lane).exclude(_DIED_AGAIN)
    if not free.exists():  # An idle worker should not take SQLite's write lock.
        return None
    with transaction.atomic():
        job = free.select_for_update(skip_locked=True).order_by("priority", "due_at").first()
        if job:
            job.lease, job.due_at = uuid4(), _after(settings.LEASE_SECONDS)
            job.attempts += 1  # Counted now, so that a job which kills its worker counts too.
            job.save(update_fields=["lease", "due_at", "attempts"])
        return job


def renew(job: Job) -> None:
    _leased(job).update(due_at=_after(settings.LEASE_SECONDS))


def finish(job: Job) -> None:
    Job.objects.filter(pk=job.pk).delete()


def postpone(job: Job, seconds: float | None) -> None:
    """Put a job off without counting an attempt.

    With no `seconds` it is parked until it is released.
    """
    _leased(job).update(lease=None, due_at=_after(seconds), attempts=F("attempts") - 1)


def postpone_all(jobs: QuerySet[Job], seconds: float | None) -> None:
    jobs.filter(lease=None, due_at__lte=timezone.now()).update(due_at=_after(seconds))


def release(jobs: QuerySet[Job]) -> None:
    """Make waiting and parked jobs due now."""
    waiting = jobs.filter(lease=None, gave_up=False).exclude(due_at__lte=timezone.now())
    if count := waiting.update(due_at=timezone.now()):
        transaction.on_commit(partial(wakeups.send, Job.Lane.JUDGE, count))


def fail(job: Job, error: str) -> bool:
    """Try again later, or give up and return True."""
    gave_up = job.attempts >= MAX_ATTEMPTS
    due_at = None if gave_up else _after(2**job.attempts)
    still_ours = _leased(job).update(lease=None, due_at=due_at, gave_up=gave_up, error=error)
    return gave_up and bool(still_ours)


@transaction.atomic
def retry_given_up(admin: User) -> int:
    admin.require(Right.ADMINISTER)
    given_up = Job.objects.filter(gave_up=True)
    count = given_up.update(gave_up=False, attempts=0, due_at=timezone.now())
    history.log(Event.Topic.SETTINGS, f"Restarted failed jobs: {count}", admin)
    return count


def _leased(job: Job) -> QuerySet[Job]:
    return Job.objects.filter(pk=job.pk, lease=job.lease)


def _after(seconds: float | None) -> datetime | None:
    return None if seconds is None else timezone.now() + timedelta(seconds=seconds)
