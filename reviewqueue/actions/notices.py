"""Telling people what concerns them: in the app, by mail, and through webhooks."""

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from reviewqueue.actions import jobs, webhooks
from reviewqueue.models import Cause, Job, User
from reviewqueue.models.notices import Notice
from reviewqueue.queries.accounts import first_admin
from reviewqueue.queries.causes import has_working_owner


def tell_owner(cause: Cause, event: Notice.Event, actor: User | None = None) -> None:
    """Call inside the transaction that made the change. Nobody is told what they did themselves."""
    webhooks.announce_cause(cause, event.value)
    # A regression must reach somebody, even when the owner has left.
    user = cause.owner if has_working_owner(cause) else first_admin()
    if not user or user == actor:
        return
    tell(Notice(user=user, cause=cause, event=event))


def tell(notice: Notice) -> None:
    """Save a new notice, and have it mailed where mail is set up."""
    notice.save()
    if settings.EMAIL_HOST and notice.user.email:
        jobs.enqueue("mail_notice", Job.Lane.OUTBOUND, {"notice_id": notice.pk})


@transaction.atomic
def mark_read(user: User, *, up_to: int | None = None, cause: Cause | None = None) -> None:
    """Mark notices as read. `up_to` is the newest notice that they were shown."""
    unread = Notice.objects.unread().filter(user=user)
    if up_to is not None:
        unread = unread.filter(pk__lte=up_to)
    (unread.filter(cause=cause) if cause else unread).update(read_at=timezone.now())


@transaction.atomic
def mark_mailed(notice: Notice) -> None:
    Notice.objects.filter(pk=notice.pk).update(mailed_at=timezone.now())
