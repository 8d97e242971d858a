"""The application for any WSGI server. `reviewqueue.gunicorn` configures that one."""

import json
import os
from collections.abc import Iterable
from wsgiref.types import StartResponse, WSGIEnvironment

from django.core.exceptions import ImproperlyConfigured
from django.core.wsgi import get_wsgi_application
from django.urls import get_resolver

from reviewqueue import checks, garbage, right_of_way

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "reviewqueue.settings")

_django = get_wsgi_application()
if _problems := checks.in_words():  # A mistyped DATABASE_URL must not fall back to SQLite.
    raise ImproperlyConfigured(_problems)
get_resolver().check()  # Loads the views now, so that forked workers share them.
garbage.collect_less()

_OTLP = ("/v1/traces", "/v1/logs", "/v1/metrics")
_LENGTH_REQUIRED = json.dumps({"detail": "Send the body with a Content-Length."}).encode()


def application(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
    if environ.get("PATH_INFO", "").endswith(_OTLP):  # It reads its own body, and gives way.
        return _django(environ, start_response)
    # Django reads a body of unknown length as empty. Waitress works the length out; gunicorn not.
    is_chunked = "HTTP_TRANSFER_ENCODING" in environ and not environ.get("CONTENT_LENGTH")
    if is_chunked:
        length = str(len(_LENGTH_REQUIRED))
        headers = [("Content-Type", "application/json"), ("Content-Length", length)]
        start_response("411 Length Required", headers)
        return [_LENGTH_REQUIRED]
    with right_of_way.taken():
        return _django(environ, start_response)
