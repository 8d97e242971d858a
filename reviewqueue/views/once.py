"""Reloading, going back and clicking twice repeat nothing.

Django masks the CSRF token anew for each page that it sends. So the same fields with the same
token are the same form sent again, and `requires` passes every view through here.
"""

import hashlib
from collections.abc import Callable, Mapping
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.middleware.csrf import CSRF_TOKEN_LENGTH
from django.shortcuts import redirect, render

from reviewqueue import keys
from reviewqueue.actions import receipts
from reviewqueue.views import errors


def at_most_once(request: HttpRequest, view: Callable[[], HttpResponseBase]) -> HttpResponseBase:
    """Run a view once for a form, however often that is sent.

    A view has acted if it redirects, or answers with `result_page`.
    """
    # A script may send the cookie's shorter value, which is the same for all of its requests.
    is_from_a_page = len(request.POST.get("csrfmiddlewaretoken", "")) == CSRF_TOKEN_LENGTH
    if not is_from_a_page or request.headers.get("HX-Request"):
        return view()
    receipt, is_new = receipts.take(_key_of(request))
    if not is_new:
        return _repeated(request, receipt.location)
    location = ""
    try:
        response = view()
        location = response.get("Location") or response.get("Content-Location") or ""
        return response
    finally:
        receipts.close(receipt, location)


def result_page(
    request: HttpRequest, template: str, context: Mapping[str, Any], *, then: str
) -> HttpResponse:
    """Show a result that is kept nowhere, such as a secret. Reloading it opens `then`."""
    response = render(request, template, {**context, "address_on_reload": then})
    response["Content-Location"] = then
    return response


def _key_of(request: HttpRequest) -> str:
    """Hash a sent form.

    The token is random and is not stored, so no password can be guessed from this hash.
    """
    form = keys.digest(request.user.pk, request.get_full_path(), list(request.POST.lists()))
    hashed = hashlib.sha256(form.encode())
    for _, files in request.FILES.lists():
        for file in files:
            for block in file.chunks():
                hashed.update(block)
            file.seek(0)
    return hashed.hexdigest()


def _repeated(request: HttpRequest, location: str) -> HttpResponse:
    if not location:
        message = "This form was sent already, and has no result yet. Reload this page to see it."
        return errors.problem(request, 409, "Still working", message)
    messages.info(request, "That form had been sent already, so nothing was done again.")
    return redirect(location)
