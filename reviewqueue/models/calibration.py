"""People's labels, and what is needed to hold a judge against them."""

from django.db import models
from django.urls import reverse
from django.utils import timezone

from reviewqueue.models.accounts import User
from reviewqueue.models.evidence import Citation, Content
from reviewqueue.models.fields import ExactText
from reviewqueue.models.judging import JudgeVersion
from reviewqueue.models.queue import Decision, Entry
from reviewqueue.models.surfaces import Surface


class JudgedCitation(models.Model):
    """The traffic that audits are drawn from: one narrow row per citation and scorer.

    A scorer is a judge version less its thresholds, so a new threshold needs no new rows.
    """

    surface = models.ForeignKey(Surface, models.PROTECT, related_name="+", db_index=False)
    citation = models.ForeignKey(Citation, models.CASCADE, related_name="judged", db_index=False)
    scorer = models.BigIntegerField()
    support = models.CharField(max_length=10)
    score = models.FloatField(null=True)
    answer_size = models.PositiveIntegerField()  # Citations of one answer tend to fail together.
    lot = models.FloatField()  # Random, so that a draw is one step into the index.

    class Meta:
        constraints = [models.UniqueConstraint(fields=["citation", "scorer"], name="judged_once")]
        indexes = [
            # It holds all that counting needs, so the table itself is not read.
            models.Index(
                fields=["surface", "scorer", "lot", "support", "score", "answer_size"],
                name="judged_by_lot",
            )
        ]

    def __str__(self) -> str:
        return self.support


class Draw(models.Model):
    """A citation picked for a blind audit. It is done once it has a sample, or was skipped."""

    surface = models.ForeignKey(Surface, models.PROTECT, related_name="+")
    citation = models.ForeignKey(Citation, models.CASCADE, related_name="draws", db_index=False)
    second = models.BooleanField(default=False)  # Another person's look at a labelled citation.
    version = models.ForeignKey(JudgeVersion, models.PROTECT, related_name="+", db_index=False)
    verdict = models.CharField(max_length=10)
    probability = models.FloatField()  # Its chance in one draw among those with that verdict.
    population = models.PositiveIntegerField()  # The judged citations then, of any verdict.
    auditor = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    held_until = models.DateTimeField(null=True)
    done_at = models.DateTimeField(null=True)
    flag = models.ForeignKey(Entry, models.SET_NULL, null=True, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["citation", "second"], name="drawn_once")]

    def __str__(self) -> str:
        return f"draw {self.pk}"


class PairSet(models.Model):
    """Labelled pairs that were imported under one name."""

    name = ExactText()
    surface = models.ForeignKey(Surface, models.PROTECT, null=True, related_name="+")
    is_random = models.BooleanField(default=False)  # Declared a random sample of the surface.
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.name


class Sample(models.Model):
    """A person's word on a claim and a passage, against which checks are measured."""

    class Source(models.TextChoices):
        ACCEPT = "accept"
        REPAIR = "repair"
        AUDIT = "audit", "Blind audit"
        IMPORT = "import", "Imported"

    source = models.CharField(max_length=10, choices=Source)
    label = models.CharField(max_length=10)  # yes, partial or no
    supported = models.BooleanField()
    gate = models.CharField(max_length=12)  # The check that it speaks about.
    claim = ExactText(blank=True)  # Blank for an audit, which reads its citation's.
    passage = models.ForeignKey(Content, models.PROTECT, null=True, related_name="+")
    surface = models.ForeignKey(Surface, models.PROTECT, null=True, related_name="samples")
    citation = models.ForeignKey(Citation, models.CASCADE, null=True, related_name="samples")
    decision = models.OneToOneField(Decision, models.CASCADE, null=True, related_name="sample")
    draw = models.OneToOneField(Draw, models.CASCADE, null=True, related_name="sample")
    pair_set = models.ForeignKey(
        PairSet, models.CASCADE, null=True, related_name="samples", db_index=False
    )
    pair_key = models.CharField(max_length=32, blank=True)  # Of an imported pair.
    labeller = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    bulk = models.BooleanField(default=False)  # Stored, and left out of estimates.
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["pair_set", "pair_key"], name="pair_once")]

    def __str__(self) -> str:
        return f"{self.source} sample"

    def get_absolute_url(self) -> str:
        return reverse("sample", args=[self.pk])

    @property
    def claim_text(self) -> str:
        return self.citation.claim.text if self.draw_id and self.citation else self.claim


class Trial(models.Model):
    """What a judge version says of a sample. It moves no entry."""

    sample = models.ForeignKey(Sample, models.CASCADE, related_name="trials", db_index=False)
    version = models.ForeignKey(JudgeVersion, models.PROTECT, related_name="+")
    scorer = models.BigIntegerField()
    support = models.CharField(max_length=10)
    score = models.FloatField(null=True)
    seconds = models.FloatField(default=0.0)
    tokens = models.PositiveIntegerField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["sample", "version"], name="tried_once")]

    def __str__(self) -> str:
        return self.support


class AppliedThreshold(models.Model):
    """A scorer's newest one that was not rolled back is in force."""

    scorer = models.BigIntegerField(db_index=True)
    version = models.ForeignKey(JudgeVersion, models.PROTECT, related_name="+")
    yes = models.FloatField()
    partial = models.FloatField(null=True)  # Null where the judge's own word tells.
    target = models.FloatField()  # The false-pass rate that it was fitted for.
    admin = models.ForeignKey(User, models.PROTECT, related_name="+")
    applied_at = models.DateTimeField(default=timezone.now)
    rolled_back_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return f"threshold {self.yes:g}"
