"""One choice for many entries, in short transactions so that others can go on reviewing."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from uuid import UUID, uuid4

from django.db.models import Q, QuerySet
from django.utils import timezone

from reviewqueue import locks
from reviewqueue.actions import causes, decisions, stepwise
from reviewqueue.choices import Choice
from reviewqueue.errors import RefusedError
from reviewqueue.models import Decision, Entry, Outcome, Repair, User
from reviewqueue.roles import Right

STEP = 250


@dataclass
class BulkResult:
    decided: int = 0
    skipped: int = 0  # Held by others, decided meanwhile, or with nothing to repair.
    first: Decision | None = None  # Undoing any part undoes the whole.


def decide_all(entries: QuerySet[Entry], reviewer: User, choice: Choice) -> BulkResult:
    """Returns when all are decided. `bulk_runs` does the same in a job."""
    refuse_unless_possible(reviewer, choice)
    chosen = entries.filter(reviewer.scope(), state__in=Entry.UNDECIDED)
    ids = list(chosen.order_by("pk").values_list("pk", flat=True))
    result, bulk = BulkResult(), uuid4()

    def step(part: Sequence[int]) -> None:
        cause = result.first.cause_id if result.first else choice.cause
        made = decide_step(part, reviewer, replace(choice, cause=cause), bulk)
        result.first = result.first or next(iter(made), None)

    stepwise.write(ids, step, STEP)
    result.decided = Entry.objects.filter(decision__bulk=bulk).count()
    result.skipped = max(0, len(ids) - result.decided)
    return result


def refuse_unless_possible(reviewer: User, choice: Choice) -> None:
    reviewer.require(Right.DECIDE)
    decisions.refuse_if_incomplete(choice)
    if choice.repair in (Repair.NARROW, Repair.REPLACE):
        raise RefusedError("Narrowing and replacing are done one entry at a time.")


def decide_step(ids: Sequence[int], reviewer: User, choice: Choice, bulk: UUID) -> list[Decision]:
    """Decide those that are still open and free. Call inside a transaction."""
    if not (free := lock_free(ids, reviewer, choice)):
        return []
    surface_ids = {entry.surface_id for entry in free}
    # Looked up in every step, because it may have been merged since the last.
    cause = (
        causes.find_or_open(choice.cause, free[0].reason, reviewer, surface_ids=surface_ids)
        if choice.cause
        else None
    )
    return decisions.record(free, reviewer, choice, cause, bulk)


def lock_free(
    ids: Sequence[int], reviewer: User, choice: Choice, states: Sequence[str] = Entry.UNDECIDED
) -> list[Entry]:
    """Lock these entries, and return those that this reviewer may now decide in this way."""
    entries = Entry.objects.filter(reviewer.scope(), pk__in=ids)
    request_keys = set(entries.values_list("request_key", flat=True))
    locks.lock_requests(request_keys)
    held = Entry.objects.filter(request_key__in=request_keys, held_until__gt=timezone.now())
    free = entries.filter(Q(assignee=None) | Q(assignee=reviewer), state__in=states).exclude(
        claim_key__in=list(held.exclude(holder=reviewer).values_list("claim_key", flat=True))
    )
    if choice.outcome == Outcome.REPAIR:
        free = (
            free.exclude(citation=None)
            if choice.repair == Repair.UNCITE
            else free.exclude(claim=None)
        )
    if choice.repair in (Repair.DROP, Repair.NARROW):  # One decision closes all of a claim's.
        return list({entry.claim_key: entry for entry in free.order_by("-pk")}.values())[::-1]
    return list(free.order_by("pk"))
