"""One's own recent decisions, and the search for a cause."""

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import path
from django_htmx.http import HttpResponseClientRefresh

from reviewqueue.queries import bulk, causes, queue
from reviewqueue.roles import Right
from reviewqueue.views.access import Request, requires
from reviewqueue.views.bulk import bulk_page, tell
from reviewqueue.views.responses import page_of, whole_number


@requires(Right.DECIDE)
def find_causes(request: Request) -> HttpResponse:
    text = request.GET.get("find", "")
    found = causes.search(request.user, text)
    chosen = str(found[0].pk) if found else ""
    context = {"causes": found, "chosen_cause": chosen, "searched": True, "found": text}
    return render(request, "review/picker.html#results", context)


@requires(Right.DECIDE)
def own_decisions(request: Request) -> HttpResponse:
    if request.htmx:
        return _progress(request)
    page = page_of(request, queue.own_decisions(request.user))
    sizes = bulk.sizes(request.user, list(page))
    context = {
        "page": page,
        "rows": [(decision, sizes[decision.pk]) for decision in page],
        "runs": bulk.runs_of(request.user).filter(ended_at=None),
    }
    return render(request, "queue/decisions.html", context)


def _progress(request: Request) -> HttpResponse:
    run = get_object_or_404(bulk.runs_of(request.user), pk=whole_number(request.GET.get("run")))
    if not run.ended_at:
        return render(request, "queue/decisions.html#progress", {"run": run})
    tell(request, run)
    return HttpResponseClientRefresh()


urlpatterns = [
    path("entries/bulk/", bulk_page, name="bulk"),
    path("review/causes/", find_causes, name="find-causes"),
    path("decisions/", own_decisions, name="decisions"),
]
