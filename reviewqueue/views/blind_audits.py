"""The blind audit screen. Nothing that it sends may depend on a verdict."""

from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path

from citations.verdicts import USABLE_SUPPORT
from reviewqueue.actions import blind_audits as actions
from reviewqueue.errors import RefusedError
from reviewqueue.models import Surface
from reviewqueue.queries import blind_audits, guidelines
from reviewqueue.queries.calibration import surface_named
from reviewqueue.queries.judge_error import LABELS_TO_ENFORCE, blind_samples
from reviewqueue.roles import Right
from reviewqueue.views.access import POST, Request, requires
from reviewqueue.views.calibration_frame import chosen_surface, frame, page_url

_CHOICES = {**{label.value: label for label in USABLE_SUPPORT}, "skip": None}


@requires(Right.DECIDE)
def audit_page(request: Request) -> HttpResponse:
    surface = surface_named(request.user, request.GET.get("surface", ""))
    return _screen(request, surface, is_spent="spent" in request.GET)


def _screen(request: Request, surface: Surface | None, is_spent: bool) -> HttpResponse:
    context = frame(request, surface)
    if surface:
        draw, labels = blind_audits.held_by(request.user, surface), blind_samples(surface).count()
        last = blind_audits.last_done_by(request.user, surface)
        context |= {
            "draw_id": draw and draw.pk,
            "pair": draw and blind_audits.pair_to_label(draw),
            "last_id": last and last.pk,
            "last_label": last.sample.label if last and hasattr(last, "sample") else "",
            "guidance": guidelines.shown_to(request.user, surface.pk),
            "labels": labels,
            "goal": (labels // LABELS_TO_ENFORCE + 1) * LABELS_TO_ENFORCE,
            "labels_to_enforce": LABELS_TO_ENFORCE,
            "is_spent": is_spent,
        }
    return render(request, "calibration/audit.html" + ("#audit" if request.htmx else ""), context)


def _go_on(request: Request, surface: Surface) -> HttpResponse:
    is_spent = actions.take_next(surface, request.user) is None
    if request.htmx:
        return _screen(request, surface, is_spent)
    return redirect(page_url("blind-audit", surface) + ("&spent" if is_spent else ""))


@requires(Right.DECIDE, POST)
def start(request: Request) -> HttpResponse:
    return _go_on(request, chosen_surface(request))


@requires(Right.DECIDE, POST)
def label(request: Request, pk: int) -> HttpResponse:
    draw = blind_audits.draw_for(request.user, pk)
    if (choice := request.POST.get("label", "")) not in _CHOICES:
        raise RefusedError("A label is yes, partial or no.")
    actions.label(draw, request.user, _CHOICES[choice])
    return _go_on(request, draw.surface)


@requires(Right.DECIDE, POST)
def undo(request: Request, pk: int) -> HttpResponse:
    draw = blind_audits.draw_for(request.user, pk)
    actions.undo(draw, request.user)
    return _go_on(request, draw.surface)


urlpatterns = [
    path("calibration/audit/", audit_page, name="blind-audit"),
    path("calibration/audit/next/", start, name="start-blind-audit"),
    path("calibration/audit/<int:pk>/label/", label, name="label-draw"),
    path("calibration/audit/<int:pk>/undo/", undo, name="undo-label"),
]
