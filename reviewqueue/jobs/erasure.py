from collections.abc import Callable

from reviewqueue.actions import erasure, retention
from reviewqueue.jobs.waiting import WaitError
from reviewqueue.models import Surface

_REST_SECONDS = 3_600
_LOG_RETRY_SECONDS = 15


def apply_retention(surface_id: int) -> None:
    """Erase what has expired, in rounds that take turns with imports.

    The job never finishes while the surface has a retention.
    """
    surface = Surface.objects.get(pk=surface_id)
    if surface.retention_days:
        raise WaitError(0 if retention.erase_expired(surface) else _REST_SECONDS)


def empty_write_ahead_log() -> None:
    if not erasure.try_emptying_log():
        raise WaitError(_LOG_RETRY_SECONDS)


HANDLERS: dict[str, Callable[..., None]] = {
    retention.JOB: apply_retention,
    erasure.LOG_JOB: empty_write_ahead_log,
}
