"""Comparing judges, and importing labelled pairs to compare them on."""

from django.contrib import messages
from django.db.models import Count
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path

from judges.pairs import read_pairs
from judges.statistics.comparison import PRECISION_TARGET, RECALL_TARGET
from reviewqueue.actions import comparisons as actions
from reviewqueue.forms.calibration import JudgesForm, PairsForm
from reviewqueue.forms.fields import refusals_on
from reviewqueue.models import Surface
from reviewqueue.models.calibration import PairSet
from reviewqueue.queries import comparisons
from reviewqueue.queries.calibration import sets_for, surface_named
from reviewqueue.queries.intake import read_options
from reviewqueue.queries.judges import NO_JUDGE, judge_name
from reviewqueue.roles import Right
from reviewqueue.views.access import FORM, POST, Request, requires
from reviewqueue.views.calibration_frame import frame
from reviewqueue.views.once import result_page


@requires(Right.READ, FORM)
def compare_page(request: Request) -> HttpResponse:
    source = _source(request)
    surface = source.surface if isinstance(source, PairSet) else source
    context = frame(request, surface) | {"source": source, "sets": sets_for(request.user)}
    if request.method == "POST":
        request.user.require(Right.ADMINISTER)
    if not source:
        return render(request, "calibration/compare.html", context)
    in_use = judge_name(surface) if surface else NO_JUDGE
    form = JudgesForm(
        request.POST or None, initial={"judges": "" if in_use == NO_JUDGE else in_use}
    )
    if form.is_valid():
        with refusals_on(form):
            actions.try_judges(form.cleaned_data["judges"], source, request.user)
            return redirect(request.get_full_path())
    reference = comparisons.Reference.of(source)
    tried = comparisons.versions_tried(reference)
    chosen = [row for row in tried if str(row.pk) in request.GET.getlist("version")]
    owed = comparisons.owed_trials(reference)
    context |= {
        "form": form,
        "set": source if isinstance(source, PairSet) else None,
        "tried": tried,
        "comparison": comparisons.compare(reference, chosen or tried),
        "owed": owed,
        "is_trying": any(not one.has_stopped for one in owed),
        "precision_target": PRECISION_TARGET,
        "recall_target": RECALL_TARGET,
    }
    return render(
        request, "calibration/compare.html" + ("#results" if request.htmx else ""), context
    )


def _source(request: Request) -> Surface | PairSet | None:
    sets = sets_for(request.user)
    if not (wanted := request.GET.get("set", "")):
        return surface_named(request.user, request.GET.get("surface", "")) or sets.first()
    if pair_set := next((row for row in sets if str(row.pk) == wanted), None):
        return pair_set
    raise Http404


@requires(Right.IMPORT, FORM)
def import_page(request: Request) -> HttpResponse:
    sent = (request.POST, request.FILES) if request.method == "POST" else ()
    form, imported = PairsForm(request.user, *sent), None
    if form.is_valid():
        given, file = form.cleaned_data, form.cleaned_data["file"]
        with refusals_on(form):
            imported = actions.import_pairs(
                read_pairs(file, file.name, read_options()),
                request.user,
                given["name"] or file.name[:100],
                given["surface"],
                given["is_random"],
            )
    context = frame(request, surface_named(request.user, request.GET.get("surface", ""))) | {
        "form": form,
        "imported": imported,
        "sets": sets_for(request.user).annotate(pairs=Count("samples")),
    }
    if imported:
        return result_page(
            request, "calibration/import.html", context, then=request.get_full_path()
        )
    return render(request, "calibration/import.html", context)


@requires(Right.IMPORT, POST)
def remove_set(request: Request, pk: int) -> HttpResponse:
    pair_set = get_object_or_404(sets_for(request.user), pk=pk)
    actions.remove_set(pair_set, request.user)
    messages.success(request, f"Removed {pair_set}. Its pairs count for nothing now.")
    return redirect("import-pairs")


urlpatterns = [
    path("calibration/compare/", compare_page, name="compare-judges"),
    path("calibration/import/", import_page, name="import-pairs"),
    path("calibration/import/<int:pk>/remove/", remove_set, name="remove-pairs"),
]
