"""The thumbs up or down of an answer's own user, whichever of the two arrives first."""

from collections.abc import Sequence
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from citations import records
from reviewqueue import keys, locks
from reviewqueue.actions import judging, ordering, reports
from reviewqueue.errors import RefusedError
from reviewqueue.models import Answer, Entry, Feedback, Surface, User
from reviewqueue.queries import feedback
from reviewqueue.queries.accounts import surfaces_of
from reviewqueue.queries.answers import ErasedError
from reviewqueue.queries.standing import standings_of
from reviewqueue.roles import Right

WAITS_FOR_ITS_ANSWER = timedelta(days=30)


@transaction.atomic
def give(
    request_id: str, given: records.Feedback, sender: User, named: Surface | None = None
) -> bool:
    """Store it in place of any earlier one. Returns whether the answer is here yet."""
    sender.require(Right.IMPORT)
    possible = [named] if named else list(surfaces_of(sender))
    locks.lock_intake(surface.pk for surface in possible)
    request_keys = [keys.request_key(surface.pk, request_id) for surface in possible]
    answers = list(Answer.objects.filter(request_key__in=request_keys).select_related("surface"))
    found = list({answer.surface for answer in answers})
    if len(found) > 1:
        listed = ", ".join(sorted(repr(surface.name) for surface in found))
        raise RefusedError(f"That request id is on several surfaces: {listed}. Add `surface`.")
    if any(answer.erased_at for answer in answers):
        raise ErasedError("This answer has been erased.")
    # A limited sender's must not reach an answer that later arrives on another surface.
    places: Sequence[Surface | None] = found or (
        possible if named or sender.surface_ids is not None else [None]
    )
    for surface in places:
        _store(surface, request_id, given)
    if found:
        _follow(found[0], answers[0].request_key, given.rating == records.Rating.DOWN)
    unclaimed = Feedback.objects.filter(surface=None)
    unclaimed.filter(given_at__lt=timezone.now() - WAITS_FOR_ITS_ANSWER).delete()
    return bool(found)


def meet(arriving: Sequence[tuple[Surface, records.Answer]]) -> set[int]:
    """Call before these records are written. Returns the keys of the requests complained of."""
    for surface, record in arriving:
        if record.feedback:
            _store(surface, record.request_id, record.feedback)
            _follow(
                surface,
                keys.request_key(surface.pk, record.request_id),
                record.feedback.rating == records.Rating.DOWN,
            )
    if not Feedback.objects.exists():
        return set()
    latest = {}
    places = {(surface.pk, record.request_id) for surface, record in arriving}
    surface_of = {request_id: surface_id for surface_id, request_id in places}
    for one in feedback.on_requests(surface_of):
        if one.surface_id is None:
            one.surface_id = surface_of[one.request_id]
            one.save(update_fields=["surface"])
        latest[keys.request_key(one.surface_id, one.request_id)] = one
    return {key for key, one in latest.items() if one.is_complaint}


def _store(surface: Surface | None, request_id: str, given: records.Feedback) -> None:
    feedback.copies(request_id, surface).filter(surface=surface).delete()
    Feedback.objects.create(
        surface=surface,
        request_id=request_id,
        id_key=feedback.id_key(request_id),
        rating=given.rating,
        comment=given.comment,
    )


def _follow(surface: Surface, request_key: int, is_complaint: bool) -> None:
    """Move the request's entries, and have its answer judged if it was outside the sample."""
    answers = Answer.objects.filter(request_key=request_key)
    if not (ids := list(answers.exclude(complained_of=is_complaint).values_list("pk", flat=True))):
        return
    locks.lock_requests([request_key])
    answers.update(complained_of=is_complaint)
    entries = Entry.objects.filter(request_key=request_key)
    entries.update(complained_of=is_complaint)
    ordering.set_tiers(surface, entries)
    unsampled = [standing for standing in standings_of(ids) if not standing.answer.sampled]
    judging.owe(unsampled)
    reports.recount(unsampled)
