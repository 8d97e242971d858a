import logging
from collections.abc import Callable
from functools import wraps
from typing import Any

from django.core.exceptions import PermissionDenied, RequestDataTooBig
from django.db import OperationalError
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.urls import URLPattern, URLResolver
from ninja import NinjaAPI
from ninja.errors import AuthenticationError, ValidationError

from reviewqueue.api import (
    answers,
    calibration,
    causes,
    intake,
    queue,
    reports,
    second_looks,
    surfaces,
    team,
)
from reviewqueue.errors import RefusedError, storage_trouble

logger = logging.getLogger(__name__)


class Api(NinjaAPI):
    @property
    def urls(self) -> tuple[list[URLResolver | URLPattern], str, str]:
        """Return the routes, which answer a wrong method in JSON. Ninja would answer it in HTML,
        past every exception handler.
        """
        routes, app_name, namespace = super().urls
        for route in routes:
            if isinstance(route, URLPattern):
                route.callback = _with_json_405(route.callback)
        return routes, app_name, namespace


def _with_json_405(view: Callable[..., HttpResponseBase]) -> Callable[..., HttpResponseBase]:
    @wraps(view)
    def wrapped(request: HttpRequest, **arguments: Any) -> HttpResponseBase:
        response = view(request, **arguments)
        if response.status_code == 405:
            allowed = ", ".join(sorted(response["Allow"].split(", ")))
            response = _problem(request, 405, f"This route takes {allowed}, not {request.method}.")
            response["Allow"] = allowed
        return response

    return wrapped


# No documentation page: it would load its scripts from another host.
api = Api(title="reviewqueue", version="1", urls_namespace="api", docs_url=None)
for topic in (intake, answers, queue, causes, calibration, reports, surfaces, team, second_looks):
    api.add_router("", topic.router)


def _problem(request: HttpRequest, status: int, detail: str) -> HttpResponse:
    return api.create_response(request, {"detail": detail}, status=status)


@api.exception_handler(RefusedError)
def refused(request: HttpRequest, error: RefusedError) -> HttpResponse:
    return _problem(request, error.status, str(error))


@api.exception_handler(ValidationError)
def invalid(request: HttpRequest, error: ValidationError) -> HttpResponse:
    faults = (
        f"{'.'.join(map(str, fault['loc'][2:] or fault['loc'][-1:]))}: {fault['msg']}."
        for fault in error.errors
    )
    return _problem(request, 422, " ".join(faults))


@api.exception_handler(AuthenticationError)
def unknown_token(request: HttpRequest, error: AuthenticationError) -> HttpResponse:
    response = _problem(request, 401, "Send a valid token as `Authorization: Bearer TOKEN`.")
    response["WWW-Authenticate"] = "Bearer"
    return response


@api.exception_handler(PermissionDenied)
def forbidden(request: HttpRequest, error: PermissionDenied) -> HttpResponse:
    return _problem(request, 403, str(error))


@api.exception_handler(Http404)
def not_found(request: HttpRequest, error: Http404) -> HttpResponse:
    return _problem(request, 404, "There is no such thing on the surfaces that you may see.")


@api.exception_handler(RequestDataTooBig)
def too_large(request: HttpRequest, error: RequestDataTooBig) -> HttpResponse:
    return _problem(request, 413, "The body is over the limit of one record (record_bytes).")


@api.exception_handler(OperationalError)
def unavailable(request: HttpRequest, error: OperationalError) -> HttpResponse:
    logger.error("A request failed: %s", storage_trouble(error))
    response = _problem(request, 503, storage_trouble(error))
    response["Retry-After"] = "5"
    return response
