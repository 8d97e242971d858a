"""Asking before something that cannot be undone, or that touches many."""

from collections.abc import Mapping, Sequence

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from reviewqueue import keys

_CONFIRMED = "confirmed"


def unless_confirmed(
    request: HttpRequest,
    *,
    title: str,
    counts: Mapping[str, int],
    consequences: Sequence[str],
    button: str,
    back: str,
) -> HttpResponse | None:
    """Return the page that asks, or None once the user has agreed to exactly these counts.

    The page posts the same fields to the same address, so the view counts again before it acts.
    Take the `counts` from the query that the action uses.
    """
    shown = keys.digest(title, *(f"{label}: {count}" for label, count in counts.items()))
    if request.POST.get(_CONFIRMED) == shown:
        return None
    context = {
        "title": title,
        "counts": counts.items(),
        "consequences": consequences,
        "button": button,
        "back": back,
        "shown": shown,
        "has_changed": _CONFIRMED in request.POST,
        "posted": [
            (name, value)
            for name, values in request.POST.lists()
            if name not in (_CONFIRMED, "csrfmiddlewaretoken")
            for value in values
        ],
    }
    return render(request, "confirm.html", context)
