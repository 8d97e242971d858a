"""Erasing what a surface has kept for long enough."""

from reviewqueue.actions import erasure, history, jobs
from reviewqueue.models import Event, Job, RefusedRecord, Surface, Upload
from reviewqueue.queries.erasure import expired, kept_since

JOB = "retention"
REQUESTS_A_ROUND = 5_000
_REQUESTS_AT_ONCE = 100  # One transaction: short, because reviewers wait behind it on SQLite.


def schedule(surface: Surface) -> None:
    """Call inside the transaction that changes the surface's `retention_days`."""
    surface.jobs.filter(kind=JOB).delete()
    if surface.retention_days:
        jobs.enqueue(JOB, Job.Lane.INTAKE, {"surface_id": surface.pk}, surface=surface)


def erase_expired(surface: Surface) -> int:
    """One round. Returns how many requests it erased; call it again until that is none."""
    if not (days := surface.retention_days):
        return 0
    since = kept_since(days)
    found = expired(surface, since).values_list("request_key", flat=True)
    request_keys = list(set(found[:REQUESTS_A_ROUND]))
    # A file has no surface until it is read, so the shortest retention covers them all.
    files = Upload.objects.filter(created_at__lt=since)
    refusals = RefusedRecord.objects.filter(upload__in=files).exclude(line=b"")
    waiting = files.filter(state=Upload.State.PREVIEW)
    if not (request_keys or refusals.exists() or waiting.exists()):
        return 0
    history.log(  # First, so that a round which is cut short is in the log too.
        Event.Topic.ERASURE,
        f"Erasing what is older than {since:%Y-%m-%d}, as {surface} keeps evidence for {days} "
        f"days. Requests: {len(request_keys):,}, refused records: {refusals.count():,}, "
        f"files: {waiting.count():,}",
        None,
        surface=surface,
    )
    for start in range(0, len(request_keys), _REQUESTS_AT_ONCE):
        erasure.blank_requests([surface.pk], request_keys[start : start + _REQUESTS_AT_ONCE])
    erasure.blank_refusals(refusals)
    waiting.delete()
    erasure.empty_write_ahead_log()
    return len(request_keys)
