"""Jobs on Celery. A message names only a lane; the database says what is owed."""

from typing import Any

from celery.signals import worker_ready
from django.db import connection

from reviewqueue import wakeups
from reviewqueue.actions import jobs, judges
from reviewqueue.celery import app
from reviewqueue.jobs.runner import outlasting_the_database, run_next
from reviewqueue.models import Job


@app.task(name="reviewqueue.run")
@outlasting_the_database()
def run(lane: str) -> None:
    if run_next(lane):
        wakeups.send(lane)


@app.task(name="reviewqueue.sweep")
@outlasting_the_database()
def sweep() -> None:
    """Covers lost wake-ups, ended leases and jobs that have waited long enough."""
    for lane in Job.Lane:
        if count := jobs.due(lane)[: wakeups.MOST_AT_ONCE].count():
            wakeups.send(lane, count)


@worker_ready.connect
def resume(**kwargs: Any) -> None:
    with outlasting_the_database():
        judges.resume_all()
    sweep()
    connection.close()
