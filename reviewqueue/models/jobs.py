from django.db import models
from django.utils import timezone

from reviewqueue.models.fields import ExactJSON, ExactText
from reviewqueue.models.surfaces import Surface


class Job(models.Model):
    """Work that is owed. The row is deleted when the work is done."""

    class Lane(models.TextChoices):
        """Each has its own threads or Celery queue, so that none holds up another."""

        QUICK = "quick"  # Somebody is waiting.
        INTAKE = "intake"
        JUDGE = "judge"
        OUTBOUND = "outbound"

    kind = models.CharField(max_length=30)
    arguments = ExactJSON(default=dict)
    lane = models.CharField(max_length=10, choices=Lane)
    priority = models.SmallIntegerField(default=0)  # Lower runs first.
    surface = models.ForeignKey(Surface, models.CASCADE, null=True, related_name="jobs")
    # Taking a job moves this ahead, which is the lease. Null is parked, or given up.
    due_at = models.DateTimeField(null=True, default=timezone.now)
    lease = models.UUIDField(null=True)
    attempts = models.PositiveSmallIntegerField(default=0)
    gave_up = models.BooleanField(default=False)
    error = ExactText(blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        indexes = [
            models.Index(
                fields=["lane", "priority", "due_at"],
                condition=models.Q(due_at__isnull=False),
                name="job_turn",
            )
        ]

    def __str__(self) -> str:
        return f"{self.kind} job {self.pk}"
