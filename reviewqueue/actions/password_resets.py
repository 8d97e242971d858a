from datetime import timedelta

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from reviewqueue.actions import history, jobs
from reviewqueue.models import Event, Identity, Job, User

JOB = "mail_reset"
PAUSE = timedelta(minutes=10)  # Between two mails to one user, since anybody may ask.


@transaction.atomic
def ask(name_or_address: str) -> None:
    """Says nothing of whether there is such a user."""
    named = Q(username__iexact=name_or_address) | Q(email__iexact=name_or_address)
    now = timezone.now()
    reachable = User.objects.filter(named, is_active=True).exclude(email="")
    # A password would let them stay in after the provider has removed them.
    reachable = reachable.exclude(pk__in=Identity.objects.filter(is_mapped=True).values("user"))
    for user in reachable.exclude(reset_asked_at__gt=now - PAUSE).select_for_update():
        User.objects.filter(pk=user.pk).update(reset_asked_at=now)
        jobs.enqueue(JOB, Job.Lane.OUTBOUND, {"user_id": user.pk})
        history.log(Event.Topic.ACCOUNTS, f"Somebody asked to mail {user} a password link", None)
