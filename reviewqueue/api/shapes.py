"""The JSON of the queue's routes."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from reviewqueue.choices import Choice, NewCause
from reviewqueue.models import Cause, Outcome, Repair
from reviewqueue.queries.filters import Id

_DATED = "False if the record had no date, so that `created_at` is when it arrived"


class Group(BaseModel):
    reason: str
    family: str
    title: str
    meaning: str
    usual_fix: str
    owner: str | None
    open: int
    held: int
    oldest: str
    recent: int = Field(description="Failures in answers of the last 7 days")
    earlier: int = Field(description="And of the 7 days before")


class Queue(BaseModel):
    open: int
    groups: list[Group]


class ListedEntry(BaseModel):
    id: int
    state: str
    reason: str
    surface: str
    request_id: str
    created_at: str
    dated: bool = Field(description=_DATED)
    claim: str = Field(description="Its first 1,000 characters")
    chunk_id: str | None
    model: str | None
    producing_agent: str | None
    suspect: str | None
    supported_together: bool
    cause: int | None
    decision: int | None
    held_by: str | None


class FailureRecord(BaseModel):
    id: int
    request_id: str
    surface: str
    created_at: str | None
    reason: str
    claim: str | None
    chunk_id: str | None
    source_id: str | None
    passage: str | None
    quote: str | None
    provenance: str | None
    support: str | None
    judge: str | None
    judge_answer: str | None
    score: float | None
    rank: int | None
    question: str | None
    answer: str | None
    model: str | None
    assembly_version: str | None
    chunking_strategy: str | None
    prompt: Any
    prompt_url: str | None
    producing_agent: str | None
    metadata: dict[str, Any] | None


class Decision(BaseModel):
    id: int
    entry: int
    outcome: str
    repair: str | None
    new_claim: str | None
    new_chunk_id: str | None
    new_passage: str | None
    new_source: str | None
    recheck: str | None
    overruled: bool
    cause: int | None
    note: str | None
    reviewer: str
    made_at: str
    bulk: str | None
    reverses: int | None
    stands: bool


class WholeEntry(FailureRecord):
    dated: bool = Field(description=_DATED)
    state: str
    suspect: str | None
    suspect_detail: str | None
    supported_together: bool
    cause: int | None
    decision: int | None
    held_by: str | None
    history: list[Decision]


class CauseToOpen(BaseModel):
    title: str
    kind: str = Field("other", examples=Cause.Kind.values)


class DecisionRequest(BaseModel):
    model_config = ConfigDict(extra="forbid")

    outcome: Literal["accept", "repair", "escalate"]
    note: str = ""
    cause: Id | CauseToOpen | None = None
    repair: Repair | None = None
    claim: str = Field("", description="For `narrow`")
    chunk_id: str | int | None = Field(None, description="For `replace`, a retrieved chunk")
    passage: str = Field("", description="Or its text")
    source: str = Field("", description="And where that is from")

    @property
    def choice(self) -> Choice:
        cause = self.cause
        return Choice(
            outcome=Outcome(self.outcome),
            note=self.note,
            cause=NewCause(cause.title, _kind(cause)) if isinstance(cause, CauseToOpen) else cause,
            repair=self.repair or "",
            claim=self.claim,
            chunk=None if self.chunk_id is None else str(self.chunk_id),
            passage=self.passage,
            source=self.source,
        )


def _kind(cause: CauseToOpen) -> str:
    return cause.kind.lower().replace(" ", "_")
