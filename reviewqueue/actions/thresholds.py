"""Applying a fitted threshold, rolling it back, and judging stored citations again."""

from dataclasses import replace
from math import isfinite

from django.db import transaction
from django.utils import timezone

from judges.statistics.fitting import with_yes_at
from reviewqueue.actions import history, jobs, judges, judging, surfaces
from reviewqueue.errors import ConflictError, RefusedError
from reviewqueue.models import Event, Job, Surface, User
from reviewqueue.models.calibration import AppliedThreshold
from reviewqueue.queries.judges import NO_JUDGE, judge_name, scorer_key
from reviewqueue.queries.thresholds import (
    JUDGE_STORED,
    in_words,
    rollback_of,
    scoring_version,
    surfaces_served_by,
)
from reviewqueue.roles import Right


@transaction.atomic
def apply(
    surface: Surface,
    admin: User,
    yes: float,
    target: float,
    judge_again: bool = True,
    override_reason: str = "",
) -> AppliedThreshold:
    """Makes a new version of the surface's judge, on every surface that it serves.

    Where the judge enforces, a lower threshold must pass the guard as a new judge would.
    """
    admin.require(Right.ADMINISTER)
    served = surfaces_served_by(judge_name(surface))
    version, old = scoring_version(surface)
    if not isfinite(yes):
        raise RefusedError("A threshold must be a finite number.")
    if old and yes == old.yes:
        raise ConflictError(f"The threshold is {yes:g} already.")
    new = with_yes_at(yes, old)
    applied = AppliedThreshold.objects.create(
        scorer=scorer_key(version),
        version=judges.version_row(replace(version, thresholds=new)),
        yes=new.yes,
        partial=new.partial,
        target=target,
        admin=admin,
        applied_at=timezone.now(),
    )
    for other in served:
        if other.enforces and (not old or yes < old.yes):
            surfaces.guard_enforcing(other, admin, override_reason)
    summary = f"Moved the threshold of {version.name} from {in_words(old)} to {yes:g}"
    history.log(Event.Topic.SETTINGS, f"{summary}, fitted on {surface}", admin)
    _owe_stored(served if judge_again else [])
    return applied


@transaction.atomic
def roll_back(
    surface: Surface,
    admin: User,
    applied_id: int,
    judge_again: bool = True,
    override_reason: str = "",
) -> None:
    """Put the earlier threshold in force again. If that is lower, it must pass the guard too."""
    admin.require(Right.ADMINISTER)
    AppliedThreshold.objects.filter(pk=applied_id).select_for_update().first()
    rollback = rollback_of(surface, applied_id)
    AppliedThreshold.objects.filter(pk=applied_id).update(rolled_back_at=timezone.now())
    for other in rollback.guarded:
        surfaces.guard_enforcing(other, admin, override_reason)
    moved = f"from {rollback.applied.yes:g} to {in_words(rollback.restores)}"
    summary = f"Rolled back the threshold of {rollback.restored.name} {moved}"
    history.log(Event.Topic.SETTINGS, summary, admin)
    _owe_stored(rollback.served if judge_again else [])


@transaction.atomic
def judge_stored(surface: Surface, admin: User) -> None:
    admin.require(Right.ADMINISTER)
    if judge_name(surface) == NO_JUDGE:
        raise RefusedError(f"{surface} has no judge. Choose one in its settings first.")
    _owe_stored([surface])
    summary = f"Had the stored citations of {surface} judged again"
    history.log(Event.Topic.SETTINGS, summary, admin, surface=surface)


def _owe_stored(surfaces: list[Surface]) -> None:
    Job.objects.filter(kind=JUDGE_STORED, surface__in=surfaces, lease=None).delete()
    jobs.enqueue_all(stored_job(surface.pk, after=0) for surface in surfaces)


def stored_job(surface_id: int, after: int) -> Job:
    return Job(
        kind=JUDGE_STORED,
        lane=Job.Lane.JUDGE,
        priority=judging.AGAIN,
        surface_id=surface_id,
        arguments={"surface_id": surface_id, "after": after},
    )
