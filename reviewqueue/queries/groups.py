"""The open entries, counted by reason."""

from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import NamedTuple

from django.db.models import Count, Min, Q
from django.utils import timezone

from citations.reasons import REASONS, Family, Reason
from reviewqueue.models import Entry, User
from reviewqueue.models.own_reasons import describe
from reviewqueue.queries import large_counts
from reviewqueue.queries.filters import EntryFilter
from reviewqueue.queries.queue import TREND_DAYS, reason_owners

_OPEN = Q(state=Entry.State.OPEN)


@dataclass
class Group:
    about: Reason
    owner: User | None
    open: int
    held: int
    oldest: datetime
    wanted: EntryFilter  # This group's entries.
    recent: int  # Failures in answers given in the last TREND_DAYS.
    earlier: int  # And in as many days before those.
    is_exact: bool = True


@dataclass
class FamilyGroups:
    family: Family
    groups: list[Group] = field(default_factory=list)

    @property
    def open(self) -> int:
        return sum(group.open for group in self.groups)

    @property
    def is_exact(self) -> bool:
        return all(group.is_exact for group in self.groups)


class _Counts(NamedTuple):
    open: int
    oldest: datetime
    recent: int
    earlier: int


def groups(user: User, wanted: EntryFilter, exact: bool = True) -> list[Group]:
    """List the groups, largest first within each family. The trend counts decided entries too.

    Unless `exact`, a large group may come with the counts of a few minutes ago.
    """
    earlier: dict[str, _Counts] = {}
    if exact:
        counts = _count(user, wanted)
    else:
        counts, earlier = _count_small_groups(user, wanted)
    held = dict(wanted.but(status="held").entries(user).values_list("reason").annotate(Count("pk")))
    owners = reason_owners()
    found = [
        Group(
            about=describe(reason),
            owner=owners[reason],
            held=held.get(reason, 0),
            wanted=wanted.but(reason=reason),
            is_exact=reason not in earlier,
            **of_reason._asdict(),
        )
        for reason, of_reason in (counts | earlier).items()
    ]
    families = list(Family)
    return sorted(found, key=lambda group: (families.index(group.about.family), -group.open))


def _count_small_groups(
    user: User, wanted: EntryFilter
) -> tuple[dict[str, _Counts], dict[str, _Counts]]:
    """Return the counts that were made now, and the earlier ones of large groups."""
    counts, is_reused = large_counts.reused(
        f"groups {wanted.query}",
        user,
        lambda: _count(user, wanted),
        size=lambda counts: min((it.open for it in _large(counts).values()), default=0),
    )
    if not is_reused:
        return counts, {}
    large = _large(counts)
    return _count(user, wanted, {*REASONS, *counts} - large.keys()), large


def _large(counts: dict[str, _Counts]) -> dict[str, _Counts]:
    return {reason: it for reason, it in counts.items() if it.open >= large_counts.LARGE}


def _count(
    user: User, wanted: EntryFilter, reasons: Collection[str] | None = None
) -> dict[str, _Counts]:
    undated = wanted.but(status="all", since=None, until=None).entries(user).values_list("reason")
    if reasons is not None:
        undated = undated.filter(reason__in=reasons)
    now, span = timezone.now(), timedelta(days=TREND_DAYS)
    recent = Count("given_at", filter=Q(given_at__gte=now - span))
    in_trend = Q(given_at__gte=now - 2 * span)
    # All in one pass, since there may be very many.
    still_open = undated.filter(_OPEN).annotate(
        n=Count("given_at", filter=wanted.dates) if wanted.dates else Count("*"),
        oldest=Min("given_at", filter=wanted.dates),
        recent=recent,
        both=Count("given_at", filter=in_trend),
    )
    if not still_open:
        return {}
    closed = undated.filter(in_trend, ~_OPEN, Entry.STANDING)
    trends = {row[0]: row[1:] for row in closed.annotate(recent=recent, both=Count("*"))}
    found = {}
    for reason, count, oldest, open_recent, open_both in still_open:
        closed_recent, closed_both = trends.get(reason, (0, 0))
        lately = open_recent + closed_recent
        if count:
            found[reason] = _Counts(count, oldest, lately, open_both + closed_both - lately)
    return found


def by_family(found: list[Group]) -> list[FamilyGroups]:
    families: dict[Family, FamilyGroups] = {}
    for group in found:
        family = group.about.family
        families.setdefault(family, FamilyGroups(family)).groups.append(group)
    return list(families.values())
