"""What answers' own users said of them."""

from collections.abc import Iterable

from django.db.models import Q, QuerySet

from reviewqueue import keys
from reviewqueue.models import Answer, Feedback, Surface
from reviewqueue.queries.fetching import fetch


def id_key(request_id: str) -> int:
    return keys.number(request_id)


def on_requests(request_ids: Iterable[str]) -> list[Feedback]:
    """List the feedback on these requests from any surface, oldest first."""
    return fetch(Feedback, "id_key", set(map(id_key, request_ids)))


def of_answer(answer: Answer) -> Feedback | None:
    given = on_requests([answer.request_id])
    return next((one for one in reversed(given) if one.surface_id == answer.surface_id), None)


def copies(request_id: str, surface: Surface | None) -> QuerySet[Feedback]:
    """Return what may be this request's.

    With no `surface`, the id is looked for on every surface.
    """
    found = Feedback.objects.filter(id_key=id_key(request_id))
    return found.filter(Q(surface=surface) | Q(surface=None)) if surface else found
