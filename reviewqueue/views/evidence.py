"""An entry's larger evidence, loaded on demand: as a fragment, or without JavaScript as a page."""

from django.core.paginator import Paginator
from django.http import Http404, HttpResponse, StreamingHttpResponse
from django.shortcuts import render
from django.urls import path, reverse

from reviewqueue.actions import history
from reviewqueue.queries.evidence import whole_text
from reviewqueue.queries.prompts import shown_prompt
from reviewqueue.queries.queue import evidence_of
from reviewqueue.queries.review import other_chunks, with_closest
from reviewqueue.roles import Right
from reviewqueue.views.access import Request, requires
from reviewqueue.views.responses import download, part, whole_number

_CHUNKS_A_PAGE = 10


@requires(Right.READ)
def prompt(request: Request, pk: int) -> HttpResponse:
    entry, normalised = evidence_of(request.user, pk), bool(request.GET.get("normalised"))
    context = {
        "subject": entry,
        "download": reverse("evidence-text", args=[pk, "prompt"]),
        "normalised": normalised,
        "prompt": shown_prompt(entry, normalised, place_in_prompt(request)),
    }
    return render(request, part(request, "review/prompt.html", "viewer"), context)


def place_in_prompt(request: Request) -> tuple[int, int] | None:
    message = whole_number(request.GET.get("message"))
    return None if message is None else (message, whole_number(request.GET.get("at")) or 0)


@requires(Right.READ)
def chunks(request: Request, pk: int) -> HttpResponse:
    entry = evidence_of(request.user, pk)
    page = Paginator(other_chunks(entry), _CHUNKS_A_PAGE).get_page(request.GET.get("page"))
    context = {"entry": entry, "page": page, "chunks": with_closest(entry, page)}
    return render(request, part(request, "review/chunks.html", "list"), context)


@requires(Right.READ)
def text(request: Request, pk: int, name: str) -> StreamingHttpResponse:
    """Send a text byte for byte as it was stored, so that the prompt matches its hash."""
    entry = evidence_of(request.user, pk)
    if not (content := whole_text(entry, name)):
        raise Http404
    history.log_download(f"the {name} of entry {entry}", request.user, entry.surface)
    return download(iter([content.encoded]), f"{name}-{pk}", "txt")


urlpatterns = [
    path("entries/<int:pk>/prompt/", prompt, name="prompt"),
    path("entries/<int:pk>/chunks/", chunks, name="chunks"),
    path("entries/<int:pk>/<slug:name>.txt", text, name="evidence-text"),
]
