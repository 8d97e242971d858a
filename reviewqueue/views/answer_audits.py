"""Settings: the answer audit of each surface."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path

from reviewqueue.actions import judges
from reviewqueue.forms.answer_audits import AuditForm
from reviewqueue.forms.fields import refusals_on
from reviewqueue.models import Surface
from reviewqueue.queries.answer_audits import auditor_name, progress
from reviewqueue.roles import Right
from reviewqueue.views.access import FORM, POST, Request, requires
from reviewqueue.views.surfaces import save_policy


@requires(Right.ADMINISTER)
def audit_list(request: Request) -> HttpResponse:
    return render(request, "answer_audits/surfaces.html", {"audits": progress(request.user)})


@requires(Right.ADMINISTER, FORM)
def audit_settings(request: Request, pk: int) -> HttpResponse:
    surface = _surface(request, pk)
    form = AuditForm(surface, request.POST or None)
    if form.is_valid():
        with refusals_on(form), form.unchanged():
            save_policy(request, surface, form.cleaned_data)
            return redirect("answer-audits")
    return render(request, "answer_audits/surface.html", {"form": form, "surface": surface})


@requires(Right.ADMINISTER, POST)
def try_auditor(request: Request, pk: int) -> HttpResponse:
    name = auditor_name(_surface(request, pk))
    judges.ask_for_test(name, request.user)
    messages.info(request, f"A worker will test {name}. Audits go on if it answers.")
    return redirect("answer-audits")


def _surface(request: Request, pk: int) -> Surface:
    return get_object_or_404(Surface.objects.filter(request.user.scope("pk")), pk=pk)


urlpatterns = [
    path("settings/answer-audit/", audit_list, name="answer-audits"),
    path("settings/answer-audit/<int:pk>/", audit_settings, name="answer-audit"),
    path("settings/answer-audit/<int:pk>/test/", try_auditor, name="test-auditor"),
]
