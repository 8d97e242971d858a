from datetime import timedelta

from django.db.models import Q, QuerySet
from django.utils import timezone

from reviewqueue.models import Job

_SOON = timedelta(seconds=20)


def imminent() -> QuerySet[Job]:
    """Running, due, or waiting only briefly."""
    return Job.objects.filter(Q(lease__isnull=False) | Q(due_at__lte=timezone.now() + _SOON))


def given_up() -> QuerySet[Job]:
    return Job.objects.filter(gave_up=True)
