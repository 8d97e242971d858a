"""Transaction locks for PostgreSQL. On SQLite every transaction already runs alone."""

from collections.abc import Iterable

from django.db import connection

from reviewqueue.queries.fetching import select

_REQUESTS, _SURFACES, _TITLES, _SPANS = 7101, 7102, 7110, 7111
_REPEATS, _ACCEPTS = 7112, 7113
_STRIPES = 256  # Bounds the locks that one bulk decision needs.


def lock_requests(request_keys: Iterable[int]) -> None:
    """Take before changing entries: holds, decisions and verdicts span a request's rows."""
    _lock(_REQUESTS, {key % _STRIPES for key in request_keys})


def try_request(request_key: int) -> bool:
    """Lock one request unless that would wait. Only PostgreSQL can."""
    [(got,)] = select("SELECT pg_try_advisory_xact_lock(%s, %s)", _REQUESTS, request_key % _STRIPES)
    return bool(got)


def lock_repeats(repeat_keys: Iterable[int]) -> None:
    """Take after `lock_requests`, before holding entries: two reviewers may want two repeats."""
    _lock(_REPEATS, {key % 2**31 for key in repeat_keys})


def lock_accepts(surface_ids: Iterable[int]) -> None:
    """Take after `lock_requests`, before remembering an accept or undoing one."""
    _lock(_ACCEPTS, set(surface_ids))


def lock_intake(surface_ids: Iterable[int]) -> None:
    """Take before storing records, and before `lock_requests`."""
    _lock(_SURFACES, set(surface_ids))


def lock_spans() -> None:
    """Take before looking for the traces that arriving spans belong to, and adding the new."""
    _lock(_SPANS, {0})


def lock_title(key: int) -> None:
    """Take before looking for a cause with this title, and giving it to one if there is none."""
    _lock(_TITLES, {key % 2**31})


def outlast_writers(surface_ids: Iterable[int]) -> None:
    """Wait until whoever is writing entries has committed. Call outside any transaction.

    Each lock ends with its own statement, so nobody waits for the caller.
    """
    for surface_id in surface_ids:
        lock_intake([surface_id])
    for stripe in range(_STRIPES):
        lock_requests([stripe])


def _lock(space: int, numbers: set[int]) -> None:
    if connection.vendor == "postgresql" and numbers:
        in_order = sorted(numbers)  # One order for everybody, so nobody deadlocks.
        select("SELECT pg_advisory_xact_lock(%s, n) FROM unnest(%s::int[]) AS n", space, in_order)
