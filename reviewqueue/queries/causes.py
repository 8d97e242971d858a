from django.db.models import Exists, OuterRef, Q, QuerySet

from reviewqueue.models import Cause, Entry, User


def causes_for(user: User) -> QuerySet[Cause]:
    """A limited user sees their own causes, and those with an entry on one of their surfaces."""
    if user.surface_ids is None:
        return Cause.objects.all()
    visible = Entry.objects.filter(user.scope(), cause=OuterRef("pk"))
    return Cause.objects.filter(Q(Exists(visible)) | Q(owner=user))
