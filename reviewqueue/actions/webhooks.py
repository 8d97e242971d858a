"""Telling endpoints what happened. Each `announce_` hook runs in its caller's transaction."""

from collections.abc import Iterable, Sequence

from django.db import transaction

from citations.records import Kind
from reviewqueue import locks
from reviewqueue.actions import deliveries, jobs
from reviewqueue.models import Answer, Cause, Decision, Entry, Job
from reviewqueue.models.webhooks import Announced, Endpoint, EventType
from reviewqueue.outbound import events
from reviewqueue.outbound.events import News
from reviewqueue.queries.fetching import fetch
from reviewqueue.queries.standing import Standing, standings_of
from reviewqueue.queries.statuses import AnswerStatus

_ABOUT_STATUSES = {EventType.CLAIM_CHECKED, EventType.ANSWER_RELEASED}


def announce_claims(standings: Sequence[Standing]) -> None:
    """Tell webhooks of answers that have arrived or gained verdicts."""
    announce_requests([standing.answer for standing in standings])


def announce_requests(changed: Sequence[Answer | Entry]) -> None:
    """Tell webhooks that these requests may have changed status."""
    if changed:
        _owe_statuses(_listening(), changed)


def announce_decisions(decisions: Sequence[Decision]) -> None:
    """Tell webhooks of new decisions and reversals."""
    if not decisions or not (endpoints := _listening()):
        return
    stored = Decision.objects.filter(pk__in=[decision.pk for decision in decisions])
    made = list(stored.select_related("entry", "surface", "reviewer", "reverses").order_by("pk"))
    _tell(endpoints, [events.of_decision(decision) for decision in made])
    _owe_statuses(endpoints, (decision.entry for decision in made))


def announce_cause(cause: Cause, event: str) -> None:
    """Tell webhooks of a cause. `event` is "assigned" or "regressed"."""
    event_type = EventType(f"cause.{event}")
    endpoints = [
        endpoint
        for endpoint in _listening()
        if event_type in endpoint.events
        if not endpoint.surface_ids
        or cause.entries.filter(surface__in=endpoint.surface_ids).exists()
    ]
    if endpoints:
        deliveries.owe(dict.fromkeys(endpoints, (events.of_cause(cause, event_type),)))


@transaction.atomic
def announce_statuses(request_keys: Sequence[int]) -> None:
    """Send what has changed in these requests' logged answers since they were last announced."""
    locks.lock_requests(request_keys)
    logged = Answer.objects.filter(request_key__in=request_keys, kind=Kind.ANSWER, erased_at=None)
    ids = list(logged.values_list("pk", flat=True))
    told = Announced.objects.in_bulk(ids)
    news: list[News] = []
    rows = []
    for standing in standings_of(ids):
        status, answer = AnswerStatus([standing]), standing.answer
        now = Announced(
            answer=answer,
            statuses=[claim.status for claim in status.claims],
            released=answer.enforced and not status.hold,
        )
        news += events.of_answer(status, told.get(answer.pk, Announced()), now)
        rows.append(now)
    Announced.objects.bulk_create(
        rows,
        update_conflicts=True,
        unique_fields=["answer"],
        update_fields=["statuses", "released"],
    )
    _tell(_listening(), news)


def _listening() -> list[Endpoint]:
    return fetch(Endpoint, "enabled", [True])


def _owe_statuses(endpoints: Sequence[Endpoint], changed: Iterable[Answer | Entry]) -> None:
    """Queue a job that announces statuses, so that intake and reviewers do not wait for it."""
    interested = [one for one in endpoints if _ABOUT_STATUSES.intersection(one.events)]
    keys = {row.request_key for row in changed if any(e.covers(row.surface_id) for e in interested)}
    if keys:
        jobs.enqueue("announce", Job.Lane.OUTBOUND, {"request_keys": sorted(keys)})


def _tell(endpoints: Sequence[Endpoint], news: Sequence[News]) -> None:
    deliveries.owe({to: [one for one in news if _wants(to, one)] for to in endpoints})


def _wants(endpoint: Endpoint, news: News) -> bool:
    return news.event in endpoint.events and endpoint.covers(news.surface_id or 0)
