"""The review screen. Under htmx, deciding and showing the next entry is one round trip."""

from typing import Any

from django.conf import settings
from django.contrib import messages
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import path, reverse
from django_htmx.http import HttpResponseClientRedirect, push_url, reswap, retarget

from reviewqueue.actions import bulk_runs, decisions, holds, judging, repeats, setting_aside, undo
from reviewqueue.actions.answer_audits import audit_again
from reviewqueue.choices import Choice
from reviewqueue.errors import RefusedError
from reviewqueue.forms.decisions import DecisionForm
from reviewqueue.models import Decision, Entry, Outcome, Repair
from reviewqueue.queries import answer_audits, bulk, queue, rechecks, repairs, turns
from reviewqueue.queries import repeats as repeated
from reviewqueue.queries.filters import PageFilter
from reviewqueue.queries.review import Review
from reviewqueue.roles import Right
from reviewqueue.views.access import FORM, POST, Request, requires
from reviewqueue.views.bulk import tell
from reviewqueue.views.picker import picker
from reviewqueue.views.responses import part, whole_number

_MOST_COUNTED = 1_000
_MOST_POLLS = 40
_DECIDABLE = (Entry.State.OPEN, Entry.State.ESCALATED)


@requires(Right.DECIDE, FORM)
def review(request: Request) -> HttpResponse:
    """POST takes the next entry. GET only says whether there is one."""
    wanted = PageFilter.read(request.GET).but(status="open")
    return (
        _advance(request, wanted) if request.method == "POST" else _nothing_taken(request, wanted)
    )


@requires(Right.READ)
def entry_page(request: Request, pk: int) -> HttpResponse:
    entry = queue.entry_for(request.user, pk)
    return _screen(request, entry, _filter(request, entry))


@requires(Right.DECIDE)
def upcoming(request: Request, pk: int) -> HttpResponse:
    """The next entry's evidence, for the page to show while it saves a decision. Holds nothing."""
    current = queue.entry_for(request.user, pk)
    wanted = _filter(request, current)
    if not (entry := turns.upcoming(request.user, wanted, wanted.order, current)):
        return HttpResponse(status=204)
    context = _evidence(request, entry, wanted, without=current)
    return render(request, "review/upcoming.html", context | {"saving": current, "messages": ()})


@requires(Right.DECIDE, POST)
def decide(request: Request, pk: int) -> HttpResponseBase:
    """Its form also skips, so that the note goes along without JavaScript."""
    if passing := {"skip": skip, "judge": judge_again}.get(request.POST.get("action", "")):
        return passing(request, pk)
    entry, form = queue.entry_for(request.user, pk), DecisionForm(request.POST)
    wanted = _filter(request, entry)
    try:
        choice = form.choice(wanted.order if request.GET and wanted.status == "open" else "")
        if choice.repair in (Repair.NARROW, Repair.REPLACE):
            checked = rechecks.recheck(entry, choice)
            was_shown = checked.key == request.POST.get(f"checked-{choice.repair}")
            if not was_shown:
                decisions.ask_judge(entry, request.user, checked)
                return _show_check(request, entry, wanted, _check(entry, choice, checked, polls=0))
        made = repeats.decide(entry, request.user, choice)
    except RefusedError as error:
        if request.htmx:
            raise
        entry = queue.entry_for(request.user, pk)  # As it stands now.
        return _screen(request, entry, wanted, error.status, refusal=error, typed=request.POST)
    if wanted.status == "open" and entry.state != Entry.State.ESCALATED:
        return _advance(request, wanted, made)
    return _go_to(request, queue.entry_for(request.user, pk), wanted)


@requires(Right.DECIDE)
def dropping(request: Request, pk: int) -> HttpResponse:
    """The answer without the claim, and without the citation. Asked for as the panel opens."""
    entry = queue.entry_for(request.user, pk)
    ways = {Repair.DROP: entry.claim_id, Repair.UNCITE: entry.citation_id}
    choices = [Choice(Outcome.REPAIR, repair=way) for way, applies in ways.items() if applies]
    context = {"entry": entry, **{it.repair: repairs.preview(entry, it, None) for it in choices}}
    return render(request, part(request, "review/dropping.html", "previews"), context)


@requires(Right.DECIDE, POST)
def poll_check(request: Request, pk: int) -> HttpResponse:
    entry, choice = queue.entry_for(request.user, pk), DecisionForm(request.POST).choice()
    polls = (whole_number(request.GET.get("polls")) or 0) + 1
    checked = rechecks.recheck(entry, choice)
    if checked.is_waiting and polls < _MOST_POLLS:
        return render(
            request,
            "review/check.html#poll",
            {"entry": entry, "check": {"polls": polls, "repair": choice.repair}},
        )
    response = render(
        request,
        "review/check.html",
        {"entry": entry, "check": _check(entry, choice, checked, polls)},
    )
    return reswap(retarget(response, f"#check-{choice.repair}"), "innerHTML")


@requires(Right.DECIDE, POST)
def skip(request: Request, pk: int) -> HttpResponse:
    entry = queue.entry_for(request.user, pk)
    holds.skip(entry, request.user, request.POST.get("note", ""))
    return _advance(request, _filter(request, entry))


@requires(Right.DECIDE, POST)
def judge_again(request: Request, pk: int) -> HttpResponse:
    entry = queue.entry_for(request.user, pk)
    (judging.judge_again if entry.claim_id else audit_again)(entry, request.user)
    holds.skip(entry, request.user, request.POST.get("note", ""))
    messages.info(request, f"The judge is being asked again about {entry}.")
    return _advance(request, _filter(request, entry))


@requires(Right.DECIDE, POST)
def renew_hold(request: Request, pk: int) -> HttpResponse:
    return HttpResponse(
        status=204 if holds.hold(queue.entry_for(request.user, pk), request.user) else 409
    )


@requires(Right.DECIDE, POST)
def undo_decision(request: Request, pk: int) -> HttpResponse:
    decision = queue.decision_for(request.user, pk)
    if decision.bulk:
        run = bulk_runs.take_back(decision, request.user)
        tell(request, run)
        address = reverse("queue" if run.ended_at else "decisions")
        return HttpResponseClientRedirect(address) if request.htmx else redirect(address)
    undo.undo(decision, request.user)
    return _take_up(request, (decision.repeat_of or decision).entry_id)


@requires(Right.DECIDE, POST)
def reopen(request: Request, pk: int) -> HttpResponse:
    setting_aside.reopen(queue.entry_for(request.user, pk), request.user)
    return _take_up(request, pk)


def _take_up(request: Request, pk: int) -> HttpResponse:
    entry = queue.entry_for(request.user, pk)
    holds.hold(entry, request.user)
    return _go_to(request, entry, _filter(request, entry))


def _filter(request: Request, entry: Entry) -> PageFilter:
    """The part of the queue being worked through. A permanent link means the entry's group."""
    return PageFilter.read(request.GET) if request.GET else PageFilter(reason=entry.reason)


def _advance(request: Request, wanted: PageFilter, made: Decision | None = None) -> HttpResponse:
    if entry := holds.take_next(request.user, wanted, wanted.order):
        return _go_to(request, entry, wanted, made=made)
    address = f"{reverse('review')}?{wanted.query}"
    if not request.htmx:
        return redirect(address)
    return push_url(_nothing_taken(request, wanted, made), address)


def _go_to(request: Request, entry: Entry, wanted: PageFilter, **more: Any) -> HttpResponse:
    address = f"{entry.get_absolute_url()}?{wanted.query}"
    if not request.htmx:
        return redirect(address)
    return push_url(_screen(request, entry, wanted, **more), address)


def _nothing_taken(
    request: Request, wanted: PageFilter, made: Decision | None = None
) -> HttpResponse:
    wanted = wanted.but(status="open")
    held = queue.held_by_others(request.user, wanted)
    turn = turns.Turn(request.user, wanted, wanted.order)
    context = {
        "wanted": wanted,
        "held": held.total(),
        "holders": sorted(held),
        "has_free": turn.free.exists(),
        **_undoable(request, made),
    }
    return render(request, part(request, "review/nothing.html", "screen"), context)


def _undoable(request: Request, made: Decision | None) -> dict[str, Any]:
    """The context of `review/last.html`."""
    last = made or queue.last_decision(request.user)
    return {"last": last, "last_size": last and bulk.sizes(request.user, [last])[last.pk]}


def _evidence(
    request: Request, entry: Entry, wanted: PageFilter, without: Entry | None = None
) -> dict[str, Any]:
    shown, left = Review(entry), wanted.but(status="open").entries(request.user)
    entry.surface = shown.answer.surface  # Loaded already.
    return {
        "entry": entry,
        "review": shown,
        "wanted": wanted,
        "left": queue.count_up_to(left.exclude(pk=without.pk) if without else left, _MOST_COUNTED),
        "most_counted": _MOST_COUNTED,
        "repeats": repeated.stood_for(entry) if entry.state in _DECIDABLE else 1,
        "history": queue.history_of(entry),
        "repaired": entry.state == Entry.State.REPAIRED and repairs.as_repaired(entry.request_key),
        "audit": answer_audits.shown_for(shown.standing, shown.cited),
    }


def _screen(
    request: Request, entry: Entry, wanted: PageFilter, status: int = 200, **more: Any
) -> HttpResponse:
    user = request.user
    may_act = user.can(Right.DECIDE) and entry.state in _DECIDABLE
    context = _evidence(request, entry, wanted) | {
        **_undoable(request, more.get("made")),
        "may_act": may_act,
        "renew_seconds": settings.HOLD_SECONDS // 5,
    }
    if may_act:
        context |= picker(user, entry, more.get("typed"))
        context |= _taken_up_again(request, entry, wanted, context["history"])
    template = part(request, "review/entry.html", "screen")
    return render(request, template, context | more, status=status)


def _taken_up_again(
    request: Request, entry: Entry, wanted: PageFilter, history: list[Decision]
) -> dict[str, Any]:
    """The note that the reviewer had written before their last skip or undo."""
    user, skip = request.user, queue.skip_of(entry, request.user) if entry.is_open else None
    own = (it for it in history if it.reviewer_id == user.pk and not it.reverses_id)
    notes = [(it.made_at, it.note) for it in own if not it.stands]
    notes += [(skip.skipped_at, skip.note)] if skip else []
    return {
        "earlier_note": max(notes)[1] if notes else "",
        "has_only_skipped": skip is not None
        and not turns.Turn(user, wanted, wanted.order).unskipped.exists(),
    }


def _check(entry: Entry, choice: Choice, checked: rechecks.Recheck, polls: int) -> dict[str, Any]:
    return {
        "result": checked,
        "repair": choice.repair,
        "answer": repairs.preview(entry, choice, checked.chunk),
        "polls": polls,
        "is_polling": checked.is_waiting and polls < _MOST_POLLS,
    }


def _show_check(
    request: Request, entry: Entry, wanted: PageFilter, check: dict[str, Any]
) -> HttpResponse:
    if not request.htmx:
        return _screen(request, entry, wanted, check=check, typed=request.POST)
    response = render(request, "review/check.html", {"entry": entry, "check": check})
    return reswap(retarget(response, f"#check-{check['repair']}"), "innerHTML")


urlpatterns = [
    path("review/", review, name="review"),
    path("entries/<int:pk>/", entry_page, name="entry"),
    path("entries/<int:pk>/upcoming/", upcoming, name="upcoming"),
    path("entries/<int:pk>/decide/", decide, name="decide"),
    path("entries/<int:pk>/dropping/", dropping, name="dropping"),
    path("entries/<int:pk>/check/", poll_check, name="poll-check"),
    path("entries/<int:pk>/skip/", skip, name="skip"),
    path("entries/<int:pk>/judge/", judge_again, name="judge-again"),
    path("entries/<int:pk>/hold/", renew_hold, name="hold"),
    path("entries/<int:pk>/reopen/", reopen, name="reopen"),
    path("decisions/<int:pk>/undo/", undo_decision, name="undo"),
]
