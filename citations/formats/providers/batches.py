"""The rows of a batch job, which wrap a call's bodies, and calls that ended in an error."""

from typing import Any

from citations.formats import values
from citations.formats.errors import RecordError, shown
from citations.formats.providers.calls import at, items, objects, string

_LONGEST_CAUSE = 300
_UNFINISHED = ("errored", "failed", "canceled", "cancelled", "expired")


def taken_from_batch_row(others: dict[str, Any]) -> dict[str, Any]:
    """Return the request and the response of a record that is itself a batch row.

    They leave `others`.
    """
    if not others or values.is_blank(at(others, "customId")):
        return {}
    meanings = {"body": "request", "params": "request", "result": "response"}
    return {
        field: others.pop(key)
        for key, field in meanings.items()
        if isinstance(others.get(key), dict)
    }


def unwrapped(fields: values.Fields) -> dict[str, Any]:
    """Return the request and the response, where either is a line of a batch file."""
    request, response = fields.get("request"), fields.get("response")
    asked, answered = at(request, "customId"), at(response, "customId")
    if asked and answered and asked != answered:
        raise RecordError(
            "response",
            f"The request has the custom_id {shown(asked)}, but the response has "
            f"{shown(answered)}. Batch results come in any order; pair them by custom_id.",
        )
    if at(request, "params", "messages") or at(request, "request", "contents"):
        request = at(request, "params") or at(request, "request")
    for key in ("response", "result"):
        if isinstance(inner := at(response, key), dict):
            response = inner
    if at(response, "type") == "succeeded":
        response = at(response, "message")
    return {"request": request, "response": response}


def failure(response: Any) -> RecordError | None:
    """Return the refusal for a response, or a batch row, that says why it has no answer."""
    response = values.unpacked(at(response, "body")) or response
    steps = objects(at(response, "steps"))
    errors = (
        at(response, "error"),
        *items(at(response, "errors")),
        *(at(s, "error") for s in steps),
    )
    states = (at(response, "type"), at(response, "status"))
    cause = next(filter(None, map(_cause, errors)), "")
    cause = cause or next((state for state in states if state in _UNFINISHED), "")
    if not cause:
        return None
    return RecordError(
        "response", f"The call gave no answer. The provider says: {cause[:_LONGEST_CAUSE]!r}."
    )


def _cause(error: Any) -> str:
    error = values.unpacked(error)
    error = at(error, "error") or error  # Anthropic wraps an error in another.
    kinds = (at(error, "status"), at(error, "code"), at(error, "type"))
    kind = next(filter(string, kinds), "")
    return ": ".join(filter(None, (kind, string(at(error, "message") or error).strip())))
