from collections.abc import Mapping

from django.db import models
from django.urls import reverse
from django.utils import timezone

from citations.reasons import Gate, describe
from reviewqueue.models.accounts import User
from reviewqueue.models.fields import ExactText
from reviewqueue.models.queue import Suspect
from reviewqueue.models.surfaces import Surface

Conditions = Mapping[str, str]  # By the keys of `Rule.FIELDS`. A surface goes by its name.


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
        WITHDRAWN = "withdrawn"  # The escalation that opened it was undone.

    LIVE = (State.OPEN, State.IN_PROGRESS, State.REGRESSED)

    title = ExactText()
    kind = models.CharField(max_length=12, choices=Kind, default=Kind.OTHER)
    state = models.CharField(max_length=12, choices=State, default=State.OPEN)
    owner = models.ForeignKey(User, models.PROTECT, related_name="causes")
    merged_into = models.ForeignKey("self", models.PROTECT, null=True, related_name="merged")
    created_at = models.DateTimeField(default=timezone.now)
    from_escalation = models.BooleanField(default=False)
    notes = ExactText(blank=True)
    ticket_url = ExactText(blank=True)

    fixed_at = models.DateTimeField(null=True)
    fixed_version = ExactText(blank=True)
    regressed_at = models.DateTimeField(null=True)
    total_fix = models.BooleanField(default=False)  # One failure after it is a regression.
    rate_limit = models.FloatField(null=True)  # Otherwise a share of citations above this is,
    weekly_limit = models.PositiveIntegerField(null=True)  # or more failures than this in 7 days.

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("cause", args=[self.pk])

    @property
    def survivor(self) -> "Cause":
        """Return this cause, or the one it was merged into."""
        return self.merged_into.survivor if self.merged_into else self


class Rule(models.Model):
    """Links the entries that equal it in every field it sets. Merging gives a cause several."""

    FIELDS = {
        "reason": "Reason",
        "suspect": "Suspect",
        "surface": "Surface",
        "assembly_version": "Assembly version",
        "model": "Model",
        "chunking_strategy": "Chunking strategy",
        "producing_agent": "Agent",
        "source_id": "Source",
        "chunk_id": "Chunk",
    }

    cause = models.ForeignKey(Cause, models.CASCADE, related_name="rules")
    surface = models.ForeignKey(Surface, models.PROTECT, null=True, related_name="+")
    reason = ExactText(blank=True)
    suspect = models.CharField(max_length=12, choices=Suspect, blank=True)
    assembly_version = ExactText(blank=True)
    model = ExactText(blank=True)
    chunking_strategy = ExactText(blank=True)
    producing_agent = ExactText(blank=True)
    source_id = ExactText(blank=True)
    chunk_id = ExactText(blank=True)
    bulk = models.UUIDField(null=True)  # Of the escalated proposal that it came with.

    def __str__(self) -> str:
        return f"rule {self.pk}"

    @property
    def conditions(self) -> dict[str, str]:
        return {name: str(value) for name in self.FIELDS if (value := getattr(self, name))}

    @property
    def columns(self) -> dict[str, str | int]:
        """Return the rule's conditions under the names of an entry's columns."""
        names = ("surface_id" if name == "surface" else name for name in self.FIELDS)
        return {name: value for name in names if (value := getattr(self, name))}

    @property
    def columns_after_fix(self) -> dict[str, str | int]:
        """Return the columns that a failure must match after a fix.

        A fault that returns does so under a new version, so the version stops counting. A rule that
        says nothing of the failure keeps it, or it would take every entry.
        """
        columns = self.columns
        if self.reason or self.suspect or self.source_id or self.chunk_id:
            columns.pop("assembly_version", None)
        return columns

    @property
    def gate(self) -> Gate:
        """Return the gate that finds this rule's failures, or OTHER when several may."""
        return gate_of(self.reason, self.suspect)


def gate_of(reason: str, suspect: str) -> Gate:
    if reason:
        return describe(reason).gate
    if suspect in (Suspect.TRUNCATION, Suspect.STALE_INDEX):
        return Gate.PROVENANCE
    return Gate.SUPPORT if suspect in (Suspect.CHUNKING, Suspect.RANKING) else Gate.OTHER
