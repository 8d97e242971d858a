"""Each event, as data for a program and as a line for people. None holds evidence text."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from django.urls import reverse

from reviewqueue.models import Cause, Decision, Outcome
from reviewqueue.models.webhooks import TEST_EVENT, Announced, EventType
from reviewqueue.outbound.slack import line
from reviewqueue.queries.statuses import AnswerStatus, Status


@dataclass(frozen=True)
class News:
    event: str
    data: dict[str, Any]
    line: str
    surface_id: int | None = None
    request_key: int | None = None


TEST = News(TEST_EVENT, {}, "This is a test message from reviewqueue.")


def of_answer(status: AnswerStatus, before: Announced, now: Announced) -> Iterator[News]:
    answer = status.answer
    about = {"request_id": answer.request_id, "surface": answer.surface.name, "hold": status.hold}
    where = answer.surface_id, answer.request_key
    told = dict(enumerate(before.statuses))
    for claim in status.claims:
        if claim.status not in (Status.PENDING, told.get(claim.index)):
            data = about | {
                "claim_index": claim.index,
                "status": claim.status,
                "reason": claim.reason or None,
            }
            text = f"Claim checked on {answer.surface}: {claim.status.replace('_', ' ')}."
            yield News(EventType.CLAIM_CHECKED, data, line(text), *where)
    if now.released and not before.released:
        text = f"Answer released on {answer.surface}."
        yield News(EventType.ANSWER_RELEASED, about, line(text), *where)


def of_decision(decision: Decision) -> News:
    """Announce a decision. An undo has the `outcome` and `repair` of what it withdraws."""
    entry, made = decision.entry, decision.reverses or decision
    data = {
        "id": decision.pk,
        "entry": entry.pk,
        "request_id": entry.request_id,
        "surface": decision.surface.name,
        "reason": decision.reason,
        "outcome": made.outcome,
        "repair": made.repair or None,
        "cause": made.cause_id,
        "reviewer": decision.reviewer.username,
        "bulk": decision.bulk and str(decision.bulk),
        "reverses": decision.reverses_id,
        "repeat_of": decision.repeat_of_id,
    }
    event = EventType.DECISION_UNDONE if decision.reverses_id else EventType.DECISION_MADE
    return News(event, data, _decision_line(decision), decision.surface_id, entry.request_key)


def _decision_line(decision: Decision) -> str:
    is_undo = decision.outcome == Outcome.UNDO
    did = f"{decision.reviewer} {'reopened' if is_undo else decision.get_outcome_display().lower()}"
    if decision.bulk:
        return line(f"{did} entries on {decision.surface} in bulk.")
    if decision.repeat_of_id:
        return line(f"{did} its repeats too.")
    how = f": {decision.get_repair_display()}" if decision.repair else ""
    text = f"{did} entry {decision.entry} on {decision.surface} ({decision.about.title}){how}."
    return line(text, reverse("entry", args=[decision.entry_id]))


def of_cause(cause: Cause, event: EventType) -> News:
    data = {"id": cause.pk, "kind": cause.kind, "state": cause.state, "owner": cause.owner.username}
    if event == EventType.CAUSE_ASSIGNED:
        text = f"{cause.owner} now owns the cause “{cause}”."
    else:
        text = f"The cause “{cause}”, owned by {cause.owner}, is back after its fix."
    return News(event, {**data, "title": cause.title}, line(text, cause.get_absolute_url()))
