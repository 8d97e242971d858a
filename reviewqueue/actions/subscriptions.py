"""The weekly mail. Each subscription has one job, which puts itself off from Monday to Monday."""

from django.conf import settings
from django.db import transaction

from reviewqueue.actions import history, jobs
from reviewqueue.errors import RefusedError
from reviewqueue.models import Event, Job, User
from reviewqueue.models.reports import Subscription
from reviewqueue.queries.reports.weeks import Week
from reviewqueue.roles import Right

JOB = "weekly_mail"


@transaction.atomic
def subscribe(user: User, address: str) -> Subscription:
    """Subscribe an address to the weekly report.

    Last week's report goes out at once, which shows that the address works.
    """
    user.require(Right.READ)
    if not settings.EMAIL_HOST:
        raise RefusedError("No mail server is set. An admin can set REVIEWQUEUE_EMAIL_HOST.")
    subscription, is_new = Subscription.objects.get_or_create(
        user=user, defaults={"address": address}
    )
    if not is_new and subscription.address != address:
        _end(user)
        return subscribe(user, address)
    if is_new:
        jobs.enqueue(JOB, Job.Lane.OUTBOUND, {"subscription_id": subscription.pk})
        history.log(Event.Topic.ACCOUNTS, f"Subscribed {address} to the weekly report", user)
    return subscription


@transaction.atomic
def unsubscribe(user: User) -> bool:
    if was_subscribed := _end(user):
        history.log(Event.Topic.ACCOUNTS, "Stopped the weekly report", user)
    return was_subscribed


def _end(user: User) -> bool:
    if subscription := Subscription.objects.filter(user=user).first():
        Job.objects.filter(kind=JOB, arguments={"subscription_id": subscription.pk}).delete()
        subscription.delete()
    return subscription is not None


def note_sent(subscription: Subscription, week: Week) -> None:
    Subscription.objects.filter(pk=subscription.pk).update(sent_week=str(week), trouble="")


def note_trouble(subscription: Subscription, trouble: str) -> None:
    Subscription.objects.filter(pk=subscription.pk).update(trouble=trouble)
