"""Running one job. The embedded threads and the Celery task both call `run_next`."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from django.conf import settings
from django.db import DatabaseError, connection

from reviewqueue.actions import jobs
from reviewqueue.jobs.handlers import HANDLERS, ON_GIVING_UP
from reviewqueue.jobs.waiting import WaitError
from reviewqueue.models import Job

logger = logging.getLogger(__name__)


def run_next(lane: str) -> bool:
    """Run the lane's next due job, if there is one."""
    job = jobs.lease_next(lane)
    if job is None:
        return False
    if job.attempts > jobs.MAX_ATTEMPTS:
        _fail(job, "Its worker died each time.")
        return True
    try:
        with _kept_leased(job):
            HANDLERS[job.kind](**job.arguments)
    except WaitError as wait:
        jobs.postpone(job, wait.seconds)
    except Exception as error:
        logger.exception("The %s failed", job)
        _fail(job, type(error).__name__)
    else:
        jobs.finish(job)
    return True


def _fail(job: Job, error: str) -> None:
    if jobs.fail(job, error) and job.kind in ON_GIVING_UP:
        ON_GIVING_UP[job.kind](**job.arguments)


@contextmanager
def _kept_leased(job: Job) -> Iterator[None]:
    done = threading.Event()

    def renew() -> None:
        while not done.wait(settings.LEASE_SECONDS / 3):
            with suppress(DatabaseError):  # At worst the job runs twice.
                jobs.renew(job)
            connection.close()

    threading.Thread(target=renew, daemon=True).start()
    try:
        yield
    finally:
        done.set()
