"""The random sample that the draws of the priority order have made."""

from collections import defaultdict
from collections.abc import Collection
from datetime import datetime

from judges.statistics.unread import Reach
from reviewqueue.models import Decision


def reaches(surfaces: Collection[int], since: datetime) -> dict[tuple[int, str], Reach]:
    """Say how far the draws reached among entries since then, by surface id and reason.

    A group with no draw is listed too.
    """
    made = Decision.objects.filter(
        surface__in=surfaces, draw_probability__isnull=False, made_at__gte=since
    )
    draws = defaultdict(list)
    columns = ("surface", "reason", "made_at", "draw_probability")
    for surface, reason, made_at, lot in made.standing().values_list(*columns):
        draws[surface, reason].append((made_at, lot))
    return defaultdict(Reach, {group: Reach(found) for group, found in draws.items()})
