"""Fitting, applying and rolling back a judge's threshold."""

from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path

from judges.base import Version
from reviewqueue.actions import thresholds as actions
from reviewqueue.errors import RefusedError
from reviewqueue.forms.calibration import ApplyForm, FitForm
from reviewqueue.forms.fields import refusals_on
from reviewqueue.models import Surface
from reviewqueue.queries import thresholds
from reviewqueue.queries.calibration import surface_named
from reviewqueue.queries.judge_error import version_in_use
from reviewqueue.queries.judges import thresholds_of
from reviewqueue.roles import Right
from reviewqueue.views.access import POST, Request, requires
from reviewqueue.views.calibration_frame import chosen_surface, frame, page_url


@requires(Right.ADMINISTER)
def threshold_page(request: Request) -> HttpResponse:
    surface = surface_named(request.user, request.GET.get("surface", ""))
    version = version_in_use(surface) if surface else None
    context = frame(request, surface) | {"version": version}
    if surface and version and version.thresholds:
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
    messages.success(request, f"Applied. {applied.version} passes scores from {applied.yes:g}.")
    return redirect(page_url("threshold", surface))


@requires(Right.ADMINISTER, POST)
def roll_back(request: Request, pk: int) -> HttpResponse:
    surface = chosen_surface(request)
    actions.roll_back(surface, request.user, pk, "judge_again" in request.POST)
    messages.success(request, "Rolled back. The threshold before it is in force again.")
    return redirect(page_url("threshold", surface))


urlpatterns = [
    path("calibration/threshold/", threshold_page, name="threshold"),
    path("calibration/threshold/apply/", apply, name="apply-threshold"),
    path("calibration/threshold/<int:pk>/roll-back/", roll_back, name="roll-back-threshold"),
]
