"""Who may do what."""

from enum import StrEnum

from django.db import models


class Role(models.TextChoices):
    REVIEWER = "reviewer"
    OWNER = "owner"
    MANAGER = "manager"
    ADMIN = "admin"


class Right(StrEnum):
    """The value completes "Your role cannot …"."""

    READ = "read entries"
    DECIDE = "decide on entries"
    MANAGE_CAUSES = "manage causes or reopen others' decisions"
    IMPORT = "import records"
    EXPORT = "export evidence"
    COMPARE_REVIEWERS = "see other reviewers' figures"
    ADMINISTER = "change users and settings"


RIGHTS: dict[str, frozenset[Right]] = {
    Role.REVIEWER: frozenset({Right.READ, Right.DECIDE}),
    Role.OWNER: frozenset(Right) - {Right.ADMINISTER},
    Role.MANAGER: frozenset({Right.READ, Right.EXPORT, Right.COMPARE_REVIEWERS}),
    Role.ADMIN: frozenset(Right),
}
