from urllib.parse import urlencode

from django.db import models
from django.urls import reverse
from django.utils import timezone

from reviewqueue.models.accounts import User
from reviewqueue.models.causes import Cause
from reviewqueue.models.fields import ExactText, escape
from reviewqueue.models.own_reasons import describe
from reviewqueue.models.queue import Entry
from reviewqueue.models.surfaces import Surface
from reviewqueue.models.team import Comment, SecondLook


class NoticeQuerySet(models.QuerySet["Notice"]):
    def unread(self) -> "NoticeQuerySet":
        return self.filter(read_at=None)


class Notice(models.Model):
    """Tells a person about a cause, an entry, or a reason's overdue entries."""

    class Event(models.TextChoices):
        ASSIGNED = "assigned", "Assigned to you"
        REGRESSED = "regressed", "Regressed"
        OVERDUE = "overdue", "Overdue"
        ASKED = "asked", "A question for you"
        MENTIONED = "mentioned", "You were mentioned"
        ANSWERED = "answered", "Your question was answered"
        RETURNED = "returned", "Your question came back"
        DIFFERS = "differs", "Two reviewers differ"
        SETTLED = "settled", "A difference was settled"

    user = models.ForeignKey(User, models.CASCADE, related_name="notices")
    event = models.CharField(max_length=10, choices=Event)
    cause = models.ForeignKey(Cause, models.CASCADE, null=True, related_name="notices")
    entry = models.ForeignKey(Entry, models.CASCADE, null=True, related_name="+")
    comment = models.ForeignKey(Comment, models.CASCADE, null=True, related_name="+")
    look = models.ForeignKey(SecondLook, models.CASCADE, null=True, related_name="+")
    # Where the entry or the overdue entries are, and for those their reason and number.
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
        if self.look_id:
            return reverse("second-look", args=[self.look_id])
        if self.entry_id:
            return reverse("entry", args=[self.entry_id])
        wanted = {"surface": escape(str(self.surface)), "reason": escape(self.reason)}
        return f"{reverse('entries')}?{urlencode(wanted)}&overdue=true"

    @property
    def subject(self) -> str:
        if self.cause:
            return self.cause.title
        if self.entry_id:
            more = f" and {self.count - 1:,} more" if self.count > 1 else ""
            return f"entry #{self.entry_id}{more} on {self.surface}"
        entries = "entry" if self.count == 1 else "entries"
        return f"{self.count:,} {entries} of {describe(self.reason).title} on {self.surface}"
