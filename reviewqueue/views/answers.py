"""Finding an answer, and its page."""

from django.core.paginator import Paginator
from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import path

from reviewqueue.actions import history
from reviewqueue.queries import answer_page, feedback
from reviewqueue.queries.prompts import whole_prompt
from reviewqueue.roles import Right
from reviewqueue.views.access import Request, requires
from reviewqueue.views.evidence import place_in_prompt
from reviewqueue.views.report_parts import asked
from reviewqueue.views.responses import download, page_of, part

_CHUNKS_A_PAGE = 20


@requires(Right.READ)
def answer_list(request: Request) -> HttpResponse:
    text = asked(request, "q")
    named = answer_page.with_id(request.user, text)
    if len(set(named.values_list("request_key", flat=True))) == 1:
        return redirect(named[0])
    page = page_of(request, answer_page.found_by(request.user, text))
    return render(request, "answers/list.html", {"page": page, "text": text})


@requires(Right.READ)
def answer(request: Request, pk: int) -> HttpResponse:
    shown = answer_page.AnswerPage(answer_page.answer_for(request.user, pk))
    chunks = Paginator(shown.chunks, _CHUNKS_A_PAGE).get_page(request.GET.get("page"))
    context = {"shown": shown, "answer": shown.answer, "page": chunks}
    context["feedback"] = feedback.of_answer(shown.answer)
    return render(request, "answers/answer.html", context)


@requires(Right.READ)
def prompt(request: Request, pk: int) -> HttpResponseBase:
    stored, normalised = (
        answer_page.answer_for(request.user, pk),
        bool(request.GET.get("normalised")),
    )
    if "download" in request.GET:
        if not stored.prompt:
            raise Http404
        history.log_download(f"the prompt of the request {stored}", request.user, stored.surface)
        return download(iter([stored.prompt.encoded]), f"prompt-of-answer-{pk}", "txt")
    context = {
        "subject": stored,
        "download": f"{request.path}?download",
        "normalised": normalised,
        "prompt": whole_prompt(stored, normalised, place_in_prompt(request)),
    }
    return render(request, part(request, "review/prompt.html", "viewer"), context)


urlpatterns = [
    path("answers/", answer_list, name="answers"),
    path("answers/<int:pk>/", answer, name="answer"),
    path("answers/<int:pk>/prompt/", prompt, name="answer-prompt"),
]
