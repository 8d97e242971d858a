"""What the passing of time does to a surface's open entries."""

from collections.abc import Sequence

from django.db import transaction
from django.db.models import Count
from django.utils import timezone

from reviewqueue import locks
from reviewqueue.actions import jobs, notices, ordering, setting_aside, stepwise
from reviewqueue.models import Entry, Job, Notice, Surface, Tier
from reviewqueue.queries.accounts import first_admin
from reviewqueue.queries.filters import overdue_on, start_of
from reviewqueue.queries.queue import reason_owners

JOB = "review_times"
_STEP = 1_000


def has_times(surface: Surface) -> bool:
    return bool(surface.set_aside_after_days or surface.review_within_hours)


def schedule(surface: Surface) -> None:
    """Call inside the transaction that changes either of the surface's times."""
    surface.jobs.filter(kind=JOB).delete()
    if has_times(surface):
        jobs.enqueue(JOB, Job.Lane.INTAKE, {"surface_id": surface.pk}, surface=surface)


def apply(surface: Surface) -> None:
    """Set aside what is old, put first what is overdue, and tell the owners of its reasons."""

    def put_first(rows: Sequence[tuple[int, int]]) -> None:
        locks.lock_requests(request_key for _, request_key in rows)
        ordering.set_tiers(surface, Entry.objects.filter(pk__in=[pk for pk, _ in rows]))

    setting_aside.age_out(surface)
    overdue = Entry.objects.filter(overdue_on([surface]))
    newly = overdue.exclude(tier=Tier.URGENT).values_list("pk", "request_key")
    stepwise.write(list(newly), put_first, _STEP)
    for reason, count in overdue.values_list("reason").annotate(Count("pk")):
        _tell_once_a_day(surface, reason, count)


@transaction.atomic
def _tell_once_a_day(surface: Surface, reason: str, count: int) -> None:
    about = {"event": Notice.Event.OVERDUE, "surface": surface, "reason": reason}
    earlier = Notice.objects.filter(**about)
    if earlier.filter(created_at__gte=start_of(timezone.localdate())).exists():
        return
    owner = reason_owners()[reason]
    if owner := owner if owner and owner.sees(surface.pk) else first_admin():
        earlier.delete()  # Today's count takes the place of yesterday's.
        notices.tell(Notice(user=owner, count=count, **about))
