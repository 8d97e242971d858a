"""Managing users."""

from django.conf import settings
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path, reverse

from reviewqueue.actions import accounts, sign_on
from reviewqueue.forms.accounts import NewUserForm, SubjectForm, UserForm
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
            added = accounts.add_user(actor=request.user, **form.cleaned_data)
            return _show_link(request, added) if settings.PASSWORDS else redirect("user", added.pk)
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
    return render(
        request,
        "settings/user.html",
        {"form": form, "person": person, "subject_form": SubjectForm(person)},
    )


@requires(Right.ADMINISTER, POST)
def link_subject(request: Request, pk: int) -> HttpResponse:
    person = get_object_or_404(User, pk=pk)
    form = SubjectForm(person, request.POST)
    if form.is_valid():
        with refusals_on(form), form.unchanged():
            say_changes(
                request, person, sign_on.link(person, form.cleaned_data["subject"], request.user)
            )
            return redirect("user", pk)
    context = {"form": UserForm(person), "person": person, "subject_form": form}
    return render(request, "settings/user.html", context)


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
    path("settings/users/<int:pk>/sso/", link_subject, name="link-subject"),
]
