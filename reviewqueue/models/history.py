from django.db import models
from django.utils import timezone

from reviewqueue.models.accounts import User
from reviewqueue.models.fields import ExactText
from reviewqueue.models.surfaces import Surface


class Event(models.Model):
    """Who changed what, apart from decisions, which are their own history. Holds no evidence."""

    class Topic(models.TextChoices):
        ACCOUNTS = "accounts"
        SETTINGS = "settings"
        QUEUE = "queue"
        CAUSES = "causes"
        IMPORTS = "imports"
        EXPORTS = "exports"
        ERASURE = "erasure"

    topic = models.CharField(max_length=10, choices=Topic)
    summary = ExactText()
    # Null for the command line and for jobs.
    actor = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    surface = models.ForeignKey(Surface, models.PROTECT, null=True, related_name="+")
    cause = models.ForeignKey("Cause", models.PROTECT, null=True, related_name="history")
    created_at = models.DateTimeField(default=timezone.now, db_index=True)

    def __str__(self) -> str:
        return self.summary
