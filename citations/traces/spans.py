"""A span as any source gives it, and the part of it that is kept."""

import json
import zlib
from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from enum import StrEnum
from typing import Any

Json = dict[str, Any]


class BadBodyError(ValueError):
    """A request that can never be read."""


@dataclass(slots=True)
class TraceSpan:
    """Also a log record or an event, which has the id of the span that it belongs to."""

    trace_id: str
    span_id: str
    parent_id: str = ""
    name: str = ""
    start: int = 0  # In nanoseconds since 1970, as is `end`.
    end: int = 0
    attributes: Json = field(default_factory=dict)
    resource: Json = field(default_factory=dict)
    is_root: bool = False  # Of the trace, or of this service's part of it.
    is_event: bool = False
    lost_attributes: bool = False


class Kind(StrEnum):
    CALL = "call"  # Of a model.
    MESSAGE = "message"  # A part of a call that came as an event.
    RETRIEVER = "retriever"
    RERANKER = "reranker"
    TOOL = "tool"
    CHAIN = "chain"
    OTHER = "other"  # The app's own, kept for being the root or for its labels.


@dataclass(slots=True)
class Step:
    """What one span says about the answer, whichever convention it follows."""

    kind: str
    convention: str = ""
    trace_id: str = ""
    span_id: str = ""
    parent_id: str = ""
    start: int = 0
    end: int = 0
    is_root: bool = False
    prompt: list[Json] = field(default_factory=list)  # Chat messages.
    output: str = ""
    documents: list[Json] = field(default_factory=list)  # Each as a record's chunk.
    question: str = ""
    model: str = ""
    agent: str = ""
    service: str = ""
    fields: Json = field(default_factory=dict)  # Set by `reviewqueue.FIELD`.
    metadata: Json = field(default_factory=dict)
    is_cut: bool = False  # It lost attributes, or one that should be JSON breaks off.
    longest: int = 0  # The length of its longest values, which may be a limit on all.
    longest_hashes: list[int] = field(default_factory=list)  # Of those that are no whole JSON.
    longest_breaks_off: bool = False
    order: int = 0  # In its batch, for events with the same time.

    @property
    def key(self) -> tuple[object, ...]:
        """Return a key that is equal for a step that was sent twice."""
        if self.kind == Kind.MESSAGE:
            return self.span_id, self.start, self.output, json.dumps(self.prompt)
        return (self.span_id,)


_FIELDS = [it.name for it in fields(Step)]


def as_json(steps: Iterable[Step]) -> list[Json]:
    return [{name: value for name in _FIELDS if (value := getattr(it, name))} for it in steps]


def pack(steps: Iterable[Step]) -> tuple[bytes, int]:
    """Return the steps compressed, and their size before that."""
    text = json.dumps(as_json(steps), separators=(",", ":")).encode()
    return zlib.compress(text, zlib.Z_BEST_SPEED), len(text)


def unpack(parts: Iterable[bytes]) -> list[Step]:
    return [Step(**given) for part in parts for given in json.loads(zlib.decompress(part))]
