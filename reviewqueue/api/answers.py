import re
from typing import Annotated, Any
from urllib.parse import unquote

from django.http import Http404, HttpRequest, HttpResponse
from django.urls import register_converter
from django.urls.converters import StringConverter
from ninja import Query, Router
from pydantic import BaseModel, Field

from citations import records
from citations.formats.parse import LONGEST_REQUEST_ID
from citations.verdicts import Provenance, Support
from reviewqueue.actions import feedback, surfaces
from reviewqueue.api import shapes, waiting
from reviewqueue.api.auth import TokenAuth, caller
from reviewqueue.api.common import problems
from reviewqueue.errors import RefusedError
from reviewqueue.models import User
from reviewqueue.queries import answers
from reviewqueue.queries.statuses import Status
from reviewqueue.roles import Right

_SURROGATE = re.compile("%ED%[AB][0-9A-F]%[89AB][0-9A-F]")
_WAIT = f"Seconds to wait while `pending`; at most {waiting.LONGEST_WAIT_SECONDS} are used"
Wait = Annotated[float, Query(ge=0, allow_inf_nan=False, description=_WAIT)]


class AnyText(StringConverter):
    regex = r"[\s\S]+"  # Django's `path` stops at a line break.


register_converter(AnyText, "anytext")
router = Router(tags=["answers"])


class CitationResult(BaseModel):
    chunk_id: str | None
    cited_as: str | None = Field(description="The id or marker that the model wrote")
    chunk_indexes: list[int] = Field(
        description="Places in the record's `chunks`, from 0, best fit first. "
        "Several where one handle names them together."
    )
    by_paragraph: bool = Field(description="Its marker stands in another sentence")
    excerpt_only: bool = Field(description="The provider returned only the start of the passage")
    quote: str | None
    provenance: Provenance
    support: Support
    reason: str | None
    detail: str | None
    verified: bool = Field(description="Only such a citation may be shown as verified")
    entry: int | None
    entry_state: str | None


class TextSpan(BaseModel):
    start: int
    end: int


class ClaimResult(BaseModel):
    index: int
    claim_id: str | None
    claim: str
    span: TextSpan | None = Field(description="Its place in `answer`, in code points")
    status: Status
    reason: str | None
    holds: bool = Field(description="The answer is held because of this claim")
    supported_together: bool
    entries: list[int] = Field(description="Those that are open or escalated")
    citations: list[CitationResult]


class AnswerResult(BaseModel):
    request_id: str
    surface: str
    question: str | None
    producing_agent: str | None
    session_id: str | None
    user_id: str | None
    trace_url: str | None = Field(description="The record's own, or from the surface's template")
    metadata: dict[str, Any]
    hold: bool = Field(description="The surface enforces, and this answer may not be shown yet")
    pending: bool = Field(description="A check is still owed")
    claims: list[ClaimResult]
    answer: str = Field(description="As it was logged")
    repaired_answer: str | None = Field(description="With the reviewers' repairs, if there are any")
    marked_answer: str = Field(description="With `[unverified]` after each failed or held claim")
    stripped_answer: str = Field(description="Without those claims, or any failed citation")
    feedback: str | None = Field(description="A message asking the model to write it again")


class FeedbackReceipt(BaseModel):
    request_id: str
    rating: records.Rating
    answer_arrived: bool = Field(description="If not, the rating is kept until the answer comes")


# Before the route below, which would take `/feedback` for a part of the id.
@router.post(
    "/answers/{anytext:request_id}/feedback",
    auth=TokenAuth(Right.IMPORT, intake=True),
    response={200: FeedbackReceipt, **problems(410, 413)},
)
def give_feedback(
    request: HttpRequest, request_id: str, body: shapes.Feedback, surface: str = ""
) -> dict[str, Any]:
    """Store the user's thumbs up or down, before or after the answer. A later one replaces it."""
    if not 0 < len(request_id := request_id.strip()) <= LONGEST_REQUEST_ID:
        raise RefusedError(f"request_id: It has from 1 to {LONGEST_REQUEST_ID} characters.")
    named = surfaces.for_sender(surface, caller(request)) if surface else None
    given = records.Feedback(body.rating, (body.comment or "").strip())
    has_arrived = feedback.give(request_id, given, caller(request), named)
    return {"request_id": request_id, "rating": body.rating, "answer_arrived": has_arrived}


@router.get(
    "/answers/{anytext:request_id}/feedback",
    auth=TokenAuth(Right.READ, intake=True),
    response={200: AnswerResult, **problems(404, 410)},
    include_in_schema=False,
)
def get_answer_ending_in_feedback(
    request: HttpRequest, response: HttpResponse, request_id: str, surface: str = "", wait: Wait = 0
) -> dict[str, Any]:
    """Get an answer whose request id itself ends in `/feedback`."""
    return get_answer(request, response, f"{request_id}/feedback", surface, wait)


@router.get(
    "/answers/{anytext:request_id}",
    auth=TokenAuth(Right.READ, intake=True),
    response={200: AnswerResult, **problems(404, 409, 410)},
)
def get_answer(
    request: HttpRequest,
    response: HttpResponse,
    request_id: str,
    surface: str = "",
    wait: Wait = 0,
) -> dict[str, Any]:
    """Return each claim's status. While a check is owed, `Retry-After` says when to ask again."""
    request_key = _find(caller(request), request_id, surface)
    caller(request).refuse_if_blind(request_key)
    status = waiting.status_after(request_key, wait)
    response["Cache-Control"] = "no-store"
    if status.pending:
        response["Retry-After"] = "1"
    return answers.answer_row(status)


def _find(user: User, request_id: str, surface: str) -> int:
    try:
        return answers.find_request(user, request_id, surface)
    except Http404:
        # Django leaves a lone surrogate in a path percent-encoded, as it is not UTF-8.
        decoded = _SURROGATE.sub(lambda at: unquote(at[0], errors="surrogatepass"), request_id)
        if decoded == request_id:
            raise
        return answers.find_request(user, decoded, surface)
