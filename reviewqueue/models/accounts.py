from functools import cached_property
from typing import Any

from django.apps import apps
from django.contrib.auth.models import AbstractUser
from django.core.exceptions import PermissionDenied
from django.db import models
from django.utils import timezone

from reviewqueue.errors import ConflictError
from reviewqueue.models.fields import ExactText
from reviewqueue.models.surfaces import Surface
from reviewqueue.roles import RIGHTS, Right, Role


class User(AbstractUser):
    role = models.CharField(max_length=10, choices=Role, default=Role.REVIEWER)
    limited = models.BooleanField(default=False)  # To `surfaces`.
    surfaces = models.ManyToManyField(Surface, blank=True, related_name="+")
    reset_asked_at = models.DateTimeField(null=True, blank=True)  # For a mailed password link.
    priority_turns = models.PositiveBigIntegerField(default=0)  # Every tenth is drawn at random.
    # The repeat key of their second look. Decisions on all answers with that failure are hidden.
    blind_to = models.BigIntegerField(null=True, blank=True)
    # The repeat key of the entry that their page has ready. Colleagues get it only if none is left.
    earmark = models.BigIntegerField(null=True, blank=True)

    REQUIRED_FIELDS = ["role"]

    class Meta:
        ordering = ["username"]

    @cached_property
    def surface_ids(self) -> frozenset[int] | None:
        """Return the surfaces that this user may see, or None for all.

        A token may narrow them further.
        """
        return frozenset(self.surfaces.values_list("pk", flat=True)) if self.limited else None

    @cached_property
    def may(self) -> dict[str, bool]:
        """Give templates the user's rights, as in `user.may.decide`."""
        return {right.name.lower(): self.can(right) for right in Right}

    def can(self, right: Right) -> bool:
        return self.is_active and right in RIGHTS[self.role]

    def require(self, right: Right) -> None:
        if not self.can(right):
            raise PermissionDenied(f"The {self.role} role cannot {right}.")

    def sees(self, surface_id: int) -> bool:
        return self.surface_ids is None or surface_id in self.surface_ids

    def scope(self, field: str = "surface") -> models.Q:
        """Return a filter for rows whose `field` is a surface this user may see."""
        if self.surface_ids is None:
            return models.Q()
        return models.Q(**{f"{field}__in": self.surface_ids})

    def unblinded(self, entry: str = "") -> models.Q:
        """Return a filter that leaves out what would tell the first decision of their second look.

        `entry` is the path from the filtered rows to an entry, such as `entry__`.
        """
        if self.blind_to is None:
            return models.Q()
        return ~models.Q(**{f"{entry}request_key__in": self._hidden().values("request_key")})

    def _hidden(self) -> "models.QuerySet[Any]":
        entries: models.QuerySet[Any] = apps.get_model("reviewqueue", "Entry").objects.all()
        return entries.filter(repeat_key=self.blind_to)

    def refuse_if_blind(self, request_key: int) -> None:
        if self.blind_to is not None and self._hidden().filter(request_key=request_key).exists():
            raise ConflictError(
                "This would show the first decision. Finish or pass on your second look first; "
                "it is under For me."
            )


class Token(models.Model):
    """Acts as its user in the API. Only a hash is kept."""

    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    name = ExactText(blank=True)
    prefix = models.CharField(max_length=12)
    sha256 = models.CharField(max_length=64, unique=True)
    intake_only = models.BooleanField(default=False)
    limited = models.BooleanField(default=False)  # To `surfaces`.
    surfaces = models.ManyToManyField(Surface, blank=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
    used_at = models.DateTimeField(null=True)
    revoked_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return f"{self.prefix}…"


class AccessLink(models.Model):
    class Purpose(models.TextChoices):
        FIRST_ADMIN = "first_admin"
        SET_PASSWORD = "set_password"
        RESET_PASSWORD = "reset_password"  # Anybody may ask for one, so it replaces no other kind.
        SIGN_IN = "sign_in"

    purpose = models.CharField(max_length=20, choices=Purpose)
    user = models.ForeignKey(User, models.CASCADE, null=True, related_name="+")
    sha256 = models.CharField(max_length=64, unique=True)
    expires_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"{self.purpose} link"


class Identity(models.Model):
    """Who a user is at the single sign-on provider."""

    user = models.OneToOneField(User, models.CASCADE, related_name="identity")
    issuer = ExactText()
    subject = ExactText()
    # The provider's groups have given this user their role, so leaving them all takes it away.
    is_mapped = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["issuer", "subject"], name="identity_once")]

    def __str__(self) -> str:
        return self.subject


class GroupMapping(models.Model):
    """The role and surfaces of the members of one of the provider's groups."""

    group = ExactText(unique=True)
    role = models.CharField(max_length=10, choices=Role)
    surfaces = models.ManyToManyField(Surface, blank=True, related_name="+")  # None means all.

    class Meta:
        ordering = ["group"]

    def __str__(self) -> str:
        return self.group
