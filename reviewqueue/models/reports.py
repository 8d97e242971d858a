from django.db import models

from reviewqueue.models.accounts import User
from reviewqueue.models.evidence import Answer
from reviewqueue.models.fields import ExactText
from reviewqueue.models.judging import JudgeVersion
from reviewqueue.models.surfaces import Surface


class AnswerTally(models.Model):
    """A logged answer's counts, so that a report reads one narrow row for it.

    Derived from its verdicts: `reviewqueue report --rebuild` writes all of them anew. It holds no
    week, because the time zone may change, and no evidence.
    """

    answer = models.OneToOneField(Answer, models.CASCADE, primary_key=True, related_name="+")
    surface = models.ForeignKey(Surface, models.PROTECT, related_name="+", db_index=False)
    given_at = models.DateTimeField(db_index=True)
    weight = models.FloatField(default=1.0)  # Of its support counts: 1 ÷ the chance of judging.
    judge_version = models.ForeignKey(
        JudgeVersion, models.PROTECT, null=True, related_name="+", db_index=False
    )
    # Another one where the first left errors, which were judged again later.
    last_judge_version = models.ForeignKey(
        JudgeVersion, models.PROTECT, null=True, related_name="+", db_index=False
    )
    check_seconds = models.FloatField(null=True)  # Null unless a judge has done all it owed.

    checked = models.IntegerField(default=0)  # Citations that passed or failed provenance.
    verified = models.IntegerField(default=0)  # Those that passed it.
    judged = models.IntegerField(default=0)
    supported = models.IntegerField(default=0)
    verified_judged = models.IntegerField(default=0)
    verified_supported = models.IntegerField(default=0)
    unverified = models.IntegerField(default=0)
    pending = models.IntegerField(default=0)
    errors = models.IntegerField(default=0)

    claims = models.IntegerField(default=0)
    cited_claims = models.IntegerField(default=0)
    judged_claims = models.IntegerField(default=0)
    unsupported_claims = models.IntegerField(default=0)

    model = ExactText(blank=True)
    assembly_version = ExactText(blank=True)
    chunking_strategy = ExactText(blank=True)
    producing_agent = ExactText(blank=True)
    # "BAND:SUPPORTED:JUDGED" for each band of ranks. Text, so that like answers group as one.
    ranks = models.CharField(max_length=120, blank=True)

    def __str__(self) -> str:
        return f"tally of answer {self.pk}"


class Subscription(models.Model):
    """A user's wish to get the weekly report by mail."""

    user = models.OneToOneField(User, models.CASCADE, related_name="+")
    address = models.EmailField()
    sent_week = models.CharField(max_length=8, blank=True)
    trouble = models.CharField(max_length=100, blank=True)  # Why the last try failed.

    def __str__(self) -> str:
        return self.address
