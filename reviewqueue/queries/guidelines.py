"""The guidelines that apply to a reviewer's screen, and the reasons that a user may know of."""

from typing import NamedTuple

from django.db.models import Q, QuerySet

from citations.reasons import REASONS
from reviewqueue.models import Entry, Guideline, User
from reviewqueue.models.fields import escape
from reviewqueue.queries.fetching import select


class Shown(NamedTuple):
    guidelines: list[Guideline]
    unread: list[Guideline]  # Those that have changed since this reviewer last saw them.


def seen_by(user: User) -> QuerySet[Guideline]:
    found = Guideline.objects.select_related("surface", "author").order_by(
        "reason", "surface__name"
    )
    return found if user.surface_ids is None else found.filter(user.scope() | Q(surface=None))


def shown_to(user: User, surface_id: int, reason: str = "") -> Shown:
    """Return the guidelines that apply. A blind audit passes no `reason`, so as not to hint."""
    has_read = dict(
        select(
            "SELECT id, EXISTS (SELECT 1 FROM reviewqueue_guideline_read_by"
            " WHERE guideline_id = guideline.id AND user_id = %s)"
            " FROM reviewqueue_guideline guideline"
            " WHERE (surface_id IS NULL OR surface_id = %s) AND reason IN ('', %s)",
            user.pk,
            surface_id,
            escape(reason),
        )
    )
    found = list(seen_by(user).filter(pk__in=has_read)) if has_read else []
    return Shown(found, [one for one in found if not has_read[one.pk]])


def reason_codes(user: User) -> list[str]:
    """List the registry's codes, then the team's own that occur on this user's surfaces."""
    own = Entry.objects.filter(user.scope()).exclude(reason__in=REASONS)
    return [*REASONS, *sorted(own.values_list("reason", flat=True).distinct())]
