"""Mailing a notice, as plain text."""

from collections.abc import Callable

from django.conf import settings

from reviewqueue.actions import notices
from reviewqueue.jobs import mail
from reviewqueue.models.notices import Notice
from reviewqueue.queries.owners import unread
from reviewqueue.templating import printable

_SAID: dict[str, str] = {
    Notice.Event.ASSIGNED: "This root cause is now yours:",
    Notice.Event.REGRESSED: "This root cause was marked fixed, and its failures are back:",
    Notice.Event.OVERDUE: "These entries have waited longer than their surface allows:",
    Notice.Event.ASKED: "A colleague asks you to decide:",
    Notice.Event.MENTIONED: "A colleague mentioned you in a comment on:",
    Notice.Event.ANSWERED: "The colleague whom you asked has decided:",
    Notice.Event.RETURNED: "What you asked about is back in the queue:",
    Notice.Event.DIFFERS: "A second look differs from the first decision. Please settle:",
    Notice.Event.SETTLED: "An owner has settled the difference on:",
}


def mail_notice(notice_id: int) -> None:
    """Mail a notice.

    A notice that was read meanwhile, or whose cause went to another owner, needs no mail.
    """
    unsent = Notice.objects.unread().filter(pk=notice_id, mailed_at=None, user__is_active=True)
    notice = unsent.select_related("user", "cause").first()
    if not notice or not notice.user.email or not settings.EMAIL_HOST:
        return
    if not unread(notice.user).filter(pk=notice_id).exists():  # It is beyond their surfaces.
        return
    title = "".join(c if c.isprintable() else " " for c in printable(notice.subject))
    link = settings.SITE_URL + notice.get_absolute_url()
    parts = [_SAID[notice.event], title]
    if notice.comment and notice.comment.text:
        quoted = (f"> {line}" for line in printable(notice.comment.text).splitlines())
        parts.append("\n".join([f"{notice.comment.author} wrote:", *quoted]))
    parts.append(link if settings.SITE_URL else f"Find it in reviewqueue, at {link}")
    mail.send(
        # Mail programs would decode a title that looks like an encoded header.
        f"[reviewqueue] {notice.get_event_display()}: {title.replace('=?', '= ?')}",
        "\n\n".join(parts) + "\n",
        notice.user.email,
    )
    notices.mark_mailed(notice)


HANDLERS: dict[str, Callable[..., None]] = {"mail_notice": mail_notice}
