from django.db import models
from django.urls import reverse
from django.utils import timezone

from reviewqueue.models.accounts import User
from reviewqueue.models.fields import ExactText


class Cause(models.Model):
    """Why a kind of failure keeps happening, and who is fixing it."""

    class Kind(models.TextChoices):
        CHUNKING = "chunking"
        TRUNCATION = "truncation"
        RANKING = "ranking"
        PARSING = "parsing"
        STALE_INDEX = "stale_index", "Stale index"
        GENERATION = "generation"
        JUDGE = "judge"
        OTHER = "other"

    class State(models.TextChoices):
        OPEN = "open"
        IN_PROGRESS = "in_progress", "In progress"
        FIXED = "fixed"
        REGRESSED = "regressed"
        WONT_FIX = "wont_fix", "Won't fix"

    LIVE = (State.OPEN, State.IN_PROGRESS, State.REGRESSED)

    title = ExactText()
    kind = models.CharField(max_length=12, choices=Kind, default=Kind.OTHER)
    state = models.CharField(max_length=12, choices=State, default=State.OPEN)
    owner = models.ForeignKey(User, models.PROTECT, related_name="causes")
    merged_into = models.ForeignKey("self", models.PROTECT, null=True, related_name="merged")
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("cause", args=[self.pk])

    @property
    def survivor(self) -> "Cause":
        """This cause, or the one it was merged into."""
        return self.merged_into.survivor if self.merged_into else self
