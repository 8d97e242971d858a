"""The sentences at the top of the report, each with the address of what it counts."""

from typing import Any

from reviewqueue.models import User
from reviewqueue.queries.reports import news
from reviewqueue.queries.reports.definitions import END_TO_END
from reviewqueue.queries.reports.figures import ORDER_FREE
from reviewqueue.queries.reports.weekly import Line, Report
from reviewqueue.views.report_parts import Shown


def weeks(report: Report, user: User) -> list[dict[str, Any]]:
    """Return the week shown. While that has not ended, also the one before if it had any news."""
    shown = _week(report, -1, user)
    if not report.weeks[-1].is_partial or len(report.weeks) < 2:
        return [shown]
    earlier = _week(report, -2, user)
    told = {(one["shift"].line.surface, one["shift"].about) for one in shown["shifts"]}
    fresh = [
        one
        for one in earlier["shifts"]
        if (one["shift"].line.surface, one["shift"].about) not in told
    ]
    earlier["shifts"] = fresh[: news.MOST_SHIFTS - len(shown["shifts"])]
    return [shown, earlier] if earlier["shifts"] or earlier["regressions"] else [shown]


def _week(report: Report, index: int, user: User) -> dict[str, Any]:
    lines = [series[index] for series in report.by_surface]
    whole = Shown(report.overall[index] if len(lines) > 1 else lines[0])
    shifts = news.shifts(lines, user)
    named = [shift.cause for shift in shifts if shift.rose]
    return {
        "shown": whole,
        "is_earlier": index != -1,
        "can_be_compared": news.can_be_compared(lines),
        "shifts": [_with_links(shift) for shift in shifts],
        "regressions": [
            {"cause": cause, "count": count, "link": whole.entries(cause=cause.pk)}
            for cause, count in news.regressions(whole.line, user)
            if cause not in named
        ],
        "rates": [
            {"shown": Shown(line), "change": change, "rate": line.figures.rate(END_TO_END.key)}
            for line in lines
            if (change := line.change(END_TO_END.key)) and (change.rose or change.fell)
            if not any(shift.line is line for shift in shifts) and not line.has_gone_soft
        ][: news.MOST_SHIFTS - len(shifts)],
    }


def _with_links(shift: news.Shift) -> dict[str, Any]:
    shown, reason = Shown(shift.line), shift.about.code
    return {
        "shift": shift,
        "link": shown.entries(reason=reason),
        "behind_link": shown.entries(reason=reason, **shift.conditions),
    }


def warning(line: Line) -> dict[str, Any]:
    """Return the figures behind a warning, and the reason whose entries were accepted most."""
    shown, reasons = Shown(line), line.figures.reasons
    code = max(reasons, key=lambda code: reasons[code]["accepts"], default="")
    return {
        "shown": shown,
        "passing": [side.rate(END_TO_END.key) for side in (line.baseline, line.figures)],
        "repairing": [side.rate(ORDER_FREE) for side in (line.baseline, line.figures)],
        "before": [
            (week, shown.page_of(week)) for week in (line.week - 1).and_before(len(line.before))
        ],
        "reason": code,
        "accepts": code and reasons[code]["accepts"],
        "accepts_link": shown.decisions(reason=code, outcome="accept"),
    }
