"""The life of a delivery: owed, tried, and in the end forgotten."""

import random
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from reviewqueue.actions import history, jobs
from reviewqueue.models import Event, Job
from reviewqueue.models.webhooks import TEST_EVENT, Delivery, Endpoint
from reviewqueue.outbound import messages, slack
from reviewqueue.outbound.events import News
from reviewqueue.outbound.sending import Reply

_MINUTE, _HOUR = 60, 3_600
RETRY_SECONDS = (5, _MINUTE, 5 * _MINUTE, 30 * _MINUTE, *(n * _HOUR for n in (2, 5, 10, 20, 24)))
LONGEST_REST_SECONDS = 5 * _MINUTE
SLACK_PAUSE_SECONDS = 10  # What happens meanwhile goes out as one message.
GIVE_UP_AFTER = timedelta(days=4)
KEEP_FOR = timedelta(days=30)
_BUSY_FOR = timedelta(seconds=45)  # Longer than any turn, in case its worker dies.
_MOST_AT_ONCE = 5_000
_FIRST_IN_LINE = datetime(2000, 1, 1, tzinfo=UTC)

State = Delivery.State


def owe(wanted: Mapping[Endpoint, Sequence[News]]) -> None:
    """Call inside the transaction in which these things happened."""
    wanted = {endpoint: news for endpoint, news in wanted.items() if news}
    now = timezone.now()
    Delivery.objects.bulk_create(
        delivery for endpoint, news in wanted.items() for delivery in _drafts(endpoint, news, now)
    )
    wake(wanted)


def _drafts(endpoint: Endpoint, news: Sequence[News], now: datetime) -> Iterator[Delivery]:
    due_at = _FIRST_IN_LINE if news[0].event == TEST_EVENT else now
    shared = {"endpoint": endpoint, "created_at": now, "due_at": due_at}
    if endpoint.is_slack:
        payload = slack.digest(one.line for one in news)
        yield Delivery(event=_sole(one.event for one in news), payload=payload, **shared)
        return
    for one in news:
        body = {"type": one.event, "timestamp": now.isoformat(), "data": one.data}
        yield Delivery(event=one.event, payload=body, request_key=one.request_key, **shared)


def _sole(events: Iterable[str]) -> str:
    distinct = set(events)
    return distinct.pop() if len(distinct) == 1 else ""


def wake(endpoints: Iterable[Endpoint]) -> None:
    jobs.enqueue_all(
        Job(kind="deliver", lane=Job.Lane.OUTBOUND, arguments={"endpoint_id": endpoint.pk})
        for endpoint in endpoints
    )


def absorb_jobs(endpoint_id: int) -> None:
    """Delete the endpoint's waiting jobs. The running one will see all that they were made for."""
    waiting = Job.objects.filter(lane=Job.Lane.OUTBOUND, due_at__isnull=False, lease=None)
    waiting.filter(kind="deliver", arguments={"endpoint_id": endpoint_id}).delete()


@contextmanager
def turn_at(endpoint_id: int) -> Iterator[bool]:
    """Say whether this worker has the endpoint to itself."""
    endpoint, now = Endpoint.objects.filter(pk=endpoint_id), timezone.now()
    is_ours = bool(endpoint.filter(busy_until__lte=now).update(busy_until=now + _BUSY_FOR))
    try:
        yield is_ours
    finally:
        if is_ours:
            endpoint.filter(busy_until=now + _BUSY_FOR).update(busy_until=now)


def waiting_for(endpoint: Endpoint) -> QuerySet[Delivery]:
    return endpoint.deliveries.filter(state=State.WAITING).order_by("due_at", "pk")


@transaction.atomic
def gather(first: Delivery, endpoint: Endpoint) -> None:
    """Fold a Slack endpoint's other untried messages into this one."""
    if not endpoint.is_slack or first.event == TEST_EVENT:
        return
    untried = waiting_for(endpoint).filter(attempts=0).exclude(event=TEST_EVENT)
    if others := list(untried.exclude(pk=first.pk)[:_MOST_AT_ONCE]):
        first.payload = slack.merge(one.payload for one in (first, *others))
        first.event = _sole(one.event for one in (first, *others))
        Delivery.objects.filter(pk=first.pk).update(payload=first.payload, event=first.event)
        Delivery.objects.filter(pk__in=[one.pk for one in others]).delete()


@transaction.atomic
def note_attempt(delivery: Delivery, endpoint: Endpoint, reply: Reply) -> None:
    """Record an attempt to deliver.

    A failure also rests the endpoint, so that a dead one is not tried once per delivery.
    """
    now = timezone.now()
    failures = 0 if reply.is_success else endpoint.failures + 1
    rest = min(2 ** min(failures, 20) - 1, LONGEST_REST_SECONDS)
    asked = min(reply.retry_after or 0, _HOUR) if failures else 0
    pause = max(rest, asked, SLACK_PAUSE_SECONDS if endpoint.is_slack else 0)
    # An admin may have given it another address while this attempt was under way.
    unchanged = Endpoint.objects.filter(pk=endpoint.pk, url=endpoint.url)
    unchanged.update(failures=failures, resting_until=now + timedelta(seconds=pause))
    state, delay = _next_step(delivery, reply)
    Delivery.objects.filter(pk=delivery.pk).update(
        state=state,
        due_at=now + timedelta(seconds=delay),
        attempts=F("attempts") + 1,
        tried_at=now,
        result=messages.result_of(reply, endpoint),
    )
    if reply.status == 410 and unchanged.update(enabled=False, gone=True):
        abandon(endpoint)
        history.log(Event.Topic.SETTINGS, f"Turned off the webhook {endpoint}: it is gone", None)


def _next_step(delivery: Delivery, reply: Reply) -> tuple[str, float]:
    if reply.is_success:
        return State.DELIVERED, 0
    is_last = delivery.attempts >= len(RETRY_SECONDS) or delivery.event == TEST_EVENT
    if is_last or reply.status == 410:
        return State.FAILED, 0
    return State.WAITING, RETRY_SECONDS[delivery.attempts] * random.uniform(0.9, 1.1)


def abandon(endpoint: Endpoint) -> None:
    waiting_for(endpoint).update(state=State.FAILED, result="The endpoint was turned off.")


def prune(endpoint: Endpoint) -> None:
    """Gives up on this endpoint's overdue deliveries, and forgets everybody's old ones."""
    now = timezone.now()
    overdue = waiting_for(endpoint).filter(due_at__lt=now - GIVE_UP_AFTER).exclude(event=TEST_EVENT)
    if overdue.exists():
        overdue.update(state=State.FAILED, result="It waited too long behind other deliveries.")
    old = Delivery.objects.filter(created_at__lt=now - KEEP_FOR).exclude(state=State.WAITING)
    if ids := list(old.values_list("pk", flat=True)[:_MOST_AT_ONCE]):
        Delivery.objects.filter(pk__in=ids).delete()


def forget(request_keys: Iterable[int]) -> None:
    """Erase the deliveries about these requests, since they name the request id."""
    Delivery.objects.filter(request_key__in=list(request_keys)).delete()
