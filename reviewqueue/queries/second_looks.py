"""Second looks, as each person may see them."""

from datetime import timedelta

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.shortcuts import get_object_or_404
from django.utils import timezone

from reviewqueue.models import Comment, Decision, SecondLook, User

State = SecondLook.State
KEPT_FOR = timedelta(hours=1)  # Then another reviewer may take it.


def _seen_by(user: User) -> QuerySet[SecondLook]:
    return SecondLook.objects.filter(user.scope())


def look_for(user: User, pk: int) -> SecondLook:
    look = get_object_or_404(_seen_by(user).select_related("entry", "decision"), pk=pk)
    if not is_theirs(look, user):
        user.refuse_if_blind(look.entry.request_key)
    return look


def is_theirs(look: SecondLook, user: User) -> bool:
    """Say whether this user has the second look and has yet to give their opinion."""
    return look.state == State.WAITING and look.reviewer_id == user.pk


def held_by(user: User) -> SecondLook | None:
    return _seen_by(user).filter(state=State.WAITING, reviewer=user).first()


def free_for(user: User) -> QuerySet[SecondLook]:
    """List what the user may take, oldest first: none on answers they decided or commented on."""
    on_request = {"entry__request_key": OuterRef("entry__request_key")}
    waiting = _seen_by(user).filter(
        Q(reviewer=None) | Q(reviewer=user) | Q(taken_at__lt=timezone.now() - KEPT_FOR),
        ~Exists(Decision.objects.filter(reviewer=user, **on_request)),
        ~Exists(Comment.objects.filter(author=user, **on_request)),
        state=State.WAITING,
    )
    return waiting.exclude(barred=user).order_by("pk")


def count_free_for(user: User) -> int:
    is_any_waiting = SecondLook.objects.filter(state=State.WAITING).exists()  # Far cheaper.
    return free_for(user).count() if is_any_waiting else 0


def listed(user: User) -> QuerySet[SecondLook]:
    return (
        _seen_by(user)
        .filter(user.unblinded("entry__"))
        .select_related("entry", "surface", "decision__reviewer", "reviewer", "settled_by")
    )


def to_settle(user: User) -> QuerySet[SecondLook]:
    return listed(user).filter(state=State.DIFFERS).order_by("pk")


def of_decisions(decisions: list[Decision]) -> dict[int, SecondLook]:
    """Map each decision's id to its latest second look, unless that was withdrawn."""
    ids = [one.repeat_of_id or one.pk for one in decisions]
    looks = SecondLook.objects.filter(decision__in=ids).exclude(state=State.WITHDRAWN)
    return {look.decision_id: look for look in looks.order_by("pk")} if decisions else {}
