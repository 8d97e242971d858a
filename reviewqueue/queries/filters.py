"""Which entries: the one filter behind pages, the API, exports and bulk decisions."""

import json
import re
from collections.abc import Iterable, Mapping
from datetime import date, datetime, time, timedelta
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlencode

from django.db.models import Q, QuerySet, Subquery
from django.utils import timezone
from pydantic import BaseModel, Field, ValidationError

from citations.reasons import REASONS, Gate
from reviewqueue.errors import RefusedError
from reviewqueue.models import Entry, Surface, User
from reviewqueue.models.fields import escape, unescape

Id = Annotated[int, Field(ge=0, lt=2**63)]
Day = Annotated[date, Field(ge=date(1900, 1, 1), le=date(9000, 1, 1))]
Status = Literal[
    "open",
    "held",
    "set_aside",
    "accepted",
    "repaired",
    "escalated",
    "superseded",
    "erased",
    "standing",
    "all",
]
OrderName = Literal["priority", "oldest", "newest"]

_EQUAL = (
    *("reason", "model", "assembly_version", "chunking_strategy"),
    *("source_id", "chunk_id", "request_id", "producing_agent"),
)
_SEARCHED = ("excerpt", "request_id", "chunk_id", "source_id")
MOST_WORDS = 10
_GATES = {"provenance": [Gate.PROVENANCE], "support": [Gate.NUMBERS, Gate.SUPPORT]}


class EntryFilter(BaseModel):
    reason: str = ""
    gate: Literal["", "provenance", "support"] = ""
    surface: str = ""
    model: str = ""
    suspect: str = ""
    status: Status = Field(default="open", description="`standing` is all but the superseded")
    q: str = Field(
        default="",
        description="Words to find in the claim, its ids, the question, the agent or the metadata",
    )
    since: Day | None = Field(
        default=None, description="The first day on which the answer was given"
    )
    until: Day | None = Field(default=None, description="The last such day")
    together: bool | None = Field(
        default=None, description="The cited passages support it together"
    )
    overdue: bool = Field(default=False, description="Open for longer than its surface allows")
    assignee: str = Field(default="", description="The name of the user who was asked about it")
    cause: Id | None = None
    repeats: Id | None = Field(
        default=None, description="Entries with this entry's claim and passage"
    )
    assembly_version: str = ""
    chunking_strategy: str = ""
    producing_agent: str = ""
    source_id: str = ""
    chunk_id: str = ""
    request_id: str = ""

    @classmethod
    def read(cls, query: Mapping[str, Any]) -> Self:
        """Read the filter from a page's address, where an empty box means no filter."""
        given = {name: unescape(str(query[name])) for name in cls.model_fields if query.get(name)}
        try:
            return cls.model_validate(given)
        except ValidationError as error:
            fault = error.errors()[0]
            message = f"The filter {fault['loc'][0]} cannot be used: {fault['msg']}."
            raise RefusedError(message) from None

    @property
    def chosen(self) -> dict[str, Any]:
        return self.model_dump(exclude_defaults=True)

    @property
    def narrowed_by(self) -> set[str]:
        return set(self.chosen) - {"order", "status"}

    @property
    def query(self) -> str:
        """Spell the filter for an address.

        It is never empty, so that "the whole queue" differs from no filter.
        """
        chosen = self.chosen or {"status": "open"}
        return urlencode({name: escape(str(value)) for name, value in chosen.items()})

    def but(self, **changes: Any) -> Self:
        return self.model_copy(update=changes)

    def without(self, name: str) -> Self:
        return self.but(**{name: type(self).model_fields[name].default})

    def entries(self, user: User) -> QuerySet[Entry]:
        """Return the matching entries that this user may see."""
        equal = {name: value for name in _EQUAL if (value := getattr(self, name))}
        # These two columns are plain text, so they do not escape a value themselves.
        plain = {"suspect": self.suspect, "assignee__username": self.assignee}
        equal |= {column: escape(value) for column, value in plain.items() if value}
        found = Entry.objects.filter(user.scope(), self._status(), self.dates, **equal)
        for word in self.q.split()[:MOST_WORDS]:
            found = found.filter(_search(word))
        if self.surface:
            found = found.filter(surface__in=Surface.objects.named(self.surface))
        if self.gate:
            codes = [code for code, about in REASONS.items() if about.gate in _GATES[self.gate]]
            found = found.filter(reason__in=codes)
        if self.together is not None:
            found = found.filter(supported_together=self.together)
        if self.cause is not None:
            found = found.filter(cause=self.cause)
        if self.repeats is not None:
            model = Entry.objects.filter(pk=self.repeats)
            found = found.filter(
                Q(pair_key=Subquery(model.values("pair_key")))
                | Q(repeat_key=Subquery(model.values("repeat_key")))
            )
        if self.status != "open":
            found = found.filter(user.unblinded())
        if self.overdue:
            found = found.filter(overdue_on(Surface.objects.exclude(review_within_hours=None)))
        return found

    def _status(self) -> Q:
        if self.status == "held":
            return Q(state=Entry.State.OPEN, holder__isnull=False, held_until__gt=timezone.now())
        if self.status == "open" and not self.reason:
            return Q(state=Entry.State.OPEN, decision__isnull=True)  # For the index `entry_turn`.
        if self.status == "standing":
            return Entry.STANDING
        return Q() if self.status == "all" else Q(state=self.status)

    @property
    def dates(self) -> Q:
        since = Q(given_at__gte=start_of(self.since)) if self.since else Q()
        return since & Q(given_at__lt=start_of(self.until + timedelta(1))) if self.until else since


class PageFilter(EntryFilter):
    order: OrderName = "priority"


def overdue_on(surfaces: Iterable[Surface]) -> Q:
    """Match the entries that have been open for longer than these surfaces allow."""
    late, now = Q(pk__in=[]), timezone.now()
    for surface in surfaces:
        if hours := surface.review_within_hours:
            late |= Q(surface=surface, opened_at__lt=now - timedelta(hours=hours))
    return late & Q(state=Entry.State.OPEN)


def start_of(day: date) -> datetime:
    return datetime.combine(day, time(), timezone.get_default_timezone())


def containing(field: str, word: str) -> Q:
    """Return a search in an `ExactText` column that ignores case on both databases."""
    stored = escape(word)
    if stored.isascii():
        return Q(**{f"{field}__icontains": stored})
    return Q(**{f"{field}__iregex": re.escape(stored)})  # SQLite's LIKE folds only ASCII.


def _search(word: str) -> Q:
    found = Q(pk=int(word[1:])) if re.fullmatch("#[0-9]{1,18}", word) else Q()
    for field in _SEARCHED:
        found |= containing(field, word)
    return found | about_the_answer(word, "answer__")


def about_the_answer(word: str, path: str = "") -> Q:
    """Match a word in an answer's question, agent or metadata, which has session and user."""
    as_stored = json.dumps(word)[1:-1]
    in_no_key = rf'{re.escape(as_stored)}(?![^"]*":)'
    in_metadata = Q(
        **{f"{path}metadata__icontains": as_stored, f"{path}metadata__iregex": in_no_key}
    )
    return (
        containing(f"{path}question", word)
        | containing(f"{path}producing_agent", word)
        | in_metadata
    )
