"""Long writes in short transactions, so that a reviewer's decision never waits long behind one."""

import time
from collections.abc import Callable, Sequence
from typing import TypeVar

from django.db import connection, transaction

Item = TypeVar("Item")
Result = TypeVar("Result")

STEP_SECONDS = 0.15
# SQLite keeps no line of waiting writers. Each tries again, at longest every 100 ms, so a shorter
# gap between two transactions can be missed again and again.
GAP_SECONDS = 0.11
_FIRST_STEP = 25


def write(
    items: Sequence[Item], step: Callable[[Sequence[Item]], Result], most: int = 250
) -> list[Result]:
    """Call `step` on slices of `items`, each in its own transaction, and return what it returned.

    Slices are sized to take about `STEP_SECONDS`. Others write between them, so `step` takes its
    locks and checks its rows again. If it raises, the earlier steps stay written.
    """
    results: list[Result] = []
    # Inside a caller's transaction no lock is released, so small steps would gain nothing.
    is_paced = not connection.in_atomic_block
    done, size = 0, min(_FIRST_STEP, most) if is_paced else most
    while done < len(items):
        if done:
            give_way()
        with transaction.atomic():
            began = time.monotonic()
            results.append(step(items[done : done + size]))
        done += size
        if is_paced:
            fitting = int(size * STEP_SECONDS / max(time.monotonic() - began, 0.001))
            size = max(1, min(fitting, 2 * size, most))
    return results


def give_way() -> None:
    """Call between the transactions of a long write, to let those in who wait for SQLite."""
    if connection.vendor == "sqlite" and not connection.in_atomic_block:
        time.sleep(GAP_SECONDS)
