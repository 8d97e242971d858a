"""Who may open a page. Every view wears `requires` or `public`, and a test holds it to that."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar

from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied
from django.db import OperationalError
from django.http import HttpRequest
from django.http.response import HttpResponseBase
from django.utils.cache import add_never_cache_headers
from django.views.decorators.http import require_http_methods
from django_htmx.middleware import HtmxDetails

from reviewqueue.errors import RefusedError
from reviewqueue.models import User
from reviewqueue.roles import Right
from reviewqueue.views import errors
from reviewqueue.views.once import at_most_once

View = Callable[..., HttpResponseBase]
AnyView = TypeVar("AnyView", bound=View)

GET, POST, FORM = ("GET", "HEAD"), ("POST",), ("GET", "HEAD", "POST")
PUBLIC = "public"


class Request(HttpRequest):
    """What a view gets from `requires`."""

    user: User
    htmx: HtmxDetails


def requires(right: Right, methods: tuple[str, ...] = GET) -> Callable[[View], View]:
    """Demand a right, and turn an action's refusal into a page, or under htmx a message."""

    def decorate(view: View) -> View:
        @require_http_methods(list(methods))
        @wraps(view)
        def guarded(request: Request, *args: Any, **kwargs: Any) -> HttpResponseBase:
            try:
                if not request.user.is_authenticated:
                    return _signed_out(request)
                request.user.require(right)
                response = at_most_once(request, lambda: view(request, *args, **kwargs))
            except PermissionDenied as error:
                return errors.forbidden(request, error)
            except RefusedError as error:
                return errors.problem(request, error.status, "That did not work", str(error))
            except OperationalError as error:
                return errors.unavailable(request, error)
            add_never_cache_headers(response)  # Evidence stays off shared disks and proxies.
            return response

        guarded.rule = right  # type: ignore[attr-defined]
        return guarded

    return decorate


def public(view: AnyView) -> AnyView:
    view.rule = PUBLIC  # type: ignore[attr-defined]
    return view


def _signed_out(request: Request) -> HttpResponseBase:
    if request.htmx:  # A redirect would replace the page, and what was typed with it.
        return errors.signed_out(request)
    return redirect_to_login(request.get_full_path() if request.method in GET else "/")
