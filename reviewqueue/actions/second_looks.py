"""Another reviewer's opinion of a decision, given blind or as a dispute."""

import random

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from reviewqueue import locks
from reviewqueue.actions import cause_owners, comments, history, notices
from reviewqueue.errors import ConflictError, RefusedError
from reviewqueue.models import Decision, Entry, Event, Notice, Outcome, SecondLook, User
from reviewqueue.queries import second_looks
from reviewqueue.queries.fetching import select
from reviewqueue.roles import Right

Origin, State = SecondLook.Origin, SecondLook.State
OPINIONS = (Outcome.ACCEPT, Outcome.REPAIR, Outcome.ESCALATE)


def follow(decision: Decision) -> None:
    """Call with each new single decision. Its surface's share of them gets a second look."""
    [(share,)] = select(
        "SELECT second_look_share FROM reviewqueue_surface WHERE id = %s", decision.surface_id
    )
    if share and random.random() < share and not decision.entry.second_looks.exists():
        _open(decision, Origin.SAMPLED)


@transaction.atomic
def ask(decision: Decision, reviewer: User) -> SecondLook:
    """Ask for a second look at a decision. Asking again gives the one that is under way."""
    decision = _questionable(decision, reviewer)
    if under_way := decision.second_looks.filter(state__in=SecondLook.UNFINISHED).first():
        under_way.barred.add(reviewer)
        return under_way
    look = _open(decision, Origin.ASKED)
    look.barred.add(reviewer)
    _log(look, "Asked for a second look at", reviewer)
    return look


@transaction.atomic
def dispute(decision: Decision, reviewer: User, note: str) -> SecondLook:
    """Dispute a decision.

    The reviewer has seen the decision, so their opinion goes straight to an owner.
    """
    decision = _questionable(decision, reviewer)
    if decision.reviewer_id == reviewer.pk:
        raise RefusedError("That decision is your own. Undo it, or ask for a second look.")
    if not (note := comments.checked(note)):
        raise RefusedError("Say why you disagree.")
    if differing := decision.second_looks.filter(state=State.DIFFERS).first():
        if (differing.reviewer_id, differing.note) == (reviewer.pk, note):
            return differing
        raise ConflictError("That decision waits for an owner already. Add a comment instead.")
    withdraw(decision.second_looks.all())
    other = Outcome.REPAIR if decision.outcome == Outcome.ACCEPT else Outcome.ACCEPT
    look = _open(decision, Origin.DISPUTED)
    _note_opinion(look, reviewer, other, note)
    _log(look, "Disputed the decision on", reviewer)
    return look


def _questionable(decision: Decision, reviewer: User) -> Decision:
    """Return the decision that a second look would be about: for a repeat's copy, the original."""
    reviewer.require(Right.DECIDE)
    decision = decision.repeat_of or decision
    locks.lock_requests([decision.entry.request_key])
    if decision.bulk:
        raise RefusedError("A bulk decision gets no second look. An owner can undo it.")
    closed = Entry.objects.filter(pk=decision.entry_id, decision=decision, answer__erased_at=None)
    if not closed.exists():
        raise ConflictError("That decision has been undone or replaced, or its text was erased.")
    return decision


def _open(decision: Decision, origin: str) -> SecondLook:
    return SecondLook.objects.create(
        decision=decision, entry_id=decision.entry_id, surface_id=decision.surface_id, origin=origin
    )


@transaction.atomic
def take_next(reviewer: User) -> SecondLook | None:
    """Take a second look. Its entry's decisions are hidden from the reviewer until they answer."""
    reviewer.require(Right.DECIDE)
    list(User.objects.filter(pk=reviewer.pk).select_for_update(no_key=True))
    free = second_looks.free_for(reviewer).select_for_update(skip_locked=True, of=["self"])
    if not (look := second_looks.held_by(reviewer) or free.first()):
        return None
    _let_go(look)
    look.reviewer, look.taken_at = reviewer, timezone.now()
    look.save(update_fields=["reviewer", "taken_at"])
    reviewer.blind_to = look.entry.repeat_key
    reviewer.save(update_fields=["blind_to"])
    return look


@transaction.atomic
def give_opinion(look: SecondLook, reviewer: User, outcome: str | None, note: str = "") -> None:
    """Record the reviewer's opinion. With no `outcome` they pass it on to somebody else."""
    reviewer.require(Right.DECIDE)
    locks.lock_requests([look.entry.request_key])
    look.refresh_from_db(from_queryset=SecondLook.objects.select_for_update())
    if (look.reviewer_id, look.outcome) == (reviewer.pk, outcome):
        return  # It was sent twice.
    if not second_looks.is_theirs(look, reviewer):
        raise ConflictError("This second look is not yours now: it was withdrawn or passed on.")
    _let_go(look)
    reviewer.blind_to = None
    if outcome:
        _note_opinion(look, reviewer, outcome, comments.checked(note))
        _log(look, "Gave a second look at", reviewer)
    else:
        look.reviewer = None
        look.save(update_fields=["reviewer"])


def _let_go(look: SecondLook) -> None:
    """Release a second look.

    Its reviewer can see the decision from now on, so it never goes to them again.
    """
    if look.reviewer_id and look.state == State.WAITING:
        look.barred.add(look.reviewer_id)
        User.objects.filter(pk=look.reviewer_id).update(blind_to=None)


def _note_opinion(look: SecondLook, reviewer: User, outcome: str, note: str) -> None:
    """Record a second opinion.

    A repair and an escalation agree: both say that the failure is real.
    """
    agrees = (outcome == Outcome.ACCEPT) == (look.decision.outcome == Outcome.ACCEPT)
    look.state = State.AGREED if agrees else State.DIFFERS
    look.reviewer, look.outcome, look.note, look.looked_at = reviewer, outcome, note, timezone.now()
    look.save()
    if not agrees and (owner := cause_owners.for_reason(look.decision.reason, [look.surface_id])):
        tell(owner, Notice.Event.DIFFERS, look)


def withdraw(looks: QuerySet[SecondLook]) -> None:
    """End those that are unfinished, because their decision is undone or its text is gone."""
    for look in looks.filter(state__in=SecondLook.UNFINISHED):
        _let_go(look)
        SecondLook.objects.filter(pk=look.pk).update(state=State.WITHDRAWN)
        Notice.objects.unread().filter(look=look).update(read_at=timezone.now())


def tell(user: User, event: str, look: SecondLook) -> None:
    about = {"entry_id": look.entry_id, "surface_id": look.surface_id}
    notices.tell(Notice(user=user, event=event, look=look, **about))


def _log(look: SecondLook, did: str, actor: User) -> None:
    history.log(Event.Topic.QUEUE, f"{did} entry #{look.entry_id}", actor, surface=look.surface)
