"""Lets pages go first. Threads share one core, so busy work would slow each of their queries."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

_LONGEST_WAIT_SECONDS = 0.2

_changed = threading.Condition()
_under_way: set[int] = set()
_thread = threading.local()


@contextmanager
def taken() -> Iterator[None]:
    with _changed:
        _under_way.add(threading.get_ident())
    try:
        yield
    finally:
        with _changed:
            _under_way.discard(threading.get_ident())
            _changed.notify_all()


def give() -> None:
    """Call outside a transaction. However many pages come, the caller keeps a third of its time."""
    started = time.monotonic()
    if not _under_way or started < getattr(_thread, "works_until", 0):
        return
    with _changed:
        _changed.wait_for(lambda: not _under_way, _LONGEST_WAIT_SECONDS)
    ended = time.monotonic()
    _thread.works_until = ended + (ended - started) / 2
