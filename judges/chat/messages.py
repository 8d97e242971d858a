"""One chat call and its outcome, whatever the protocol."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import Any


@dataclass(frozen=True, slots=True)
class Request:
    system: str
    user: str
    max_tokens: int
    schema: Mapping[str, Any] | None = None


class Stop(StrEnum):
    """How a call ended. Only a finished reply may be read."""

    FINISHED = "finished"
    LENGTH = "length"  # The reply ran out of tokens.
    UNFINISHED = "unfinished"  # The model refused, or stopped for another reason.
    REJECTED = "rejected"  # The endpoint will not take this text whole; asking again now is no use.


@dataclass(frozen=True, slots=True)
class Reply:
    text: str
    stop: Stop = Stop.FINISHED
    problem: str = ""  # A sentence for a person, unless the reply finished.
    input_tokens: int | None = None
    output_tokens: int | None = None
    sent: str = ""
    may_recover: bool = False  # Rejected by a failure, which might pass, and not by a rule.
