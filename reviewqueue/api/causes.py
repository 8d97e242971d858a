from typing import Any

from django.conf import settings
from django.http import HttpRequest
from django.utils import timezone
from ninja import Query, Router, Status

from reviewqueue.actions import causes
from reviewqueue.actions.proposals import escalate
from reviewqueue.api import cause_shapes as shapes
from reviewqueue.api.auth import TokenAuth, caller
from reviewqueue.api.common import Cursor, Page, PathId, page_of, problems
from reviewqueue.errors import ConflictError, RefusedError
from reviewqueue.models import Cause, User
from reviewqueue.queries.accounts import possible_owners
from reviewqueue.queries.cause_page import overview
from reviewqueue.queries.cause_summary import markdown
from reviewqueue.queries.causes import (
    cause_for,
    cause_to_change,
    counted,
    in_care_of,
    matching,
    version_of,
)
from reviewqueue.queries.exports import moment
from reviewqueue.queries.fixes import Effect, Period
from reviewqueue.queries.proposals import proposals
from reviewqueue.roles import Right

READ, DECIDE, MANAGE = map(TokenAuth, (Right.READ, Right.DECIDE, Right.MANAGE_CAUSES))
_OF_THE_FIX = {
    "fixed_at": "at",
    "fixed_version": "version",
    "total_fix": "total",
    "rate_limit": "rate_limit",
    "weekly_limit": "weekly_limit",
}

router = Router(tags=["causes"])


@router.get("/causes", auth=READ, response={200: Page[shapes.ListedCause], **problems()})
def list_causes(
    request: HttpRequest,
    at: Query[Cursor],
    q: str = "",
    state: Cause.State | None = None,
    mine: bool = False,
) -> dict[str, Any]:
    """List causes.

    Merged causes are left out, and so are withdrawn ones unless `q` or `state` is given.
    """
    user = caller(request)
    found = matching(user, q, state or "")
    found = found.filter(in_care_of(user)) if mine else found
    return page_of(counted(found, user), at, lambda page: map(_listed, page))


@router.post("/causes", auth=MANAGE, response={201: shapes.WholeCause, **problems(413)})
def open_cause(request: HttpRequest, body: shapes.NewCauseRequest) -> Status[Any]:
    owner = _owner(body.owner) if body.owner else None
    cause = causes.open_cause(caller(request), dict(body), owner, body.rules)
    return Status(201, _whole(request, cause))


@router.get("/causes/proposed", auth=READ, response={200: shapes.Proposals, **problems()})
def list_proposals(request: HttpRequest) -> dict[str, Any]:
    """List the proposed causes, largest first."""
    items = [
        {
            **proposal.cause._asdict(),
            "key": proposal.key,
            "rule": proposal.conditions,
            "open": proposal.count,
            "newest_id": proposal.newest_id,
            "since": moment(proposal.since),
        }
        for proposal in proposals(caller(request))
    ]
    return {"items": items}


@router.post(
    "/causes/proposed", auth=DECIDE, response={201: shapes.Escalation, **problems(409, 413)}
)
def escalate_proposal(request: HttpRequest, body: shapes.EscalationRequest) -> Status[Any]:
    """Escalates a proposal's entries as one bulk decision, and gives the cause its rule."""
    cause, result = escalate(caller(request), body.key, body.newest_id)
    counts = {"escalated": result.decided, "skipped": result.skipped}
    return Status(201, {"cause": cause.pk, "decision": result.first and result.first.pk, **counts})


@router.get("/causes/{id}", auth=READ, response={200: shapes.WholeCause, **problems(404)})
def get_cause(request: HttpRequest, id: PathId) -> dict[str, Any]:
    """Return a cause, or the one that it was merged into."""
    return _whole(request, cause_for(caller(request), id))


@router.patch(
    "/causes/{id}", auth=MANAGE, response={200: shapes.WholeCause, **problems(404, 409, 413)}
)
def change_cause(request: HttpRequest, id: PathId, body: shapes.ChangeRequest) -> dict[str, Any]:
    """Change a cause. All of the change is made, or none of it."""
    user, sent = caller(request), {name: getattr(body, name) for name in body.model_fields_set}
    cause = cause_to_change(user, id)
    fix = {ours: sent[name] for name, ours in _OF_THE_FIX.items() if name in sent}
    if fix.get("at") and timezone.is_naive(fix["at"]):
        fix["at"] = timezone.make_aware(fix["at"])
    owner = _owner(body.owner) if body.owner and body.owner != cause.owner.username else None

    def refuse_if_changed() -> None:
        if body.version not in (None, version_of(cause)):
            raise ConflictError("The cause has changed since that version. Read it again.")

    wanted = causes.Amendment(sent, owner, sent.get("rules"), body.state, fix)
    causes.change(cause, user, wanted, refuse_if_changed)
    return _whole(request, cause)


@router.post(
    "/causes/{id}/merge", auth=MANAGE, response={200: shapes.WholeCause, **problems(404, 409, 413)}
)
def merge_cause(request: HttpRequest, id: PathId, body: shapes.MergeRequest) -> dict[str, Any]:
    """Returns the cause that remains."""
    user = caller(request)
    into = cause_to_change(user, body.into)
    causes.merge(cause_to_change(user, id), into, user)
    return _whole(request, into)


def _owner(name: str) -> User:
    if owner := possible_owners().filter(username=name).first():
        return owner
    raise RefusedError(f"There is no active owner or admin called {name!r}.")


def _listed(cause: Any) -> dict[str, Any]:
    """Describe a cause that came from `counted`."""
    return {
        "id": cause.pk,
        **{name: getattr(cause, name) for name in ("title", "kind", "state", "open", "recent")},
        **{
            name: moment(getattr(cause, name))
            for name in ("created_at", "fixed_at", "regressed_at")
        },
        "owner": cause.owner.username,
        "ticket_url": cause.ticket_url or None,
        "fixed_version": cause.fixed_version or None,
        "entries": cause.linked,
    }


def _whole(request: HttpRequest, cause: Cause) -> dict[str, Any]:
    user = caller(request)
    cause = counted(Cause.objects.filter(pk=cause.pk), user).get()
    about = overview(cause, user)
    return {
        **_listed(cause),
        **{n: getattr(cause, n) for n in ("notes", "total_fix", "rate_limit", "weekly_limit")},
        "version": version_of(cause),
        "to_link": about.to_link,
        "rules": [rule.conditions for rule in about.rules],
        "offered_rules": about.offered,
        "effect": about.effect and _effect(about.effect),
        "trend": {day.isoformat(): count for day, count in about.trend.items()},
        "history": [
            {"at": moment(e.created_at), "by": e.actor and e.actor.username, "summary": e.summary}
            for e in about.history
        ],
        "summary": markdown(
            about, settings.SITE_URL or request.build_absolute_uri("/").rstrip("/")
        ),
    }


def _effect(effect: Effect) -> dict[str, Any]:
    periods = {"before": _period(effect.before), "after": _period(effect.after)}
    return {**periods, "seen_again": effect.seen_again, "undated": effect.undated}


def _period(period: Period) -> dict[str, Any]:
    return {
        "start": moment(period.start),
        "end": moment(period.end),
        "failures": period.failures,
        "rate": period.rate and period.rate._asdict(),
    }
