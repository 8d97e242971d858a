"""Waiting for verdicts inside a request, without taking the threads that serve reviewers."""

import threading
import time

from django.conf import settings

from reviewqueue.queries import answers
from reviewqueue.queries.statuses import AnswerStatus

LONGEST_WAIT_SECONDS = 30
_FIRST_PAUSE, _LONGEST_PAUSE = 0.05, 0.5

_places = threading.BoundedSemaphore(settings.WEB_THREADS // 2)


def status_after(request_key: int, seconds: float) -> AnswerStatus:
    """Returns once nothing is pending or the time is up; at once if too many are waiting."""
    if not seconds or not _places.acquire(blocking=False):
        return answers.status_of(request_key)
    try:
        return _poll(request_key, time.monotonic() + min(seconds, LONGEST_WAIT_SECONDS))
    finally:
        _places.release()


def _poll(request_key: int, deadline: float) -> AnswerStatus:
    seen, pause = None, _FIRST_PAUSE
    while (left := deadline - time.monotonic()) > 0:
        if (progress := answers.progress_of(request_key)) != seen:
            seen, status = progress, answers.status_of(request_key)
            if not status.pending:
                return status
        time.sleep(min(pause, left))
        pause = min(pause * 1.3, _LONGEST_PAUSE)
    return answers.status_of(request_key)
