from django.db import models
from django.urls import reverse
from django.utils import timezone

from reviewqueue.models.accounts import User
from reviewqueue.models.fields import ExactJSON, ExactText


class Upload(models.Model):
    class State(models.TextChoices):
        PREVIEW = "preview", "Not started"
        RUNNING = "running", "Importing"
        DONE = "done"
        FAILED = "failed", "Stopped"

    user = models.ForeignKey(User, models.PROTECT, related_name="uploads")
    name = ExactText()
    size = models.PositiveBigIntegerField()
    state = models.CharField(max_length=10, choices=State, default=State.PREVIEW)
    options = ExactJSON(default=dict)  # The surface, columns and date order that the user chose.
    bytes_read = models.PositiveBigIntegerField(default=0)
    added = models.PositiveIntegerField(default=0)
    duplicates = models.PositiveIntegerField(default=0)
    refused = models.PositiveIntegerField(default=0)
    surfaces = ExactJSON(default=list)  # The names of those that its records went to.
    headers = ExactJSON(default=list)  # To know a corrected copy of the file by.
    own_reasons = ExactJSON(default=list)
    signs = ExactJSON(default=dict)  # Of a misreading, by surface. Its examples are evidence.
    unanswered = ExactJSON(default=list)  # A line for each reason why traces gave no answer.
    error = ExactText(blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("upload", args=[self.pk])

    @property
    def records_read(self) -> int:
        return self.added + self.duplicates + self.refused


class UploadPart(models.Model):
    """A slice of the file, kept in the database so that a worker on any machine can read it."""

    upload = models.ForeignKey(Upload, models.CASCADE, related_name="parts", db_index=False)
    index = models.PositiveIntegerField()
    data = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["upload", "index"], name="part_once")]

    def __str__(self) -> str:
        return f"part {self.index}"


class RefusedRecord(models.Model):
    upload = models.ForeignKey(Upload, models.CASCADE, related_name="refusals")
    place = ExactText()
    message = ExactText()
    line = models.BinaryField()  # JSON Lines, ready to mend and send again.

    def __str__(self) -> str:
        return f"{self.place}: {self.message}"
