"""Fitting, applying and rolling back a judge's threshold."""

from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path

from judges.base import Thresholds, Version
from judges.thresholds import EVEN_ODDS
from reviewqueue.actions import thresholds as actions
from reviewqueue.errors import RefusedError
from reviewqueue.forms.calibration import ApplyForm, FitForm, RollbackForm
from reviewqueue.forms.fields import refusals_on
from reviewqueue.models import Surface
from reviewqueue.queries import thresholds
from reviewqueue.queries.calibration import surface_named
from reviewqueue.queries.judge_error import gives_scores, version_in_use
from reviewqueue.queries.judges import thresholds_of
from reviewqueue.queries.queue_effect import queue_effect
from reviewqueue.roles import Right
from reviewqueue.views.access import POST, Request, requires
from reviewqueue.views.calibration_frame import chosen_surface, frame, page_url
from reviewqueue.views.confirming import unless_confirmed

_OF_THE_QUEUE = {  # By whether the stored citations are judged again.
    True: "The queue is being brought up to date.",
    False: "That is for new answers only: the queue stays as it is.",
}


@requires(Right.ADMINISTER)
def threshold_page(request: Request) -> HttpResponse:
    surface = surface_named(request.user, request.GET.get("surface", ""))
    version = version_in_use(surface) if surface else None
    context = frame(request, surface) | {"version": version}
    if surface and version and gives_scores(surface, version):
        context |= _fitting(request, surface, version)
    return render(request, "calibration/threshold.html", context)


def _fitting(request: Request, surface: Surface, version: Version) -> dict[str, Any]:
    served = thresholds.surfaces_served_by(version.name)
    others = [other for other in served if other != surface]
    form = FitForm(
        request.GET if "target" in request.GET else None,
        initial={"target": f"{surface.false_pass_limit * 100:g}"},
    )
    fit = None
    if form.is_valid():
        with refusals_on(form):
            fit = thresholds.fit(surface, form.cleaned_data["target"] / 100, others)
    applied = list(thresholds_of(version).select_related("admin", "version"))
    in_force = next((row for row in applied if not row.rolled_back_at), None)
    return {
        "form": form,
        "fit": fit,
        "others": others,
        "enforcing": [other for other in served if other.enforces],
        "applied": applied,
        "in_force": in_force,
        "rollback": in_force and thresholds.rollback_of(surface, in_force.pk),
    }


@requires(Right.ADMINISTER, POST)
def apply(request: Request) -> HttpResponse:
    surface, form = chosen_surface(request), ApplyForm(request.POST)
    if not form.is_valid():
        raise RefusedError("That is no fitted threshold. Fit one first.")
    try:
        applied = actions.apply(surface, request.user, **form.cleaned_data)
    except RefusedError as error:  # Back to the preview, where a reason can be given.
        messages.error(request, f"Not applied. {error}")
        target = form.cleaned_data["target"] * 100
        return redirect(f"{page_url('threshold', surface)}&target={target:g}")
    passes = f"{applied.version} passes scores from {applied.yes:g}"
    messages.success(
        request, f"Applied. {passes}. {_OF_THE_QUEUE[form.cleaned_data['judge_again']]}"
    )
    return redirect(page_url("threshold", surface))


@requires(Right.ADMINISTER, POST)
def roll_back(request: Request, pk: int) -> HttpResponse:
    surface, form = chosen_surface(request), RollbackForm(request.POST)
    if not form.is_valid():
        raise RefusedError("Give a reason of at most 500 characters.")
    rollback, back = thresholds.rollback_of(surface, pk), page_url("threshold", surface)
    judge_again = form.cleaned_data["judge_again"]
    if rollback.obstacles and not form.cleaned_data["override_reason"].strip():
        why = " ".join(rollback.obstacles)
        messages.error(request, f"Not rolled back. {why} Give a reason to enforce anyway.")
        return redirect(back)
    if asking := _confirm(request, rollback, judge_again, back):
        return asking
    try:
        actions.roll_back(surface, request.user, pk, **form.cleaned_data)
    except RefusedError as error:
        messages.error(request, f"Not rolled back. {error}")
    else:
        passes = f"{rollback.restored.name} passes {_passed(rollback.restores)} again"
        messages.success(request, f"Rolled back. {passes}. {_OF_THE_QUEUE[judge_again]}")
    return redirect(back)


def _passed(threshold: Thresholds | None) -> str:
    return f"scores from {threshold.yes:g}" if threshold else "what it answers yes to"


def _confirm(
    request: Request, rollback: thresholds.Rollback, judge_again: bool, back: str
) -> HttpResponse | None:
    now, then = rollback.applied.yes, rollback.restores
    trade = (
        "It will queue fewer sound citations, and let more unsupported ones through."
        if (then.yes if then else EVEN_ODDS) < now
        else "It will catch more unsupported citations, and queue more sound ones."
    )
    served = ", ".join(map(str, rollback.served))
    consequences = [f"{rollback.restored.name} will pass {_passed(then)} on {served}. {trade}"]
    counts = {}
    if judge_again:
        effects = [queue_effect(surface, rollback.restored) for surface in rollback.served]
        about = "" if all(effect.is_exact for effect in effects) else ", roughly"
        counts = {
            f"Open entries that close{about}": sum(effect.closing for effect in effects),
            f"Entries that open{about}": sum(effect.opening for effect in effects),
        }
        consequences.append("Decided entries, and the pass rates of past weeks, stay as they are.")
    else:
        consequences.append(_OF_THE_QUEUE[False])
    consequences += [f"{obstacle} Your reason is recorded." for obstacle in rollback.obstacles]
    title = f"Roll the threshold back from {now:g} to {thresholds.in_words(then)}?"
    return unless_confirmed(
        request,
        title=title,
        counts=counts,
        consequences=consequences,
        button="Roll back",
        back=back,
    )


urlpatterns = [
    path("calibration/threshold/", threshold_page, name="threshold"),
    path("calibration/threshold/apply/", apply, name="apply-threshold"),
    path("calibration/threshold/<int:pk>/roll-back/", roll_back, name="roll-back-threshold"),
]
