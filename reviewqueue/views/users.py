"""Managing users."""

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path, reverse

from reviewqueue.actions import accounts
from reviewqueue.forms.accounts import NewUserForm, UserForm
from reviewqueue.forms.fields import refusals_on
from reviewqueue.models import AccessLink, User
from reviewqueue.roles import Right
from reviewqueue.views.access import FORM, POST, Request, requires
from reviewqueue.views.once import result_page
from reviewqueue.views.results import say_changes


@requires(Right.ADMINISTER, FORM)
def users(request: Request) -> HttpResponse:
    form = NewUserForm(request.POST or None)
    if form.is_valid():
        with refusals_on(form):
            return _show_link(request, accounts.add_user(actor=request.user, **form.cleaned_data))
    everyone = User.objects.prefetch_related("surfaces")
    return render(request, "settings/users.html", {"form": form, "users": everyone})


@requires(Right.ADMINISTER, FORM)
def user(request: Request, pk: int) -> HttpResponse:
    person = get_object_or_404(User, pk=pk)
    form = UserForm(person, request.POST or None)
    if form.is_valid():
        with refusals_on(form), form.unchanged():
            changes = accounts.change_user(person, request.user, **form.cleaned_data)
            say_changes(request, person, changes)
            return redirect("home" if person == request.user else "users")
    return render(request, "settings/user.html", {"form": form, "person": person})


@requires(Right.ADMINISTER, POST)
def password_link(request: Request, pk: int) -> HttpResponse:
    return _show_link(request, get_object_or_404(User, pk=pk))


def _show_link(request: Request, person: User) -> HttpResponse:
    link = accounts.make_link(AccessLink.Purpose.SET_PASSWORD, person, request.user)
    context = {
        "person": person,
        "link": request.build_absolute_uri(link),
        "days": accounts.LINK_LIFETIME.days,
    }
    return result_page(
        request, "settings/link.html", context, then=reverse("user", args=[person.pk])
    )


urlpatterns = [
    path("settings/users/", users, name="users"),
    path("settings/users/<int:pk>/", user, name="user"),
    path("settings/users/<int:pk>/link/", password_link, name="password-link"),
]
