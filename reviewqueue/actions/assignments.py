"""Asking a colleague about entries, and naming the reviewers of a reason."""

from collections import Counter
from collections.abc import Collection, Sequence

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from reviewqueue import locks
from reviewqueue.actions import comments, history, notices, stepwise
from reviewqueue.changes import Change, between
from reviewqueue.errors import ConflictError, RefusedError
from reviewqueue.models import Comment, Decision, Entry, Event, Notice, Route, Skip, Surface, User
from reviewqueue.queries.assignments import assignable
from reviewqueue.queries.team import deciders, routes
from reviewqueue.roles import Right

_STEP = 500


def assign(entries: QuerySet[Entry], asker: User, colleague: User, question: str) -> int:
    """Returns how many went to the colleague. Those that somebody else has are left."""
    asker.require(Right.DECIDE)
    question, chosen = comments.checked(question), assignable(entries, asker, colleague)
    rows = list(chosen.order_by("pk").values_list("pk", "request_key", "surface"))
    if not deciders({surface for *_, surface in rows}).filter(pk=colleague.pk).exists():
        raise RefusedError(f"{colleague} may not decide all of these entries. Ask somebody else.")

    def step(some: Sequence[tuple[int, int, int]]) -> list[Comment]:
        locks.lock_requests(request_key for _, request_key, _ in some)
        free = list(
            assignable(
                Entry.objects.filter(pk__in=[row[0] for row in some]), asker, colleague
            ).order_by("pk")
        )
        Entry.objects.filter(pk__in=[entry.pk for entry in free]).update(
            assignee=colleague, holder=None, held_until=None
        )
        # The asker may have held the rest of the claim, which would keep the colleague out.
        Entry.objects.filter(
            holder=asker, claim_key__in=[entry.claim_key for entry in free]
        ).update(holder=None, held_until=None)
        Skip.objects.filter(entry__in=free, reviewer=colleague).delete()
        return Comment.objects.bulk_create(
            Comment(entry=entry, author=asker, asked=colleague, text=question) for entry in free
        )

    asked = [comment for made in stepwise.write(rows, step, _STEP) for comment in made]
    if asked:
        _announce(asked, asker, colleague)
    return len(asked)


@transaction.atomic
def _announce(asked: Sequence[Comment], asker: User, colleague: User) -> None:
    """Send one notice for all these entries, and add a line to the log of each surface."""
    entries = [comment.entry for comment in asked if comment.entry]
    for surface_id, count in Counter(entry.surface_id for entry in entries).items():
        what = f"entry {entries[0]}" if len(entries) == 1 else f"{count:,} entries"
        surface = Surface.objects.get(pk=surface_id)
        history.log(Event.Topic.QUEUE, f"Assigned {what} to {colleague}", asker, surface=surface)
    if colleague != asker:
        _tell(colleague, Notice.Event.ASKED, entries[0], comment=asked[0], count=len(asked))
    comments.tell_mentioned(asked[0], besides=[colleague])


@transaction.atomic
def hand_back(entry: Entry, user: User, note: str = "") -> None:
    """Return an entry to the queue. Its assignee, whoever asked, or an owner may do so."""
    user.require(Right.DECIDE)
    locks.lock_requests([entry.request_key])
    entry.refresh_from_db()
    if not entry.is_open or not entry.assignee:
        raise ConflictError(f"Entry {entry} is not assigned to anybody now.")
    asker = _asker(entry)
    if user not in (entry.assignee, asker):
        user.require(Right.MANAGE_CAUSES)
    Entry.objects.filter(pk=entry.pk).update(assignee=None, holder=None, held_until=None)
    Skip.objects.update_or_create(
        entry=entry, reviewer=entry.assignee, defaults={"skipped_at": timezone.now()}
    )
    summary = f"Handed entry {entry} back from {entry.assignee}"
    history.log(Event.Topic.QUEUE, summary, user, surface=entry.surface)
    comment = comments.add(entry, user, note)[0] if note.strip() else None
    if asker and asker != user:
        _tell(asker, Notice.Event.RETURNED, entry, comment=comment)


def tell_asker(decision: Decision) -> None:
    """Call in the transaction in which an assigned entry is decided."""
    if (asker := _asker(decision.entry)) and asker != decision.reviewer:
        _tell(asker, Notice.Event.ANSWERED, decision.entry)


def release(user: User) -> None:
    """Return to the queue the entries that this user may no longer decide."""
    user = User.objects.get(pk=user.pk)
    lost = ~user.scope() if user.can(Right.DECIDE) else Q()
    if user.limited or not user.can(Right.DECIDE):
        Entry.objects.filter(lost, assignee=user).update(assignee=None)


def _asker(entry: Entry) -> User | None:
    question = entry.comments.exclude(asked=None).order_by("pk").last()
    return question.author if question else None


def _tell(user: User, event: str, entry: Entry, **more: object) -> None:
    notices.tell(Notice(user=user, event=event, entry=entry, surface_id=entry.surface_id, **more))


@transaction.atomic
def route(reason: str, reviewers: Collection[User], owner: User) -> list[Change]:
    """Hand a reason's entries only to these reviewers. With none, they go to anybody."""
    owner.require(Right.MANAGE_CAUSES)
    if owner.surface_ids is not None:
        raise RefusedError("A route holds on every surface, and you are limited to some.")
    if unfit := set(reviewers) - set(deciders()):
        raise RefusedError(f"{min(map(str, unfit))} may not decide entries.")
    before = _named(routes().get(reason, ()))
    Route.objects.filter(reason=reason).delete()
    Route.objects.bulk_create(Route(reason=reason, reviewer=one) for one in set(reviewers))
    changes = between(before, _named(reviewers))
    history.log_changes(Event.Topic.SETTINGS, f"the reason {reason}", changes, owner)
    return changes


def _named(reviewers: Collection[User]) -> dict[str, str]:
    return {"reviewers": ", ".join(sorted(map(str, set(reviewers)))) or "anybody"}
