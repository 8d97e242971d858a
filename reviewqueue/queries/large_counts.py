"""Counts too large to make afresh for every page. One is reused while it is nearly right."""

from collections.abc import Callable
from typing import TypeVar

from django.core.cache import cache

from reviewqueue import keys
from reviewqueue.models import User
from reviewqueue.queries.fetching import select

Counted = TypeVar("Counted")

LARGE = 5_000
_MOST_DRIFT = 0.02
_KEPT_SECONDS = 300


def reused(
    name: str, user: User, count: Callable[[], Counted], size: Callable[[Counted], int]
) -> tuple[Counted, bool]:
    """Return what `count` gives, and whether it was counted earlier, for the same surfaces.

    A result is kept only if its `size` is large. It is dropped once the entries and decisions
    added since come to a fiftieth of that, or anything is logged, such as setting entries aside.
    """
    key = keys.digest("count", name, user.surface_ids is None, sorted(user.surface_ids or ()))
    [(entries, decisions, event)] = select(
        "SELECT (SELECT MAX(id) FROM reviewqueue_entry),"
        " (SELECT MAX(id) FROM reviewqueue_decision), (SELECT MAX(id) FROM reviewqueue_event)"
    )
    changes = (entries or 0) + (decisions or 0)
    if kept := cache.get(key):
        counted, changes_then, event_then = kept
        if event == event_then and changes - changes_then <= _MOST_DRIFT * size(counted):
            return counted, True
    counted = count()
    if size(counted) >= LARGE:
        cache.set(key, (counted, changes, event), _KEPT_SECONDS)
    return counted, False
