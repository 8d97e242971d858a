"""Mailing last week's report."""

import logging
from collections.abc import Callable
from datetime import timedelta

from django.conf import settings
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils import timezone

from reviewqueue.actions import subscriptions
from reviewqueue.jobs import mail
from reviewqueue.jobs.waiting import WaitError
from reviewqueue.models.reports import Subscription
from reviewqueue.queries.reports import definitions, rows, weekly
from reviewqueue.queries.reports.weeks import Week
from reviewqueue.roles import Right

logger = logging.getLogger(__name__)

_INTO_MONDAY = timedelta(hours=7)  # Leaves the night for Sunday's answers to arrive and be judged.
_RETRY_SECONDS = 900
_RETRYING = "it is tried again every 15 minutes"


def mail_report(subscription_id: int) -> None:
    """Mail last week's report, then wait for the next Monday for as long as the subscription
    lasts.
    """
    subscription = Subscription.objects.select_related("user").filter(pk=subscription_id).first()
    if not subscription:
        return
    current = Week.current()
    if subscription.sent_week < str(current - 1) and subscription.user.can(Right.READ):
        _send(subscription, current - 1)
    raise WaitError((current.end + _INTO_MONDAY - timezone.now()).total_seconds())


def _send(subscription: Subscription, week: Week) -> None:
    if not settings.EMAIL_HOST:  # Django would try this machine's own port.
        subscriptions.note_trouble(subscription, f"no mail server is set; {_RETRYING}")
        raise WaitError(_RETRY_SECONDS)
    try:
        refusal = _mail(subscription, week)
    except OSError as error:  # Every SMTP error is one.
        logger.warning("The weekly report was not mailed (%s)", type(error).__name__)
        subscriptions.note_trouble(subscription, f"{type(error).__name__}; {_RETRYING}")
        raise WaitError(_RETRY_SECONDS) from None
    if refusal:
        trouble = f"the mail server refused it with {refusal}; the next report is tried on Monday"
        subscriptions.note_trouble(subscription, trouble)
    else:
        subscriptions.note_sent(subscription, week)


def _mail(subscription: Subscription, week: Week) -> int | None:
    report = weekly.build(weekly.chosen_surfaces(subscription.user), [week])
    lines = list(report.lines())
    if len(lines) > 1:
        lines.insert(0, report.overall[0])
    context = {
        "week": week,
        "sections": [
            (
                line,
                [(d, line.figures.rate(d.key), line.change(d.key)) for d in definitions.HEADLINE],
            )
            for line in lines
        ],
        "definitions": definitions,
        "time_zone": settings.TIME_ZONE,
        "link": settings.SITE_URL and f"{settings.SITE_URL}{reverse('report')}?week={week}",
    }
    warning = " (with a warning)" if any(line.has_gone_soft for line in lines) else ""
    table = f"weekly-report-{week}.csv", b"".join(rows.table(report, "csv")), "text/csv"
    return mail.send(
        f"Citation report for {week}{warning}",
        render_to_string("reports/mail.txt", context),
        subscription.address,
        *([table] if lines else []),
    )


HANDLERS: dict[str, Callable[..., None]] = {subscriptions.JOB: mail_report}
