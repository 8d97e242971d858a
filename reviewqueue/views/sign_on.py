"""Single sign-on: the way to the provider and back, and the admin's mapping of its groups."""

from collections.abc import Callable
from datetime import timedelta
from functools import wraps

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path, reverse
from django.utils import timezone
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET

from reviewqueue import clients
from reviewqueue.actions import sign_on
from reviewqueue.errors import RefusedError, SignOnError
from reviewqueue.forms.accounts import GroupForm
from reviewqueue.forms.fields import refusals_on
from reviewqueue.models import GroupMapping
from reviewqueue.roles import Right
from reviewqueue.views.access import FORM, POST, Request, public, requires
from reviewqueue.views.results import say_changes
from reviewqueue.views.sign_in import BACKEND

_NEXT, _TO_LINK = "sign_on_next", "sign_on_to_link"  # Keys of the session.

Step = Callable[[HttpRequest], HttpResponse]


def _step(view: Step) -> Step:
    @public
    @never_cache
    @require_GET
    @wraps(view)
    def explained(request: HttpRequest) -> HttpResponse:
        if not settings.OIDC_ISSUER:
            raise Http404
        try:
            return view(request)
        except SignOnError as error:
            return render(request, "accounts/refused.html", {"error": error}, status=error.status)

    return explained


def redirect_address(request: HttpRequest) -> str:
    back = reverse("sign-on-return")
    return settings.SITE_URL + back if settings.SITE_URL else request.build_absolute_uri(back)


@_step
def start(request: HttpRequest) -> HttpResponse:
    from reviewqueue import openid  # Loaded only where single sign-on is on.

    request.session[_NEXT] = request.GET.get("next", "")
    return openid.send_to_provider(request, redirect_address(request))


@_step
def come_back(request: HttpRequest) -> HttpResponse:
    from reviewqueue import openid

    address, was_started = clients.address(request), _NEXT in request.session
    wanted = request.session.pop(_NEXT, "")
    if request.user.is_authenticated and not was_started:  # They went Back, or reloaded.
        return redirect("home")
    try:
        person = openid.person_returning(request)
    except SignOnError as error:
        sign_on.note_refusal(str(error), address)
        raise
    if request.user.is_authenticated and wanted == reverse("link-sign-on"):
        request.session[_TO_LINK] = [person.subject, person.name]
        return redirect(wanted)
    login(request, sign_on.sign_in(person, address), BACKEND)
    request.session.set_expiry(timezone.now() + timedelta(hours=settings.OIDC_HOURS))
    return redirect(
        wanted
        if wanted.startswith("/") and url_has_allowed_host_and_scheme(wanted, None)
        else "home"
    )


@requires(Right.READ, FORM)
def link(request: Request) -> HttpResponse:
    """Link the account after asking, since any page can send a signed-in user to the provider."""
    subject, name = request.session.get(_TO_LINK, ("", ""))
    if not subject:
        return redirect("account")
    if request.method != "POST":
        return render(request, "accounts/link.html", {"name": name, "subject": subject})
    if request.POST.get("subject") != subject:
        raise RefusedError("You have signed in at the provider again since. Start once more.")
    del request.session[_TO_LINK]
    say_changes(request, request.user, sign_on.link(request.user, subject, request.user))
    return redirect("account")


@requires(Right.ADMINISTER, FORM)
def groups(request: Request) -> HttpResponse:
    form = GroupForm(request.POST or None)
    if form.is_valid():
        with refusals_on(form):
            changes = sign_on.map_group(admin=request.user, **form.cleaned_data)
            say_changes(request, form.cleaned_data["group"], changes)
            return redirect("sign-on-groups")
    context = {
        "form": form,
        "mappings": GroupMapping.objects.prefetch_related("surfaces"),
        "issuer": settings.OIDC_ISSUER,
        "claim": settings.OIDC_GROUPS_CLAIM,
        "redirect_address": redirect_address(request),
    }
    return render(request, "settings/sign_on.html", context)


@requires(Right.ADMINISTER, POST)
def remove_group(request: Request, pk: int) -> HttpResponse:
    mapping = get_object_or_404(GroupMapping, pk=pk)
    sign_on.unmap_group(mapping, request.user)
    messages.success(request, f"{mapping} gives no access from each member's next sign-in.")
    return redirect("sign-on-groups")


urlpatterns = [
    path("sign-in/sso/", start, name="sign-on"),
    path("sign-in/sso/callback/", come_back, name="sign-on-return"),
    path("account/sso/", link, name="link-sign-on"),
    path("settings/sso/", groups, name="sign-on-groups"),
    path("settings/sso/<int:pk>/remove/", remove_group, name="remove-sign-on-group"),
]
