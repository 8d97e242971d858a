"""The JSON of the queue's routes."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from citations.formats.feedback import LONGEST_COMMENT
from citations.records import Rating
from reviewqueue.actions.setting_aside import LONGEST_NOTE
from reviewqueue.choices import Choice, NewCause
from reviewqueue.models import Cause, Outcome, Repair
from reviewqueue.queries.filters import EntryFilter, Id, OrderName

_DATED = "False if the record had no date, so that `created_at` is when it arrived"
_REPEATS = "How many entries in its state are repeats of each other, with this one"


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
    assignee: str | None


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


class NextRequest(EntryFilter):
    order: OrderName = "oldest"


class NextEntry(FailureRecord):
    repeats: int = Field(1, description=f"{_REPEATS}. Given when the request names an `order`")


class ExactFilter(EntryFilter):
    """A mistyped name must not widen a change to every entry."""

    model_config = ConfigDict(extra="forbid")


class ReopenRequest(BaseModel):
    model_config = ConfigDict(extra="forbid")

    filter: ExactFilter


class SetAsideRequest(ReopenRequest):
    note: str = Field("", max_length=LONGEST_NOTE)


class Changed(BaseModel):
    changed: int = Field(description="How many entries")


class Feedback(BaseModel):
    model_config = ConfigDict(extra="forbid")

    rating: Rating
    comment: str | None = Field(None, max_length=LONGEST_COMMENT)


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
    repeat_of: int | None = Field(description="The decision that this one carries to a repeat")


class NewDecision(Decision):
    entries: int = Field(description="How many it decided, with the repeats")


class WholeEntry(FailureRecord):
    dated: bool = Field(description=_DATED)
    state: str
    suspect: str | None
    suspect_detail: str | None
    supported_together: bool
    cause: int | None
    decision: int | None
    held_by: str | None
    assignee: str | None
    repeats: int = Field(description=_REPEATS)
    remembered: bool = Field(description="It closed by itself, on the accept in `decision`")
    set_aside_because: str | None
    feedback: Feedback | None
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
    with_repeats: bool = Field(False, description="Decide its repeats too, as one decision")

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
            with_repeats=self.with_repeats,
        )


def _kind(cause: CauseToOpen) -> str:
    return cause.kind.lower().replace(" ", "_")
