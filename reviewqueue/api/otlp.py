"""OTLP over HTTP, at the site's root. The statuses tell an exporter to retry or to stop."""

import base64
import binascii
import json
import logging
import threading
import zlib
from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.db import Error as DatabaseError
from django.http import HttpRequest, HttpResponse
from django.urls import path
from django.views.decorators.csrf import csrf_exempt

from citations.formats.errors import size
from citations.traces import steps_of
from citations.traces.spans import BadBodyError
from reviewqueue import right_of_way
from reviewqueue.actions import spans
from reviewqueue.actions.accounts import note_use
from reviewqueue.errors import storage_trouble
from reviewqueue.models import User
from reviewqueue.queries.accounts import live_token
from reviewqueue.roles import Right

logger = logging.getLogger(__name__)

_PROTOBUF, _JSON = "application/x-protobuf", "application/json"
_WINDOWS = {"gzip": zlib.MAX_WBITS | 16, "deflate": zlib.MAX_WBITS}
_CODES = {400: 3, 401: 16, 403: 7, 405: 12, 413: 8, 415: 3, 503: 14}  # Those of google.rpc.Code.
_PATIENCE_SECONDS = 4  # An exporter has ten in all.
_decoding = threading.Semaphore(2)  # A body takes many times its size in memory.


class _StopError(Exception):
    def __init__(self, status: int, message: str) -> None:
        self.status, self.message = status, message


def receiver(signal: str) -> Callable[[HttpRequest], HttpResponse]:
    @csrf_exempt
    def export(request: HttpRequest) -> HttpResponse:
        try:
            return _reply(request, 200, _take(request, signal))
        except _StopError as stop:
            return _failure(request, stop.status, stop.message)
        except BadBodyError as error:
            return _failure(request, 400, str(error))
        except DatabaseError as error:
            logger.error("A request failed: %s", storage_trouble(error))
            return _failure(request, 503, storage_trouble(error))

    return export


def _take(request: HttpRequest, signal: str) -> Any:
    from citations.traces import otlp  # Protobuf is slow to import.

    if request.method != "POST":
        raise _StopError(405, "This route takes POST.")
    sender = _sender(request)
    if request.content_type not in (_PROTOBUF, _JSON):
        raise _StopError(415, f"The Content-Type must be {_PROTOBUF} or {_JSON}.")
    if signal == "metrics":
        return otlp.response_to(otlp.TRACES, 0, "")  # An empty success is the same for all.
    if not _decoding.acquire(timeout=_PATIENCE_SECONDS):
        raise _StopError(503, "The server is busy with other spans.")
    try:
        body = _body(request)
        right_of_way.give()
        read, odd = (
            otlp.from_json(_parsed(body), signal)
            if request.content_type == _JSON
            else otlp.from_protobuf(body, signal)
        )
        right_of_way.give()
        steps, unreadable = steps_of(read)
        right_of_way.give()
        rejections = spans.receive(steps, sender)
    finally:
        _decoding.release()
    if steps and sum(it.spans for it in rejections if it.is_forbidden) == len(steps):
        raise _StopError(403, rejections[0].why)
    whys = [it.why for it in rejections] + [
        "Some have no valid ids, or a value of the wrong kind."
    ] * bool(odd + unreadable)
    rejected = odd + unreadable + sum(it.spans for it in rejections)
    return otlp.response_to(signal, rejected, " ".join(list(dict.fromkeys(whys))[:5]))


def _sender(request: HttpRequest) -> User:
    scheme, _, secret = request.headers.get("Authorization", "").replace("%20", " ").partition(" ")
    if scheme.lower() == "basic":  # Langfuse's SDK sends its secret key as the password.
        try:
            secret = base64.b64decode(secret).decode().partition(":")[2]
        except (binascii.Error, ValueError):
            secret = ""
    if not (token := live_token(secret.strip())):
        raise _StopError(401, "Send a valid token as `Authorization: Bearer TOKEN`.")
    if not token.user.can(Right.IMPORT):
        raise _StopError(403, f"The {token.user.role} role cannot send records.")
    note_use(token)
    return token.user


def _body(request: HttpRequest) -> bytes:
    limit = settings.LIMITS.body_bytes
    too_large = _StopError(
        413, f"The body is over the limit of {size(limit)} (body_bytes), once unpacked."
    )
    encoding = request.headers.get("Content-Encoding", "").strip().lower() or "identity"
    if encoding not in ("identity", *_WINDOWS):
        raise _StopError(415, "The Content-Encoding must be gzip or deflate, if there is one.")
    # Django reads a chunked body as empty, though gunicorn has put it together.
    is_chunked = not request.META.get("CONTENT_LENGTH") and "Transfer-Encoding" in request.headers
    stream: Any = request.META["wsgi.input"] if is_chunked else request
    rest: bytes = stream.read(limit + 1)
    if len(rest) > limit:
        raise too_large
    body = bytearray()
    while rest and encoding in _WINDOWS:  # A gzip body may have several members.
        unpacker = zlib.decompressobj(_WINDOWS[encoding])
        try:
            body += unpacker.decompress(rest, limit + 1 - len(body))
        except zlib.error:
            raise _StopError(400, f"The body is not valid {encoding}.") from None
        if len(body) > limit:
            raise too_large
        if not unpacker.eof:
            raise _StopError(400, f"The body's {encoding} is cut short.")
        rest = unpacker.unused_data
    return bytes(body) or rest


def _parsed(body: bytes) -> Any:
    try:
        return json.loads(body or b"{}")
    except (ValueError, RecursionError):
        raise _StopError(400, "The body is not valid JSON.") from None


def _failure(request: HttpRequest, status: int, message: str) -> HttpResponse:
    from google.rpc.status_pb2 import Status

    response = _reply(
        request,
        status,
        Status(code=_CODES[status], message=message.encode(errors="replace").decode()),
    )
    header = {
        401: ("WWW-Authenticate", "Bearer"),
        405: ("Allow", "POST"),
        503: ("Retry-After", "1"),
    }
    if status in header:
        response[header[status][0]] = header[status][1]
    return response


def _reply(request: HttpRequest, status: int, message: Any) -> HttpResponse:
    from google.protobuf.json_format import MessageToJson

    if request.content_type == _PROTOBUF:
        return HttpResponse(message.SerializeToString(), _PROTOBUF, status)
    return HttpResponse(MessageToJson(message, indent=None), _JSON, status)


urlpatterns = [
    *(path(f"v1/{it}", receiver(it), name=f"otlp-{it}") for it in ("traces", "logs", "metrics")),
    path("api/public/otel/v1/traces", receiver("traces"), name="otlp-langfuse"),
]
