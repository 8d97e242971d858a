"""Sending deliveries. Endpoints take short turns, so that none keeps the others waiting."""

import time
from collections.abc import Callable

from django.utils import timezone

from reviewqueue.actions import deliveries, webhooks
from reviewqueue.jobs.waiting import WaitError
from reviewqueue.models.webhooks import Delivery, Endpoint
from reviewqueue.outbound import messages, sending

TURN_SECONDS: float = 1
_BUSY_PAUSE_SECONDS = 1


def deliver(endpoint_id: int) -> None:
    """Send an endpoint's deliveries. The job stays owed for as long as one is left."""
    deliveries.absorb_jobs(endpoint_id)
    if not (endpoint := Endpoint.objects.filter(pk=endpoint_id).first()):
        return
    with deliveries.turn_at(endpoint_id) as is_ours:
        if not is_ours:
            raise WaitError(_BUSY_PAUSE_SECONDS)
        deliveries.prune(endpoint)
        ends = time.monotonic() + TURN_SECONDS
        while _send_next(endpoint_id):
            if time.monotonic() >= ends:
                raise WaitError(0)


def _send_next(endpoint_id: int) -> bool:
    """Reads the endpoint anew each time, since an admin may have changed or removed it."""
    endpoint = Endpoint.objects.filter(pk=endpoint_id).first()
    if not endpoint or not (delivery := deliveries.waiting_for(endpoint).first()):
        return False
    if not endpoint.enabled:
        deliveries.abandon(endpoint)
        return False
    early = max(delivery.due_at, endpoint.resting_until) - timezone.now()
    if early.total_seconds() > 0:
        raise WaitError(early.total_seconds())
    deliveries.gather(delivery, endpoint)
    deliveries.note_attempt(delivery, endpoint, _post(delivery, endpoint))
    return True


def _post(delivery: Delivery, endpoint: Endpoint) -> sending.Reply:
    body = messages.body_of(delivery, endpoint)
    return sending.post(endpoint.url, body.encode(), messages.headers_of(delivery, endpoint, body))


HANDLERS: dict[str, Callable[..., None]] = {
    "announce": webhooks.announce_statuses,
    "deliver": deliver,
}
