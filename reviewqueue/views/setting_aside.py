"""Setting a list's entries aside, and reopening them."""

from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import path, reverse

from reviewqueue.actions import setting_aside
from reviewqueue.models import Entry
from reviewqueue.queries.filters import PageFilter
from reviewqueue.queries.setting_aside import may_be_set_aside
from reviewqueue.roles import Right
from reviewqueue.views.access import POST, Request, requires
from reviewqueue.views.confirming import unless_confirmed
from reviewqueue.views.responses import whole_number
from reviewqueue.views.results import say


@requires(Right.MANAGE_CAUSES, POST)
def set_aside(request: Request) -> HttpResponse:
    wanted = PageFilter.read(request.GET).but(status="open")
    listed = _listed(request, wanted)
    count = may_be_set_aside(listed).count()
    staying = listed.count() - count
    if count and (
        asking := unless_confirmed(
            request,
            title="Set these entries aside?",
            counts={"Entries to set aside": count}
            | ({"Staying, as a reviewer or an answer waits on them": staying} if staying else {}),
            consequences=[
                "They leave the queue undecided. No claim's status changes, and they give no "
                "sample and have no part in the repair rate.",
                "They still count for causes and proposals, and you can reopen them.",
            ],
            button=f"Set {count:,} aside",
            back=_list_of(wanted),
        )
    ):
        return asking
    done = setting_aside.set_aside(listed, request.user)
    say(request, done, f"Set {done:,} aside.", otherwise="None of these could be set aside.")
    return redirect(_list_of(wanted.but(status="set_aside", overdue=False) if done else wanted))


@requires(Right.MANAGE_CAUSES, POST)
def bring_back(request: Request) -> HttpResponse:
    wanted = PageFilter.read(request.GET).but(status="set_aside")
    listed = _listed(request, wanted)
    if (count := listed.count()) and (
        asking := unless_confirmed(
            request,
            title="Reopen these entries?",
            counts={"Entries to reopen": count},
            consequences=["They go back into the queue."],
            button=f"Reopen {count:,}",
            back=_list_of(wanted),
        )
    ):
        return asking
    done = setting_aside.bring_back(listed, request.user)
    say(request, done, f"Reopened {done:,}.", otherwise="None of these is set aside.")
    return redirect(_list_of(wanted.but(status="open")))


def _listed(request: Request, wanted: PageFilter) -> QuerySet[Entry]:
    """Return the entries of the list, without those that have arrived since it was shown."""
    newest = whole_number(request.POST.get("newest"))
    entries = wanted.entries(request.user)
    return entries if newest is None else entries.filter(pk__lte=newest)


def _list_of(wanted: PageFilter) -> str:
    return f"{reverse('entries')}?{wanted.query}"


urlpatterns = [
    path("entries/set-aside/", set_aside, name="set-aside"),
    path("entries/reopen/", bring_back, name="bring-back"),
]
