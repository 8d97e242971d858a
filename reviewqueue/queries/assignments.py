from django.db.models import QuerySet

from reviewqueue.models import Entry, User
from reviewqueue.queries.queue import not_held_against, not_with_others
from reviewqueue.roles import Right


def assignable(entries: QuerySet[Entry], asker: User, colleague: User | None) -> QuerySet[Entry]:
    """List the open entries that no other reviewer has.

    An owner may also move others' assignments.
    """
    is_free = not_held_against if asker.can(Right.MANAGE_CAUSES) else not_with_others
    free = entries.filter(asker.scope(), is_free(asker), state=Entry.State.OPEN)
    return free.exclude(assignee=colleague) if colleague else free
