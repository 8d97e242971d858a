from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models

from citations.records import Reading
from reviewqueue.models.fields import ExactJSON, ExactText

_SHARE = [MinValueValidator(0.0), MaxValueValidator(1.0)]


class SurfaceQuerySet(models.QuerySet["Surface"]):
    def named(self, name: str) -> "SurfaceQuerySet":
        """Keep the surface that has this name, or had it before a renaming."""
        renamed = FormerName.objects.filter(name=name).values("surface")
        return self.filter(models.Q(name=name) | models.Q(pk__in=renamed))


class SurfaceManager(models.Manager["Surface"]):
    def get_queryset(self) -> SurfaceQuerySet:
        return SurfaceQuerySet(self.model, using=self._db).filter(removed_at=None)

    def named(self, name: str) -> SurfaceQuerySet:
        return self.get_queryset().named(name)


class Surface(models.Model):
    """The product or feature that gave an answer, with its policy."""

    class Mode(models.TextChoices):
        SHADOW = "shadow", "Shadow: log verdicts, queue nothing"
        REVIEW = "review", "Review: queue failures"
        ENFORCE = "enforce", "Enforce: queue failures, and tell callers to hold the answer"

    name = ExactText(unique=True)
    mode = models.CharField(max_length=10, choices=Mode, default=Mode.REVIEW)
    high_stakes = models.BooleanField(default=False)
    judged_share = models.FloatField(default=1.0, validators=_SHARE)
    judge = models.CharField(max_length=300, blank=True)  # Blank means the default judge.
    queue_uncited = models.BooleanField(default=False)
    queue_supported_together = models.BooleanField(default=True)
    false_pass_limit = models.FloatField(default=0.3, validators=_SHARE)  # To be let enforce.
    audit_answers = models.BooleanField(default=False)
    audit_judge = models.CharField(max_length=300, blank=True)  # Blank means `judge`.
    audit_threshold = models.FloatField(default=0.7, validators=_SHARE)
    reference_notes = ExactText(blank=True)
    retention_days = models.PositiveIntegerField(null=True)  # Null keeps evidence for ever.
    trace_url = ExactText(blank=True)  # A template for the link from an answer to its trace.
    # How new answers are read, where neither the record nor a flag says.
    citation_scope = models.CharField(max_length=10, blank=True)
    markers_from = models.PositiveSmallIntegerField(null=True)
    marker_form = ExactText(blank=True)
    remember_accepts = models.BooleanField(default=False)
    set_aside_after_days = models.PositiveIntegerField(null=True)
    review_within_hours = models.PositiveIntegerField(null=True)
    second_look_share = models.FloatField(default=0.0, validators=_SHARE)
    # What the priority order has learnt, and the decision at which a fit was last asked for.
    chances = ExactJSON(default=dict)
    fitted_up_to = models.BigIntegerField(default=0)
    # A removed surface keeps its row, because lines of the audit log point at it for good.
    removed_at = models.DateTimeField(null=True)

    objects = SurfaceManager()

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    @property
    def reading(self) -> Reading:
        return Reading(self.citation_scope, self.markers_from, self.marker_form)

    @property
    def enforces(self) -> bool:
        return self.mode == self.Mode.ENFORCE

    @property
    def judging_probability(self) -> float:
        return 1.0 if self.high_stakes or self.enforces else self.judged_share

    @property
    def queues_uncited(self) -> bool:
        return self.high_stakes or self.queue_uncited


class FormerName(models.Model):
    """A name that a surface had. Senders, filters and scripts may go on using it."""

    surface = models.ForeignKey(Surface, models.CASCADE, related_name="former_names")
    name = ExactText(unique=True)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.name
