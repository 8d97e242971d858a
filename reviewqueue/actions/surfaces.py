"""Surface policy and reason owners."""

from collections.abc import Iterable, Mapping
from typing import Any

from django.db import transaction

from reviewqueue.actions import history, jobs, ordering, retention, review_times, surface_names
from reviewqueue.changes import Change, between, policy_of
from reviewqueue.errors import RefusedError
from reviewqueue.models import Entry, Event, Job, ReasonOwner, Surface, User
from reviewqueue.queries import answer_audits
from reviewqueue.queries.accounts import surfaces_of
from reviewqueue.queries.judge_error import obstacle_to_enforcing
from reviewqueue.queries.judges import NO_JUDGE, judge_name
from reviewqueue.roles import Right


def ensure(name: str) -> Surface:
    """Return the surface that has or had this name, made if need be."""
    if surface := Surface.objects.named(name.strip()).first():
        return surface
    return Surface.objects.get_or_create(name=surface_names.free_name(name))[0]


def for_sender(name: str, user: User) -> Surface:
    """Find or make the surface, as a record that names it would."""
    user.require(Right.IMPORT)
    if user.surface_ids is None:
        return ensure(name)
    if surface := surfaces_of(user, name.strip()).first():
        return surface
    raise RefusedError(f"You are limited to other surfaces than {name!r}.")


@transaction.atomic
def set_policy(
    name: str, admin: User, policy: Mapping[str, Any], override_reason: str = ""
) -> Surface:
    """Makes the surface if need be. Answers that have arrived keep their sampling.

    An `override_reason` lets a judge enforce that has not been shown to be good enough.
    """
    admin.require(Right.ADMINISTER)
    surface = ensure(name)
    before = policy_of(surface)
    changes = {key: value for key, value in policy.items() if getattr(surface, key) != value}
    is_stricter = changes.get("false_pass_limit", 1) < surface.false_pass_limit
    for key, value in changes.items():
        setattr(surface, key, value)
    if surface.enforces and judge_name(surface) == NO_JUDGE:
        raise RefusedError("Enforcing needs a judge: without one, every answer would be held.")
    if surface.enforces and (is_stricter or changes.keys() & {"mode", "judge"}):
        guard_enforcing(surface, admin, override_reason)
    if surface.audit_answers and (obstacle := answer_audits.obstacle(surface)):
        raise RefusedError(obstacle)
    if changes:
        surface.save(update_fields=changes)
        _follow(surface, changes)
        subject, made = f"the surface {surface}", between(before, policy_of(surface))
        history.log_changes(Event.Topic.SETTINGS, subject, made, admin, surface=surface)
    return surface


def _follow(surface: Surface, changes: Mapping[str, Any]) -> None:
    if "high_stakes" in changes:
        unfinished = surface.entries.exclude(state=Entry.State.SUPERSEDED)
        unfinished.update(routine=not surface.high_stakes)
    if "mode" in changes and not surface.enforces:
        # For good: what happens from now on opens no entry that could lift a later hold.
        surface.answers.filter(enforced=True).update(enforced=False)
    if changes.keys() & {"high_stakes", "mode", "review_within_hours"}:
        ordering.set_tiers(surface, surface.entries.exclude(state=Entry.State.SUPERSEDED))
    if changes.keys() & {"high_stakes", "mode", "review_within_hours", "set_aside_after_days"}:
        review_times.schedule(surface)
    if changes.keys() & {"judge", "audit_judge", "audit_answers"}:
        jobs.release(surface.jobs.filter(lane=Job.Lane.JUDGE))
    if "retention_days" in changes:
        retention.schedule(surface)


def guard_enforcing(surface: Surface, admin: User, override_reason: str) -> None:
    if not (obstacle := obstacle_to_enforcing(surface)):
        return
    if not (reason := override_reason.strip()):
        raise RefusedError(
            f"The judge is not ready to enforce on {surface}: {obstacle}. "
            "Audit it under Calibration, or give a reason to enforce anyway."
        )
    summary = f"Let the judge enforce on {surface} although {obstacle}. Reason: {reason}"
    history.log(Event.Topic.SETTINGS, summary, admin, surface=surface)


@transaction.atomic
def set_reason_owners(owners: Mapping[str, User | None], admin: User) -> list[Change]:
    """Name the owners of reasons. None gives a reason back to the first admin."""
    admin.require(Right.ADMINISTER)
    before = _owners_of(owners)
    for reason, owner in owners.items():
        if owner:
            ReasonOwner.objects.update_or_create(reason=reason, defaults={"owner": owner})
        else:
            ReasonOwner.objects.filter(reason=reason).delete()
    changes = between(before, _owners_of(owners))
    history.log_changes(Event.Topic.SETTINGS, "the owners of reasons", changes, admin)
    return changes


def _owners_of(reasons: Iterable[str]) -> dict[str, str]:
    named = dict(ReasonOwner.objects.values_list("reason", "owner__username"))
    return {reason: named.get(reason, "the first admin") for reason in reasons}
