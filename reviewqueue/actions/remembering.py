"""Closing a new entry because a reviewer has accepted the same claim and passage."""

from collections.abc import Sequence

from citations.reasons import Gate
from reviewqueue import locks
from reviewqueue.models import Entry
from reviewqueue.queries.repeats import standing_accepts

# Provenance depends on each prompt, so no accept of it holds for another answer.
_REMEMBERED = (Gate.SUPPORT, Gate.NUMBERS)


def close_accepted(drafts: Sequence[Entry]) -> None:
    """Call with entries that are about to be saved, in the same transaction."""
    wanting = [
        entry
        for entry in drafts
        if entry.surface.remember_accepts and entry.is_open and entry.about.gate in _REMEMBERED
    ]
    if not wanting:
        return
    locks.lock_accepts(entry.surface_id for entry in wanting)
    accepts = standing_accepts({entry.repeat_key for entry in wanting})
    for entry in wanting:
        if decision_id := accepts.get(entry.repeat_key):
            entry.state, entry.decision_id = Entry.State.ACCEPTED, decision_id
            entry.closed_at = entry.opened_at
