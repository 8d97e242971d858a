from django.db import models
from django.utils import timezone

from reviewqueue.models.accounts import User
from reviewqueue.models.evidence import Citation, Content
from reviewqueue.models.fields import ExactText
from reviewqueue.models.queue import Decision
from reviewqueue.models.surfaces import Surface


class Sample(models.Model):
    """A person's word on a claim and a passage, against which checks are measured."""

    class Source(models.TextChoices):
        ACCEPT = "accept"
        REPAIR = "repair"

    source = models.CharField(max_length=10, choices=Source)
    supported = models.BooleanField()
    gate = models.CharField(max_length=12)  # The check that it speaks about.
    claim = ExactText(blank=True)
    passage = models.ForeignKey(Content, models.PROTECT, null=True, related_name="+")
    surface = models.ForeignKey(Surface, models.PROTECT, null=True, related_name="samples")
    citation = models.ForeignKey(Citation, models.CASCADE, null=True, related_name="samples")
    decision = models.OneToOneField(Decision, models.CASCADE, null=True, related_name="sample")
    labeller = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    bulk = models.BooleanField(default=False)  # Stored, and left out of estimates.
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"{self.source} sample"
