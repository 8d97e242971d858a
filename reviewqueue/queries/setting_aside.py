from django.db.models import Q, QuerySet
from django.utils import timezone

from reviewqueue.models import Entry, Surface


def may_be_set_aside(entries: QuerySet[Entry]) -> QuerySet[Entry]:
    """List the open entries that nobody is reviewing or was asked about, and that keep no answer
    back.
    """
    return entries.filter(
        Q(held_until=None) | Q(held_until__lte=timezone.now()),
        state=Entry.State.OPEN,
        assignee=None,
    ).exclude(answer__enforced=True, surface__mode=Surface.Mode.ENFORCE)
