"""Who may be given a cause, and what becomes of it when they can own it no longer."""

from collections.abc import Iterable

from django.db import transaction

from reviewqueue.actions import cause_links, history, notices
from reviewqueue.changes import Change
from reviewqueue.errors import RefusedError
from reviewqueue.models import Cause, Event, ReasonOwner, User
from reviewqueue.models.notices import Notice
from reviewqueue.queries.accounts import first_admin
from reviewqueue.queries.cause_rules import reaches_beyond
from reviewqueue.queries.causes import causes_for
from reviewqueue.queries.queue import reason_owners
from reviewqueue.roles import RIGHTS, Right


def for_reason(reason: str, surface_ids: Iterable[int]) -> User | None:
    """Return the reason's owner if they see these surfaces, or else the first admin."""
    owner = reason_owners()[reason]
    return owner if owner and all(map(owner.sees, surface_ids)) else first_admin()


def refuse_unless_can_own(owner: User, cause: Cause) -> None:
    if not owner.can(Right.MANAGE_CAUSES):
        raise RefusedError(f"{owner} cannot own a cause: that takes an active owner or admin.")
    if reaches_beyond(cause, owner):
        raise RefusedError(
            f"{owner} cannot see all of this cause's entries, being limited to other surfaces."
        )


@transaction.atomic
def assign(cause: Cause, user: User, owner: User) -> None:
    user.require(Right.MANAGE_CAUSES)
    cause_links.lock(cause)
    if owner.pk != cause.owner_id:
        refuse_unless_can_own(owner, cause)
        _hand_over(cause, user, owner)
        notices.tell_owner(cause, Notice.Event.ASSIGNED, user)


def release(user: User, admin: User | None) -> list[Change]:
    """Give the first admin what a user's new role or limit rules out.

    A user who is only disabled keeps theirs, and the first admin stands in meanwhile.
    """
    user, heir = User.objects.get(pk=user.pk), first_admin() or admin or user
    causes, reasons = user.causes.filter(merged_into=None), ReasonOwner.objects.filter(owner=user)
    if Right.MANAGE_CAUSES in RIGHTS[user.role]:
        causes, reasons = causes.exclude(pk__in=causes_for(user)), reasons.none()
    codes = sorted(reasons.values_list("reason", flat=True))
    reasons.delete()
    handed = list(causes.select_for_update(no_key=True).order_by("pk"))
    for cause in handed:
        _hand_over(cause, admin, heir)
        if cause.state in Cause.LIVE:
            notices.tell_owner(cause, Notice.Event.ASSIGNED, admin)
    given = [f"the reason {code}" for code in codes] + [f"cause {cause.pk}" for cause in handed]
    return [Change(f"the owner of {', '.join(given)}", str(user), str(heir))] if given else []


def _hand_over(cause: Cause, user: User | None, owner: User) -> None:
    notices.mark_read(cause.owner, cause=cause)
    made = [Change("owner", str(cause.owner), str(owner))]
    cause.owner = owner
    cause.save(update_fields=["owner"])
    history.log_changes(Event.Topic.CAUSES, "the cause", made, user, cause=cause)
