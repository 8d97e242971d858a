"""Traces that are still arriving, and what became of recent ones."""

from django.db import models

from citations.traces.answers import TITLES
from reviewqueue.models.evidence import Answer
from reviewqueue.models.fields import ExactText
from reviewqueue.models.surfaces import Surface


class Trace(models.Model):
    """The row outlasts its spans by some days, so that a batch which comes again counts once."""

    class State(models.TextChoices):
        WAITING = "waiting"
        ANSWERED = "answered"
        UNANSWERED = "unanswered"
        ERASED = "erased"

    class Naming(models.IntegerChoices):
        """What named its surface. A higher one overrules a lower."""

        NOTHING = 0
        ANY_SERVICE = 1
        CALLING_SERVICE = 2
        TOKEN = 3
        ATTRIBUTE = 4

    # Of the id and the sender's surfaces, so that no token adds to another surface's trace.
    key = models.BigIntegerField(unique=True)
    trace_id = models.CharField(max_length=32)
    request_id = ExactText()
    surface_name = ExactText()
    # Null while there is no such surface. A service that never answers should not make one.
    surface = models.ForeignKey(Surface, models.PROTECT, null=True, related_name="+")
    naming = models.PositiveSmallIntegerField(choices=Naming)
    state = models.CharField(max_length=10, choices=State, default=State.WAITING)
    has_root = models.BooleanField(default=False)
    spans = models.PositiveIntegerField(default=0)
    size = models.PositiveBigIntegerField(default=0)
    first_at = models.DateTimeField()
    last_at = models.DateTimeField(db_index=True)
    due_at = models.DateTimeField(null=True)  # A whole second, which names the job that reads it.
    convention = models.CharField(max_length=30, blank=True)
    cause = models.CharField(max_length=20, blank=True)
    detail = ExactText(blank=True)
    answer = models.ForeignKey(Answer, models.CASCADE, null=True, related_name="+", db_index=False)

    class Meta:
        indexes = [
            models.Index(
                fields=["due_at"], condition=models.Q(due_at__isnull=False), name="trace_due"
            )
        ]

    def __str__(self) -> str:
        return self.trace_id

    @property
    def cause_title(self) -> str:
        return TITLES.get(self.cause, "")


class TracePart(models.Model):
    """The spans of one trace that one request brought. They are evidence."""

    trace = models.ForeignKey(Trace, models.CASCADE, related_name="parts")
    digest = models.BigIntegerField()
    data = models.BinaryField()

    def __str__(self) -> str:
        return f"part of trace {self.trace_id}"
