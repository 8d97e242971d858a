"""The weekly report, its downloads, and the decisions behind it."""

from typing import Any, cast, get_args

from django.conf import settings
from django.contrib import messages
from django.http import Http404, HttpResponse, StreamingHttpResponse
from django.shortcuts import redirect, render
from django.urls import NoReverseMatch, path

from citations.reasons import describe
from reviewqueue.actions import subscriptions
from reviewqueue.errors import RefusedError
from reviewqueue.forms.reports import SubscriptionForm
from reviewqueue.models import Outcome
from reviewqueue.models.reports import Subscription
from reviewqueue.queries.accounts import surfaces_of
from reviewqueue.queries.reports import breakdowns, definitions, reviewing, rows, weekly
from reviewqueue.queries.reports.weeks import Week
from reviewqueue.roles import Right
from reviewqueue.views import report_parts
from reviewqueue.views.access import POST, Request, requires
from reviewqueue.views.report_charts import bar_chart
from reviewqueue.views.report_parts import Shown, address
from reviewqueue.views.responses import download, page_of

SPANS = (12, 26, 52)  # Weeks on the charts.
_OUTCOMES = {Outcome.ACCEPT: "Accepts", Outcome.REPAIR: "Repairs", Outcome.ESCALATE: "Escalations"}


def _report(request: Request) -> weekly.Report:
    surfaces = weekly.chosen_surfaces(request.user, request.GET.get("surface", ""))
    last = request.GET.get("week") or str(weekly.latest_week(surfaces))
    try:
        count = int(request.GET.get("weeks") or SPANS[0])
    except ValueError:
        raise RefusedError("The number of weeks must be a whole number.") from None
    return weekly.build(surfaces, weekly.chosen_weeks(surfaces, last, count))


@requires(Right.READ)
def report_page(request: Request) -> HttpResponse:
    report = _report(request)
    if not report.surfaces:
        return render(request, "reports/nothing_yet.html")
    is_overall = len(report.surfaces) > 1
    lines = report.overall if is_overall else report.by_surface[0]
    shown = Shown(lines[-1])
    surfaces = [Shown(series[-1]) for series in report.by_surface] if is_overall else []
    first = next((n for n, line in enumerate(lines) if line.figures.has_data), len(lines) - 1)
    context = {
        "shown": shown,
        "line": shown.line,
        "counts": shown.line.figures.counts,
        "cards": report_parts.cards(lines),
        "soft": [one for one in (shown, *surfaces) if one.line.has_gone_soft],
        "by_surface": surfaces,
        "by_week": [Shown(line) for line in reversed(lines[first:])],
        "decisions_chart": bar_chart(lines, "repairs", "accepts", "escalations"),
        "backlog_chart": bar_chart(lines, "backlog"),
        "families": report_parts.families(shown),
        "causes": breakdowns.causes_in(request.user, shown.line.surface, shown.line.week),
        "support_tables": report_parts.support_tables(report, shown),
        "corrected_rate": _corrected_rate(shown),
        "definitions": definitions,
        "time_zone": settings.TIME_ZONE,
    }
    context |= _controls(request, report) | _mail(request)
    return render(request, "reports/report.html", context)


def _corrected_rate(shown: Shown) -> str:
    try:
        return address("corrected-rate", surface=shown.line.surface)
    except NoReverseMatch:
        return ""


def _controls(request: Request, report: weekly.Report) -> dict[str, Any]:
    week, span = report.weeks[-1], len(report.weeks)
    kept = {"surface": request.GET.get("surface"), "weeks": span != SPANS[0] and span}
    return {
        "surfaces": surfaces_of(request.user),
        "week_choices": sorted({*Week.current().and_before(SPANS[-1]), week}, reverse=True),
        "span": span,
        "spans": sorted({*SPANS, span}),
        "earlier": address("report", week=week - 1, **kept),
        "later": not week.is_partial and address("report", week=week + 1, **kept),
        "download": address("report-download", week=week, **kept),
    }


def _mail(request: Request) -> dict[str, Any]:
    return {
        "has_mail": bool(settings.EMAIL_HOST),
        "subscription": Subscription.objects.filter(user=request.user).first(),
        "form": SubscriptionForm(initial={"address": request.user.email}),
    }


@requires(Right.READ)  # It holds no evidence.
def report_file(request: Request) -> StreamingHttpResponse:
    file_format = request.GET.get("format", "csv")
    if file_format not in ("csv", "xlsx"):
        raise Http404
    return download(rows.table(_report(request), file_format), "weekly-report", file_format)


@requires(Right.READ)
def decision_list(request: Request) -> HttpResponse:
    surface, reason, outcome = (
        request.GET.get(name, "") for name in ("surface", "reason", "outcome")
    )
    kind = request.GET.get("kind", "single")
    if outcome not in ("", *_OUTCOMES) or kind not in get_args(reviewing.Kind):
        raise RefusedError(
            "The outcome is accept, repair or escalate, and the kind is single, bulk or all."
        )
    week = Week.read(request.GET.get("week") or str(Week.current()))
    found = reviewing.decisions_in(
        request.user, week, surface, cast(reviewing.Kind, kind), reason=reason, outcome=outcome
    )
    context = {
        "page": page_of(request, found),
        "week": week,
        "surface": surface,
        "about": reason and describe(reason),
        "outcome": outcome,
        "outcomes": _OUTCOMES.items(),
        "kind": kind,
        "back": address("report", surface=surface, week=week),
    }
    return render(request, "reports/decisions.html", context)


@requires(Right.READ, POST)
def subscribe(request: Request) -> HttpResponse:
    form = SubscriptionForm(request.POST)
    if not form.is_valid():
        return render(request, "reports/subscribe.html", {"form": form}, status=422)
    subscriptions.subscribe(request.user, form.cleaned_data["address"])
    messages.success(request, "Last week's report is on its way. The next comes on Monday.")
    return redirect("report")


@requires(Right.READ, POST)
def unsubscribe(request: Request) -> HttpResponse:
    subscriptions.unsubscribe(request.user)
    messages.success(request, "The weekly mail is stopped.")
    return redirect("report")


urlpatterns = [
    path("report/", report_page, name="report"),
    path("report/download/", report_file, name="report-download"),
    path("report/decisions/", decision_list, name="report-decisions"),
    path("report/subscribe/", subscribe, name="report-subscribe"),
    path("report/unsubscribe/", unsubscribe, name="report-unsubscribe"),
]
