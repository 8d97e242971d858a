from collections.abc import Callable

from django.conf import settings

from reviewqueue.actions import cause_links, cause_returns, notices
from reviewqueue.jobs import mail
from reviewqueue.models.notices import Notice
from reviewqueue.queries.cause_rules import LINKING_JOB
from reviewqueue.queries.owners import unread
from reviewqueue.templating import printable

_SAID: dict[str, str] = {
    Notice.Event.ASSIGNED: "This root cause is now yours:",
    Notice.Event.REGRESSED: "This root cause was marked fixed, and its failures are back:",
    Notice.Event.OVERDUE: "These entries have waited longer than their surface allows:",
}


def mail_notice(notice_id: int) -> None:
    """A notice that was read meanwhile, or whose cause went to another owner, needs no mail."""
    unsent = Notice.objects.unread().filter(pk=notice_id, mailed_at=None, user__is_active=True)
    notice = unsent.select_related("user", "cause").first()
    if not notice or not notice.user.email or not settings.EMAIL_HOST:
        return
    if not unread(notice.user).filter(pk=notice_id).exists():  # It is beyond their surfaces.
        return
    title = "".join(c if c.isprintable() else " " for c in printable(notice.subject))
    link = settings.SITE_URL + notice.get_absolute_url()
    where = link if settings.SITE_URL else f"Find it in reviewqueue, at {link}"
    mail.send(
        # Mail programs would decode a title that looks like an encoded header.
        f"[reviewqueue] {notice.get_event_display()}: {title.replace('=?', '= ?')}",
        f"{_SAID[notice.event]}\n\n{title}\n\n{where}\n",
        notice.user.email,
    )
    notices.mark_mailed(notice)


HANDLERS: dict[str, Callable[..., None]] = {
    "mail_notice": mail_notice,
    LINKING_JOB: cause_links.finish,
    "watch_cause": cause_returns.watch,
}
