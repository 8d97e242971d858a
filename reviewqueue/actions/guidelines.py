"""What a team writes for its reviewers: guidelines, and words for its own reason codes."""

from collections.abc import Collection
from datetime import datetime

from django.core.cache import cache
from django.db import transaction
from django.utils import timezone

from citations.reasons import REASONS
from reviewqueue import keys, locks
from reviewqueue.actions import history
from reviewqueue.changes import Change, Unsaid, between
from reviewqueue.errors import RefusedError
from reviewqueue.models import Event, Guideline, OwnReason, Surface, User
from reviewqueue.models.own_reasons import CACHE_KEY
from reviewqueue.queries.guidelines import seen_by
from reviewqueue.roles import Right

LONGEST = 5_000
LONGEST_TITLE, LONGEST_MEANING = 100, 500


def lock(reason: str) -> None:
    """Lock a reason's guideline, which may have no row yet."""
    locks.lock_title(keys.number("guideline", reason))


@transaction.atomic
def write(surface: Surface | None, reason: str, text: str, owner: User) -> list[Change]:
    """Save a guideline, which each reviewer is then shown once. Blank text removes it."""
    owner.require(Right.MANAGE_CAUSES)
    if not surface and owner.surface_ids is not None:
        raise RefusedError("You are limited to some surfaces, so name one of them.")
    lock(reason)
    new = Guideline(surface=surface, reason=reason)
    guideline = Guideline.objects.filter(surface=surface, reason=reason).first() or new
    if not (changes := between({"text": Unsaid(guideline.text)}, {"text": Unsaid(text)})):
        return []
    history.log_changes(
        Event.Topic.SETTINGS, f"the guideline for {guideline}", changes, owner, surface=surface
    )
    if text:
        guideline.text, guideline.author, guideline.changed_at = text, owner, timezone.now()
        guideline.save()
        guideline.read_by.clear()
    else:
        guideline.delete()
    return changes


@transaction.atomic
def mark_read(ids: Collection[int], shown_at: datetime, reader: User) -> None:
    """Mark guidelines as read, except those that changed after they were shown."""
    for guideline in seen_by(reader).filter(pk__in=ids, changed_at__lte=shown_at):
        guideline.read_by.add(reader)


@transaction.atomic
def name_reason(code: str, title: str, meaning: str, owner: User) -> list[Change]:
    owner.require(Right.MANAGE_CAUSES)
    if code in REASONS:
        raise RefusedError(f"{code} is a built-in reason. Write a guideline for it instead.")
    if owner.surface_ids is not None:
        raise RefusedError("A title holds on every surface, and you are limited to some.")
    row, _ = OwnReason.objects.get_or_create(code=code)
    before = {"title": row.title or "none", "meaning": row.meaning or "none"}
    row.title, row.meaning = keys.fold(title), keys.fold(meaning)
    row.save()
    cache.delete(CACHE_KEY)
    changes = between(before, {"title": row.title or "none", "meaning": row.meaning or "none"})
    history.log_changes(Event.Topic.SETTINGS, f"the reason {code}", changes, owner)
    return changes
