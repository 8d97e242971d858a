"""Entries with the same surface, reason, claim and passage."""

from collections.abc import Collection, Iterable
from typing import Any

from django.db.models import Count, Max, Min, QuerySet, Value

from reviewqueue.models import Decision, Entry, Outcome, User
from reviewqueue.queries.fetching import fetch_by_id, places, select
from reviewqueue.queries.filters import PageFilter

_KEYS_AT_ONCE = 5_000  # SQLite limits the parameters of a query.
_DECIDED = (Entry.State.ACCEPTED, Entry.State.REPAIRED, Entry.State.ESCALATED)


def counts(repeat_keys: Iterable[int], state: str = Entry.State.OPEN) -> dict[int, int]:
    """Say how many entries in this state have each key. A key that none has is left out."""
    wanted = list(set(repeat_keys))
    found: dict[int, int] = {}
    for start in range(0, len(wanted), _KEYS_AT_ONCE):
        some = wanted[start : start + _KEYS_AT_ONCE]
        found |= dict(
            select(
                "SELECT repeat_key, COUNT(*) FROM reviewqueue_entry"
                f" WHERE repeat_key IN ({places(some)}) AND state = %s GROUP BY repeat_key",
                *some,
                state,
            )
        )
    return found


def stood_for(entry: Entry) -> int:
    """Say how many entries a decision on this one can cover, itself included."""
    return counts([entry.repeat_key], entry.state).get(entry.repeat_key, 1)


def others(entry: Entry) -> list[tuple[int, int]]:
    """Return the ids and request keys of its repeats that are in the same state."""
    rows = select(
        "SELECT id, request_key FROM reviewqueue_entry WHERE repeat_key = %s AND state = %s",
        entry.repeat_key,
        str(entry.state),
    )
    return sorted(row for row in rows if row[0] != entry.pk)


def copies_of(decision_ids: Collection[int]) -> dict[int, int]:
    """Say how many repeats each decision was carried to. One that had none is left out."""
    if not decision_ids:
        return {}
    return dict(
        select(
            "SELECT repeat_of_id, COUNT(*) - COUNT(reverses_id) FROM reviewqueue_decision"
            f" WHERE repeat_of_id IN ({places(decision_ids)}) GROUP BY repeat_of_id",
            *decision_ids,
        )
    )


def standing_accepts(repeat_keys: Collection[int]) -> dict[int, int]:
    """Map each repeat key to its latest decision's id, where that decision is an accept."""
    decided = Entry.objects.filter(repeat_key__in=repeat_keys, state__in=_DECIDED)
    latest = dict(decided.values_list("repeat_key").annotate(Max("decision")))
    decisions = fetch_by_id(Decision, set(latest.values()))
    return {
        key: decisions[pk].repeat_of_id or pk
        for key, pk in latest.items()
        if decisions[pk].outcome == Outcome.ACCEPT
    }


def are_folded(wanted: PageFilter) -> bool:
    """Say whether a list shows repeats as one row.

    Decided entries each have a history of their own, so only undecided ones share a row.
    """
    return wanted.status in Entry.UNDECIDED and wanted.repeats is None


def rows(user: User, wanted: PageFilter) -> "QuerySet[Any] | FoldedRows":
    """Return a list's rows in its order: the id of each one's entry, and how many it stands for."""
    entries = wanted.entries(user)
    if are_folded(wanted):
        return FoldedRows(entries.order_by(*Entry.SORTING[wanted.order]))
    is_waiting = wanted.status in ("open", "held")
    return entries.order_by(*Entry.SORTING[wanted.order] if is_waiting else ["-pk"]).values_list(
        "pk", Value(1)
    )


class FoldedRows:
    """Sorted entries for a paginator, with each set of repeats as one row where its first is."""

    def __init__(self, entries: QuerySet[Entry]) -> None:
        self._keys = entries.values_list("repeat_key", flat=True)

    def __len__(self) -> int:
        return self._keys.order_by().distinct().count()

    def __getitem__(self, page: slice) -> list[tuple[int, int]]:
        keys = self._first_keys(page.stop)[page]
        of_page = self._keys.filter(repeat_key__in=keys).order_by().values_list("repeat_key")
        found = {key: (pk, size) for key, pk, size in of_page.annotate(Min("pk"), n=Count("*"))}
        return [found[key] for key in keys if key in found]

    def _first_keys(self, count: int) -> list[int]:
        """Read only as far down the order as the page needs, since grouping all would be slow."""
        most = 2 * count
        while len(read := list(self._keys[:most])) == most and len(set(read)) < count:
            most *= 10
        return list(dict.fromkeys(read))


def entries_of(page: Iterable[tuple[Any, ...]]) -> list[tuple[Entry, int]]:
    sizes = {pk: size for pk, size, *_ in page}
    found = Entry.objects.prefetch_related("surface", "holder", "assignee").in_bulk(sizes)
    return [(found[pk], size) for pk, size in sizes.items()]
