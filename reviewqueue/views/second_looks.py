"""Second looks. While one is blind, nothing on its page may depend on the first decision."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path

from reviewqueue.actions import second_looks as actions
from reviewqueue.actions import settling
from reviewqueue.errors import RefusedError
from reviewqueue.models import SecondLook
from reviewqueue.queries import guidelines, queue, second_looks
from reviewqueue.queries.review import Review
from reviewqueue.roles import Right
from reviewqueue.views.access import POST, Request, requires
from reviewqueue.views.responses import page_of


@requires(Right.READ)
def look_list(request: Request) -> HttpResponse:
    user = request.user
    given = (
        second_looks.listed(user).exclude(looked_at=None).exclude(state=SecondLook.State.DIFFERS)
    )
    context = {
        "free": user.can(Right.DECIDE) and second_looks.free_for(user).count(),
        "to_settle": second_looks.to_settle(user)[:100],
        "page": page_of(request, given.order_by("-pk")),
    }
    return render(request, "team/second_looks.html", context)


@requires(Right.DECIDE, POST)
def take_next(request: Request) -> HttpResponse:
    if look := actions.take_next(request.user):
        return redirect(look)
    messages.info(request, "No second look is waiting for you.")
    return redirect("second-looks")


@requires(Right.READ)
def look_page(request: Request, pk: int) -> HttpResponse:
    look = second_looks.look_for(request.user, pk)
    is_blind = second_looks.is_theirs(look, request.user)
    context = {
        "look": look,
        "entry": look.entry,
        "review": Review(look.entry),
        "is_blind": is_blind,
        "guidance": guidelines.shown_to(request.user, look.surface_id, look.decision.reason),
        "rulings": not is_blind and settling.rulings_for(look),
    }
    return render(request, "team/second_look.html", context)


@requires(Right.DECIDE, POST)
def give_opinion(request: Request, pk: int) -> HttpResponse:
    look, said = second_looks.look_for(request.user, pk), request.POST.get("opinion")
    if said not in (*actions.OPINIONS, "pass"):
        raise RefusedError("An opinion is accept, repair or escalate.")
    outcome = None if said == "pass" else said
    actions.give_opinion(look, request.user, outcome, request.POST.get("note", ""))
    if outcome:
        differs = look.state == SecondLook.State.DIFFERS
        told = "differ, so an owner will settle it" if differs else "agree"
        messages.success(request, f"On entry {look.entry}, you and the first reviewer {told}.")
    return redirect(actions.take_next(request.user) or "second-looks")


@requires(Right.MANAGE_CAUSES, POST)
def settle(request: Request, pk: int) -> HttpResponse:
    look, ruling = second_looks.look_for(request.user, pk), request.POST.get("ruling", "")
    settling.settle(look, request.user, ruling, request.POST.get("note", ""))
    messages.success(request, f"Settled entry {look.entry}: the first decision is {look.state}.")
    if ruling == settling.REOPEN:
        return redirect(look.entry)
    return redirect(second_looks.to_settle(request.user).first() or "second-looks")


@requires(Right.DECIDE, POST)
def question_decision(request: Request, pk: int) -> HttpResponse:
    """Asks for a second look, or with `dispute` disputes the decision."""
    decision = queue.decision_for(request.user, pk)
    if "dispute" in request.POST:
        actions.dispute(decision, request.user, request.POST.get("note", ""))
    else:
        actions.ask(decision, request.user)
    if request.htmx:
        return render(request, "review/last.html#asked")
    return redirect(decision.entry)


urlpatterns = [
    path("second-looks/", look_list, name="second-looks"),
    path("second-looks/next/", take_next, name="next-second-look"),
    path("second-looks/<int:pk>/", look_page, name="second-look"),
    path("second-looks/<int:pk>/opinion/", give_opinion, name="give-opinion"),
    path("second-looks/<int:pk>/settle/", settle, name="settle"),
    path("decisions/<int:pk>/second-look/", question_decision, name="question-decision"),
]
