"""Which entry a reviewer gets next."""

from collections.abc import Collection
from typing import NamedTuple

from django.db import connection
from django.db.models import BooleanField, Q, QuerySet
from django.db.models.expressions import RawSQL
from django.utils import timezone

from reviewqueue.models import Entry, Order, User
from reviewqueue.queries.fetching import places, select
from reviewqueue.queries.filters import EntryFilter
from reviewqueue.queries.queue import entry_for
from reviewqueue.queries.team import routed_to_others

DRAWN_ONE_IN = 10
# A draw under any other filter would not stand for its whole surface and reason.
_WHOLE_GROUPS = {"surface", "reason", "gate"}
# In SQL, because the ORM takes longer to build these than the whole query takes to run.
_NOT_WITH_OTHERS = (
    "(reviewqueue_entry.assignee_id IS NULL OR reviewqueue_entry.assignee_id = %s)"
    " AND (reviewqueue_entry.holder_id IS NULL OR reviewqueue_entry.holder_id = %s"
    " OR reviewqueue_entry.held_until <= %s)"
)
_NOT_SKIPPED = (
    "reviewqueue_entry.repeat_key NOT IN (SELECT skipped.repeat_key FROM reviewqueue_skip"
    " JOIN reviewqueue_entry skipped ON skipped.id = entry_id"
    " WHERE reviewer_id = %s AND skipped.state = 'open')"
)


class Reservation(NamedTuple):
    entry_id: int
    holder_id: int
    request_key: int
    claim_key: int
    repeat_key: int
    earmark: int | None  # The holder's.


def current_reservations() -> list[Reservation]:
    """List every reviewer's reservations, oldest first. Each has only a few."""
    rows = select(
        "SELECT id, holder_id, request_key, claim_key, repeat_key,"
        " (SELECT earmark FROM reviewqueue_user WHERE reviewqueue_user.id = holder_id), held_until"
        " FROM reviewqueue_entry WHERE holder_id IS NOT NULL AND held_until > %s",
        _now(),
    )
    return [Reservation(*row[:-1]) for row in sorted(rows, key=lambda row: (row[-1], row[0]))]


def order_of_turn(reviewer: User, wanted: EntryFilter, order: str) -> str:
    """Choose this turn's order. One priority turn in ten is a draw, at a shifting place."""
    ten, place = divmod(reviewer.priority_turns, DRAWN_ONE_IN)
    is_draw = order == Order.PRIORITY and place == (9 + 7 * ten) % DRAWN_ONE_IN
    return Order.DRAWN if is_draw and wanted.narrowed_by <= _WHOLE_GROUPS else order


class Turn:
    """The open entries that fit a filter, as they stand for one reviewer at one moment."""

    def __init__(
        self, reviewer: User, wanted: EntryFilter, order: str, without: Collection[int] = ()
    ) -> None:
        self.reviewer, self.order, self.reservations = reviewer, order, current_reservations()
        # A colleague may reserve an entry after those were read, so the query checks too.
        not_with_others = _condition(_NOT_WITH_OTHERS, reviewer.pk, reviewer.pk, _now())
        self.free = wanted.but(status="open").entries(reviewer)
        self.free = self.free.filter(not_with_others, reviewer.unblinded())
        if theirs := routed_to_others(reviewer):
            self.free = self.free.filter(~theirs | Q(assignee=reviewer))
        if without:
            self.free = self.free.exclude(pk__in=without)
        self.colleagues = [one for one in self.reservations if one.holder_id != reviewer.pk]
        self.leave_out(self.colleagues)

    def leave_out(self, taken: Collection[Reservation | Entry]) -> None:
        """Pass over these entries, their repeats and the other entries of their claims."""
        if taken:
            repeats, claims = {it.repeat_key for it in taken}, {it.claim_key for it in taken}
            self.free = self.free.filter(
                _condition(
                    f"reviewqueue_entry.repeat_key NOT IN ({places(repeats)})"
                    f" AND reviewqueue_entry.claim_key NOT IN ({places(claims)})",
                    *repeats,
                    *claims,
                )
            )

    @property
    def unskipped(self) -> QuerySet[Entry]:
        return self.free.filter(_condition(_NOT_SKIPPED, self.reviewer.pk))

    def first(self, lock: bool = False) -> tuple[int, int] | None:
        """Return the id and request key of the reviewer's next entry.

        That is one they have reserved, or a free one, or a colleague's earmark, or else a skip.
        With `lock`, a free entry comes locked, and those that others have locked are passed over.
        """
        unskipped = self.unskipped.values_list("pk", "request_key")
        own = [one.entry_id for one in self.reservations if one.holder_id == self.reviewer.pk]
        # With an ORDER BY, the database would walk the whole queue for these few rows.
        if own and (fitting := dict(unskipped.filter(pk__in=own))):
            return next((pk, fitting[pk]) for pk in own if pk in fitting)
        in_turn = unskipped.order_by(*Entry.SORTING[self.order])
        unmarked = in_turn
        if marks := {one.earmark for one in self.colleagues if one.earmark is not None}:
            not_marked = f"reviewqueue_entry.repeat_key NOT IN ({places(marks)})"
            unmarked = in_turn.filter(_condition(not_marked, *marks))
        if lock:
            return unmarked.select_for_update(skip_locked=True, no_key=True, of=["self"]).first()
        return unmarked.first() or (in_turn.first() if marks else None) or self._skipped()

    def _skipped(self) -> tuple[int, int] | None:
        """Return the reviewer's oldest skip.

        A skip puts an entry's repeats last too, though the entry may be outside the filter.
        """
        free = self.free.values_list("pk", "request_key")
        own = free.filter(skips__reviewer=self.reviewer).order_by("skips__skipped_at")
        return own.first() or next(iter(free[:1]), None)


def _now() -> object:
    return connection.ops.adapt_datetimefield_value(timezone.now())


def _condition(sql: str, *parameters: object) -> RawSQL:
    return RawSQL(sql, parameters, BooleanField())


def upcoming(reviewer: User, wanted: EntryFilter, order: str, current: Entry) -> Entry | None:
    """Return what will follow `current`, unless that depends on the decision."""
    turn = Turn(reviewer, wanted, order_of_turn(reviewer, wanted, order))
    others = [one for one in turn.reservations if one.entry_id != current.pk]
    if any(one.claim_key == current.claim_key for one in others):
        return None
    turn.leave_out([current])
    first = turn.first()
    return entry_for(reviewer, first[0]) if first else None
