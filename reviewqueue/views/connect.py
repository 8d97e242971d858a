"""Connecting a traced app: a token, what to paste, and what became of the traces."""

from django.conf import settings
from django.http import HttpResponse
from django.shortcuts import render
from django.urls import path, reverse

from reviewqueue.actions import accounts, surfaces
from reviewqueue.forms.connect import STACKS, ConnectForm
from reviewqueue.forms.fields import refusals_on
from reviewqueue.queries import traces
from reviewqueue.queries.answer_page import AnswerPage
from reviewqueue.roles import Right
from reviewqueue.views.access import FORM, Request, requires
from reviewqueue.views.once import result_page
from reviewqueue.views.responses import part


@requires(Right.IMPORT, FORM)
def connect(request: Request) -> HttpResponse:
    asked = request.POST.get("stack") or request.GET.get("stack", "")
    stack = asked if asked in STACKS else next(iter(STACKS))
    form = ConnectForm(request.user, request.POST or None, initial={"stack": stack})
    arrivals = traces.arrivals(request.user)
    latest = arrivals.latest_answered
    context = {
        "form": form,
        "stack": stack,
        "stacks": STACKS,
        "address": settings.SITE_URL or request.build_absolute_uri("/").rstrip("/"),
        "wait": settings.TRACE_WAIT,
        "arrivals": arrivals,
        "latest": latest and latest.answer and AnswerPage(latest.answer),
    }
    if form.is_valid():
        with refusals_on(form):
            name = form.cleaned_data["surface"]
            limit = [surfaces.for_sender(name, request.user)] if name else []
            secret = accounts.add_token(
                request.user, request.user, name="Traces", intake_only=True, surfaces=limit
            )
            then = reverse("connect", query={"stack": stack})
            return result_page(
                request, "intake/connect.html", context | {"secret": secret}, then=then
            )
    asked_for = "snippet" if request.htmx.target == "snippet" else "arrivals"
    return render(request, part(request, "intake/connect.html", asked_for), context)


urlpatterns = [path("connect/", connect, name="connect")]
