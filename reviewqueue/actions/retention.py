"""Erasing what a surface has kept for long enough."""

from functools import partial

from reviewqueue.actions import erasure, history, jobs, stepwise, strays, traces
from reviewqueue.models import Event, Job, Surface
from reviewqueue.queries.erasure import in_words
from reviewqueue.queries.retention import expired

JOB = "retention"
REQUESTS_A_ROUND = 5_000


def schedule(surface: Surface) -> None:
    """Call inside the transaction that changes the surface's `retention_days`."""
    surface.jobs.filter(kind=JOB).delete()
    if surface.retention_days:
        jobs.enqueue(JOB, Job.Lane.INTAKE, {"surface_id": surface.pk}, surface=surface)


def erase_expired(surface: Surface) -> int:
    """Erase one round of expired requests and count them. Call it again until there are none."""
    if not (days := surface.retention_days):
        return 0
    old = expired(surface, days)
    request_keys = list(old.request_keys[:REQUESTS_A_ROUND])
    if not (request_keys or any(old.waiting.values())):
        return 0
    history.log(  # First, so that a round which is cut short is in the log too.
        Event.Topic.ERASURE,
        f"Erasing what is older than {old.since:%Y-%m-%d}, as {surface} keeps evidence for {days} "
        f"days: {in_words({'requests': len(request_keys), **old.waiting})}",
        None,
        surface=surface,
    )
    stepwise.write(request_keys, partial(erasure.blank_requests, [surface.pk]))
    strays.remove(old.strays)
    traces.erase(old.traces)
    old.feedback.delete()
    erasure.empty_write_ahead_log()
    return len(request_keys)
