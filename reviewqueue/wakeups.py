"""Telling workers that a job is due. A lost wake-up only delays it until the next sweep."""

import logging
import threading
import time
from collections import defaultdict

from django.conf import settings

from reviewqueue.lanes import LANES as LANES  # Also released from here.
from reviewqueue.lanes import queue_of

logger = logging.getLogger(__name__)

MOST_AT_ONCE = 16  # Each wake-up sends another after its job, so a few keep a pool busy.
_QUIET_SECONDS = 10

bells: dict[str, threading.Event] = defaultdict(threading.Event)
_quiet_until = 0.0


def send(lane: str, jobs: int = 1) -> None:
    bells[lane].set()
    if settings.CELERY_BROKER_URL:
        _publish(lane, min(jobs, MOST_AT_ONCE))


def _publish(lane: str, count: int) -> None:
    # Imported here, so that an embedded install never loads Celery.
    from kombu.exceptions import OperationalError

    from reviewqueue.celery import app

    global _quiet_until
    if time.monotonic() < _quiet_until:
        return
    try:
        for _ in range(count):
            app.send_task(
                "reviewqueue.run", [str(lane)], queue=queue_of(lane), expires=60, retry=False
            )
    except (OperationalError, OSError) as error:
        _quiet_until = time.monotonic() + _QUIET_SECONDS  # Requests must not wait on a dead broker.
        logger.warning(
            "The broker did not take a wake-up (%s); the job is kept", type(error).__name__
        )
