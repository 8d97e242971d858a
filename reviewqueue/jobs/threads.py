"""Jobs on a few threads of this process, which need no broker."""

import logging
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from django.db import connection

from reviewqueue import wakeups
from reviewqueue.actions import judges
from reviewqueue.jobs.runner import outlasting_the_database, run_next
from reviewqueue.models import Job

logger = logging.getLogger(__name__)

THREADS = {Job.Lane.QUICK: 1, Job.Lane.INTAKE: 1, Job.Lane.JUDGE: 3, Job.Lane.OUTBOUND: 1}
_POLL_SECONDS = 1  # Another process, such as `import`, cannot ring this one's bell.
_GRACE_SECONDS = 5


@contextmanager
def running() -> Iterator[None]:
    with outlasting_the_database():  # On a full disk, pages can still be read.
        judges.resume_all()
    with serving(THREADS):
        yield


@contextmanager
def serving(counts: Mapping[Job.Lane, int]) -> Iterator[None]:
    stop = threading.Event()
    threads = [
        threading.Thread(target=_work, args=(lane, stop), name=f"jobs-{lane}", daemon=True)
        for lane, count in counts.items()
        for _ in range(count)
    ]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        stop.set()
        for lane in counts:
            wakeups.bells[lane].set()
        # A job that takes longer is picked up again when its lease ends.
        deadline = time.monotonic() + _GRACE_SECONDS
        for thread in threads:
            thread.join(max(0, deadline - time.monotonic()))


def _work(lane: str, stop: threading.Event) -> None:
    bell = wakeups.bells[lane]
    while not stop.is_set():
        try:
            with outlasting_the_database():
                if run_next(lane):
                    continue
        except Exception:  # Nothing would start this thread again.
            logger.exception("Running a job in the %s lane failed", lane)
        if bell.wait(_POLL_SECONDS) and not stop.is_set():
            bell.clear()
    connection.close()
