"""What became of recent traces."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from django.db.models import Count, Max, Q, QuerySet

from citations.traces.answers import TITLES
from reviewqueue.models import Surface, Trace, User

_LATEST = 10
_MOST_CAUSES = 20


class Unanswered(NamedTuple):
    title: str
    detail: str
    traces: int
    last_at: datetime


@dataclass
class Arrivals:
    counts: Counter[str]  # By state.
    unanswered: list[Unanswered]
    latest: list[Trace]
    latest_answered: Trace | None

    @property
    def total(self) -> int:
        return self.counts.total()


def on_surface(surface: Surface) -> Q:
    """Match a surface's traces, including those that named it before it existed."""
    names = [surface.name, *surface.former_names.values_list("name", flat=True)]
    return Q(surface=surface) | Q(surface=None, surface_name__in=names)


def with_spans() -> QuerySet[Trace]:
    return Trace.objects.filter(state__in=(Trace.State.WAITING, Trace.State.UNANSWERED))


def arrivals(user: User) -> Arrivals:
    traces = Trace.objects.filter(user.scope())
    by_cause = traces.filter(state=Trace.State.UNANSWERED).values_list("cause", "detail")
    causes = by_cause.annotate(n=Count("*"), last=Max("last_at")).order_by("-n", "cause")
    newest = traces.order_by("-last_at", "-pk")
    return Arrivals(
        Counter(dict(traces.values_list("state").annotate(Count("pk")))),
        [Unanswered(TITLES[cause], *rest) for cause, *rest in causes[:_MOST_CAUSES]],
        list(newest[:_LATEST]),
        newest.filter(state=Trace.State.ANSWERED, answer__erased_at=None).first(),
    )
