"""What is on an owner's plate."""

from dataclasses import dataclass
from datetime import timedelta

from django.db.models import Count, Q, QuerySet
from django.utils import timezone

from citations.reasons import REASONS, Reason
from reviewqueue.models import Entry, User
from reviewqueue.models.notices import Notice
from reviewqueue.models.own_reasons import describe
from reviewqueue.queries.cause_rules import failures
from reviewqueue.queries.causes import causes_for
from reviewqueue.queries.filters import EntryFilter
from reviewqueue.queries.queue import TREND_DAYS, reason_owners

_MOST_NOTICES = 20


@dataclass
class OwnedReason:
    about: Reason
    recent: int = 0  # Failures in answers given in the last TREND_DAYS.
    earlier: int = 0
    open: int = 0
    without_cause: int = 0

    @property
    def wanted(self) -> EntryFilter:
        return EntryFilter(reason=self.about.code)


def reasons_of(user: User) -> tuple[list[OwnedReason], list[Reason]]:
    """Return the user's reasons that have failures, most first, and then the quiet ones."""
    owners = reason_owners()
    codes = dict.fromkeys([*REASONS, *owners])
    now, span = timezone.now(), timedelta(days=TREND_DAYS)
    is_open, lately = Q(state=Entry.State.OPEN), Q(given_at__gte=now - 2 * span)
    rows = (
        failures(user)
        .filter(is_open | lately)
        .values_list("reason")
        .annotate(
            recent=Count("pk", filter=Q(given_at__gte=now - span)),
            earlier=Count("pk", filter=lately & Q(given_at__lt=now - span)),
            open=Count("pk", filter=is_open),
            without_cause=Count("pk", filter=is_open & Q(cause=None)),
        )
    )
    active = {code: OwnedReason(describe(code), *ns) for code, *ns in rows if owners[code] == user}
    quiet = [describe(code) for code in codes if code not in active and owners[code] == user]
    return sorted(active.values(), key=lambda r: (-r.recent, -r.open, r.about.code)), quiet


def unread(user: User) -> QuerySet[Notice]:
    notices = Notice.objects.unread().filter(user=user)
    if user.blind_to is not None:
        notices = notices.filter(Q(entry=None) | user.unblinded("entry__"))
    if user.surface_ids is None:
        return notices
    return notices.filter(Q(cause__in=causes_for(user)) | user.scope())


def unread_notices(user: User) -> list[Notice]:
    return list(
        unread(user)
        .filter(entry=None, comment=None)
        .select_related("cause", "surface")
        .order_by("-pk")[:_MOST_NOTICES]
    )
