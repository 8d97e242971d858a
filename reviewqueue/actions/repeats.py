"""One decision for an entry and its repeats.

Each repeat gets a copy of the decision, so its answer has its own repair, history and webhook.
Rates and samples count only the original.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from django.db import transaction

from reviewqueue import locks
from reviewqueue.actions import bulk, decisions, stepwise
from reviewqueue.choices import Choice
from reviewqueue.models import Chunk, Decision, Entry, User
from reviewqueue.queries import repeats

_WITH_THE_ORIGINAL = 100  # More would keep other reviewers waiting.


def decide(entry: Entry, reviewer: User, choice: Choice) -> Decision:
    """Decide the entry, and its repeats if the choice says so. Those that others hold are left."""
    can_be_decided = entry.is_undecided or (entry.state == Entry.State.ESCALATED and choice.repair)
    rows = repeats.others(entry) if choice.with_repeats and can_be_decided else []
    if not rows:
        return decisions.decide(entry, reviewer, choice)
    first, rest = rows[:_WITH_THE_ORIGINAL], rows[_WITH_THE_ORIGINAL:]
    with transaction.atomic():
        locks.lock_requests([entry.request_key, *(key for _, key in first)])
        made = decisions.decide(entry, reviewer, choice)
        _copy(made, first, entry.state, choice)
    stepwise.write(rest, lambda step: _copy(made, step, entry.state, choice), bulk.STEP)
    return made


def _copy(made: Decision, rows: Sequence[tuple[int, int]], state: str, choice: Choice) -> None:
    locks.lock_requests([made.entry.request_key, *(key for _, key in rows)])
    if not Decision.objects.filter(pk=made.pk).standing().exists():
        return  # It was undone between two steps.
    free = bulk.lock_free([pk for pk, _ in rows], made.reviewer, choice, [state])
    if free := [entry for entry in free if entry.repeat_key == made.entry.repeat_key]:
        cause = made.cause and made.cause.survivor
        # The note stays with the original: it may quote a request that is later erased.
        choice = replace(choice, note="")
        decisions.record(free, made.reviewer, choice, cause, own=_fields(made, free))


def _fields(made: Decision, entries: Sequence[Entry]) -> dict[int, dict[str, Any]]:
    """Return the fields of each repeat's decision.

    An answer that did not retrieve the replacing chunk gets its text as a pasted passage.
    """
    copied = ("new_claim", "new_passage_id", "new_source", "recheck", "overruled")
    shared = {"repeat_of": made, **{name: getattr(made, name) for name in copied}}
    if not (chunk := made.new_chunk):
        return {entry.pk: shared for entry in entries}
    same_text = Chunk.objects.filter(
        content=chunk.content_id, answer__in=[entry.answer_id for entry in entries]
    )
    retrieved = {one.answer_id: {"new_chunk": one} for one in same_text}
    pasted = {"new_passage_id": chunk.content_id, "new_source": chunk.title or str(chunk)}
    return {entry.pk: shared | retrieved.get(entry.answer_id, pasted) for entry in entries}
