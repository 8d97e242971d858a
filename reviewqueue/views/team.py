"""For me, comments, and asking a colleague."""

from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path, reverse

from reviewqueue.actions import assignments, comments, notices
from reviewqueue.forms.fields import refusals_on
from reviewqueue.forms.team import AskForm, CommentForm
from reviewqueue.models import Cause, Entry
from reviewqueue.queries import causes, queue, second_looks, team
from reviewqueue.queries.assignments import assignable
from reviewqueue.queries.filters import PageFilter
from reviewqueue.roles import Right
from reviewqueue.views.access import FORM, POST, Request, requires
from reviewqueue.views.responses import page_of, part, whole_number
from reviewqueue.views.results import say

_MOST_LISTED = 50


@requires(Right.READ)
def for_me(request: Request) -> HttpResponse:
    user = request.user
    told = team.notices_for(user).select_related("cause", "surface", "comment__author")
    assigned = team.assigned_to(user).select_related("surface").order_by("pk")
    owned = causes.matching(user).filter(causes.in_care_of(user), state__in=Cause.LIVE)
    context = {
        "page": page_of(request, assigned.prefetch_related("comments__author")),
        "mine": PageFilter(assignee=user.username),
        "notices": list(told.order_by("-pk")[:_MOST_LISTED]),
        "causes": owned.order_by("-pk")[:_MOST_LISTED],
        "looks": user.can(Right.DECIDE) and second_looks.free_for(user).count(),
        "to_settle": user.can(Right.MANAGE_CAUSES) and second_looks.to_settle(user).count(),
    }
    return render(request, "team/for_me.html", context)


@requires(Right.READ, POST)
def mark_read(request: Request) -> HttpResponse:
    notices.mark_read(request.user, up_to=whole_number(request.POST.get("newest")))
    return redirect("for-me")


@requires(Right.READ, POST)
def comment_on_entry(request: Request, pk: int) -> HttpResponse:
    return _comment(request, queue.entry_for(request.user, pk))


@requires(Right.READ, POST)
def comment_on_cause(request: Request, pk: int) -> HttpResponse:
    return _comment(request, causes.cause_for(request.user, pk))


def _comment(request: Request, about: Entry | Cause) -> HttpResponse:
    form = CommentForm(request.POST)
    if form.is_valid():
        with refusals_on(form):
            _, untold = comments.add(about, request.user, form.cleaned_data["comment"])
            if untold:
                names = ", ".join(map(str, untold))
                messages.warning(request, f"Saved. {names} cannot see this, and got no notice.")
            return redirect(
                f"{about.get_absolute_url()}?{request.GET.urlencode()}".rstrip("?") + "#comments"
            )
    return render(request, "team/comment.html", {"form": form, "about": about}, status=422)


@requires(Right.DECIDE)
def colleagues(request: Request, pk: int) -> HttpResponse:
    """Return the choices of the review screen's Ask panel, which it loads after the entry."""
    entry = queue.entry_for(request.user, pk)
    others = team.deciders([entry.surface_id]).exclude(pk=request.user.pk)
    context = {"colleagues": others, "entry": entry}
    return render(request, part(request, "team/colleagues.html", "choices"), context)


@requires(Right.DECIDE, FORM)
def assign_listed(request: Request) -> HttpResponse:
    """Assign the entries of a list.

    GET shows the count. POST assigns those entries, and none that came later.
    """
    wanted = PageFilter.read(request.GET).but(status="open")
    free = _up_to(assignable(wanted.entries(request.user), request.user, None), request)
    surface_ids = set(free.values_list("surface", flat=True))
    form = AskForm(team.deciders(surface_ids), request.POST or None)
    if form.is_valid():
        with refusals_on(form):
            colleague = form.cleaned_data["colleague"]
            count = assignments.assign(free, request.user, **form.cleaned_data)
            say(
                request,
                count,
                f"Assigned {count:,} to {colleague}.",
                otherwise="Nothing was assigned: others have these, or they have closed.",
            )
            return redirect(f"{reverse('entries')}?{wanted.query}")
    ids = list(free.values_list("pk", flat=True))
    context = {"form": form, "wanted": wanted, "count": len(ids), "newest": max(ids, default=0)}
    return render(request, "team/assign.html", context)


def _up_to(entries: QuerySet[Entry], request: Request) -> QuerySet[Entry]:
    newest = whole_number(request.POST.get("newest"))
    return entries if newest is None else entries.filter(pk__lte=newest)


urlpatterns = [
    path("for-me/", for_me, name="for-me"),
    path("for-me/read/", mark_read, name="for-me-read"),
    path("entries/assign/", assign_listed, name="assign"),
    path("entries/<int:pk>/colleagues/", colleagues, name="colleagues"),
    path("entries/<int:pk>/comment/", comment_on_entry, name="comment-on-entry"),
    path("causes/<int:pk>/comment/", comment_on_cause, name="comment-on-cause"),
]
