"""A judge's state: waiting out an outage, pausing, resuming and testing."""

import logging
from typing import Any

from django.db import transaction
from django.utils import timezone

from judges.base import JudgeError, JudgeUnavailableError, Version
from reviewqueue.actions import history, jobs
from reviewqueue.models import Event, Job, JudgeState, JudgeVersion, User
from reviewqueue.queries.judges import jobs_of, version_key
from reviewqueue.roles import Right

logger = logging.getLogger(__name__)

Status = JudgeState.Status
_LONGEST_BACKOFF = 60
_LONGEST_RETRY_AFTER = 3_600


def version_row(version: Version) -> JudgeVersion:
    yes, partial = version.thresholds or (None, None)
    row, _ = JudgeVersion.objects.get_or_create(
        key=version_key(version),
        defaults={
            "name": version.name,
            "model": version.model,
            "prompt_version": version.prompt_version,
            "yes_threshold": yes,
            "partial_threshold": partial,
        },
    )
    return row


@transaction.atomic
def note_trouble(name: str, error: JudgeError) -> float | None:
    """Hold back this judge's jobs, and return for how long; None is until it is resumed."""
    state, _ = JudgeState.objects.select_for_update().get_or_create(name=name)
    status, wait = Status.PAUSED, None
    if isinstance(error, JudgeUnavailableError):
        backoff = min(2.0 ** min(state.failures + 1, 10), _LONGEST_BACKOFF)
        status = Status.UNAVAILABLE
        wait = max(backoff, min(error.retry_after or 0, _LONGEST_RETRY_AFTER))
    if state.status != status:
        state.changed_at = timezone.now()
        logger.warning("The judge %s is %s: %s", name, status, error)
    state.status, state.message = status, str(error)
    state.failures += 1
    state.save()
    jobs.postpone_all(jobs_of(name), wait)
    return wait


def note_working(name: str) -> None:
    state, _ = JudgeState.objects.get_or_create(name=name)
    if state.status != Status.WORKING or state.failures:
        _resume(name)


@transaction.atomic
def _resume(name: str) -> None:
    JudgeState.objects.filter(name=name).update(
        status=Status.WORKING, message="", failures=0, changed_at=timezone.now()
    )
    jobs.release(jobs_of(name))


@transaction.atomic
def resume_all() -> None:
    """Resume the paused judges when a worker starts, since its keys may be new."""
    JudgeState.objects.exclude(status=Status.WORKING).delete()
    jobs.release(Job.objects.filter(lane=Job.Lane.JUDGE))


@transaction.atomic
def ask_for_test(name: str, admin: User) -> None:
    """Have a judge tested, and resumed if it passes.

    The test is a job, because the workers hold the keys and the model.
    """
    admin.require(Right.ADMINISTER)
    JudgeState.objects.update_or_create(
        name=name, defaults={"test_asked_at": timezone.now(), "test_result": None}
    )
    jobs.enqueue("test_judge", Job.Lane.QUICK, {"name": name})
    history.log(Event.Topic.SETTINGS, f"Tested the judge {name}", admin)


def note_test(name: str, result: dict[str, Any]) -> None:
    JudgeState.objects.filter(name=name).update(test_result=result)
