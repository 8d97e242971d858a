from typing import Any, Literal

from django.http import HttpRequest
from ninja import Query, Router, Status
from pydantic import BaseModel, Field

from reviewqueue.actions import second_looks as actions
from reviewqueue.actions import settling
from reviewqueue.api.auth import caller
from reviewqueue.api.common import Cursor, Page, PathId, page_of, problems
from reviewqueue.api.team import DECIDE, MANAGE, READ, Note
from reviewqueue.models import SecondLook
from reviewqueue.queries import exports, queue, second_looks

router = Router(tags=["second looks"])

# The model's enum would take the name "State" from the causes in the OpenAPI schema.
LookState = Literal["waiting", "agreed", "differs", "upheld", "overturned", "withdrawn"]
_EVIDENCE = ("claim", "passage", "quote", "question", "answer", "prompt", "reason", "surface")


class Look(BaseModel):
    id: int
    entry: int
    decision: int
    origin: SecondLook.Origin
    state: LookState
    first_reviewer: str
    first_outcome: str
    second_reviewer: str | None
    second_outcome: str | None
    note: str | None
    settled_by: str | None


class BlindLook(BaseModel):
    id: int
    surface: str
    reason: str
    claim: str | None
    passage: str | None
    quote: str | None
    question: str | None
    answer: str | None
    prompt: Any


class Request(Note):
    dispute: bool = Field(False, description="You disagree, as `note` says. An owner settles it")


class Opinion(Note):
    outcome: Literal["accept", "repair", "escalate"] | None = Field(description="Null passes it on")


class Ruling(Note):
    ruling: Literal["uphold", "accept", "drop", "uncite", "reopen"]


@router.get("/second-looks", auth=READ, response={200: Page[Look], **problems()})
def list_second_looks(
    request: HttpRequest, at: Query[Cursor], state: LookState | None = None
) -> dict[str, Any]:
    looks = second_looks.listed(caller(request))
    return page_of(looks.filter(state=state) if state else looks, at, lambda page: map(_look, page))


@router.post(
    "/decisions/{id}/second-look", auth=DECIDE, response={201: Look, **problems(404, 409, 413)}
)
def question_decision(request: HttpRequest, id: PathId, body: Request) -> Status[Any]:
    """Ask for a second look at a decision, or dispute it."""
    user = caller(request)
    decision = queue.decision_for(user, id)
    look = (
        actions.dispute(decision, user, body.note) if body.dispute else actions.ask(decision, user)
    )
    return Status(201, _look(look))


@router.post("/second-looks/next", auth=DECIDE, response={200: BlindLook, 204: None, **problems()})
def take_second_look(request: HttpRequest) -> Any:
    """Take a second look. No route tells you that entry's decisions until you answer or pass."""
    if not (look := actions.take_next(caller(request))):
        return Status(204, None)
    record = next(exports.entry_rows([look.entry]))
    return {"id": look.pk, **{name: record[name] for name in _EVIDENCE}}


@router.post(
    "/second-looks/{id}/opinion", auth=DECIDE, response={200: Look, **problems(404, 409, 413)}
)
def give_opinion(request: HttpRequest, id: PathId, body: Opinion) -> dict[str, Any]:
    look = second_looks.look_for(caller(request), id)
    actions.give_opinion(look, caller(request), body.outcome, body.note)
    return _look(look)


@router.post(
    "/second-looks/{id}/settle", auth=MANAGE, response={200: Look, **problems(404, 409, 413)}
)
def settle(request: HttpRequest, id: PathId, body: Ruling) -> dict[str, Any]:
    """Settle a second look.

    Any ruling but `uphold` undoes the first decision, and makes yours in its place.
    """
    look = second_looks.look_for(caller(request), id)
    settling.settle(look, caller(request), body.ruling, body.note)
    return _look(look)


def _look(look: SecondLook) -> dict[str, Any]:
    return {
        "id": look.pk,
        "entry": look.entry_id,
        "decision": look.decision_id,
        "origin": look.origin,
        "state": look.state,
        "first_reviewer": look.decision.reviewer.username,
        "first_outcome": look.decision.outcome,
        "second_reviewer": look.reviewer and look.reviewer.username,
        "second_outcome": look.outcome or None,
        "note": look.note or None,
        "settled_by": look.settled_by and look.settled_by.username,
    }
