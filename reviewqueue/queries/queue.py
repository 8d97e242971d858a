"""The queue and its entries. Nothing here reads evidence text."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import NamedTuple

from django.db.models import Count, Min, Q, QuerySet
from django.http import Http404
from django.shortcuts import get_object_or_404
from django.utils import timezone

from citations.reasons import REASONS, Family, Reason
from reviewqueue.models import Decision, Entry, ReasonOwner, Skip, User
from reviewqueue.models.own_reasons import describe
from reviewqueue.models.queue import DecisionQuerySet
from reviewqueue.queries import group_counts
from reviewqueue.queries.accounts import first_admin, possible_owners
from reviewqueue.queries.fetching import fetch, select
from reviewqueue.queries.filters import EntryFilter

TREND_DAYS = group_counts.TREND_DAYS
_UNDO_DEPTH = 50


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


def entry_for(user: User, pk: int) -> Entry:
    """Load an entry for a user. One of another surface is a 404."""
    entry = evidence_of(user, pk)
    user.refuse_if_blind(entry.request_key)
    return entry


def evidence_of(user: User, pk: int) -> Entry:
    """Load an entry as `entry_for` does, for pages that show nothing of any decision."""
    for entry in fetch(Entry, "id", [pk] if pk < 2**63 else []):
        if user.sees(entry.surface_id):
            return entry
    raise Http404("There is no such entry.")


def decisions_for(user: User) -> DecisionQuerySet:
    return Decision.objects.filter(user.scope(), user.unblinded("entry__"))


def decision_for(user: User, pk: int) -> Decision:
    return get_object_or_404(decisions_for(user).select_related("entry"), pk=pk)


def groups(user: User, wanted: EntryFilter, exact: bool = True) -> list[Group]:
    """List the groups, largest first within each family. The trend counts decided entries too.

    Unless `exact`, a large group may come with the counts of a few minutes ago.
    """
    earlier: dict[str, group_counts.Counts] = {}
    if exact:
        counts = group_counts.by_reason(user, wanted)
    else:
        counts, earlier = group_counts.reusing_large(user, wanted)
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


def by_family(found: list[Group]) -> list[FamilyGroups]:
    families: dict[Family, FamilyGroups] = {}
    for group in found:
        family = group.about.family
        families.setdefault(family, FamilyGroups(family)).groups.append(group)
    return list(families.values())


def reason_owners() -> dict[str, User | None]:
    """Map reason codes to their owners. One with no named owner belongs to the first admin."""
    admin = first_admin()
    named = ReasonOwner.objects.filter(owner__in=possible_owners()).select_related("owner")
    return defaultdict(lambda: admin, {row.reason: row.owner for row in named})


def open_on_claim(entry: Entry) -> QuerySet[Entry]:
    return Entry.objects.filter(
        state__in=Entry.UNDECIDED, request_key=entry.request_key, claim_key=entry.claim_key
    )


def not_held_against(user: User) -> Q:
    return Q(holder=None) | Q(holder=user) | Q(held_until__lte=timezone.now())


def not_with_others(user: User) -> Q:
    """Match the entries that another reviewer has neither reserved nor been assigned."""
    return not_held_against(user) & (Q(assignee=None) | Q(assignee=user))


class Beside(NamedTuple):
    stands_for: int  # The entry and its repeats in the same state.
    has_comments: bool
    has_skips: bool


def beside(entry: Entry) -> Beside:
    """Count an entry's repeats, and see whether it has comments or skips.

    Most have neither, and this one query spares looking for each.
    """
    [(count, has_comments, has_skips)] = select(
        "SELECT (SELECT COUNT(*) FROM reviewqueue_entry WHERE repeat_key = %s AND state = %s),"
        " EXISTS (SELECT 1 FROM reviewqueue_comment WHERE entry_id = %s),"
        " EXISTS (SELECT 1 FROM reviewqueue_skip WHERE entry_id = %s)",
        entry.repeat_key,
        str(entry.state),
        entry.pk,
        entry.pk,
    )
    return Beside(count or 1, bool(has_comments), bool(has_skips))


def skip_of(entry: Entry, reviewer: User) -> Skip | None:
    skips = fetch(Skip, "entry_id", [entry.pk])
    return next((skip for skip in skips if skip.reviewer_id == reviewer.pk), None)


def with_claim(pk: int, request_key: int) -> tuple[Entry, list[Entry]]:
    """Return an entry as it is now, and the undecided entries of its claim.

    Hold the request's lock.
    """
    of_request = fetch(Entry, "request_key", [request_key])
    entry = next(one for one in of_request if one.pk == pk)
    return entry, [
        one for one in of_request if one.is_undecided and one.claim_key == entry.claim_key
    ]


def held_by_others(user: User, wanted: EntryFilter) -> Counter[str]:
    """Say how many of these entries each other reviewer holds."""
    held = wanted.but(status="held").entries(user).exclude(holder=user)
    return Counter(held.values_list("holder__username", flat=True))


def own_decisions(user: User) -> QuerySet[Decision]:
    """List the user's decisions, newest first. A bulk decision appears once, as its first part."""
    mine = decisions_for(user).filter(reviewer=user, reverses=None, repeat_of=None)
    firsts = mine.exclude(bulk=None).values("bulk").annotate(first=Min("pk")).values("first")
    listed = mine.filter(Q(bulk=None) | Q(pk__in=firsts))
    return listed.select_related("entry", "cause", "reversal", "new_chunk").order_by("-pk")


def history_of(entry: Entry) -> list[Decision]:
    """List the entry's decisions, and the one on another entry of its claim that closed it."""
    if not entry.decision_id and not fetch(Decision, "entry_id", [entry.pk]):
        return []
    found = Decision.objects.filter(Q(entry=entry) | Q(pk=entry.decision_id))
    return list(found.select_related("reviewer", "cause", "reversal").order_by("pk"))


def named_owners() -> dict[str, int | None]:
    """Return every reason, teams' own included, with the id of the owner who was named for it."""
    in_use = (
        Entry.objects.filter(state=Entry.State.OPEN).values_list("reason", flat=True).distinct()
    )
    named = dict(ReasonOwner.objects.values_list("reason", "owner"))
    return {code: named.get(code) for code in (*REASONS, *sorted({*in_use, *named}))}


def last_decision(user: User) -> Decision | None:
    """Return what one key may undo: the user's latest decision, single or bulk, if it is recent."""
    own = decisions_for(user).filter(reviewer=user, repeat_of=None)
    recent = own.order_by("-pk").values("pk")[:_UNDO_DEPTH]
    mine = Decision.objects.filter(pk__in=recent, made_at__gt=timezone.now() - timedelta(hours=1))
    return mine.standing().order_by("-pk").first()


def count_up_to(entries: QuerySet[Entry], most: int) -> int:
    """Count entries, and stop at `most`.

    Counting all of a large group would cost more than the rest of the review screen.
    """
    return entries.values("pk")[:most].count()
