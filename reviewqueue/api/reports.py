from typing import Any

from django.http import HttpRequest
from ninja import Query, Router
from pydantic import BaseModel, Field

from reviewqueue.api.auth import TokenAuth, caller
from reviewqueue.api.common import problems
from reviewqueue.queries.reports import reviewers, rows, weekly
from reviewqueue.roles import Right

router = Router(tags=["reports"])


class Wanted(BaseModel):
    surface: str = ""
    week: str = Field("", description="The last week, such as 2026-W52")
    weeks: int | None = Field(None, description="How many weeks, up to `week` or the current one")
    overall: bool = Field(False, description="Add objects for all surfaces together")
    breakdowns: bool = Field(False, description="Fill in `support_by`")


@router.get(
    "/reports/weekly",
    auth=TokenAuth(Right.READ),
    response={200: list[rows.WeekFigures], **problems()},
)
def weekly_report(request: HttpRequest, wanted: Query[Wanted]) -> list[dict[str, Any]]:
    """Return an object per surface and week.

    With no `week` or `weeks`, every week that has data.
    """
    surfaces = weekly.chosen_surfaces(caller(request), wanted.surface)
    report = weekly.build(surfaces, weekly.chosen_weeks(surfaces, wanted.week, wanted.weeks))
    return rows.objects(report, wanted.overall, wanted.breakdowns)


class Median(BaseModel):
    value: float
    low: float | None
    high: float | None
    n: int


class ReviewerWeek(BaseModel):
    reviewer: str
    week: str
    decisions: int
    accept_rate: rows.Rate | None
    repair_rate: rows.Rate | None
    escalation_rate: rows.Rate | None
    median_seconds: Median | None
    agreement: rows.Rate | None = Field(description="In blind second looks, given or received")


@router.get(
    "/reports/reviewers",
    auth=TokenAuth(Right.READ),
    response={200: list[ReviewerWeek], **problems()},
)
def reviewer_report(
    request: HttpRequest, surface: str = "", week: str = "", weeks: int = 4
) -> list[dict[str, Any]]:
    """Return an object per reviewer and week. A reviewer gets only their own."""
    surfaces = weekly.chosen_surfaces(caller(request), surface)
    found = reviewers.figures(caller(request), surfaces, weekly.chosen_weeks(surfaces, week, weeks))
    return [
        {"reviewer": row.reviewer, "week": str(row.week), "decisions": row.decisions}
        | {
            name: figure and figure._asdict()
            for name, figure in (
                *row.mix.items(),
                ("median_seconds", row.median_seconds),
                ("agreement", row.agreement),
            )
        }
        for row in found
    ]
