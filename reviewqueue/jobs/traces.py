import time
from collections.abc import Callable
from datetime import UTC, datetime

from django.utils import timezone

from reviewqueue.actions import spans, traces
from reviewqueue.jobs.waiting import WaitError

_TURN_SECONDS = 5  # Then the lane's other jobs have theirs.
_LEAST_REST_SECONDS = 600


def read_traces(due: int) -> None:
    started = time.monotonic()
    while traces.read_some(datetime.fromtimestamp(due, UTC)):
        if time.monotonic() - started > _TURN_SECONDS:
            raise WaitError(0)


def forget_traces() -> None:
    """Remove old traces. The job never finishes, so no trace can arrive just as it does."""
    due = traces.forget_old() or timezone.now() + spans.KEPT
    raise WaitError(max((due - timezone.now()).total_seconds(), _LEAST_REST_SECONDS))


HANDLERS: dict[str, Callable[..., None]] = {
    spans.READING_JOB: read_traces,
    spans.FORGETTING_JOB: forget_traces,
}
