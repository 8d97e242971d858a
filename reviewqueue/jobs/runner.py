"""Running one job. The embedded threads and the Celery task both call `run_next`."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from django.conf import settings
from django.db import Error as DatabaseError
from django.db import connection, transaction

from reviewqueue.actions import jobs
from reviewqueue.jobs.handlers import HANDLERS, ON_GIVING_UP
from reviewqueue.jobs.waiting import WaitError, is_outage
from reviewqueue.models import Job

logger = logging.getLogger(__name__)

_OUTAGE_SECONDS = 10
# A job that kills the process takes its neighbours along. Those that have died twice run one at a
# time, so that only the culprit uses up its attempts.
_quarantine = threading.Lock()


def run_next(lane: str) -> bool:
    """Run the lane's next due job, if there is one."""
    if job := jobs.lease_next(lane):
        _run(job)
    elif jobs.quarantined(lane).exists() and _quarantine.acquire(blocking=False):
        try:
            if job := jobs.lease_next(lane, from_quarantine=True):
                _run(job)
        finally:
            _quarantine.release()
    return job is not None


@contextmanager
def outlasting_the_database() -> Iterator[None]:
    """Log a database error and go on.

    Whatever was under way stays owed, so a worker only has to try again later.
    """
    try:
        yield
    except DatabaseError as error:
        logger.warning("Jobs are waiting for the database: %s", error)
        connection.close()


def _run(job: Job) -> None:
    if job.attempts > jobs.MAX_ATTEMPTS:
        logger.error("Gave up the %s, whose worker died each time", job)
        _fail(job, "Its worker died each time.")
        return
    try:
        with _kept_leased(job):
            HANDLERS[job.kind](**job.arguments)
    except WaitError as wait:
        jobs.postpone(job, wait.seconds)
    except Exception as error:
        if is_outage(error):
            logger.warning("The %s is waiting for the database: %s", job, error)
            if not connection.in_atomic_block:
                connection.close()
            jobs.postpone(job, min(_OUTAGE_SECONDS, settings.LEASE_SECONDS))
        else:
            logger.exception("The %s failed", job)
            _fail(job, type(error).__name__)
    else:
        jobs.finish(job)


@transaction.atomic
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
