"""What the calibration pages share: the surface in the address."""

from typing import Any
from urllib.parse import urlencode

from django.urls import reverse

from reviewqueue import keys
from reviewqueue.errors import RefusedError
from reviewqueue.models import Surface
from reviewqueue.queries.accounts import surfaces_of
from reviewqueue.queries.calibration import surface_named
from reviewqueue.views.access import Request


def chosen_surface(request: Request) -> Surface:
    if surface := surface_named(request.user, request.GET.get("surface", "")):
        return surface
    raise RefusedError("There is no surface yet. Import some answers first.")


def _query(surface: Surface | None) -> str:
    return f"?{urlencode({'surface': keys.encode(surface.name)})}" if surface else ""


def page_url(name: str, surface: Surface | None) -> str:
    return reverse(name) + _query(surface)


def frame(request: Request, surface: Surface | None) -> dict[str, Any]:
    """Build the context of `calibration/base.html`. `here` keeps a link on this surface."""
    return {"surface": surface, "surfaces": surfaces_of(request.user), "here": _query(surface)}
