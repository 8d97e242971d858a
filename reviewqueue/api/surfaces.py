"""A surface's settings as data. The settings pages' own forms check every change."""

from typing import Annotated, Any, Literal

from django.db import transaction
from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Router, Status
from pydantic import BaseModel, ConfigDict, Field

from reviewqueue.actions import surface_names, surfaces
from reviewqueue.api.auth import TokenAuth, caller
from reviewqueue.api.common import problems
from reviewqueue.changes import POLICY
from reviewqueue.errors import ConflictError, RefusedError
from reviewqueue.forms.policy_data import checked_policy
from reviewqueue.models import Surface
from reviewqueue.queries.accounts import surfaces_of
from reviewqueue.queries.retention import expired
from reviewqueue.roles import Right

ADMIN = TokenAuth(Right.ADMINISTER)
Share = Annotated[float, Field(ge=0, le=1)]

router = Router(tags=["surfaces"])


class Settings(BaseModel):
    """Shares run from 0 to 1. Null and "" mean that a setting is not made."""

    model_config = ConfigDict(extra="forbid", strict=True)

    name: str = ""
    mode: Literal["shadow", "review", "enforce"] = "review"
    high_stakes: bool = False
    judged_share: Share = 1
    judge: str | None = ""
    queue_uncited: bool = False
    queue_supported_together: bool = True
    false_pass_limit: Share = 0.3
    remember_accepts: bool = False
    set_aside_after_days: int | None = None
    review_within_hours: int | None = None
    second_look_share: Share = 0
    retention_days: int | None = None
    trace_url: str | None = ""
    audit_answers: bool = False
    audit_judge: str | None = ""
    audit_threshold: Share = 0.7
    reference_notes: str | None = ""
    citation_scope: str | None = ""
    markers_from: int | None = None
    marker_form: str | None = ""


class SettingsChange(Settings):
    """Only the fields that are sent change."""

    override_reason: str = Field(
        "", max_length=500, description="To enforce with a judge not yet shown good enough"
    )
    confirm_erasure: bool = Field(False, description="Needed if `retention_days` erases at once")


class NewSurface(BaseModel):
    model_config = ConfigDict(extra="forbid")

    name: str


@router.get("/surfaces", auth=ADMIN, response={200: list[Settings], **problems()})
def list_surfaces(request: HttpRequest) -> list[Settings]:
    return list(map(_settings, surfaces_of(caller(request))))


@router.post("/surfaces", auth=ADMIN, response={201: Settings, **problems(409, 413)})
def add_surface(request: HttpRequest, body: NewSurface) -> Status[Any]:
    """Records make their surface too. Add one first to have its settings apply from the start."""
    if caller(request).surface_ids is not None:
        raise RefusedError("This token is limited to some surfaces, so it cannot add one.")
    return Status(201, _settings(surface_names.add(body.name, caller(request))))


@router.get("/surfaces/{anytext:name}", auth=ADMIN, response={200: Settings, **problems(404)})
def get_surface(request: HttpRequest, name: str) -> Settings:
    return _settings(get_object_or_404(surfaces_of(caller(request), name)))


@router.patch(
    "/surfaces/{anytext:name}", auth=ADMIN, response={200: Settings, **problems(404, 409, 413)}
)
def change_surface(request: HttpRequest, name: str, body: SettingsChange) -> Settings:
    """Change a surface's settings. If any field is refused, nothing changes."""
    admin = caller(request)
    surface = get_object_or_404(surfaces_of(admin, name))
    policy = checked_policy(surface, body.model_dump(include=set(POLICY), exclude_unset=True))
    days = policy.get("retention_days")
    if days and days != surface.retention_days and not body.confirm_erasure:
        _refuse_if_it_erases(surface, days)
    with transaction.atomic():
        if body.name not in ("", name):
            surface_names.rename(surface, body.name, admin)
        return _settings(surfaces.set_policy(surface.name, admin, policy, body.override_reason))


def _refuse_if_it_erases(surface: Surface, days: int) -> None:
    if counts := {what: n for what, n in expired(surface, days).counts.items() if n}:
        listed = ", ".join(f"{what.lower()}: {count:,}" for what, count in counts.items())
        raise ConflictError(
            f"retention_days: That erases evidence at once and for good ({listed}). "
            'Send "confirm_erasure": true with it to go on.'
        )


def _settings(surface: Surface) -> Settings:
    return Settings(name=surface.name, **{name: getattr(surface, name) for name in POLICY})
