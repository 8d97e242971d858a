"""Taking entries out of the queue undecided, and bringing them back."""

from collections.abc import Callable, Sequence
from datetime import timedelta

from django.db.models import Q, QuerySet
from django.template.defaultfilters import pluralize
from django.utils import timezone

from reviewqueue import locks
from reviewqueue.actions import history, ordering, stepwise, undo
from reviewqueue.errors import ConflictError
from reviewqueue.models import Entry, Event, Surface, User
from reviewqueue.queries.setting_aside import may_be_set_aside
from reviewqueue.roles import Right

LONGEST_NOTE = 300
_STEP = 1_000


def set_aside(entries: QuerySet[Entry], owner: User, note: str = "") -> int:
    """Returns how many were set aside. Those that a person or an answer waits on are left."""
    owner.require(Right.MANAGE_CAUSES)
    because = f"{owner} set it aside" + (f": {note}" if note else ".")
    return _set_aside(entries.filter(owner.scope()), because, owner)


def age_out(surface: Surface) -> int:
    """Set aside what has been unread for as long as the surface allows."""
    if not (days := surface.set_aside_after_days) or surface.high_stakes:
        return 0
    since = timezone.now() - timedelta(days=days)
    old = surface.entries.filter(
        Q(reopened_at=None) | Q(reopened_at__lt=since), opened_at__lt=since
    )
    because = f"{surface} sets aside what nobody has read for {days:,} day{pluralize(days)}."
    return _set_aside(old, because, None)


def _set_aside(entries: QuerySet[Entry], because: str, actor: User | None) -> int:
    def change(step: QuerySet[Entry]) -> int:
        return may_be_set_aside(step).update(
            state=Entry.State.SET_ASIDE,
            set_aside_because=because,
            closed_at=timezone.now(),
            holder=None,
            held_until=None,
        )

    return _in_steps(may_be_set_aside(entries), change, "Set aside", actor)


def bring_back(entries: QuerySet[Entry], owner: User) -> int:
    """Reopen those of the entries that are set aside, and return how many that was."""
    owner.require(Right.MANAGE_CAUSES)
    aside = entries.filter(owner.scope(), state=Entry.State.SET_ASIDE)
    return _in_steps(aside, _bring_back, "Reopened", owner)


def reopen(entry: Entry, reviewer: User) -> None:
    """Reopen one entry that was set aside, or that closed on a remembered accept."""
    reviewer.require(Right.DECIDE)

    def change(one: QuerySet[Entry]) -> int:
        remembered = [entry for entry in one if entry.was_remembered]
        undo.reopen(remembered)
        return len(remembered) or _bring_back(one)

    if not _in_steps(Entry.objects.filter(pk=entry.pk), change, "Reopened", reviewer):
        raise ConflictError(
            f"Entry {entry} is neither set aside nor closed by a remembered accept."
        )


def _bring_back(entries: QuerySet[Entry]) -> int:
    return entries.filter(state=Entry.State.SET_ASIDE).update(
        state=Entry.State.OPEN, set_aside_because="", closed_at=None, reopened_at=timezone.now()
    )


def _in_steps(
    entries: QuerySet[Entry], change: Callable[[QuerySet[Entry]], int], did: str, actor: User | None
) -> int:
    """Change entries in short transactions, and give each surface a line in the audit log."""

    def step(rows: Sequence[tuple[int, int]]) -> int:
        locks.lock_requests(request_key for _, request_key in rows)
        some = Entry.objects.filter(pk__in=[pk for pk, _ in rows])
        changed = change(some)
        ordering.set_tiers(surface, some.filter(state=Entry.State.OPEN))
        return changed

    total = 0
    for surface in Surface.objects.filter(pk__in=set(entries.values_list("surface", flat=True))):
        rows = list(entries.filter(surface=surface).values_list("pk", "request_key"))
        if count := sum(stepwise.write(rows, step, _STEP)):
            what = f"entry #{rows[0][0]}" if len(rows) == 1 else f"{count:,} entries"
            history.log(Event.Topic.QUEUE, f"{did} {what}", actor, surface=surface)
        total += count
    return total
