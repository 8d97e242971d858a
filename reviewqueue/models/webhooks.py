"""Where events go, and what became of each. Messages hold ids and statuses, never evidence."""

import uuid
from urllib.parse import urlsplit

from django.db import models
from django.urls import reverse
from django.utils import timezone

from reviewqueue.models.evidence import Answer
from reviewqueue.models.fields import ExactJSON, ExactText

TEST_EVENT = "test"


class EventType(models.TextChoices):
    CLAIM_CHECKED = "claim.checked", "A claim reaches a status"
    ANSWER_RELEASED = "answer.released", "An enforced answer may be shown"
    DECISION_MADE = "decision.made", "A decision is made"
    DECISION_UNDONE = "decision.undone", "A decision is undone"
    CAUSE_ASSIGNED = "cause.assigned", "A cause is assigned"
    CAUSE_REGRESSED = "cause.regressed", "A fixed cause comes back"


class Endpoint(models.Model):
    class Format(models.TextChoices):
        STANDARD = "standard", "Signed JSON (Standard Webhooks)"
        SLACK = "slack", "Slack message"

    name = ExactText()
    url = ExactText()  # May be a secret: show `address` instead.
    format = models.CharField(max_length=10, choices=Format, default=Format.STANDARD)
    # Lists, not relations, so that one query tells intake who is listening.
    events = ExactJSON(default=list)
    surface_ids = ExactJSON(default=list)  # Empty means every surface.
    enabled = models.BooleanField(default=True)
    gone = models.BooleanField(default=False)  # It answered 410, which turned it off.

    secret = models.CharField(max_length=100, blank=True)
    old_secret = models.CharField(max_length=100, blank=True)
    old_secret_until = models.DateTimeField(null=True)

    failures = models.PositiveIntegerField(default=0)  # In a row.
    resting_until = models.DateTimeField(default=timezone.now)
    busy_until = models.DateTimeField(default=timezone.now)  # One worker at a time sends to it.

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("webhook", args=[self.pk])

    @property
    def is_slack(self) -> bool:
        return self.format == self.Format.SLACK

    @property
    def address(self) -> str:
        """Return the URL without the parts that can be a credential."""
        parts = urlsplit(self.url)
        path = "/…" if self.is_slack else parts.path + ("?…" if parts.query else "")
        return f"{parts.scheme}://{parts.netloc}{path}"

    @property
    def is_rotating(self) -> bool:
        return self.old_secret_until is not None and self.old_secret_until > timezone.now()

    @property
    def is_backing_off(self) -> bool:
        return bool(self.failures) and self.resting_until > timezone.now()

    def covers(self, surface_id: int) -> bool:
        return not self.surface_ids or surface_id in self.surface_ids


class Delivery(models.Model):
    class State(models.TextChoices):
        WAITING = "waiting"
        DELIVERED = "delivered"
        FAILED = "failed"

    endpoint = models.ForeignKey(Endpoint, models.CASCADE, related_name="deliveries")
    uid = models.UUIDField(default=uuid.uuid4)
    event = models.CharField(max_length=20)  # Blank for a Slack message about several kinds.
    payload = ExactJSON()
    request_key = models.BigIntegerField(null=True, db_index=True)  # If it names a request id.
    created_at = models.DateTimeField(default=timezone.now, db_index=True)

    state = models.CharField(max_length=10, choices=State, default=State.WAITING)
    due_at = models.DateTimeField(default=timezone.now)
    attempts = models.PositiveSmallIntegerField(default=0)
    tried_at = models.DateTimeField(null=True)
    result = ExactText(blank=True)  # Of the last attempt.

    class Meta:
        verbose_name_plural = "deliveries"
        indexes = [
            models.Index(
                fields=["endpoint", "due_at", "id"],
                condition=models.Q(state="waiting"),
                name="delivery_turn",
            )
        ]

    def __str__(self) -> str:
        return self.message_id

    @property
    def message_id(self) -> str:
        return f"msg_{self.uid.hex}"

    @property
    def is_untried(self) -> bool:
        return self.state == self.State.WAITING and not self.attempts


class Announced(models.Model):
    """What endpoints were last told about an answer, so that only changes are sent."""

    answer = models.OneToOneField(Answer, models.CASCADE, primary_key=True, related_name="+")
    statuses = ExactJSON(default=list)  # By claim index.
    released = models.BooleanField(default=False)

    def __str__(self) -> str:
        return f"statuses of answer {self.pk}"
