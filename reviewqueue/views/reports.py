"""The weekly report, its downloads and its mail."""

from typing import Any

from django.conf import settings
from django.contrib import messages
from django.http import HttpResponse, StreamingHttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.utils.text import slugify

from reviewqueue.actions import subscriptions
from reviewqueue.errors import RefusedError
from reviewqueue.forms.reports import SubscriptionForm
from reviewqueue.models.reports import Subscription
from reviewqueue.queries.accounts import surfaces_of
from reviewqueue.queries.reports import breakdowns, definitions, reviewing, rows, weekly
from reviewqueue.queries.reports.weeks import Week
from reviewqueue.roles import Right
from reviewqueue.views import report_lists, report_news, report_parts
from reviewqueue.views.access import POST, Request, requires
from reviewqueue.views.report_charts import bar_chart
from reviewqueue.views.report_parts import Shown, address, asked
from reviewqueue.views.responses import download
from reviewqueue.views.results import say

SPANS = (12, 26, 52)  # Weeks on the charts.
_MOST_CORRECTED = 8  # Each is a request of its own. A surface's own report always has it.


def _report(request: Request) -> weekly.Report:
    surfaces = weekly.chosen_surfaces(request.user, asked(request, "surface"))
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
        "news": report_news.weeks(report, request.user),
        "soft": [
            report_news.warning(one.line) for one in (*surfaces, shown) if one.line.has_gone_soft
        ],
        "soft_last_week": _soft_last_week(report, is_overall),
        "by_surface": surfaces,
        "judged": [one for one in surfaces or [shown] if one.line.judges][:_MOST_CORRECTED],
        "by_week": [Shown(line) for line in reversed(lines[first:])],
        "decisions_chart": bar_chart(lines, "repairs", "accepts", "escalations"),
        "backlog_chart": bar_chart(lines, "backlog"),
        "families": report_parts.families(shown),
        "causes": breakdowns.causes_in(request.user, shown.line.surface, shown.line.week),
        "support_tables": report_parts.support_tables(report, shown),
        "open_now": reviewing.open_now([surface.pk for surface in report.surfaces]),
        "definitions": definitions,
        "time_zone": settings.TIME_ZONE,
    }
    context |= _controls(request, report) | _mail(request)
    return render(request, "reports/report.html", context)


def _soft_last_week(report: weekly.Report, is_overall: bool) -> list[Shown]:
    """Find the surfaces whose judge went soft last week.

    The page opens on the partial week, where a Monday's reader would miss the warning.
    """
    if not report.weeks[-1].is_partial or len(report.weeks) < 2:
        return []
    series = [report.overall, *report.by_surface] if is_overall else report.by_surface
    return [Shown(lines[-2]) for lines in series if lines[-2].has_gone_soft]


def _controls(request: Request, report: weekly.Report) -> dict[str, Any]:
    week, span = report.weeks[-1], len(report.weeks)
    kept = {"surface": asked(request, "surface"), "weeks": span != SPANS[0] and span}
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
        raise RefusedError("The report comes as csv or xlsx.")
    report = _report(request)
    table = rows.table(report, file_format, overall=len(report.surfaces) > 1)
    about = slugify(report.surfaces[0].name, True) if len(report.surfaces) == 1 else "all"
    period = "-to-".join(dict.fromkeys(map(str, (report.weeks[0], report.weeks[-1]))))
    return download(table, f"weekly-report-{about}", file_format, period)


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
    stopped = subscriptions.unsubscribe(request.user)
    say(request, stopped, "The weekly mail is stopped.", otherwise="You were not getting it.")
    return redirect("report")


urlpatterns = [
    path("report/", report_page, name="report"),
    path("report/download/", report_file, name="report-download"),
    path("report/subscribe/", subscribe, name="report-subscribe"),
    path("report/unsubscribe/", unsubscribe, name="report-unsubscribe"),
    *report_lists.urlpatterns,
]
