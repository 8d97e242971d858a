"""The owner's home, the list of causes, proposals and one cause."""

from django.conf import settings
from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path

from reviewqueue.actions import notices
from reviewqueue.actions.proposals import escalate
from reviewqueue.forms.causes import StateForm
from reviewqueue.models import Cause
from reviewqueue.queries import causes, owners
from reviewqueue.queries.accounts import surfaces_of
from reviewqueue.queries.cause_page import overview
from reviewqueue.queries.cause_summary import markdown
from reviewqueue.queries.proposals import proposals
from reviewqueue.queries.queue import TREND_DAYS
from reviewqueue.queries.surfaces import present_name
from reviewqueue.queries.team import comments_on_cause
from reviewqueue.roles import Right
from reviewqueue.views import cause_changes
from reviewqueue.views.access import POST, Request, requires
from reviewqueue.views.report_parts import asked
from reviewqueue.views.responses import page_of, whole_number

_SHOWN_PROPOSALS = 5


@requires(Right.READ)
def owner_home(request: Request) -> HttpResponse:
    user = request.user
    reasons, quiet = owners.reasons_of(user)
    context = {
        "notices": owners.unread_notices(user),
        "reasons": reasons,
        "quiet": quiet,
        **_listing(request, causes.matching(user).filter(causes.in_care_of(user))),
    }
    return render(request, "causes/home.html", context)


@requires(Right.READ)
def cause_list(request: Request) -> HttpResponse:
    text, state = request.GET.get("q", ""), request.GET.get("state", "")
    found = causes.matching(request.user, text, state if state in Cause.State.values else "")
    if surface := asked(request, "surface"):
        found = causes.on_surface(found, surfaces_of(request.user, surface))
    context = {
        "text": text,
        "state": state,
        "states": Cause.State.choices,
        "surface": present_name(request.user, surface),
        "surfaces": list(surfaces_of(request.user)),
    }
    return render(request, "causes/list.html", context | _listing(request, found))


def _listing(request: Request, found: QuerySet[Cause]) -> dict[str, object]:
    return {
        "page": page_of(request, causes.counted(found, request.user)),
        "trend_days": TREND_DAYS,
    }


@requires(Right.READ)
def cause_page(request: Request, pk: int) -> HttpResponse:
    cause = causes.cause_for(request.user, pk)
    if cause.pk != pk:
        messages.info(request, f"Cause {pk} was merged into this one.")
        return redirect(cause)
    about = overview(cause, request.user)
    site = settings.SITE_URL or request.build_absolute_uri("/").rstrip("/")
    namesakes = causes.with_title(request.user, cause.title) if cause.state in Cause.LIVE else []
    context = {
        "cause": cause,
        "about": about,
        "summary": markdown(about, site),
        "comments": comments_on_cause(cause),
        "buttons": StateForm(cause),
        "has_working_owner": causes.has_working_owner(cause),
        "namesakes": [other for other in namesakes if other != cause.pk],
    }
    return render(request, "causes/cause.html", context)


@requires(Right.READ)
def proposed_causes(request: Request) -> HttpResponse:
    """Return a fragment under htmx, which is empty when there are none; else a page of them all."""
    found = proposals(request.user)
    if not request.htmx:
        return render(request, "causes/proposals.html", {"proposals": found})
    if not found:
        return HttpResponse()
    context = {"proposals": found[:_SHOWN_PROPOSALS], "more": len(found[_SHOWN_PROPOSALS:])}
    return render(request, "causes/proposals.html#proposals", context)


@requires(Right.DECIDE, POST)
def escalate_proposal(request: Request) -> HttpResponse:
    up_to = whole_number(request.POST.get("newest"))
    cause, result = escalate(request.user, request.POST.get("key", ""), up_to)
    skipped = f" Skipped {result.skipped:,} that others have reserved." if result.skipped else ""
    messages.success(
        request,
        f"Escalated {result.decided:,} to this cause, and new entries like them will be linked."
        f"{skipped} You can undo it under My decisions.",
    )
    return redirect(cause)


@requires(Right.READ, POST)
def read_notices(request: Request) -> HttpResponse:
    notices.mark_read(request.user, up_to=whole_number(request.POST.get("newest")))
    return redirect("owner-home")


urlpatterns = [
    path("owner/", owner_home, name="owner-home"),
    path("owner/notices/read/", read_notices, name="read-notices"),
    path("causes/", cause_list, name="causes"),
    path("causes/proposed/", proposed_causes, name="proposals"),
    path("causes/proposed/escalate/", escalate_proposal, name="escalate-proposal"),
    path("causes/<int:pk>/", cause_page, name="cause"),
    *cause_changes.urlpatterns,
]
