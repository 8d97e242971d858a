"""Drawing the review screen: an entry, the next one, or the news that none is left."""

from typing import Any

from django.conf import settings
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django_htmx.http import push_url, reswap, retarget

from reviewqueue.actions import holds
from reviewqueue.choices import Choice
from reviewqueue.models import Decision, Entry, Skip, User
from reviewqueue.queries import (
    answer_audits,
    bulk,
    guidelines,
    queue,
    rechecks,
    repairs,
    second_looks,
    team,
    turns,
)
from reviewqueue.queries.filters import PageFilter
from reviewqueue.queries.review import Review
from reviewqueue.roles import Right
from reviewqueue.views.access import Request
from reviewqueue.views.picker import picker
from reviewqueue.views.responses import part

_MOST_COUNTED = 1_000
MOST_POLLS = 40
_DECIDABLE = (Entry.State.OPEN, Entry.State.ESCALATED)


def filter_of(request: Request, entry: Entry) -> PageFilter:
    """Return the part of the queue being worked through.

    A permanent link means the entry's group.
    """
    return PageFilter.read(request.GET) if request.GET else PageFilter(reason=entry.reason)


def advance(request: Request, wanted: PageFilter, made: Decision | None = None) -> HttpResponse:
    if entry := holds.take_next(request.user, wanted, wanted.order):
        return go_to(request, entry, wanted, made=made)
    address = f"{reverse('review')}?{wanted.query}"
    if not request.htmx:
        return redirect(address)
    return push_url(nothing_taken(request, wanted, made), address)


def go_to(request: Request, entry: Entry, wanted: PageFilter, **more: Any) -> HttpResponse:
    address = f"{entry.get_absolute_url()}?{wanted.query}"
    if not request.htmx:
        return redirect(address)
    return push_url(show(request, entry, wanted, **more), address)


def nothing_taken(
    request: Request, wanted: PageFilter, made: Decision | None = None
) -> HttpResponse:
    wanted = wanted.but(status="open")
    held = queue.held_by_others(request.user, wanted)
    turn = turns.Turn(request.user, wanted, wanted.order)
    context = {
        "wanted": wanted,
        "held": held.total(),
        "elsewhere": wanted.entries(request.user).count(),
        "holders": sorted(held),
        "has_free": turn.free.exists(),
        **_undoable(request, made),
    }
    return render(request, part(request, "review/nothing.html", "screen"), context)


def _undoable(request: Request, made: Decision | None) -> dict[str, Any]:
    """Return the context of `review/last.html`."""
    last = made or queue.last_decision(request.user)
    return {"last": last, "last_size": last and bulk.sizes(request.user, [last])[last.pk]}


def evidence(
    request: Request, entry: Entry, wanted: PageFilter, without: Entry | None = None
) -> dict[str, Any]:
    shown, left = Review(entry), wanted.but(status="open").entries(request.user)
    entry.surface = shown.answer.surface  # Loaded already.
    beside = queue.beside(entry)
    return {
        "entry": entry,
        "review": shown,
        "wanted": wanted,
        "left": queue.count_up_to(left.exclude(pk=without.pk) if without else left, _MOST_COUNTED),
        "most_counted": _MOST_COUNTED,
        "repeats": beside.stands_for if entry.state in _DECIDABLE else 1,
        "comments": team.comments_on_entry(entry) if beside.has_comments else [],
        "has_skips": beside.has_skips,
        "history": queue.history_of(entry),
        "repaired": entry.state == Entry.State.REPAIRED and repairs.as_repaired(entry.request_key),
        "audit": answer_audits.shown_for(shown.standing, shown.cited),
    }


def show(
    request: Request, entry: Entry, wanted: PageFilter, status: int = 200, **more: Any
) -> HttpResponse:
    user = request.user
    may_act = user.can(Right.DECIDE) and entry.state in _DECIDABLE
    context = evidence(request, entry, wanted) | {
        **_undoable(request, more.get("made")),
        "may_act": may_act,
        "guidance": guidelines.shown_to(user, entry.surface_id, entry.reason),
        "renew_seconds": settings.HOLD_SECONDS // 5,
    }
    looks = second_looks.of_decisions(context["history"])
    context["timeline"] = [
        (one, looks.get(one.repeat_of_id or one.pk)) for one in context["history"]
    ]
    if may_act:
        context |= picker(user, entry, more.get("typed"))
        skip = queue.skip_of(entry, user) if entry.is_open and context["has_skips"] else None
        context |= _taken_up_again(user, wanted, skip, context["history"])
    template = part(request, "review/entry.html", "screen")
    return render(request, template, context | more, status=status)


def _taken_up_again(
    user: User, wanted: PageFilter, skip: Skip | None, history: list[Decision]
) -> dict[str, Any]:
    """Return the note that the reviewer had written before their last skip or undo."""
    own = (it for it in history if it.reviewer_id == user.pk and not it.reverses_id)
    notes = [(it.made_at, it.note) for it in own if not it.stands]
    notes += [(skip.skipped_at, skip.note)] if skip else []
    return {
        "earlier_note": max(notes)[1] if notes else "",
        "has_only_skipped": skip is not None
        and not turns.Turn(user, wanted, wanted.order).unskipped.exists(),
    }


def check_of(entry: Entry, choice: Choice, checked: rechecks.Recheck, polls: int) -> dict[str, Any]:
    return {
        "result": checked,
        "repair": choice.repair,
        "answer": repairs.preview(entry, choice, checked.chunk),
        "polls": polls,
        "is_polling": checked.is_waiting and polls < MOST_POLLS,
    }


def show_check(
    request: Request, entry: Entry, wanted: PageFilter, check: dict[str, Any]
) -> HttpResponse:
    if not request.htmx:
        return show(request, entry, wanted, check=check, typed=request.POST)
    response = render(request, "review/check.html", {"entry": entry, "check": check})
    return reswap(retarget(response, f"#check-{check['repair']}"), "innerHTML")
