"""Settings: surfaces, judges and reason owners."""

from collections.abc import Mapping
from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.defaultfilters import pluralize
from django.urls import path, reverse
from django.utils.formats import date_format

from reviewqueue.actions import jobs, judges, surface_names, surfaces
from reviewqueue.changes import between, policy_of
from reviewqueue.errors import RefusedError
from reviewqueue.forms.fields import refusals_on
from reviewqueue.forms.reading import CitationsForm, as_typed
from reviewqueue.forms.surfaces import NewSurfaceForm, OwnersForm, PolicyForm, SurfaceNameForm
from reviewqueue.models import Surface
from reviewqueue.queries.jobs import given_up
from reviewqueue.queries.judge_error import obstacle_to_enforcing
from reviewqueue.queries.judges import NO_JUDGE, has_answered, judge_statuses
from reviewqueue.queries.queue import named_owners
from reviewqueue.queries.reading import signs_on
from reviewqueue.queries.retention import expired
from reviewqueue.queries.surfaces import differing_in_case, what_needs
from reviewqueue.roles import Right
from reviewqueue.views.access import FORM, POST, Request, requires
from reviewqueue.views.confirming import unless_confirmed
from reviewqueue.views.results import saved_in_words, say, say_changes


@requires(Right.ADMINISTER, FORM)
def surface_list(request: Request) -> HttpResponse:
    form = NewSurfaceForm(request.POST or None)
    if form.is_valid():
        with refusals_on(form):
            return redirect(
                "surface", surface_names.add(form.cleaned_data["name"], request.user).pk
            )
    context = {
        "form": form,
        "surfaces": Surface.objects.all(),
        "alike": differing_in_case(request.user),
        "judges": judge_statuses(request.user),
        "given_up": given_up().count(),
    }
    return render(request, "settings/surfaces.html" + ("#judges" if request.htmx else ""), context)


@requires(Right.ADMINISTER, FORM)
def surface_policy(request: Request, pk: int) -> HttpResponse:
    surface = get_object_or_404(Surface, pk=pk)
    form = PolicyForm(surface, request.POST or None)
    if form.is_valid():
        days = form.policy["retention_days"] if "retention_days" in form.changed_data else None
        asking = _confirm_retention(request, surface, days) if days else None
        with refusals_on(form), form.unchanged():
            if asking:
                return asking
            reason = form.cleaned_data["override_reason"]
            save_policy(request, surface, form.policy, reason)
            if days:
                erases = f"erases all its evidence once that is {_in_days(days)} old, starting now"
                messages.info(request, f"{surface} {erases}.")
            return redirect("settings")
    signs, hints = signs_on(surface)
    context = {
        "form": form,
        "surface": surface,
        "obstacle": obstacle_to_enforcing(surface),
        "reading_form": CitationsForm(initial=as_typed(surface.reading)),
        "signs": signs,
        "hints": hints,
        "needs": what_needs(surface),
    }
    return render(request, "settings/surface.html", context)


def save_policy(
    request: Request, surface: Surface, policy: Mapping[str, Any], override_reason: str = ""
) -> None:
    """Save a surface's settings.

    Any name can be a model's, so a judge that has never answered is put to a test.
    """
    saved = surfaces.set_policy(surface.name, request.user, policy, override_reason)
    changes = between(policy_of(surface), policy_of(saved))
    named = {saved.judge, saved.audit_judge} - {surface.judge, surface.audit_judge, "", NO_JUDGE}
    untried = [name for name in sorted(named) if not has_answered(name)]
    if not untried:
        say_changes(request, surface, changes)
    for name in untried:
        judges.ask_for_test(name, request.user)
        doubt = f"The judge {name} has never answered here, so it is being tested"
        messages.warning(request, f"{saved_in_words(surface, changes)} {doubt}: see Settings.")


@requires(Right.ADMINISTER, FORM)
def rename_surface(request: Request, pk: int) -> HttpResponse:
    surface = get_object_or_404(Surface, pk=pk)
    form = SurfaceNameForm(surface, request.POST or None)
    if form.is_valid():
        with refusals_on(form), form.unchanged():
            changes = surface_names.rename(surface, form.cleaned_data["name"], request.user)
            say_changes(request, surface, changes)
            return redirect("surface", pk)
    return render(request, "settings/rename.html", {"form": form, "surface": surface})


@requires(Right.ADMINISTER, POST)
def remove_surface(request: Request, pk: int) -> HttpResponse:
    surface = get_object_or_404(Surface, pk=pk)
    surface_names.refuse_if_needed(surface)
    if asking := unless_confirmed(
        request,
        title=f"Remove the surface {surface}?",
        counts={},
        consequences=[
            "It has no records. Its policy goes, and a record that names it makes a new one."
        ],
        button="Remove it",
        back=reverse("surface", args=[pk]),
    ):
        return asking
    surface_names.remove(surface, request.user)
    messages.success(request, f"Removed {surface}.")
    return redirect("settings")


def _confirm_retention(request: Request, surface: Surface, days: int) -> HttpResponse | None:
    old = expired(surface, days)
    if not any((counts := old.counts).values()):
        return None
    return unless_confirmed(
        request,
        title=f"Erase what {surface} has kept for over {_in_days(days)}?",
        counts=counts,
        consequences=[
            f"Saving erases the text of everything from before {date_format(old.since, 'j F Y')} "
            "at once, and the rest as it comes of age. This cannot be undone.",
            "Open entries leave the queue undecided. Verdicts, decisions and rates stay, and "
            "other surfaces keep their evidence.",
        ],
        button="Save and erase",
        back=request.path,
    )


def _in_days(days: int) -> str:
    return f"{days:,} day{pluralize(days)}"


@requires(Right.ADMINISTER, POST)
def try_judge(request: Request) -> HttpResponse:
    name = request.POST.get("name", "")
    if name not in [judge.name for judge in judge_statuses(request.user)]:
        raise RefusedError("No surface uses that judge.")
    judges.ask_for_test(name, request.user)
    return redirect("settings")


@requires(Right.ADMINISTER, POST)
def restart_jobs(request: Request) -> HttpResponse:
    count = jobs.retry_given_up(request.user)
    say(request, count, f"Jobs restarted: {count}.", otherwise="No job had stopped.")
    return redirect("settings")


@requires(Right.ADMINISTER, FORM)
def reason_owners(request: Request) -> HttpResponse:
    form = OwnersForm(named_owners(), request.POST or None)
    if form.is_valid():
        with refusals_on(form), form.unchanged():
            changes = surfaces.set_reason_owners(form.changes, request.user)
            say_changes(request, "the owners", changes)
            return redirect("reason-owners")
    return render(request, "settings/owners.html", {"form": form})


urlpatterns = [
    path("settings/", surface_list, name="settings"),
    path("settings/surfaces/<int:pk>/", surface_policy, name="surface"),
    path("settings/surfaces/<int:pk>/rename/", rename_surface, name="rename-surface"),
    path("settings/surfaces/<int:pk>/remove/", remove_surface, name="remove-surface"),
    path("settings/judges/test/", try_judge, name="test-judge"),
    path("settings/jobs/restart/", restart_jobs, name="restart-jobs"),
    path("settings/owners/", reason_owners, name="reason-owners"),
]
