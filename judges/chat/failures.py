"""What a failed call means: wait, call a person, or give up on this one text."""

import json
import math
import re
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from enum import Enum, auto
from typing import Any

import httpx

from judges.chat.protocols import as_object

# Servers agree on neither status nor code for these, so the words are read too.
_SPENT = re.compile(
    r"insufficient[_ ](?:quota|balance|credits)|credit[_ ]balance|spend_limit|usage_limit_exceeded"
    r"|billing_(?:error|not_active|hard_limit)|api usage limits"
)
_TOO_LONG = re.compile(
    r"context[_ ](?:length|size|window)|(?:prompt|input) is too long|request[_ ]too[_ ]large"
)
_FILTERED = re.compile(r"content[_ ](?:filter|policy|management)|invalid_prompt|was flagged")
_NO_ROOM = re.compile(r"could not finish the message because max_tokens")


class Fault(Enum):
    OUTAGE = auto()
    CHOKED = auto()  # As an outage, but for this text alone.
    NO_ROOM = auto()  # The reply's token limit, which is not the text's fault.
    QUOTA = auto()
    KEY = auto()
    ADDRESS = auto()
    TOO_LONG = auto()
    FILTERED = auto()
    UNKNOWN = auto()


@dataclass(frozen=True, slots=True)
class Failure:
    fault: Fault
    message: str  # Safe to show and store.
    parameter: str = ""
    retry_after: float | None = None
    retry: bool = False
    is_rate_limit: bool = False
    is_forbidden: bool = False

    @property
    def may_be_a_parameter(self) -> bool:
        return self.fault is Fault.UNKNOWN or (self.fault is Fault.KEY and self.is_forbidden)

    def names(self, parameter: str) -> bool:
        """Say whether the endpoint blames this parameter of the request."""
        if self.fault not in (Fault.UNKNOWN, Fault.TOO_LONG):
            return False
        blamed = f"{self.parameter} {self.message}"
        return bool(re.search(rf"\b{parameter}\b", blamed, re.IGNORECASE))


def error_in(body: Any) -> dict[str, Any]:
    """Return the error object of a body, in whichever envelope it came."""
    body = as_object(body[0] if isinstance(body, list) and body else body)
    error = upstream_error(body) or body
    return error if isinstance(error, dict) else {"message": error}


def upstream_error(body: dict[str, Any]) -> Any:
    """Return a failure that a gateway reports inside a 200, for the whole body or for its
    choice.
    """
    choices = body.get("choices")
    choice = as_object(choices[0]) if isinstance(choices, list) and choices else {}
    unexplained = "The reply ended in an error." if choice.get("finish_reason") == "error" else None
    return body.get("error") or choice.get("error") or unexplained


def words_of(error: dict[str, Any]) -> str:
    """Return all that an error says.

    OpenRouter's own message may say nothing, and it passes the provider's on beside it.
    """
    raw = as_object(error.get("metadata")).get("raw") or ""
    parts = (error.get("message") or "", raw if isinstance(raw, str) else json.dumps(raw))
    return " ".join(map(str, parts)).strip()


def classify(status: int, error: dict[str, Any], message: str) -> Fault:
    codes = (
        error.get("type"),
        error.get("code"),
        as_object(error.get("details")).get("error_code"),
    )
    words = " ".join([*map(str, codes), message]).lower()
    if status == 402 or _SPENT.search(words):
        return Fault.QUOTA
    if "logprobs" in words and status != 429:  # Whatever the status, asking without them may work.
        return Fault.UNKNOWN
    if _NO_ROOM.search(words):
        return Fault.NO_ROOM
    if status == 413 or _TOO_LONG.search(words):
        return Fault.TOO_LONG
    if status < 500 and _FILTERED.search(words):
        return Fault.FILTERED
    if status in (401, 403, 407):
        return Fault.KEY
    if status in (408, 409, 425, 429) or status >= 500:
        return Fault.OUTAGE
    return Fault.ADDRESS if status in (404, 405, 410) or status < 400 else Fault.UNKNOWN


def retry_after(headers: httpx.Headers) -> float | None:
    """Return the wait in seconds that the endpoint asks for, at most a day."""
    for name, per_second in (("retry-after-ms", 1000), ("retry-after", 1)):
        try:
            seconds = float(headers.get(name, "")) / per_second
        except ValueError:
            seconds = _seconds_until(headers.get(name, ""))
        if math.isfinite(seconds):
            return min(max(seconds, 0.0), 86_400.0)
    return None


def _seconds_until(date: str) -> float:
    try:
        moment = parsedate_to_datetime(date)
    except (ValueError, OverflowError):
        return math.nan
    return (moment.replace(tzinfo=moment.tzinfo or UTC) - datetime.now(UTC)).total_seconds()
