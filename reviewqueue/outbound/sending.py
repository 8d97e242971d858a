"""One POST, to a checked address, within a time limit."""

import socket
import ssl
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from typing import Any

import httpx

from judges.chat.failures import retry_after
from reviewqueue.errors import RefusedError
from reviewqueue.outbound import addresses

TIME_LIMIT_SECONDS: float = 10
_CONNECT_SECONDS = 4  # Leaves time for a host's next address.
_REPLY_BYTES = 200
_HEADERS = {"content-type": "application/json", "user-agent": "reviewqueue"}


@dataclass(frozen=True)
class Reply:
    status: int = 0  # Zero when none came.
    text: str = ""  # The start of an error's body, or why no reply came.
    retry_after: float | None = None

    @property
    def is_success(self) -> bool:
        return httpx.codes.is_success(self.status)


def post(address: str, body: bytes, headers: Mapping[str, str]) -> Reply:
    try:
        url = addresses.parse(address)
        allowed = addresses.allowed_for(url)
    except RefusedError as error:
        return Reply(text=str(error))
    sent = {**_HEADERS, **headers, "host": url.netloc.decode()}
    deadline = time.monotonic() + TIME_LIMIT_SECONDS
    problem = ""
    for checked in allowed:
        request = httpx.Request(
            "POST", url.copy_with(host=str(checked)), headers=sent, content=body
        )
        request.extensions["sni_hostname"] = url.raw_host.decode()
        try:
            return _exchange(request, deadline - time.monotonic())
        except (httpx.ConnectError, httpx.ConnectTimeout) as error:
            problem = f"Could not connect: {error or 'timed out'}."
        except httpx.TransportError as error:  # Its message may quote the other side.
            problem = f"The connection broke off ({type(error).__name__})."
            break
        if time.monotonic() >= deadline:
            break
    if time.monotonic() >= deadline:
        problem = f"No reply came within {TIME_LIMIT_SECONDS:g} seconds."
    return Reply(text=problem)


def transport() -> httpx.BaseTransport:
    """Make a bare transport. A client would follow redirects, use proxies and log the URL."""
    return httpx.HTTPTransport(verify=_certificates(), trust_env=False)


@cache
def _certificates() -> ssl.SSLContext:
    certificates = httpx.create_ssl_context(trust_env=False)
    certificates.load_default_certs()  # For an authority that only this system knows.
    return certificates


def _exchange(request: httpx.Request, seconds: float) -> Reply:
    seconds = max(seconds, 0.001)
    timeout = httpx.Timeout(seconds, connect=min(seconds, _CONNECT_SECONDS))
    with transport() as wire, _cut_off_after(seconds) as trace:
        request.extensions |= {"timeout": timeout.as_dict(), "trace": trace}
        with closing(wire.handle_request(request)) as response:
            text = "" if response.is_success else _start_of(response)
            return Reply(response.status_code, text, retry_after(response.headers))


def _start_of(response: httpx.Response) -> str:
    start = b""
    with suppress(httpx.TransportError, httpx.StreamError):
        for part in response.iter_raw():  # Never unpacked, so it cannot swell.
            start += part
            if len(start) >= _REPLY_BYTES:
                break
    return " ".join(start[:_REPLY_BYTES].decode(errors="replace").split())


@contextmanager
def _cut_off_after(seconds: float) -> Iterator[Callable[[str, dict[str, Any]], None]]:
    """Cut the connection off at a deadline. httpx times each read, so a peer that trickles its
    headers could keep a worker for hours.
    """
    deadline = time.monotonic() + seconds
    with ExitStack() as stack:

        def trace(event: str, info: dict[str, Any]) -> None:
            if event == "connection.connect_tcp.complete":
                # A copy, because starting TLS detaches the socket itself.
                copy = stack.enter_context(info["return_value"].get_extra_info("socket").dup())
                timer = threading.Timer(deadline - time.monotonic(), _hang_up, [copy])
                timer.start()
                stack.callback(timer.cancel)

        yield trace


def _hang_up(connection: socket.socket) -> None:
    with suppress(OSError):
        connection.shutdown(socket.SHUT_RDWR)
