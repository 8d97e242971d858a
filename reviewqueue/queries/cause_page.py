"""All that is shown about one cause, on its page and in the API."""

from dataclasses import dataclass
from datetime import date, timedelta

from django.db.models import Count, Max, Min, Q, QuerySet
from django.db.models.functions import TruncDate
from django.utils import timezone

from reviewqueue.models import Cause, Entry, Event, User
from reviewqueue.models.causes import Rule
from reviewqueue.queries import cause_rules
from reviewqueue.queries.causes import FAILED
from reviewqueue.queries.filters import start_of
from reviewqueue.queries.fixes import Effect, Fix

TREND_DAYS = 42
_LATEST_ENTRIES = 8
_LATEST_EVENTS = 100


@dataclass
class Overview:
    cause: Cause
    rules: list[Rule]
    offered: list[dict[str, str]]
    counts: dict[str, int]  # Of linked entries, by state.
    span: dict[str, date | None]  # The first and last days with a failure.
    reasons: list[tuple[str, int]]
    latest: list[Entry]
    trend: dict[date, int]
    effect: Effect | None
    history: list[Event]
    to_link: int  # Entries that a job has yet to move, after a merge or a change of rules.

    @property
    def linked(self) -> int:
        return sum(self.counts.values())


def overview(cause: Cause, user: User) -> Overview:
    rules = cause_rules.rules_of(cause)
    shown = cause_rules.shown_to(user, rules)
    linked = Entry.objects.filter(user.scope(), user.unblinded(), cause=cause)
    failed = linked.filter(state__in=FAILED)
    moments = failed.aggregate(first=Min("given_at"), last=Max("given_at"))
    span = {name: moment and timezone.localdate(moment) for name, moment in moments.items()}
    fix = Fix.of(cause, shown, user)
    own = Q(cause=cause) | cause_rules.linked_by(shown)
    return Overview(
        cause,
        rules=shown,
        offered=[] if shown else cause_rules.offered_rules(cause, user),
        counts=dict(linked.values_list("state").annotate(n=Count("*"))),
        span=span,
        reasons=list(linked.values_list("reason").annotate(n=Count("*")).order_by("-n", "reason")),
        latest=list(
            linked.select_related("surface", "holder", "assignee").order_by("-given_at", "-pk")[
                :_LATEST_ENTRIES
            ]
        ),
        trend=_trend(cause_rules.failures(user).filter(own), span["last"]),
        effect=fix.effect() if fix else None,
        history=_history(cause, user),
        to_link=cause_rules.to_link(cause).filter(user.scope()).count(),
    )


def _trend(failures: QuerySet[Entry], last: date | None) -> dict[date, int]:
    """Count failures a day, up to today or, for a cause that has long been quiet, to its last
    ones.
    """
    end = timezone.localdate()
    if last and (end - last).days >= TREND_DAYS:
        end = last + timedelta(days=7)
    days = [end - timedelta(days=back) for back in reversed(range(TREND_DAYS))]
    within = failures.filter(
        given_at__gte=start_of(days[0]), given_at__lt=start_of(end + timedelta(1))
    )
    counts = dict(within.values_list(TruncDate("given_at")).annotate(n=Count("*")))
    return {day: counts.get(day, 0) for day in days}


def _history(cause: Cause, user: User) -> list[Event]:
    events = Event.objects.filter(cause=cause).select_related("actor").order_by("-pk")
    if user.surface_ids is not None:
        events = events.filter(Q(surface=None) | user.scope())
    return list(events[:_LATEST_EVENTS])
