from typing import Any

from django.http import Http404, HttpRequest
from ninja import Query, Router
from pydantic import BaseModel, Field

from judges.statistics.intervals import Rate
from reviewqueue.api.auth import TokenAuth, caller
from reviewqueue.api.common import Cursor, Page, PathId, page_of, problems
from reviewqueue.queries import calibration, judge_error
from reviewqueue.roles import Right

READ = TokenAuth(Right.READ)

router = Router(tags=["calibration"])


class ListedSample(BaseModel):
    id: int
    claim: str
    label: str
    supported: bool
    source: str
    gate: str = Field(description="The check that it speaks about")
    surface: str | None
    labeller: str | None
    bulk: bool
    created_at: str
    drawn_as: str | None = Field(description="For an audit, the verdict when it was drawn")
    draw_probability: float | None = Field(description="In one draw among those of that verdict")
    second_opinion: bool
    set: str | None


class WholeSample(ListedSample):
    passage: str | None


class EstimatedRate(BaseModel):
    value: float
    low: float
    high: float
    n: int


class Calibration(BaseModel):
    """A rate is null where it is not measured."""

    surface: str
    judge: str | None = None
    judged: int = 0
    blind_labels: int = 0
    provisional: bool = False
    false_pass_rate: EstimatedRate | None = None
    false_fail_rate: EstimatedRate | None = None
    corrected_support_rate: EstimatedRate | None = None
    false_pass_limit: float
    audits_needed: int | None = Field(default=None, description="For a margin of 0.10")
    may_enforce: bool = False


@router.get("/samples", auth=READ, response={200: Page[ListedSample], **problems()})
def list_samples(
    request: HttpRequest, wanted: Query[calibration.SampleFilter], at: Query[Cursor]
) -> dict[str, Any]:
    samples = wanted.samples(caller(request))
    return page_of(samples, at, lambda page: map(calibration.listed_sample, page))


@router.get("/samples/{id}", auth=READ, response={200: WholeSample, **problems(404)})
def get_sample(request: HttpRequest, id: PathId) -> dict[str, Any]:
    return calibration.sample_row(calibration.sample_for(caller(request), id))


@router.get("/calibration", auth=READ, response={200: Calibration, **problems(404)})
def get_calibration(request: HttpRequest, surface: str) -> dict[str, Any]:
    """Return the error rates of the surface's judge."""
    if not (found := calibration.surface_named(caller(request), surface)):
        raise Http404
    about = {"surface": found.name, "false_pass_limit": found.false_pass_limit}
    if not (version := judge_error.usual_version(found)):
        return about
    measured = judge_error.measure(found, version)
    return about | {
        "judge": version.name,
        "judged": measured.judged,
        "blind_labels": measured.blind,
        "provisional": measured.estimate.provisional,
        "false_pass_rate": _shown(measured.estimate.false_pass),
        "false_fail_rate": _shown(measured.estimate.false_fail),
        "corrected_support_rate": _shown(measured.estimate.support),
        "audits_needed": measured.audits_needed,
        "may_enforce": not measured.obstacle,
    }


def _shown(rate: Rate | None) -> dict[str, Any] | None:
    return rate._asdict() if rate else None
