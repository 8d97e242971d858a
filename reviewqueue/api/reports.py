from typing import Any

from django.http import HttpRequest
from ninja import Query, Router
from pydantic import BaseModel, Field

from reviewqueue.api.auth import TokenAuth, caller
from reviewqueue.api.common import problems
from reviewqueue.queries.reports import rows, weekly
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
    """An object per surface and week. With no `week` or `weeks`, every week that has data."""
    surfaces = weekly.chosen_surfaces(caller(request), wanted.surface)
    report = weekly.build(surfaces, weekly.chosen_weeks(surfaces, wanted.week, wanted.weeks))
    return rows.objects(report, wanted.overall, wanted.breakdowns)
