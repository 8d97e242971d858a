"""Comments, assignments, guidelines, and a reason's words and reviewers."""

from typing import Annotated, Any

from django.db import transaction
from django.http import Http404, HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Router, Status
from pydantic import BaseModel, ConfigDict, Field

from reviewqueue.actions import assignments, comments, guidelines
from reviewqueue.api import shapes
from reviewqueue.api.auth import TokenAuth, caller
from reviewqueue.api.common import PathId, problems
from reviewqueue.errors import ConflictError, RefusedError
from reviewqueue.models import Comment, Entry, OwnReason, User
from reviewqueue.models.fields import escape
from reviewqueue.models.own_reasons import describe
from reviewqueue.queries import causes, queue, team
from reviewqueue.queries.accounts import surfaces_of
from reviewqueue.queries.exports import moment
from reviewqueue.queries.guidelines import reason_codes, seen_by
from reviewqueue.roles import Right

READ, DECIDE, MANAGE = map(TokenAuth, (Right.READ, Right.DECIDE, Right.MANAGE_CAUSES))
Code = Annotated[str, Field(max_length=guidelines.LONGEST)]

router = Router(tags=["team"])


class Exact(BaseModel):
    model_config = ConfigDict(extra="forbid")


class NewComment(Exact):
    text: str = Field(description="`@name` tells that person")


class CommentShape(BaseModel):
    id: int
    author: str
    asked: str | None = Field(description="To whom the entry was assigned with this question")
    text: str
    created_at: str


class Question(Exact):
    to: str = Field(description="A user's name")
    question: str = ""


class QuestionOnMany(Question):
    filter: shapes.ExactFilter


class Note(Exact):
    note: str = ""


class GuidelineShape(Exact):
    surface: str = Field("", description="Blank for every surface")
    reason: Code = Field("", description="Blank for every reason")
    text: str = Field(max_length=guidelines.LONGEST, description="Blank removes it")


class ReasonShape(BaseModel):
    code: str
    title: str
    meaning: str
    reviewers: list[str] = Field(description="To whom it is routed. Empty for anybody")


class ReasonChange(Exact):
    title: str = Field("", max_length=guidelines.LONGEST_TITLE, description="For an own code")
    meaning: str = Field("", max_length=guidelines.LONGEST_MEANING)
    reviewers: list[str] = Field([], max_length=1_000)


class Waiting(BaseModel):
    entries: list[int] = Field(description="The first 1,000 that are assigned to you")
    notices: list[dict[str, str]] = Field(description="The newest 1,000 that are unread")


@router.get("/for-me", auth=READ, response={200: Waiting, **problems()})
def get_for_me(request: HttpRequest) -> dict[str, Any]:
    assigned = team.assigned_to(caller(request)).order_by("pk").values_list("pk", flat=True)
    told = team.notices_for(caller(request)).select_related("cause", "surface").order_by("-pk")
    notices = [
        {"event": one.event, "about": one.subject, "path": one.get_absolute_url()}
        for one in told[:1_000]
    ]
    return {"entries": list(assigned[:1_000]), "notices": notices}


@router.get(
    "/entries/{id}/comments", auth=READ, response={200: list[CommentShape], **problems(404, 409)}
)
def list_entry_comments(request: HttpRequest, id: PathId) -> list[dict[str, Any]]:
    return list(map(_comment, team.comments_on_entry(queue.entry_for(caller(request), id))))


@router.post(
    "/entries/{id}/comments", auth=READ, response={201: CommentShape, **problems(404, 409, 413)}
)
def add_entry_comment(request: HttpRequest, id: PathId, body: NewComment) -> Status[Any]:
    entry = queue.entry_for(caller(request), id)
    return Status(201, _comment(comments.add(entry, caller(request), body.text)[0]))


@router.get("/causes/{id}/comments", auth=READ, response={200: list[CommentShape], **problems(404)})
def list_cause_comments(request: HttpRequest, id: PathId) -> list[dict[str, Any]]:
    return list(map(_comment, team.comments_on_cause(causes.cause_for(caller(request), id))))


@router.post("/causes/{id}/comments", auth=READ, response={201: CommentShape, **problems(404, 413)})
def add_cause_comment(request: HttpRequest, id: PathId, body: NewComment) -> Status[Any]:
    cause = causes.cause_for(caller(request), id)
    return Status(201, _comment(comments.add(cause, caller(request), body.text)[0]))


@router.post(
    "/entries/{id}/assign", auth=DECIDE, response={200: shapes.Changed, **problems(404, 409, 413)}
)
def assign_entry(request: HttpRequest, id: PathId, body: Question) -> dict[str, int]:
    """Assign an entry to a colleague, who alone gets it until they decide it or hand it back."""
    entry, colleague = queue.entry_for(caller(request), id), _user(body.to)
    changed = assignments.assign(
        Entry.objects.filter(pk=id), caller(request), colleague, body.question
    )
    if not changed and entry.assignee != colleague:
        raise ConflictError(f"Entry {entry} has closed, or somebody else has it.")
    return {"changed": changed}


@router.post("/queue/assign", auth=DECIDE, response={200: shapes.Changed, **problems(413)})
def assign_many(request: HttpRequest, body: QuestionOnMany) -> dict[str, int]:
    entries = body.filter.entries(caller(request))
    return {"changed": assignments.assign(entries, caller(request), _user(body.to), body.question)}


@router.post(
    "/entries/{id}/hand-back",
    auth=DECIDE,
    response={200: shapes.Changed, **problems(404, 409, 413)},
)
def hand_back(request: HttpRequest, id: PathId, body: Note) -> dict[str, int]:
    assignments.hand_back(queue.entry_for(caller(request), id), caller(request), body.note)
    return {"changed": 1}


@router.get("/guidelines", auth=READ, response={200: list[GuidelineShape], **problems()})
def list_guidelines(request: HttpRequest) -> list[dict[str, str]]:
    return [
        {"surface": str(one.surface or ""), "reason": one.reason, "text": one.text}
        for one in seen_by(caller(request))
    ]


@router.put("/guidelines", auth=MANAGE, response={200: GuidelineShape, **problems(404, 413)})
def put_guideline(request: HttpRequest, body: GuidelineShape) -> GuidelineShape:
    owner = caller(request)
    surface = get_object_or_404(surfaces_of(owner, body.surface)) if body.surface else None
    guidelines.write(surface, body.reason, body.text.strip(), owner)
    return body


@router.get("/reasons", auth=READ, response={200: list[ReasonShape], **problems()})
def list_reasons(request: HttpRequest) -> list[dict[str, Any]]:
    routed = team.routes()
    return [_reason(code, routed) for code in reason_codes(caller(request))]


@router.patch(
    "/reasons/{anytext:code}", auth=MANAGE, response={200: ReasonShape, **problems(404, 413)}
)
def change_reason(request: HttpRequest, code: str, body: ReasonChange) -> dict[str, Any]:
    """Change a reason's title, meaning or reviewers. Only the fields that are sent change."""
    owner, sent = caller(request), body.model_dump(exclude_unset=True)
    with transaction.atomic():
        if sent.keys() & {"title", "meaning"}:
            now = OwnReason.objects.filter(code=code).first() or OwnReason()
            guidelines.name_reason(
                code, sent.get("title", now.title), sent.get("meaning", now.meaning), owner
            )
        if "reviewers" in sent:
            assignments.route(code, list(map(_user, body.reviewers)), owner)
    if owner.surface_ids is not None and code not in reason_codes(owner):
        raise Http404
    return _reason(code, team.routes())


def _reason(code: str, routed: dict[str, list[User]]) -> dict[str, Any]:
    about, reviewers = describe(code), list(map(str, routed.get(code, ())))
    return {"code": code, "title": about.title, "meaning": about.meaning, "reviewers": reviewers}


def _user(name: str) -> User:
    if not (user := team.deciders().filter(username=escape(name)).first()):
        raise RefusedError(f"There is no user {name[:150]!r} who may decide entries.")
    return user


def _comment(comment: Comment) -> dict[str, Any]:
    return {
        "id": comment.pk,
        "author": comment.author.username,
        "asked": comment.asked and comment.asked.username,
        "text": comment.text,
        "created_at": moment(comment.created_at),
    }
