"""Errors as a page; under htmx as a message on the page that is open; in the API as JSON."""

import logging

from django.core.exceptions import DisallowedHost
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.template.loader import render_to_string
from django_htmx.http import reswap, retarget

from reviewqueue.errors import storage_trouble

logger = logging.getLogger(__name__)


def problem(
    request: HttpRequest, status: int, title: str, message: str, *, sign_in: bool = False
) -> HttpResponse:
    if request.path.startswith("/api/"):
        return JsonResponse({"detail": message}, status=status)
    context = {"title": title, "message": message, "status": status, "sign_in": sign_in}
    if request.headers.get("HX-Request"):
        response = HttpResponse(render_to_string("problem.html#message", context), status=status)
        return reswap(retarget(response, "#problem"), "innerHTML")
    if status >= 500 or not hasattr(request, "user"):  # Do not ask the database who is signed in.
        return HttpResponse(render_to_string("problem.html", context), status=status)
    return render(request, "problem.html", context, status=status)


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    if isinstance(exception, DisallowedHost):
        message = "This server does not know that host name. Set REVIEWQUEUE_URL to its address."
    else:
        message = "The request was too large, or could not be read."
    return problem(request, 400, "Bad request", message)


def signed_out(request: HttpRequest) -> HttpResponse:
    return problem(
        request, 401, "Signed out", "You are signed out, so nothing was saved.", sign_in=True
    )


def stale_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    message = "This page's sign-in has ended, or cookies are off, so nothing was saved."
    return problem(request, 403, "The page is out of date", message, sign_in=True)


def forbidden(request: HttpRequest, exception: Exception) -> HttpResponse:
    return problem(request, 403, "Not for your role", f"{exception} An admin can change roles.")


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    message = "There is nothing at this address, or it is on a surface that you cannot see."
    return problem(request, 404, "Not found", message)


def server_error(request: HttpRequest) -> HttpResponse:
    message = "The server failed, and its log has the cause. Please try again."
    return problem(request, 500, "Something broke", message)


def unavailable(request: HttpRequest, error: Exception) -> HttpResponse:
    logger.error("A request failed: %s", storage_trouble(error))
    return problem(request, 503, "The database is away", storage_trouble(error))
