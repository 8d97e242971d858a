"""The queue, and lists of entries."""

from typing import Any, get_args

from django.db.models import Max
from django.http import HttpResponse
from django.shortcuts import render
from django.urls import path

from citations.reasons import REASONS
from reviewqueue.models import Suspect
from reviewqueue.models.own_reasons import describe
from reviewqueue.queries import answer_page, queue, repeats, second_looks
from reviewqueue.queries.accounts import surfaces_of
from reviewqueue.queries.filters import OrderName, PageFilter, Status
from reviewqueue.queries.judges import judges_with_backlog
from reviewqueue.queries.surfaces import present_name
from reviewqueue.queries.workload import workload
from reviewqueue.roles import Right
from reviewqueue.views import setting_aside
from reviewqueue.views.access import Request, requires
from reviewqueue.views.bulk import MOST_NAMED, all_of
from reviewqueue.views.responses import page_of

_IN_THE_BAR = ("q", "surface", "model", "producing_agent", "suspect", "since", "until", "order")
_IN_THE_LIST_BAR = (*_IN_THE_BAR, "reason", "status", "together")


@requires(Right.READ)
def queue_page(request: Request) -> HttpResponse:
    wanted = PageFilter.read(request.GET).but(status="open")
    found = queue.groups(request.user, wanted, exact=False)
    context = {
        "families": queue.by_family(found),
        "open": sum(group.open for group in found),
        "is_exact": all(group.is_exact for group in found),
        "judges": judges_with_backlog(request.user),
        "workload": workload(request.user, wanted.surface),
        "looks": request.user.can(Right.DECIDE) and second_looks.count_free_for(request.user),
        "trend_days": queue.TREND_DAYS,
    }
    return render(request, "queue/queue.html", context | _filter_bar(request, wanted, _IN_THE_BAR))


@requires(Right.READ)
def entry_list(request: Request) -> HttpResponse:
    wanted = PageFilter.read(request.GET)
    page = page_of(request, repeats.rows(request.user, wanted))
    entries, is_folded = wanted.entries(request.user), repeats.are_folded(wanted)
    count = entries.count() if is_folded else page.paginator.count
    can_decide = request.user.can(Right.DECIDE) and wanted.status in ("open", "held")
    context = {
        "page": page,
        "rows": repeats.entries_of(page),
        "count": count,
        "is_folded": is_folded,
        "about": wanted.reason and describe(wanted.reason),
        "reasons": [describe(code) for code in dict.fromkeys([*REASONS, wanted.reason]) if code],
        "statuses": get_args(Status),
        "can_decide": can_decide,
        "all_listed": can_decide and all_of(entries, count),
        "newest": request.user.can(Right.MANAGE_CAUSES) and entries.aggregate(pk=Max("pk"))["pk"],
        "most_ticked": MOST_NAMED,
    }
    context |= _filter_bar(request, wanted, _IN_THE_LIST_BAR)
    return render(request, "queue/entries.html", context)


def _filter_bar(request: Request, wanted: PageFilter, shown: tuple[str, ...]) -> dict[str, Any]:
    return {
        "wanted": wanted.but(surface=present_name(request.user, wanted.surface)),
        "surfaces": list(surfaces_of(request.user)),
        "orders": get_args(OrderName),
        "suspects": Suspect.choices,
        "named_answer": wanted.q and answer_page.with_id(request.user, wanted.q).first(),
        # Filters that came by link have no box, so they show as chips.
        "chips": [
            {"name": name, "value": value, "without": wanted.without(name).query}
            for name, value in wanted.chosen.items()
            if name not in shown
        ],
    }


urlpatterns = [
    path("queue/", queue_page, name="queue"),
    path("entries/", entry_list, name="entries"),
    *setting_aside.urlpatterns,
]
