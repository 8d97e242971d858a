"""What colleagues say to each other, and whom entries go to."""

from django.db import models
from django.urls import reverse
from django.utils import timezone

from reviewqueue.models.accounts import User
from reviewqueue.models.causes import Cause
from reviewqueue.models.fields import ExactText
from reviewqueue.models.own_reasons import describe
from reviewqueue.models.queue import Decision, Entry, Outcome
from reviewqueue.models.surfaces import Surface


class Comment(models.Model):
    """Append-only, on an entry or a cause. Erasing an entry's request blanks the text."""

    entry = models.ForeignKey(Entry, models.CASCADE, null=True, related_name="comments")
    cause = models.ForeignKey(Cause, models.PROTECT, null=True, related_name="comments")
    author = models.ForeignKey(User, models.PROTECT, related_name="+", db_index=False)
    # Set where the comment is the question with which the entry was assigned.
    asked = models.ForeignKey(User, models.PROTECT, null=True, related_name="+", db_index=False)
    text = ExactText(blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"comment {self.pk}"


class Route(models.Model):
    """Names one of the reviewers to whom a reason's entries are handed."""

    reason = ExactText()
    reviewer = models.ForeignKey(User, models.CASCADE, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["reason", "reviewer"], name="routed_once")]

    def __str__(self) -> str:
        return f"{self.reason} to {self.reviewer}"


class Guideline(models.Model):
    """What "supported" means here. One with no surface, or no reason, applies to all of them."""

    surface = models.ForeignKey(Surface, models.CASCADE, null=True, related_name="+")
    reason = ExactText(blank=True)
    text = ExactText(blank=True)
    author = models.ForeignKey(User, models.PROTECT, related_name="+")
    changed_at = models.DateTimeField(default=timezone.now)
    read_by = models.ManyToManyField(User, related_name="+")  # Since it last changed.

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["surface", "reason"], name="guideline_once"),
            models.UniqueConstraint(
                fields=["reason"], condition=models.Q(surface=None), name="guideline_for_all_once"
            ),
        ]

    def __str__(self) -> str:
        about = describe(self.reason).title if self.reason else "Every reason"
        return f"{about}, on {self.surface or 'every surface'}"


class SecondLook(models.Model):
    """Another reviewer's opinion of a decided entry. It is no decision, and is in no rate."""

    class Origin(models.TextChoices):
        SAMPLED = "sampled"
        ASKED = "asked"
        DISPUTED = "disputed"  # The second reviewer had seen the decision.

    class State(models.TextChoices):
        WAITING = "waiting"
        AGREED = "agreed"
        DIFFERS = "differs"
        UPHELD = "upheld"
        OVERTURNED = "overturned"
        WITHDRAWN = "withdrawn"  # The decision was undone, or its text erased.

    decision = models.ForeignKey(Decision, models.CASCADE, related_name="second_looks")
    entry = models.ForeignKey(Entry, models.CASCADE, related_name="second_looks")
    surface = models.ForeignKey(Surface, models.PROTECT, related_name="+", db_index=False)
    origin = models.CharField(max_length=8, choices=Origin)
    state = models.CharField(max_length=10, choices=State, default=State.WAITING, db_index=True)
    created_at = models.DateTimeField(default=timezone.now)
    # Those who know the decision, or have passed this look on.
    barred = models.ManyToManyField(User, related_name="+")

    reviewer = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    taken_at = models.DateTimeField(null=True)
    outcome = models.CharField(max_length=10, choices=Outcome, blank=True)
    note = ExactText(blank=True)
    looked_at = models.DateTimeField(null=True)

    settled_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    settled_at = models.DateTimeField(null=True)

    UNFINISHED = (State.WAITING, State.DIFFERS)

    def __str__(self) -> str:
        return f"second look {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("second-look", args=[self.pk])
