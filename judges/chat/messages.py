"""One chat call and its outcome, whatever the protocol."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, NamedTuple


@dataclass(frozen=True, slots=True)
class Request:
    system: str
    user: str
    max_tokens: int
    schema: Mapping[str, Any] | None = None
    logprobs: bool = False


class Token(NamedTuple):
    """One token of a reply, with the probability of each that could have stood in its place."""

    text: str
    choices: Mapping[str, float]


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
    tokens: tuple[Token, ...] = ()  # Where they were asked for, and the endpoint gave them.
