"""The lists that the report's figures lead to."""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import render
from django.urls import path

from reviewqueue.models import Surface
from reviewqueue.models.own_reasons import describe
from reviewqueue.queries.reports import behind, breakdowns, reviewers, weekly
from reviewqueue.queries.reports.weeks import Week
from reviewqueue.roles import Right
from reviewqueue.views.access import Request, requires
from reviewqueue.views.report_parts import address, asked
from reviewqueue.views.responses import page_of

_WEEKS_OF_REVIEWERS = 4


@requires(Right.READ)
def decision_list(request: Request) -> HttpResponse:
    surfaces, week = _chosen(request)
    outcome, kind, reason = (asked(request, name) for name in ("outcome", "kind", "reason"))
    context = {
        "page": page_of(
            request,
            behind.decisions(surfaces, week, outcome, kind, reason).filter(
                request.user.unblinded("entry__")
            ),
        ),
        "about": reason and describe(reason),
        "filters": [("outcome", "Outcome", behind.OUTCOMES), ("kind", "Made", behind.KINDS)],
    }
    return render(request, "reports/decisions.html", _frame(request, week, context))


@requires(Right.READ)
def answer_list(request: Request) -> HttpResponse:
    surfaces, week = _chosen(request)
    having, by, value = (asked(request, name) for name in ("having", "by", "value"))
    page = page_of(request, behind.answers(surfaces, week, having, by, value))
    context = {
        "page": page,
        "by": breakdowns.TITLES.get(by),
        "value": value,
        "filters": [("having", "With", behind.HAVING)],
    }
    return render(request, "reports/answers.html", _frame(request, week, context))


@requires(Right.READ)
def reviewer_list(request: Request) -> HttpResponse:
    surfaces, week = _chosen(request)
    rows = reviewers.figures(request.user, surfaces, week.and_before(_WEEKS_OF_REVIEWERS))
    context = {"rows": rows, "weeks": _WEEKS_OF_REVIEWERS, "filters": []}
    return render(request, "reports/reviewers.html", _frame(request, week, context))


def _chosen(request: Request) -> tuple[list[Surface], Week]:
    week = asked(request, "week")
    surfaces = weekly.chosen_surfaces(request.user, asked(request, "surface"))
    return surfaces, Week.read(week) if week else Week.current()


def _frame(request: Request, week: Week, context: dict[str, Any]) -> dict[str, Any]:
    surface = asked(request, "surface")
    kept = ("week", "surface", "reason", "by", "value")
    return context | {
        "week": week,
        "surface": surface,
        "kept": [(name, request.GET[name]) for name in kept if name in request.GET],
        "filters": [(*one, asked(request, one[0])) for one in context["filters"]],
        "back": address("report", surface=surface, week=week),
    }


urlpatterns = [
    path("report/decisions/", decision_list, name="report-decisions"),
    path("report/answers/", answer_list, name="report-answers"),
    path("report/reviewers/", reviewer_list, name="report-reviewers"),
]
