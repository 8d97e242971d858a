"""Signing in, and one's own account."""

from django.contrib import messages
from django.contrib.auth import login, update_session_auth_hash
from django.contrib.auth import views as auth_views
from django.contrib.auth.forms import PasswordChangeForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.views.decorators.cache import never_cache

from reviewqueue.actions import accounts
from reviewqueue.forms.accounts import PasswordForm, TokenForm
from reviewqueue.forms.fields import refusals_on
from reviewqueue.models import AccessLink
from reviewqueue.queries.accounts import admins, live_link, tokens_for
from reviewqueue.roles import Right, Role
from reviewqueue.views import errors
from reviewqueue.views.access import FORM, POST, Request, public, requires

_BACKEND = "django.contrib.auth.backends.ModelBackend"
_HOMES = {Role.OWNER: "owner-home", Role.MANAGER: "report"}

sign_in = public(
    auth_views.LoginView.as_view(
        template_name="accounts/sign_in.html",
        redirect_authenticated_user=True,
        extra_context={"has_admin": lambda: admins().exists()},
    )
)
sign_out = public(auth_views.LogoutView.as_view())


@requires(Right.READ)
def home(request: Request) -> HttpResponse:
    return redirect(_HOMES.get(Role(request.user.role), "queue"))


@public
@never_cache
def welcome(request: HttpRequest, secret: str) -> HttpResponse:
    """Where every printed link leads."""
    if not (link := live_link(secret)):
        message = "This link was used, replaced or has expired. Ask an admin for a new one."
        return errors.problem(request, 404, "The link no longer works", message)
    if link.purpose == AccessLink.Purpose.SIGN_IN:
        login(request, link.user, _BACKEND)
        return redirect("home")
    form = PasswordForm(link.user, request.POST or None)
    if form.is_valid():
        with refusals_on(form):
            user = accounts.use_link(
                link, form.cleaned_data["password"], form.cleaned_data["username"]
            )
            login(request, user, _BACKEND)
            return redirect("home")
    return render(request, "accounts/welcome.html", {"form": form, "link": link})


@requires(Right.READ, FORM)
def change_password(request: Request) -> HttpResponse:
    form = PasswordChangeForm(request.user, request.POST or None)
    if form.is_valid():
        accounts.set_password(request.user, form.cleaned_data["new_password1"])
        update_session_auth_hash(request, request.user)
        messages.success(request, "Your password is changed.")
        return redirect("account")
    return render(request, "accounts/password.html", {"form": form})


@requires(Right.READ, FORM)
def account(request: Request) -> HttpResponse:
    form, secret = TokenForm(request.user, request.POST or None), ""
    if form.is_valid():
        with refusals_on(form):
            secret = accounts.add_token(request.user, request.user, **form.cleaned_data)
            form = TokenForm(request.user)
    tokens = tokens_for(request.user).prefetch_related("surfaces")
    return render(
        request, "accounts/account.html", {"form": form, "secret": secret, "tokens": tokens}
    )


@requires(Right.READ, POST)
def revoke_token(request: Request, pk: int) -> HttpResponse:
    token = get_object_or_404(tokens_for(request.user), pk=pk)
    accounts.revoke_token(token, request.user)
    messages.success(request, f"The token {token} no longer works.")
    return redirect("account")


urlpatterns = [
    path("", home, name="home"),
    path("sign-in/", sign_in, name="sign-in"),
    path("sign-out/", sign_out, name="sign-out"),
    path("welcome/<str:secret>/", welcome, name="welcome"),
    path("account/", account, name="account"),
    path("account/password/", change_password, name="change-password"),
    path("account/tokens/<int:pk>/revoke/", revoke_token, name="revoke-token"),
]
