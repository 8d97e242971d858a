"""An owner's last word where two reviewers differ."""

from django.db import transaction
from django.utils import timezone

from reviewqueue import locks
from reviewqueue.actions import assignments, comments, history, repeats, second_looks, undo
from reviewqueue.choices import Choice
from reviewqueue.errors import ConflictError, RefusedError
from reviewqueue.models import Decision, Entry, Event, Notice, Outcome, Repair, SecondLook, User
from reviewqueue.roles import Right

State = SecondLook.State
UPHOLD, REOPEN = "uphold", "reopen"
RULINGS = (UPHOLD, Outcome.ACCEPT.value, Repair.DROP.value, Repair.UNCITE.value, REOPEN)


def rulings_for(look: SecondLook) -> list[str]:
    if look.decision.outcome != Outcome.ACCEPT:
        return [UPHOLD, Outcome.ACCEPT]
    repairs = {Repair.DROP: look.entry.claim_id, Repair.UNCITE: look.entry.citation_id}
    return [UPHOLD, *(repair for repair, applies in repairs.items() if applies), REOPEN]


@transaction.atomic
def settle(look: SecondLook, owner: User, ruling: str, note: str = "") -> None:
    """Settle a second look that differs.

    Overturning undoes the first decision and makes the owner's in its place.

    So the sample and the answer follow, and rates still count one decision.
    """
    owner.require(Right.MANAGE_CAUSES)
    copied_to = Entry.objects.filter(decision__repeat_of=look.decision_id)
    request_keys = list(copied_to.values_list("request_key", flat=True))
    locks.lock_requests([look.entry.request_key, *request_keys])
    look.refresh_from_db(from_queryset=SecondLook.objects.select_for_update())
    if look.state != State.DIFFERS:
        by = f" by {look.settled_by}" if look.settled_by else ""
        raise ConflictError(f"There is nothing to settle: this second look is {look.state}{by}.")
    if ruling not in (possible := rulings_for(look)):
        raise RefusedError(f"The ruling must be one of: {', '.join(possible)}.")
    look.state = State.UPHELD if ruling == UPHOLD else State.OVERTURNED
    look.settled_by, look.settled_at = owner, timezone.now()
    look.save()
    if ruling != UPHOLD:
        _overturn(look, owner, ruling, with_repeats=bool(request_keys))
    if note.strip():
        comments.add(look.entry, owner, note)
    summary = f"Settled entry #{look.entry_id}: the first decision is {look.state}"
    history.log(Event.Topic.QUEUE, summary, owner, surface=look.surface)
    Notice.objects.unread().filter(look=look).update(read_at=timezone.now())
    for person in {look.decision.reviewer, look.reviewer} - {owner}:
        if person:
            second_looks.tell(person, Notice.Event.SETTLED, look)


def _overturn(look: SecondLook, owner: User, ruling: str, with_repeats: bool) -> None:
    # An entry that was escalated and then repaired has two decisions.
    for decision in Decision.objects.filter(entry=look.entry_id).standing().order_by("-pk"):
        undo.undo(decision, owner)
    entry = Entry.objects.get(pk=look.entry_id)
    if ruling == REOPEN:
        assignments.assign(Entry.objects.filter(pk=entry.pk), owner, owner, "")
    elif ruling == Outcome.ACCEPT:
        repeats.decide(entry, owner, Choice(Outcome.ACCEPT, with_repeats=with_repeats))
    else:
        repeats.decide(
            entry, owner, Choice(Outcome.REPAIR, repair=ruling, with_repeats=with_repeats)
        )
