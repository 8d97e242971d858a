"""What a reviewer does on the review screen.

Under htmx, deciding and showing the next entry is one round trip.
"""

from django.contrib import messages
from django.db.models import Q
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import path, reverse
from django_htmx.http import HttpResponseClientRedirect, reswap, retarget

from reviewqueue.actions import (
    assignments,
    bulk_runs,
    decisions,
    holds,
    judging,
    repeats,
    setting_aside,
    undo,
)
from reviewqueue.actions.answer_audits import audit_again
from reviewqueue.choices import Choice
from reviewqueue.errors import ConflictError, RefusedError
from reviewqueue.forms.decisions import DecisionForm
from reviewqueue.models import Entry, Outcome, Repair
from reviewqueue.queries import (
    queue,
    rechecks,
    repairs,
    team,
    turns,
)
from reviewqueue.queries.filters import PageFilter
from reviewqueue.roles import Right
from reviewqueue.views import screen
from reviewqueue.views.access import FORM, POST, Request, requires
from reviewqueue.views.bulk import tell
from reviewqueue.views.responses import part, whole_number


@requires(Right.DECIDE, FORM)
def review(request: Request) -> HttpResponse:
    """Start reviewing. POST takes the next entry. GET only says whether there is one."""
    wanted = PageFilter.read(request.GET).but(status="open")
    return (
        screen.advance(request, wanted)
        if request.method == "POST"
        else screen.nothing_taken(request, wanted)
    )


@requires(Right.READ)
def entry_page(request: Request, pk: int) -> HttpResponse:
    entry = queue.entry_for(request.user, pk)
    return screen.show(request, entry, screen.filter_of(request, entry))


@requires(Right.DECIDE, FORM)
def upcoming(request: Request, pk: int) -> HttpResponse:
    """Give the page the next entry, to show while it saves a decision. POST also earmarks it."""
    current = queue.entry_for(request.user, pk)
    wanted = screen.filter_of(request, current)
    if not (entry := turns.upcoming(request.user, wanted, wanted.order, current)):
        return HttpResponse(status=204)
    if request.method == "POST":
        holds.earmark(entry, request.user)
    context = screen.evidence(request, entry, wanted, without=current)
    return render(request, "review/upcoming.html", context | {"saving": current, "messages": ()})


@requires(Right.DECIDE, POST)
def decide(request: Request, pk: int) -> HttpResponseBase:
    """Decide or skip an entry. One form does both, so the note goes along without JavaScript."""
    if passing := {"skip": skip, "judge": judge_again, "ask": ask, "hand_back": hand_back}.get(
        request.POST.get("action", "")
    ):
        return passing(request, pk)
    entry, form = queue.entry_for(request.user, pk), DecisionForm(request.POST)
    wanted = screen.filter_of(request, entry)
    try:
        choice = form.choice(wanted.order if request.GET and wanted.status == "open" else "")
        if choice.repair in (Repair.NARROW, Repair.REPLACE):
            checked = rechecks.recheck(entry, choice)
            was_shown = checked.key == request.POST.get(f"checked-{choice.repair}")
            if not was_shown:
                decisions.ask_judge(entry, request.user, checked)
                return screen.show_check(
                    request, entry, wanted, screen.check_of(entry, choice, checked, polls=0)
                )
        made = repeats.decide(entry, request.user, choice)
    except RefusedError as error:
        if request.htmx:
            raise
        entry = queue.entry_for(request.user, pk)  # As it stands now.
        return screen.show(request, entry, wanted, error.status, refusal=error, typed=request.POST)
    if wanted.status == "open" and entry.state != Entry.State.ESCALATED:
        return screen.advance(request, wanted, made)
    return screen.go_to(request, queue.entry_for(request.user, pk), wanted)


@requires(Right.DECIDE)
def dropping(request: Request, pk: int) -> HttpResponse:
    """Return the answer without the claim, and without the citation.

    Asked for as the panel opens.
    """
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
    if checked.is_waiting and polls < screen.MOST_POLLS:
        return render(
            request,
            "review/check.html#poll",
            {"entry": entry, "check": {"polls": polls, "repair": choice.repair}},
        )
    response = render(
        request,
        "review/check.html",
        {"entry": entry, "check": screen.check_of(entry, choice, checked, polls)},
    )
    return reswap(retarget(response, f"#check-{choice.repair}"), "innerHTML")


@requires(Right.DECIDE, POST)
def skip(request: Request, pk: int) -> HttpResponse:
    entry = queue.entry_for(request.user, pk)
    holds.skip(entry, request.user, request.POST.get("note", ""))
    return screen.advance(request, screen.filter_of(request, entry))


@requires(Right.DECIDE, POST)
def judge_again(request: Request, pk: int) -> HttpResponse:
    entry = queue.entry_for(request.user, pk)
    (judging.judge_again if entry.claim_id else audit_again)(entry, request.user)
    holds.skip(entry, request.user, request.POST.get("note", ""))
    messages.info(request, f"The judge is being asked again about {entry}.")
    return screen.advance(request, screen.filter_of(request, entry))


def ask(request: Request, pk: int) -> HttpResponse:
    entry, posted = queue.entry_for(request.user, pk), request.POST
    colleague = team.deciders().filter(pk=whole_number(posted.get("colleague")) or 0).first()
    if not colleague:
        raise RefusedError("Choose the colleague to ask.")
    asked = Q(repeat_key=entry.repeat_key) if posted.get("with_repeats") else Q(pk=pk)
    question = "\n".join(filter(None, (posted.get("question"), posted.get("note"))))
    if not assignments.assign(Entry.objects.filter(asked), request.user, colleague, question):
        raise ConflictError(f"Entry {entry} has closed, or somebody else has it.")
    messages.success(request, f"Asked {colleague} about {entry}.")
    return screen.advance(request, screen.filter_of(request, entry))


def hand_back(request: Request, pk: int) -> HttpResponse:
    entry = queue.entry_for(request.user, pk)
    assignments.hand_back(entry, request.user, request.POST.get("note", ""))
    messages.success(request, f"Handed {entry} back to the queue.")
    return screen.advance(request, screen.filter_of(request, entry))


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
    return screen.go_to(request, entry, screen.filter_of(request, entry))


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
