"""What a bulk decision would do, and how far those under way have got."""

from collections import Counter
from collections.abc import Collection
from uuid import UUID

from django.db.models import Count, QuerySet

from reviewqueue.models import BulkRun, Decision, Entry, User
from reviewqueue.queries import repeats
from reviewqueue.queries.queue import decisions_for, not_with_others

_EXAMPLES = 5


class Plan:
    """The chosen entries at one moment. The `ids` that are counted are the ones decided."""

    def __init__(self, chosen: QuerySet[Entry], user: User, listed: int | None = None) -> None:
        still_open = chosen.filter(state=Entry.State.OPEN)
        self._free = still_open.filter(not_with_others(user))
        columns = ("pk", "reason", "surface", "claim", "citation")
        rows = list(self._free.order_by("pk").values_list(*columns, named=True))
        self.ids = [row.pk for row in rows]
        self.reasons = Counter(row.reason for row in rows).most_common()
        self.without_claim = sum(row.claim is None for row in rows)
        self.without_citation = sum(row.citation is None for row in rows)
        self.examples = list(self._free.order_by(*Entry.TURN)[:_EXAMPLES])
        are_alike = len({(row.reason, row.surface) for row in rows}) == 1
        self.typical = next(iter(self.examples), None) if are_alike else None

        found = max(chosen.count(), len(rows))
        self.added = max(0, found - listed) if listed else 0  # Since the list was shown.
        self.listed = max(found, listed or 0)
        self.held = still_open.exclude(not_with_others(user)).count()
        self.closed = max(0, self.listed - self.held - len(rows))

    @property
    def on_the_same_claims(self) -> int:
        """Return the other open entries that dropping the claims would close."""
        claims = self._free.exclude(claim=None)
        others = Entry.objects.filter(
            state=Entry.State.OPEN,
            request_key__in=claims.values("request_key"),
            claim_key__in=claims.values("claim_key"),
        )
        return others.exclude(pk__in=claims.values("pk")).count()


def runs_of(user: User) -> QuerySet[BulkRun]:
    return BulkRun.objects.filter(user=user).order_by("pk")


def sizes(user: User, listed: Collection[Decision]) -> dict[int, int]:
    """Map each decision's id to how many entries it decided, in bulk or as repeats."""
    in_bulk = _bulk_sizes(user, {decision.bulk for decision in listed if decision.bulk})
    copies = repeats.copies_of([decision.pk for decision in listed if not decision.bulk])
    return {one.pk: in_bulk.get(one.bulk) or 1 + copies.get(one.pk, 0) for one in listed}


def _bulk_sizes(user: User, keys: set[UUID]) -> dict[UUID | None, int]:
    if not keys:
        return {}
    runs = BulkRun.objects.filter(bulk__in=keys, is_undo=False)
    known: dict[UUID | None, int] = dict(runs.values_list("bulk", "changed"))
    # One that was not made on the bulk page has only its parts to count.
    parts = decisions_for(user).filter(bulk__in=keys - set(known), reverses=None)
    return known | dict(parts.values_list("bulk").annotate(n=Count("*")))
