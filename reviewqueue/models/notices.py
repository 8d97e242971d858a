from django.db import models
from django.utils import timezone

from reviewqueue.models.accounts import User
from reviewqueue.models.causes import Cause


class NoticeQuerySet(models.QuerySet["Notice"]):
    def unread(self) -> "NoticeQuerySet":
        return self.filter(read_at=None)


class Notice(models.Model):
    """Tells an owner about one of their causes."""

    class Event(models.TextChoices):
        ASSIGNED = "assigned", "Assigned to you"
        REGRESSED = "regressed", "Regressed"

    user = models.ForeignKey(User, models.CASCADE, related_name="notices")
    cause = models.ForeignKey(Cause, models.CASCADE, related_name="notices")
    event = models.CharField(max_length=10, choices=Event)
    created_at = models.DateTimeField(default=timezone.now)
    read_at = models.DateTimeField(null=True)
    mailed_at = models.DateTimeField(null=True)

    objects = NoticeQuerySet.as_manager()

    def __str__(self) -> str:
        return f"{self.get_event_display()}: {self.cause}"
