"""Guidelines, and a reason's title and reviewers."""

from datetime import UTC, datetime

from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path

from reviewqueue.actions import assignments, guidelines
from reviewqueue.changes import Change
from reviewqueue.errors import RefusedError
from reviewqueue.forms.fields import refusals_on
from reviewqueue.forms.team import GuidelineForm
from reviewqueue.models import Guideline, User
from reviewqueue.models.own_reasons import describe
from reviewqueue.queries.accounts import surfaces_of
from reviewqueue.queries.guidelines import reason_codes, seen_by
from reviewqueue.queries.team import routes
from reviewqueue.roles import Right
from reviewqueue.views.access import FORM, POST, Request, requires
from reviewqueue.views.report_parts import address, asked
from reviewqueue.views.responses import whole_number
from reviewqueue.views.results import say_changes

_LAST_SECOND = 2**33  # Later than any real page, and still a date.


@requires(Right.READ)
def guideline_list(request: Request) -> HttpResponse:
    routed = routes()
    context = {
        "guidelines": [
            (one, address("guideline", surface=one.surface, reason=one.reason))
            for one in seen_by(request.user)
        ],
        "surfaces": surfaces_of(request.user),
        "reasons": [
            (describe(code), routed.get(code), address("guideline", reason=code))
            for code in reason_codes(request.user)
        ],
    }
    return render(request, "team/guidelines.html", context)


@requires(Right.MANAGE_CAUSES, FORM)
def edit(request: Request) -> HttpResponse:
    name, reason = asked(request, "surface"), asked(request, "reason")
    surface = get_object_or_404(surfaces_of(request.user, name)) if name else None
    if not surface and request.user.surface_ids is not None:
        raise RefusedError("You are limited to some surfaces, so choose one of them.")
    if len(reason) > guidelines.LONGEST:
        raise Http404
    form = GuidelineForm(surface, reason, request.POST or None)
    subject = Guideline(surface=surface, reason=reason)
    if form.is_valid():
        with refusals_on(form), form.unchanged():
            say_changes(request, subject, _save(form, request.user))
            return redirect("guidelines")
    return render(request, "team/guideline.html", {"form": form, "subject": subject})


def _save(form: GuidelineForm, owner: User) -> list[Change]:
    given = form.cleaned_data
    changes = guidelines.write(form.surface, form.reason, given["text"], owner)
    if "title" in given:
        changes += guidelines.name_reason(form.reason, given["title"], given["meaning"], owner)
    if "reviewers" in given:
        changes += assignments.route(form.reason, list(given["reviewers"]), owner)
    return changes


@requires(Right.READ, POST)
def mark_read(request: Request) -> HttpResponse:
    ids = [pk for text in request.POST.getlist("guideline") if (pk := whole_number(text))]
    second = min(whole_number(request.POST.get("shown")) or 0, _LAST_SECOND)
    guidelines.mark_read(ids, datetime.fromtimestamp(second + 1, UTC), request.user)
    return HttpResponse(status=204)


urlpatterns = [
    path("guidelines/", guideline_list, name="guidelines"),
    path("guidelines/edit/", edit, name="guideline"),
    path("guidelines/read/", mark_read, name="guidelines-read"),
]
