"""A bulk decision or its undo, from a page: the first entries at once, the rest in a job."""

from collections.abc import Sequence
from dataclasses import replace
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from reviewqueue.actions import bulk, jobs, stepwise, undo
from reviewqueue.choices import Choice
from reviewqueue.models import BulkRun, Decision, Entry, Job, User
from reviewqueue.queries.queue import decisions_for

DECIDE_JOB, UNDO_JOB = "bulk", "undo_bulk"
AT_ONCE = 100
ROUND = 2_000  # The lane's other jobs get a turn after this many.


@transaction.atomic
def decide(key: UUID, ids: Sequence[int], listed: int, reviewer: User, choice: Choice) -> BulkRun:
    """Decide these `ids`, out of the `listed`. Sent twice with the same key, it decides once."""
    bulk.refuse_unless_possible(reviewer, choice)
    run, is_new = BulkRun.objects.get_or_create(
        bulk=key, is_undo=False, defaults={"user": reviewer, "listed": listed, "total": len(ids)}
    )
    if is_new:
        _decide_step(run, ids[:AT_ONCE], choice)
        if not run.ended_at:
            arguments = {"run_id": run.pk, "ids": list(ids), "choice": vars(choice)}
            jobs.enqueue(DECIDE_JOB, Job.Lane.QUICK, arguments)
    return run


def decide_more(run: BulkRun, ids: Sequence[int], choice: Choice) -> None:
    """Decide one round of the run's entries. Call it again until the run has ended."""
    stepwise.write(
        range(run.done, min(run.done + ROUND, run.total)),
        lambda places: _decide_next(run, ids, len(places), choice),
        bulk.STEP,
    )


def _decide_next(run: BulkRun, ids: Sequence[int], count: int, choice: Choice) -> None:
    # An undo may have ended the run, or a second worker may have moved it on.
    run.refresh_from_db(from_queryset=BulkRun.objects.select_for_update())
    if not run.ended_at:
        _decide_step(run, ids[run.done : run.done + count], choice)


def _decide_step(run: BulkRun, ids: Sequence[int], choice: Choice) -> None:
    choice = replace(choice, cause=run.cause_id or choice.cause)
    if made := bulk.decide_step(ids, run.user, choice, run.bulk):
        run.cause = made[0].cause
    # Read apart from the bulk's key, or the database would walk all of its decisions each time.
    closers = Entry.objects.filter(pk__in=ids).values_list("decision__bulk", flat=True)
    run.changed += list(closers).count(run.bulk)
    run.done += len(ids)
    if run.done == run.total:
        closed = Entry.objects.filter(decision__bulk=run.bulk).count()
        run.also_closed, run.ended_at = max(0, closed - run.changed), timezone.now()
    run.save()


def take_back(part: Decision, user: User) -> BulkRun:
    """Undo the bulk decision that this is a part of."""
    assert part.bulk
    if running := _running().filter(bulk=part.bulk, is_undo=True, user=user).first():
        return running
    closed = _still_closed(part, user)
    undo.undo(part, user, most=AT_ONCE)
    with transaction.atomic():
        run = BulkRun(bulk=part.bulk, is_undo=True, user=user, listed=closed, total=closed)
        _note_undone(run, part)
        if not run.ended_at:
            jobs.enqueue(UNDO_JOB, Job.Lane.QUICK, {"run_id": run.pk, "decision_id": part.pk})
    return run


def take_back_more(run: BulkRun, part: Decision) -> None:
    """Undo one round of the run's decisions. Call it again until the run has ended."""
    if _not_undone(part, run.user).exists():
        undo.undo(part, run.user, most=ROUND)
    _note_undone(run, part)


def _note_undone(run: BulkRun, part: Decision) -> None:
    run.done = run.changed = max(0, run.total - _still_closed(part, run.user))
    if not _not_undone(part, run.user).exists():
        run.ended_at = timezone.now()
    run.save()


def _not_undone(part: Decision, user: User) -> QuerySet[Decision]:
    return decisions_for(user).filter(bulk=part.bulk).standing()


def _still_closed(part: Decision, user: User) -> int:
    return Entry.objects.filter(user.scope(), decision__bulk=part.bulk).count()


def end(run_id: int, error: str) -> None:
    _running().filter(pk=run_id).update(ended_at=timezone.now(), error=error)


def _running() -> QuerySet[BulkRun]:
    return BulkRun.objects.filter(ended_at=None)
