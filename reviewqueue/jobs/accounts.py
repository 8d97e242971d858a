"""Mailing password links. As a job, so that a reply's timing tells nobody who has an account."""

from collections.abc import Callable

from django.conf import settings
from django.template.loader import render_to_string

from reviewqueue.actions import password_resets
from reviewqueue.actions.accounts import RESET_LIFETIME, make_link
from reviewqueue.jobs import mail
from reviewqueue.models import AccessLink, User
from reviewqueue.queries.accounts import can_mail_links


def mail_reset(user_id: int) -> None:
    user = User.objects.get(pk=user_id)
    if not (user.is_active and user.email and can_mail_links()):
        return
    context = {
        "user": user,
        # Never the request's host, which whoever asked could choose.
        "link": settings.SITE_URL + make_link(AccessLink.Purpose.RESET_PASSWORD, user),
        "minutes": RESET_LIFETIME.seconds // 60,
    }
    body = render_to_string("accounts/reset.txt", context)
    mail.send("[reviewqueue] Set a new password", body, user.email)


HANDLERS: dict[str, Callable[..., None]] = {password_resets.JOB: mail_reset}
