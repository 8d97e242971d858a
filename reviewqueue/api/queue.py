from typing import Any

from django.http import HttpRequest, HttpResponse
from ninja import Body, Query, Router, Status

from reviewqueue.actions import holds, repeats, setting_aside, undo
from reviewqueue.api import shapes
from reviewqueue.api.auth import TokenAuth, caller
from reviewqueue.api.common import Cursor, Page, PathId, page_of, problems
from reviewqueue.models import Entry
from reviewqueue.queries import exports, feedback, queue
from reviewqueue.queries import repeats as repeated
from reviewqueue.queries.filters import EntryFilter
from reviewqueue.roles import Right

READ, DECIDE = TokenAuth(Right.READ), TokenAuth(Right.DECIDE)
MANAGE = TokenAuth(Right.MANAGE_CAUSES)

router = Router(tags=["queue"])


@router.get("/queue", auth=READ, response={200: shapes.Queue, **problems()})
def get_queue(request: HttpRequest, wanted: Query[EntryFilter]) -> dict[str, Any]:
    """Return the open entries, counted by reason."""
    rows = [
        {
            "reason": group.about.code,
            "family": group.about.family,
            "title": group.about.title,
            "meaning": group.about.meaning,
            "usual_fix": group.about.usual_fix,
            "owner": group.owner and group.owner.username,
            "open": group.open,
            "held": group.held,
            "oldest": exports.moment(group.oldest),
            "recent": group.recent,
            "earlier": group.earlier,
        }
        for group in queue.groups(caller(request), wanted)
    ]
    return {"open": sum(group["open"] for group in rows), "groups": rows}


@router.post(
    "/queue/next",
    auth=DECIDE,
    response={200: shapes.NextEntry, 204: None, **problems(413)},
    exclude_unset=True,
)
def take_next(request: HttpRequest, wanted: Body[shapes.NextRequest | None] = None) -> Any:
    """Reserve the next entry. With none free, `Held-By-Others` counts those that others have."""
    wanted = wanted or shapes.NextRequest()
    if entry := holds.take_next(caller(request), wanted, wanted.order):
        row = next(exports.entry_rows([entry]))
        is_asked = "order" in wanted.model_fields_set
        return row | {"repeats": repeated.stood_for(entry)} if is_asked else row
    held = queue.held_by_others(caller(request), wanted).total()
    return HttpResponse(status=204, headers={"Held-By-Others": str(held)})


@router.post("/queue/set-aside", auth=MANAGE, response={200: shapes.Changed, **problems(413)})
def set_aside(request: HttpRequest, body: shapes.SetAsideRequest) -> dict[str, int]:
    """Take the open entries that fit the filter out of the queue, undecided."""
    entries = body.filter.entries(caller(request))
    return {"changed": setting_aside.set_aside(entries, caller(request), body.note)}


@router.post("/queue/reopen", auth=MANAGE, response={200: shapes.Changed, **problems(413)})
def bring_back(request: HttpRequest, body: shapes.ReopenRequest) -> dict[str, int]:
    """Reopen the entries that were set aside and fit the filter."""
    entries = body.filter.but(status="set_aside").entries(caller(request))
    return {"changed": setting_aside.bring_back(entries, caller(request))}


@router.post(
    "/entries/{id}/reopen", auth=DECIDE, response={200: shapes.ListedEntry, **problems(404, 409)}
)
def reopen_entry(request: HttpRequest, id: PathId) -> dict[str, Any]:
    """Reopen an entry that was set aside, or that closed on a remembered accept."""
    setting_aside.reopen(queue.entry_for(caller(request), id), caller(request))
    return _listed(queue.entry_for(caller(request), id))


@router.get("/entries", auth=READ, response={200: Page[shapes.ListedEntry], **problems()})
def list_entries(
    request: HttpRequest, wanted: Query[EntryFilter], at: Query[Cursor]
) -> dict[str, Any]:
    entries = wanted.entries(caller(request)).prefetch_related("surface", "holder", "assignee")
    return page_of(entries, at, lambda page: map(_listed, page))


@router.get("/entries/{id}", auth=READ, response={200: shapes.WholeEntry, **problems(404, 409)})
def get_entry(request: HttpRequest, id: PathId) -> dict[str, Any]:
    entry = queue.entry_for(caller(request), id)
    given = feedback.of_answer(entry.answer)
    return {
        **_listed(entry),
        **next(exports.entry_rows([entry])),
        "created_at": exports.moment(entry.given_at),
        "suspect_detail": entry.suspect_detail or None,
        "repeats": repeated.stood_for(entry),
        "remembered": entry.was_remembered,
        "set_aside_because": entry.set_aside_because or None,
        "feedback": given and {"rating": given.rating, "comment": given.comment or None},
        "history": [exports.decision_row(decision) for decision in queue.history_of(entry)],
    }


@router.post(
    "/entries/{id}/decision",
    auth=DECIDE,
    response={201: shapes.NewDecision, **problems(404, 409, 413)},
)
def decide(request: HttpRequest, id: PathId, body: shapes.DecisionRequest) -> Status[Any]:
    """Decide an entry. The answer is 409 when somebody else has reserved or decided it."""
    entry = queue.entry_for(caller(request), id)
    made = repeats.decide(entry, caller(request), body.choice)
    also = repeated.copies_of([made.pk]).get(made.pk, 0) if body.with_repeats else 0
    return Status(201, exports.new_decision_row(made) | {"entries": 1 + also})


@router.post(
    "/decisions/{id}/undo", auth=DECIDE, response={200: shapes.Decision, **problems(404, 409)}
)
def undo_decision(request: HttpRequest, id: PathId) -> dict[str, Any]:
    """Returns the reversal. A bulk decision, or one with repeats, is undone as a whole."""
    reversals = undo.undo(queue.decision_for(caller(request), id), caller(request))
    return exports.decision_row(next((r for r in reversals if r.reverses_id == id), reversals[0]))


def _listed(entry: Entry) -> dict[str, Any]:
    return {
        "id": entry.pk,
        "state": entry.state,
        "reason": entry.reason,
        "surface": entry.surface.name,
        "request_id": entry.request_id,
        "created_at": exports.moment(entry.given_at),
        "dated": entry.dated,
        "claim": entry.excerpt,
        "chunk_id": entry.chunk_id or None,
        "model": entry.model or None,
        "producing_agent": entry.producing_agent or None,
        "suspect": entry.suspect or None,
        "supported_together": entry.supported_together,
        "cause": entry.cause_id,
        "decision": entry.decision_id,
        "assignee": entry.assignee.username if entry.is_open and entry.assignee else None,
        "held_by": entry.holder.username if entry.is_held and entry.holder else None,
    }
