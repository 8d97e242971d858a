"""Keeping the queue in order as decisions are made and time passes."""

from collections.abc import Callable

from reviewqueue.actions import ordering, review_times
from reviewqueue.jobs.waiting import WaitError
from reviewqueue.models import Surface

_REST_SECONDS = 300


def fit_order(surface_id: int) -> None:
    ordering.fit(Surface.objects.get(pk=surface_id))


def apply_review_times(surface_id: int) -> None:
    """Mark overdue entries and set old ones aside.

    The job never finishes while the surface has either time set.
    """
    surface = Surface.objects.get(pk=surface_id)
    if review_times.has_times(surface):
        review_times.apply(surface)
        raise WaitError(_REST_SECONDS)


HANDLERS: dict[str, Callable[..., None]] = {
    ordering.JOB: fit_order,
    review_times.JOB: apply_review_times,
}
