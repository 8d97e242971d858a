"""Calibration: the judge's error rates, and the samples behind them."""

from typing import Any

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path

from citations.verdicts import USABLE_SUPPORT
from judges.base import Version
from reviewqueue.actions import comparisons, thresholds
from reviewqueue.models import JudgeVersion, Sample, Surface
from reviewqueue.queries import calibration, judge_error
from reviewqueue.queries.comparisons import Reference, owed_trials
from reviewqueue.queries.judges import NO_JUDGE, judge_name, version_key
from reviewqueue.queries.thresholds import is_judging_stored
from reviewqueue.roles import Right
from reviewqueue.views import blind_audits
from reviewqueue.views import comparisons as comparison_views
from reviewqueue.views import thresholds as threshold_views
from reviewqueue.views.access import POST, Request, requires
from reviewqueue.views.calibration_frame import chosen_surface, frame, page_url
from reviewqueue.views.responses import page_of

_COLUMNS = (*USABLE_SUPPORT, Sample.Source.ACCEPT, Sample.Source.REPAIR)


@requires(Right.READ)
def calibration_page(request: Request) -> HttpResponse:
    surface = calibration.surface_named(request.user, request.GET.get("surface", ""))
    context = frame(request, surface)
    if surface:
        context |= _judge_error(surface, request.GET.get("version", ""))
        context["overturned"] = calibration.overturn_rates(surface)
    return render(request, "calibration/calibration.html", context)


def _judge_error(surface: Surface, wanted: str) -> dict[str, Any]:
    versions, usual = judge_error.versions_on(surface), judge_error.usual_version(surface)
    has_judge = judge_name(surface) != NO_JUDGE
    context = {"versions": versions, "has_judge": has_judge, "has_other_versions": bool(versions)}
    if not (version := _version_among(versions, wanted) if wanted else usual):
        return context
    measured = judge_error.measure(surface, version)
    return context | {
        "measured": measured,
        "gives_scores": judge_error.gives_scores(surface, version),
        "has_other_versions": any(judge_error.as_version(row) != usual for row in versions),
        "shown_key": version_key(version),
        "usual_key": usual and version_key(usual),
        "in_use": has_judge and version == usual,
        "rows": [
            {
                "verdict": verdict,
                "judged": measured.traffic.counts[verdict],
                "stratum": measured.estimate.strata.get(verdict),
                "counts": [measured.table[verdict, column] for column in _COLUMNS],
            }
            for verdict in USABLE_SUPPORT
        ],
        "agreement": calibration.agreement(surface),
        "is_judging_stored": is_judging_stored(surface),
        "is_trying": any(not owed.has_stopped for owed in owed_trials(Reference.of(surface))),
    }


def _version_among(versions: list[JudgeVersion], wanted: str) -> Version:
    if row := next((row for row in versions if str(row.pk) == wanted), None):
        return judge_error.as_version(row)
    raise Http404


@requires(Right.READ)
def corrected_rate(request: Request) -> HttpResponse:
    surface = calibration.surface_named(request.user, request.GET.get("surface", ""))
    version = surface and judge_error.usual_version(surface)
    measured = judge_error.measure(surface, version) if surface and version else None
    context = {"surface": surface, "measured": measured}
    return render(request, "calibration/corrected_rate.html", context)


@requires(Right.ADMINISTER, POST)
def judge_stored(request: Request) -> HttpResponse:
    surface = chosen_surface(request)
    thresholds.judge_stored(surface, request.user)
    messages.success(request, "The stored citations will be judged again, behind new answers.")
    return redirect(page_url("calibration", surface))


@requires(Right.ADMINISTER, POST)
def carry_over(request: Request) -> HttpResponse:
    surface = chosen_surface(request)
    comparisons.try_judges([judge_name(surface)], surface, request.user)
    return redirect(page_url("calibration", surface))


@requires(Right.READ)
def sample_list(request: Request) -> HttpResponse:
    wanted = calibration.SampleFilter.read(request.GET)
    context = frame(request, calibration.surface_named(request.user, wanted.surface)) | {
        "wanted": wanted,
        "page": page_of(request, wanted.samples(request.user).order_by("-pk")),
        "sources": Sample.Source.choices,
        "labels": USABLE_SUPPORT,
    }
    return render(request, "calibration/samples.html", context)


@requires(Right.READ)
def sample_page(request: Request, pk: int) -> HttpResponse:
    sample = calibration.sample_for(request.user, pk)
    context = frame(request, sample.surface) | {
        "sample": sample,
        "pair": calibration.pair_of(sample),
        "trials": sample.trials.select_related("version").order_by("version"),
    }
    return render(request, "calibration/sample.html", context)


urlpatterns = [
    path("calibration/", calibration_page, name="calibration"),
    path("calibration/corrected-rate/", corrected_rate, name="corrected-rate"),
    path("calibration/judge-stored/", judge_stored, name="judge-stored"),
    path("calibration/carry-over/", carry_over, name="carry-over"),
    path("calibration/samples/", sample_list, name="samples"),
    path("calibration/samples/<int:pk>/", sample_page, name="sample"),
    *blind_audits.urlpatterns,
    *threshold_views.urlpatterns,
    *comparison_views.urlpatterns,
]
