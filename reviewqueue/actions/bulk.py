"""One choice for many entries, in short transactions so that others can go on reviewing."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from uuid import UUID, uuid4

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from reviewqueue import locks
from reviewqueue.actions import causes, decisions
from reviewqueue.choices import Choice
from reviewqueue.errors import RefusedError
from reviewqueue.models import Cause, Decision, Entry, Outcome, Repair, User
from reviewqueue.roles import Right

STEP = 250


@dataclass
class BulkResult:
    decided: int = 0
    skipped: int = 0  # Held by others, decided meanwhile, or with nothing to repair.
    first: Decision | None = None  # Undoing any part undoes the whole.


def decide_all(entries: QuerySet[Entry], reviewer: User, choice: Choice) -> BulkResult:
    reviewer.require(Right.DECIDE)
    decisions.refuse_if_incomplete(choice)
    if choice.repair in (Repair.NARROW, Repair.REPLACE):
        raise RefusedError("Narrowing and replacing are done one entry at a time.")
    chosen = entries.filter(reviewer.scope(), state=Entry.State.OPEN)
    rows = list(chosen.order_by("pk").values_list("pk", "request_key"))
    result, bulk, cause = BulkResult(), uuid4(), None
    for step in steps(rows):
        with transaction.atomic():
            free = _lock_free(step, reviewer, choice)
            if free and choice.cause and not cause:
                cause = causes.find_or_open(choice.cause, free[0].reason, reviewer)
            made = _decide_step(free, reviewer, choice, cause, bulk)
        result.first = result.first or next(iter(made), None)
    result.decided = Entry.objects.filter(decision__bulk=bulk).count()
    result.skipped = max(0, len(rows) - result.decided)
    return result


def steps(rows: Sequence[tuple[int, int]]) -> Iterator[Sequence[tuple[int, int]]]:
    return (rows[start : start + STEP] for start in range(0, len(rows), STEP))


def _lock_free(step: Sequence[tuple[int, int]], reviewer: User, choice: Choice) -> list[Entry]:
    request_keys = {request_key for _, request_key in step}
    locks.lock_requests(request_keys)
    held = Entry.objects.filter(request_key__in=request_keys, held_until__gt=timezone.now())
    free = Entry.objects.filter(pk__in=[pk for pk, _ in step], state=Entry.State.OPEN)
    free = free.exclude(
        claim_key__in=list(held.exclude(holder=reviewer).values_list("claim_key", flat=True))
    )
    if choice.outcome == Outcome.REPAIR:
        free = (
            free.exclude(citation=None)
            if choice.repair == Repair.UNCITE
            else free.exclude(claim=None)
        )
    return list(free.order_by("pk"))


def _decide_step(
    free: list[Entry], reviewer: User, choice: Choice, cause: Cause | None, bulk: UUID
) -> list[Decision]:
    if choice.repair == Repair.DROP:  # One decision closes all of a claim's entries.
        free = list({entry.claim_key: entry for entry in reversed(free)}.values())
    return decisions.record(free, reviewer, choice, cause, bulk) if free else []
