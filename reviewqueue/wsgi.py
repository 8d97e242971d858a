"""The application for any WSGI server. `reviewqueue.gunicorn` configures that one."""

import json
import os
from collections.abc import Iterable
from wsgiref.types import StartResponse, WSGIEnvironment

from django.core.exceptions import ImproperlyConfigured
from django.core.wsgi import get_wsgi_application
from django.urls import get_resolver

from reviewqueue import checks, garbage

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "reviewqueue.settings")

_django = get_wsgi_application()
if _problems := checks.in_words():  # A mistyped DATABASE_URL must not fall back to SQLite.
    raise ImproperlyConfigured(_problems)
get_resolver().check()  # Loads the views now, so that forked workers share them.
garbage.collect_less()

_READ_THEIR_OWN = ("/v1/traces", "/v1/logs", "/v1/metrics")
_LENGTH_REQUIRED = json.dumps({"detail": "Send the body with a Content-Length."}).encode()


def application(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
    # Django reads a body of unknown length as empty. Waitress works the length out; gunicorn not.
    is_chunked = "HTTP_TRANSFER_ENCODING" in environ and not environ.get("CONTENT_LENGTH")
    if is_chunked and not environ.get("PATH_INFO", "").endswith(_READ_THEIR_OWN):
        length = str(len(_LENGTH_REQUIRED))
        headers = [("Content-Type", "application/json"), ("Content-Length", length)]
        start_response("411 Length Required", headers)
        return [_LENGTH_REQUIRED]
    return _django(environ, start_response)
