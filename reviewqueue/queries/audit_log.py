"""Events and decisions, as one list."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, datetime, time
from typing import Any

from django.db.models import F, Q, QuerySet, Value
from django.utils import timezone

from reviewqueue.models import Decision, Event, Surface, User
from reviewqueue.models.fields import escape
from reviewqueue.queries.earlier_lines import retold

DECISIONS = "decisions"
TOPICS = [(DECISIONS, "Decisions"), *Event.Topic.choices]


@dataclass(frozen=True)
class LogFilter:
    q: str = ""
    topic: str = ""
    who: User | None = None
    surface: Surface | None = None
    since: date | None = None
    until: date | None = None

    def keys(self, reader: User) -> QuerySet[Any]:
        """List the log as (when, whether a decision, id), newest first. `rows_of` loads a page."""
        events = Event.objects.filter(self._shared("actor", "created_at"))
        decisions = Decision.objects.filter(
            self._shared("reviewer", "made_at"), reader.unblinded("entry__")
        )
        if self.q:
            events = events.filter(summary__icontains=escape(self.q))
            decisions = decisions.filter(entry__request_id=self.q)
        if self.topic:
            events = events.filter(topic=self.topic)
        if self.topic not in ("", DECISIONS):
            decisions = decisions.none()
        columns = ("at", "is_decision", "id")
        return (
            events.annotate(at=F("created_at"), is_decision=Value(False))
            .values_list(*columns)
            .union(
                decisions.annotate(at=F("made_at"), is_decision=Value(True)).values_list(*columns),
                all=True,
            )
            .order_by("-at", "-id")
        )

    def _shared(self, who: str, when: str) -> Q:
        wanted = {
            who: self.who,
            "surface": self.surface,
            f"{when}__gte": self.since and _moment(self.since, time.min),
            f"{when}__lte": self.until and _moment(self.until, time.max),
        }
        return Q(**{name: value for name, value in wanted.items() if value})


def _moment(day: date, at: time) -> datetime:
    return timezone.make_aware(datetime.combine(day, at))


def rows_of(keys: Iterable[tuple[datetime, bool, int]]) -> list[tuple[datetime, Event | Decision]]:
    listed = list(keys)
    events = Event.objects.select_related("actor", "surface", "cause").in_bulk(
        [pk for _, is_decision, pk in listed if not is_decision]
    )
    for pk, line in retold(events.values()).items():
        if pk in events:
            events[pk].summary = line
    decisions = Decision.objects.select_related("reviewer", "surface", "reversal", "cause").in_bulk(
        [pk for _, is_decision, pk in listed if is_decision]
    )
    return [(at, decisions[pk] if is_decision else events[pk]) for at, is_decision, pk in listed]
