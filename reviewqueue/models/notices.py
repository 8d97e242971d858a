from urllib.parse import urlencode

from django.db import models
from django.urls import reverse
from django.utils import timezone

from citations.reasons import describe
from reviewqueue.models.accounts import User
from reviewqueue.models.causes import Cause
from reviewqueue.models.fields import ExactText, escape
from reviewqueue.models.surfaces import Surface


class NoticeQuerySet(models.QuerySet["Notice"]):
    def unread(self) -> "NoticeQuerySet":
        return self.filter(read_at=None)


class Notice(models.Model):
    """Tells a person about a cause, or about overdue entries."""

    class Event(models.TextChoices):
        ASSIGNED = "assigned", "Assigned to you"
        REGRESSED = "regressed", "Regressed"
        OVERDUE = "overdue", "Overdue"

    user = models.ForeignKey(User, models.CASCADE, related_name="notices")
    event = models.CharField(max_length=10, choices=Event)
    cause = models.ForeignKey(Cause, models.CASCADE, null=True, related_name="notices")
    # For overdue entries: where they are, their reason, and how many there were.
    surface = models.ForeignKey(Surface, models.CASCADE, null=True, related_name="+")
    reason = ExactText(blank=True)
    count = models.PositiveIntegerField(default=0)
    created_at = models.DateTimeField(default=timezone.now)
    read_at = models.DateTimeField(null=True)
    mailed_at = models.DateTimeField(null=True)

    objects = NoticeQuerySet.as_manager()

    def __str__(self) -> str:
        return f"{self.get_event_display()}: {self.subject}"

    def get_absolute_url(self) -> str:
        if self.cause:
            return self.cause.get_absolute_url()
        wanted = {"surface": escape(str(self.surface)), "reason": escape(self.reason)}
        return f"{reverse('entries')}?{urlencode(wanted)}&overdue=true"

    @property
    def subject(self) -> str:
        if self.cause:
            return self.cause.title
        entries = "entry" if self.count == 1 else "entries"
        return f"{self.count:,} {entries} of {describe(self.reason).title} on {self.surface}"
