"""Bulk decisions, the search for a cause, and one's own recent decisions."""

from django.contrib import messages
from django.db.models import Count, Max, QuerySet
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path

from reviewqueue.actions import bulk
from reviewqueue.errors import RefusedError
from reviewqueue.forms.decisions import DecisionForm
from reviewqueue.models import Entry
from reviewqueue.queries import causes, queue
from reviewqueue.queries.filters import EntryFilter
from reviewqueue.roles import Right
from reviewqueue.views.access import FORM, Request, requires
from reviewqueue.views.picker import picker
from reviewqueue.views.responses import page_of, whole_number

_EXAMPLES = 5


@requires(Right.DECIDE, FORM)
def bulk_page(request: Request) -> HttpResponse:
    """GET shows the count. POST decides those entries, and none that arrived since."""
    wanted = EntryFilter.read(request.GET).but(status="open")
    entries, refusal = _chosen(request, wanted), None
    if request.method == "POST":
        shown = entries.filter(pk__lte=whole_number(request.POST.get("newest")) or 0)
        try:
            result = bulk.decide_all(shown, request.user, DecisionForm(request.POST).choice())
        except RefusedError as error:
            refusal = error
        else:
            skipped = f" Skipped {result.skipped:,} that others hold or that it does not fit."
            messages.success(
                request, f"Decided {result.decided:,} as one.{skipped if result.skipped else ''}"
            )
            return redirect("decisions")
    examples = list(entries.order_by(*Entry.TURN)[:_EXAMPLES])
    are_alike = entries.values("reason", "surface").distinct()[:2].count() == 1
    context = {
        **entries.aggregate(count=Count("*"), newest=Max("pk")),
        "held": entries.exclude(queue.not_held_against(request.user)).count(),
        "reasons": entries.values_list("reason").annotate(n=Count("*")).order_by("-n"),
        "examples": examples,
        "wanted": wanted,
        "refusal": refusal,
        "typed": request.POST,
        **picker(request.user, examples[0] if are_alike else None, request.POST),
    }
    return render(request, "queue/bulk.html", context, status=refusal.status if refusal else 200)


def _chosen(request: Request, wanted: EntryFilter) -> QuerySet[Entry]:
    entries = wanted.entries(request.user)
    if request.GET.get("scope") == "all":
        return entries
    return entries.filter(pk__in=[whole_number(pk) or 0 for pk in request.GET.getlist("entry")])


@requires(Right.DECIDE)
def find_causes(request: Request) -> HttpResponse:
    found = causes.search(request.user, request.GET.get("find", ""))
    context = {"causes": found, "chosen_cause": str(found[0].pk) if found else "", "searched": True}
    return render(request, "review/picker.html#results", context)


@requires(Right.DECIDE)
def own_decisions(request: Request) -> HttpResponse:
    page = page_of(request, queue.own_decisions(request.user))
    context = {"page": page, "rows": queue.with_bulk_sizes(request.user, page)}
    return render(request, "queue/decisions.html", context)


urlpatterns = [
    path("entries/bulk/", bulk_page, name="bulk"),
    path("review/causes/", find_causes, name="find-causes"),
    path("decisions/", own_decisions, name="decisions"),
]
