from typing import Any

from django.http import HttpRequest
from ninja import Router, Status
from pydantic import BaseModel, Field

from citations.formats import FIELDS, FormatError, TooLargeError, read_records
from citations.records import Scope
from reviewqueue.actions import intake
from reviewqueue.api.auth import TokenAuth, caller
from reviewqueue.api.common import Problem
from reviewqueue.queries.intake import in_shadow_mode, read_options
from reviewqueue.roles import Right

MOST_ERRORS = 1_000
_RECORD = {
    "type": "object",
    "description": "A failure record, an answer record or a provider call. "
    "Each of these three fields outranks the surface's setting of the same name.",
    "properties": {
        "citation_scope": {"enum": [*Scope, None], "description": FIELDS["citation_scope"]},
        "markers_from": {"enum": [0, 1, None], "description": FIELDS["markers_from"]},
        "marker_form": {"type": ["string", "null"], "description": FIELDS["marker_form"]},
    },
}
_BODY = {
    "required": True,
    "content": {
        "application/json": {"schema": {"oneOf": [_RECORD, {"type": "array", "items": _RECORD}]}},
        "application/x-ndjson": {"schema": {"type": "string"}},
        "text/csv": {"schema": {"type": "string"}},
    },
}

router = Router(tags=["records"])


class RecordProblem(BaseModel):
    place: str
    field: str
    message: str


class Misreading(BaseModel):
    surface: str
    finding: str
    request_id: str = Field(description="The answer that the example comes from")
    example: str
    setting: str = Field(
        description="The field of a record, or setting of a surface, that mends it"
    )
    value: str


class Receipt(BaseModel):
    added: int
    duplicates: int
    refused: int
    errors: list[RecordProblem] = Field(description=f"The first {MOST_ERRORS} refused records")
    own_reasons: list[str] = Field([], description="Reason codes kept as groups of their own")
    without_citation: int = Field(0, description="Added answers in which no citation was found")
    hints: list[Misreading] = Field([], description="Signs that the added answers were misread")
    in_shadow_mode: list[str] = Field([], description="Surfaces that took records and queue none")
    detail: str = Field("", description="Why the body, or the rest of it, gave no records")


@router.post(
    "/records",
    auth=TokenAuth(Right.IMPORT, intake=True),
    response={frozenset({200, 400, 413, 422}): Receipt, frozenset({401, 403, 411, 503}): Problem},
    exclude_unset=True,
    openapi_extra={"requestBody": _BODY},
)
def add_records(request: HttpRequest, surface: str = "") -> Status[Any]:
    """Store one record, a JSON list, JSON Lines or CSV. Sending a record again is harmless."""
    if not request.META.get("CONTENT_LENGTH") and "Transfer-Encoding" in request.headers:
        # Behind some servers Django sees a chunked body as empty.
        return Status(411, {"detail": "Send the body with a Content-Length."})
    total, status = intake.Tally(), 200
    errors: list[RecordProblem] = []
    more: dict[str, Any] = {}
    try:
        items = read_records(request, options=read_options(surface=surface, total="body"))
        for tally in intake.take_in(items, caller(request)):
            total.include(tally)
            for refusal in tally.refusals[: MOST_ERRORS - len(errors)]:
                errors.append(RecordProblem.model_validate(refusal, from_attributes=True))
    except FormatError as error:
        status, more["detail"] = 413 if isinstance(error, TooLargeError) else 400, str(error)
    if status == 200 and not any(total.counts.values()):
        more["detail"] = "The body has no records."  # No error: a sender's batch may be empty.
    elif status == 200 and not (total.added or total.duplicates):
        status = 422
    return Status(status, {**total.counts, "errors": errors, **_remarks(total), **more})


def _remarks(total: intake.Tally) -> dict[str, Any]:
    remarks = {
        "in_shadow_mode": total.added and in_shadow_mode(total.surfaces),
        "own_reasons": sorted(total.own_reasons),
        "without_citation": total.signs.without_citation,
        "hints": [{"surface": surface, **hint._asdict()} for surface, hint in total.signs.hints()],
    }
    return {name: remark for name, remark in remarks.items() if remark}
