from django.db import models
from django.utils import timezone

from reviewqueue.models.evidence import Answer
from reviewqueue.models.surfaces import Surface


class AnswerAudit(models.Model):
    """How far an answer's audit has got. What it found is in verdicts, so this has no evidence."""

    class State(models.TextChoices):
        OWED = "owed"
        CLEAN = "clean"
        FLAGGED = "flagged"  # Whether or not the gates had caught it too.
        BROKEN = "broken"

    answer = models.OneToOneField(Answer, models.CASCADE, primary_key=True, related_name="audit")
    surface = models.ForeignKey(Surface, models.PROTECT, related_name="+", db_index=False)
    state = models.CharField(max_length=10, choices=State, default=State.OWED)
    changed_at = models.DateTimeField(default=timezone.now)

    class Meta:
        indexes = [models.Index(fields=["surface", "state"], name="answer_audit_by_state")]

    def __str__(self) -> str:
        return f"audit of answer {self.pk}: {self.state}"
