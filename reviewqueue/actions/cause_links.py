"""Entries follow a change of rules, or a merge, in short transactions after the change itself."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from functools import partial

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from reviewqueue import locks
from reviewqueue.actions import cause_returns, history, jobs, notices, stepwise
from reviewqueue.errors import ConflictError
from reviewqueue.models import Cause, Entry, Event, Job, Surface, User
from reviewqueue.models.causes import Rule
from reviewqueue.models.notices import Notice
from reviewqueue.queries import cause_rules
from reviewqueue.queries.cause_rules import LINKING_JOB, linked_by, precedence, rules_of

Check = Callable[[], None]  # Called once the cause is locked. It refuses the change by raising.

AT_ONCE = 2_000  # Entries that are moved while the user waits. A job moves the rest.
_RETRY_AFTER = timedelta(seconds=5)


def lock(cause: Cause, check: Check | None = None) -> None:
    """Take before changing a cause, which is read again."""
    cause.refresh_from_db(from_queryset=Cause.objects.select_for_update(no_key=True))
    if cause.merged_into_id:
        raise ConflictError(
            f"Not saved: cause {cause.pk} has been merged into cause {cause.merged_into_id}."
        )
    if check:
        check()


@contextmanager
def relinking(cause: Cause) -> Iterator[None]:
    """Run a change to what this cause links in a transaction. Enter it outside any other."""
    with transaction.atomic():
        yield
        owe(cause)
    catch_up(cause)


def owe(cause: Cause, after: timedelta = timedelta()) -> None:
    due_at = timezone.now() + after
    jobs.enqueue(LINKING_JOB, Job.Lane.INTAKE, {"cause_id": cause.pk}, due_at=due_at)


def catch_up(cause: Cause) -> None:
    _move(cause, AT_ONCE)
    cause.refresh_from_db()


def finish(cause_id: int) -> None:
    """Link the entries that were being written during a change, and so have not met it yet."""
    locks.outlast_writers(Surface.objects.values_list("pk", flat=True))
    cause = Cause.objects.get(pk=cause_id)
    if cause.merged_into_id:  # The merge owes a job of its own.
        return
    _move(cause, None)
    if cause_rules.to_link(cause).exists():
        owe(cause, _RETRY_AFTER)


def _move(cause: Cause, most: int | None) -> None:
    for waiting, step in (
        (cause_rules.left_by_merges(cause), _inherit),
        (cause_rules.out_of_line(cause), _relink),
    ):
        ids = list(waiting.values_list("pk", flat=True)[:most])
        stepwise.write(ids, partial(step, cause), most=AT_ONCE)
    cause_returns.watch(cause.pk)


def _unlocked(ids: Sequence[int]) -> QuerySet[Entry]:
    """Lock the entries that nobody else has locked.

    Waiting for a reviewer's row would keep every other row of the step from its reviewer.
    """
    free = Entry.objects.filter(pk__in=ids).select_for_update(skip_locked=True, no_key=True)
    return Entry.objects.filter(pk__in=list(free.values_list("pk", flat=True)))


def _inherit(cause: Cause, ids: Sequence[int]) -> None:
    entries, merged = _unlocked(ids), list(cause.merged.values_list("pk", flat=True))
    entries.filter(cause__in=merged).update(cause=cause)
    entries.filter(rule_cause__in=merged).update(rule_cause=cause)


def _relink(cause: Cause, ids: Sequence[int]) -> None:
    entries = _unlocked(ids).filter(state__in=Entry.UNDECIDED)
    rules = rules_of(cause)
    unmatched = entries.filter(cause=cause).exclude(linked_by(rules))
    freed = unmatched.update(cause=None, rule_cause=None)
    others = Rule.objects.exclude(cause=cause).select_related("cause") if freed else ()
    for rule in sorted([*rules, *others], key=precedence):
        taken = entries.filter(cause_rules.free_for(rule.cause), linked_by([rule]))
        taken.update(cause=rule.cause, rule_cause=rule.cause)


def bring_back(cause: Cause, user: User) -> None:
    """Call with a locked cause that is about to gain entries."""
    if cause.state == Cause.State.WITHDRAWN:
        cause.state = Cause.State.OPEN
        cause.save(update_fields=["state"])
        history.log(Event.Topic.CAUSES, "Opened it again", user, cause=cause)
        notices.tell_owner(cause, Notice.Event.ASSIGNED, user)
