"""Erasing a request: find it, see what would go, and confirm."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path

from reviewqueue.actions import erasure
from reviewqueue.errors import ConflictError, RefusedError
from reviewqueue.forms.erasure import ErasureForm
from reviewqueue.forms.fields import refusals_on
from reviewqueue.queries.accounts import surfaces_of
from reviewqueue.queries.erasure import copies_of
from reviewqueue.roles import Right
from reviewqueue.views.access import FORM, Request, requires


@requires(Right.ADMINISTER, FORM)
def erase(request: Request) -> HttpResponse:
    form = ErasureForm(request.POST or request.GET or None)
    copies = copies_of(**form.cleaned_data) if form.is_valid() else None
    if copies is not None and request.POST:
        with refusals_on(form):
            if request.POST.get("found", str(copies)) != str(copies):
                raise ConflictError("Nothing was erased, because what is stored has changed.")
            if not (chosen := copies.including(request.POST.getlist("also"))):
                raise RefusedError("Nothing was erased, because nothing was ticked.")
            erasure.erase(chosen, request.user)
            messages.success(request, f"Erased {chosen.request_id}: {chosen}.")
            return redirect("erase")
    context = {"form": form, "copies": copies, "surfaces": surfaces_of(request.user)}
    return render(request, "settings/erase.html", context)


urlpatterns = [path("settings/erase/", erase, name="erase")]
