from django.db import models
from django.utils import timezone


class Receipt(models.Model):
    """Says that a form was sent. It holds a hash of the form, and nothing of the reply."""

    key = models.CharField(max_length=64, unique=True)
    location = models.TextField(blank=True)  # Where a repeat is sent. Blank until it is handled.
    created_at = models.DateTimeField(default=timezone.now, db_index=True)

    def __str__(self) -> str:
        return f"receipt {self.pk}"
