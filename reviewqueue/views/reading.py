"""Trying a surface's settings for reading citations, and saving them."""

from dataclasses import asdict

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path, reverse

from reviewqueue.actions import surfaces
from reviewqueue.forms.reading import CitationsForm, as_typed
from reviewqueue.models import Surface
from reviewqueue.queries.reading import try_reading
from reviewqueue.roles import Right
from reviewqueue.views.access import FORM, Request, requires
from reviewqueue.views.results import say


@requires(Right.ADMINISTER, FORM)
def reading_trial(request: Request, pk: int) -> HttpResponse:
    """Show how recent answers read under other settings.

    The address holds the settings on trial, so reloading it or going Back changes nothing.
    """
    surface = get_object_or_404(Surface, pk=pk)
    tried = CitationsForm(as_typed(surface.reading) | request.GET.dict())
    form = CitationsForm(request.POST) if request.method == "POST" else tried
    if not form.is_valid():
        return render(request, "settings/reading.html", {"surface": surface, "form": form})
    if form is tried:
        context = {
            "surface": surface,
            "form": form,
            "trial": try_reading(surface, form.reading),
            "is_saved": form.reading == surface.reading,
        }
        return render(request, "settings/reading.html", context)
    if "save" in request.POST:
        if tried.is_valid() and tried.reading == form.reading:
            is_new = form.reading != surface.reading
            surfaces.set_policy(surface.name, request.user, asdict(form.reading))
            read = f"New answers on {surface} are read this way"
            say(request, is_new, f"Saved. {read}.", otherwise=f"{read} already.")
            return redirect("surface", pk)
        messages.warning(request, "Not saved yet: you changed the settings. Here is their trial.")
    return redirect(reverse("reading-trial", args=[pk], query=as_typed(form.reading)))


urlpatterns = [path("settings/surfaces/<int:pk>/reading/", reading_trial, name="reading-trial")]
