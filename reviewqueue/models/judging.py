"""What the gates said. Verdicts and judgements are append-only."""

from django.db import models
from django.utils import timezone

from reviewqueue.models.evidence import Answer, Citation, Content
from reviewqueue.models.fields import ExactJSON, ExactText


class JudgeVersion(models.Model):
    key = models.CharField(max_length=32, unique=True)
    name = models.CharField(max_length=300)
    model = models.CharField(max_length=300)
    prompt_version = models.CharField(max_length=100)
    yes_threshold = models.FloatField(null=True)
    partial_threshold = models.FloatField(null=True)
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"{self.name} v{self.pk}"


class JudgeState(models.Model):
    """How a judge last fared, for the admin."""

    class Status(models.TextChoices):
        WORKING = "working"
        UNAVAILABLE = "unavailable"
        PAUSED = "paused"

    name = models.CharField(max_length=300, unique=True)
    status = models.CharField(max_length=12, choices=Status, default=Status.WORKING)
    message = ExactText(blank=True)
    failures = models.PositiveIntegerField(default=0)  # In a row.
    changed_at = models.DateTimeField(default=timezone.now)
    test_asked_at = models.DateTimeField(null=True)
    test_result = ExactJSON(null=True)

    def __str__(self) -> str:
        return f"{self.name} is {self.status}"


class Judgement(models.Model):
    """One call to a judge. Those that are no error are the verdict cache."""

    version = models.ForeignKey(JudgeVersion, models.PROTECT, related_name="+", db_index=False)
    pair_key = models.CharField(max_length=32)
    support = models.CharField(max_length=10)
    detail = ExactText(blank=True)
    score = models.FloatField(null=True)
    sent = models.ForeignKey(Content, models.PROTECT, null=True, related_name="+")
    reply = models.ForeignKey(Content, models.PROTECT, null=True, related_name="+")
    # The answer it was first asked for, which pays for the tokens and takes it along when erased.
    answer = models.ForeignKey(Answer, models.CASCADE, null=True, related_name="judgements")
    seconds = models.FloatField(default=0.0)
    input_tokens = models.PositiveIntegerField(null=True)
    output_tokens = models.PositiveIntegerField(null=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        indexes = [models.Index(fields=["pair_key", "version"], name="judgement_by_pair")]

    def __str__(self) -> str:
        return self.support


class Verdict(models.Model):
    """One check's result. A check that is owed or was skipped has no row."""

    class Check(models.TextChoices):
        PROVENANCE = "provenance"
        NUMBERS = "numbers"  # Stored only on a miss.
        SUPPORT = "support"
        TOGETHER = "together"  # The claim's cited passages, judged as one.
        OTHER_CHUNKS = "other_chunks"  # Stored once the other retrieved chunks settle it.
        AUDIT = "audit"

    answer = models.ForeignKey(Answer, models.CASCADE, related_name="verdicts")
    citation = models.ForeignKey(Citation, models.CASCADE, null=True, related_name="verdicts")
    gate = models.CharField(max_length=12, choices=Check)
    result = models.CharField(max_length=10)
    reason = ExactText(blank=True)
    detail = ExactText(blank=True)
    facts = ExactJSON(default=dict)  # What the review screen needs to show the fault.
    imported = models.BooleanField(default=False)
    judge = ExactText(blank=True)
    judgement = models.ForeignKey(Judgement, models.PROTECT, null=True, related_name="verdicts")
    reply = models.ForeignKey(Content, models.PROTECT, null=True, related_name="+")
    score = models.FloatField(null=True)
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"{self.gate}: {self.result}"
