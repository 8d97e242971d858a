"""One's own account."""

from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.contrib.auth.forms import PasswordChangeForm
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path

from reviewqueue.actions import accounts
from reviewqueue.forms.accounts import TokenForm
from reviewqueue.forms.fields import refusals_on
from reviewqueue.queries.accounts import tokens_for
from reviewqueue.roles import Right, Role
from reviewqueue.views import sign_in
from reviewqueue.views.access import FORM, POST, Request, requires
from reviewqueue.views.once import result_page

_HOMES = {Role.OWNER: "owner-home", Role.MANAGER: "report"}


@requires(Right.READ)
def home(request: Request) -> HttpResponse:
    return redirect(_HOMES.get(Role(request.user.role), "queue"))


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
    form = TokenForm(request.user, request.POST or None)
    context = {"form": form, "tokens": tokens_for(request.user).prefetch_related("surfaces")}
    if form.is_valid():
        with refusals_on(form):
            secret = accounts.add_token(request.user, request.user, **form.cleaned_data)
            made = context | {"form": TokenForm(request.user), "secret": secret}
            return result_page(request, "accounts/account.html", made, then=request.path)
    return render(request, "accounts/account.html", context)


@requires(Right.READ, POST)
def revoke_token(request: Request, pk: int) -> HttpResponse:
    token = get_object_or_404(tokens_for(request.user), pk=pk)
    accounts.revoke_token(token, request.user)
    messages.success(request, f"The token {token} no longer works.")
    return redirect("account")


urlpatterns = [
    path("", home, name="home"),
    *sign_in.urlpatterns,
    path("account/", account, name="account"),
    path("account/password/", change_password, name="change-password"),
    path("account/tokens/<int:pk>/revoke/", revoke_token, name="revoke-token"),
]
