from datetime import timedelta

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from reviewqueue.actions import history, jobs
from reviewqueue.models import Event, Job, User

JOB = "mail_reset"
PAUSE = timedelta(minutes=10)  # Between two mails to one user, since anybody may ask.


@transaction.atomic
def ask(name_or_address: str) -> None:
    """Says nothing of whether there is such a user."""
    named = Q(username__iexact=name_or_address) | Q(email__iexact=name_or_address)
    recent = Event.objects.filter(created_at__gt=timezone.now() - PAUSE)
    for user in User.objects.filter(named, is_active=True).exclude(email="").select_for_update():
        summary = f"Somebody asked to mail {user} a password link"
        if not recent.filter(topic=Event.Topic.ACCOUNTS, summary=summary).exists():
            jobs.enqueue(JOB, Job.Lane.OUTBOUND, {"user_id": user.pk})
            history.log(Event.Topic.ACCOUNTS, summary, None)
