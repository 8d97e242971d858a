"""The JSON of the routes about causes."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from reviewqueue.models import causes
from reviewqueue.queries.filters import Id

Rule = dict[str, str]
_RULE = f"Each names any of: {', '.join(causes.Rule.FIELDS)}"


class ListedCause(BaseModel):
    id: int
    title: str
    kind: str
    state: str
    owner: str
    ticket_url: str | None
    created_at: str
    fixed_at: str | None
    fixed_version: str | None
    regressed_at: str | None
    entries: int
    open: int
    recent: int = Field(description="Failures in answers of the last 7 days, and after any fix")


class Share(BaseModel):
    value: float
    low: float
    high: float
    n: int


class Period(BaseModel):
    start: str
    end: str
    failures: int
    rate: Share | None = Field(description="Of logged citations; null when not measured")


class Effect(BaseModel):
    before: Period
    after: Period
    seen_again: int
    undated: int = Field(description="Arrived after the fix with no date, so not counted")


class Happening(BaseModel):
    at: str
    by: str | None
    summary: str


class WholeCause(ListedCause):
    version: str = Field(description="Send it with a change, to be refused if it is out of date")
    to_link: int = Field(description="Entries yet to follow a merge or a change of rules")
    notes: str
    rules: list[Rule]
    offered_rules: list[Rule] = Field(description="From what its entries share, while it has none")
    total_fix: bool
    rate_limit: float | None
    weekly_limit: int | None
    effect: Effect | None = Field(description="Once it has a fix and a rule")
    trend: dict[str, int] = Field(description="Failures by day")
    history: list[Happening]
    summary: str = Field(description="Markdown, for a ticket")


class NewCauseRequest(BaseModel):
    model_config = ConfigDict(extra="forbid")

    title: str
    kind: str = Field("other", examples=causes.Cause.Kind.values)
    owner: str | None = Field(None, description="A user name", pattern=r"^[\w.@+-]+$")
    notes: str = ""
    ticket_url: str = ""
    rules: list[Rule] = Field([], description=_RULE)


class ChangeRequest(NewCauseRequest):
    """Only the fields that are sent change. Those of the fix need the state to be `fixed`."""

    version: str | None = Field(None, description="As it was read. 409 if the cause has changed")
    title: str = ""
    state: Literal["open", "in_progress", "fixed", "wont_fix"] | None = None
    fixed_at: datetime | None = Field(None, description="Default: now")
    fixed_version: str = ""
    total_fix: bool | None = Field(None, description="Regress at the first matching failure")
    rate_limit: float | None = Field(None, description="Or above this share of citations")
    weekly_limit: int | None = Field(None, description="Or above this many failures in 7 days")


class MergeRequest(BaseModel):
    into: Id


class Proposal(BaseModel):
    key: str
    title: str
    kind: str
    rule: Rule
    open: int
    newest_id: int
    since: str


class Proposals(BaseModel):
    items: list[Proposal]


class EscalationRequest(BaseModel):
    key: str
    newest_id: Id | None = Field(None, description="Leave out entries that arrived after this one")


class Escalation(BaseModel):
    cause: int
    escalated: int
    skipped: int
    decision: int = Field(description="Undoing it undoes them all")
