"""Root causes."""

from reviewqueue.actions import history
from reviewqueue.choices import NewCause
from reviewqueue.errors import RefusedError
from reviewqueue.models import Cause, Event, User
from reviewqueue.queries.causes import causes_for
from reviewqueue.queries.queue import reason_owners

LONGEST_TITLE = 200


def find_or_open(wanted: int | NewCause, reason: str, user: User) -> Cause:
    """The cause that a decision names. A title that a live cause has already joins that one."""
    if not isinstance(wanted, NewCause):
        if cause := causes_for(user).filter(pk=wanted).first():
            return cause.survivor
        raise RefusedError(f"There is no cause {wanted}.")
    title = " ".join(wanted.title.split())
    if not 0 < len(title) <= LONGEST_TITLE:
        raise RefusedError(f"A cause needs a title of at most {LONGEST_TITLE} characters.")
    if wanted.kind not in Cause.Kind.values:
        raise RefusedError(f"The kind of a cause is one of: {', '.join(Cause.Kind.values)}.")
    live = causes_for(user).filter(merged_into=None, state__in=Cause.LIVE)
    if cause := live.filter(title=title).first():
        return cause
    owner = reason_owners()[reason] or user
    cause = Cause.objects.create(title=title, kind=wanted.kind, owner=owner)
    history.log(Event.Topic.CAUSES, f"Opened the cause, owned by {owner}", user, cause=cause)
    return cause
