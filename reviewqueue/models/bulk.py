from django.db import models

from reviewqueue.models.accounts import User
from reviewqueue.models.fields import ExactText


class BulkRun(models.Model):
    """How far a bulk decision, or its undo, has got. All of its numbers count entries."""

    bulk = models.UUIDField(db_index=True)  # As on its decisions.
    is_undo = models.BooleanField(default=False)
    user = models.ForeignKey(User, models.PROTECT, related_name="+")
    cause = models.ForeignKey("Cause", models.PROTECT, null=True, related_name="+", db_index=False)

    listed = models.PositiveIntegerField()  # What the user chose.
    total = models.PositiveIntegerField()  # Those of them that were free when they confirmed.
    done = models.PositiveIntegerField(default=0)
    changed = models.PositiveIntegerField(default=0)
    also_closed = models.PositiveIntegerField(default=0)  # Not listed, but on a dropped claim.

    ended_at = models.DateTimeField(null=True)
    error = ExactText(blank=True)  # Why it ended early.

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["bulk"], condition=models.Q(is_undo=False), name="bulk_decided_once"
            )
        ]

    def __str__(self) -> str:
        return f"{'undo of ' if self.is_undo else ''}bulk decision {self.bulk}"
