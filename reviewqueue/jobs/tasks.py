"""Jobs on Celery. A message names only a lane; the database says what is owed."""

from contextlib import ExitStack
from functools import cache
from typing import Any

from celery.signals import worker_process_shutdown, worker_ready, worker_shutdown
from django.db import connection

from reviewqueue import lanes, wakeups
from reviewqueue.actions import jobs, judges
from reviewqueue.celery import app
from reviewqueue.jobs import threads
from reviewqueue.jobs.runner import outlasting_the_database, run_next
from reviewqueue.models import Job

_PROMPT_LANES = (Job.Lane.QUICK, Job.Lane.OUTBOUND)
_until_shutdown = ExitStack()


@app.task(name="reviewqueue.run")
@outlasting_the_database()
def run(lane: str) -> None:
    _serve_prompt_lanes()
    if run_next(lane):
        wakeups.send(lane)


@cache
def _serve_prompt_lanes() -> None:
    """Give a thread of each worker process to the lanes that somebody waits for.

    A slow judge or a long import can hold every process of the pool for minutes.
    """
    taken = app.amqp.queues.consume_from
    counts = {lane: 1 for lane in _PROMPT_LANES if lanes.queue_of(lane) in taken}
    _until_shutdown.enter_context(threads.serving(counts))


@worker_process_shutdown.connect
@worker_shutdown.connect
def stop_threads(**kwargs: Any) -> None:
    _until_shutdown.close()


@app.task(name="reviewqueue.sweep")
@outlasting_the_database()
def sweep() -> None:
    """Wake workers for what is due: after a lost wake-up, an ended lease or a long enough wait."""
    for lane in Job.Lane:
        if count := jobs.due(lane)[: wakeups.MOST_AT_ONCE].count():
            wakeups.send(lane, count)


@worker_ready.connect
def resume(**kwargs: Any) -> None:
    with outlasting_the_database():
        judges.resume_all()
    sweep()
    connection.close()
