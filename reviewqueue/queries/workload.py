"""Whether the team keeps up with what arrives."""

from datetime import timedelta
from typing import NamedTuple

from django.db.models import Count, Min
from django.utils import timezone

from reviewqueue.models import Entry, Surface, User
from reviewqueue.queries.accounts import surfaces_of
from reviewqueue.queries.filters import overdue_on
from reviewqueue.queries.large_counts import reused

DAYS = 7
_DAY = timedelta(days=1)


class Workload(NamedTuple):
    arrived: int
    cleared: int
    days: float  # Fewer than DAYS on a new install.
    overdue: int
    surfaces: list[Surface]
    is_exact: bool = True

    @property
    def arriving_a_day(self) -> float:
        return _rounded(self.arrived / self.days)

    @property
    def cleared_a_day(self) -> float:
        return _rounded(self.cleared / self.days)

    @property
    def is_growing(self) -> bool:
        return self.arrived > self.cleared


def _rounded(count: float) -> float:
    return round(count, 0 if count >= 10 else 1)


def workload(user: User, surface_name: str = "") -> Workload:
    """Count the last week's arrivals and decisions. Setting aside does not count as clearing."""
    surfaces = list(surfaces_of(user, surface_name))
    counted, is_reused = reused(
        f"workload {surface_name}", user, lambda: _count(surfaces), size=lambda it: it.arrived
    )
    return counted._replace(is_exact=not is_reused)


def _count(surfaces: list[Surface]) -> Workload:
    now = timezone.now()
    since, entries = now - DAYS * _DAY, Entry.objects.filter(surface__in=surfaces)
    recent = entries.filter(opened_at__gte=since).aggregate(n=Count("*"), first=Min("opened_at"))
    is_new = not entries.filter(opened_at__lt=since).exists()
    return Workload(
        recent["n"],
        entries.filter(closed_at__gte=since).exclude(state=Entry.State.SET_ASIDE).count(),
        max((now - ((is_new and recent["first"]) or since)) / _DAY, 1),
        Entry.objects.filter(overdue_on(surfaces)).count(),
        surfaces,
    )
