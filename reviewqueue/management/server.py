"""The embedded web server."""

import signal
import socket
import sys
import threading
import time
from argparse import ArgumentTypeError
from contextlib import nullcontext
from typing import Any

from django.conf import settings
from waitress import create_server, wasyncore
from waitress.channel import HTTPChannel

from citations import numbers
from reviewqueue import garbage
from reviewqueue.errors import RefusedError
from reviewqueue.jobs import threads

_FORM_OVERHEAD = 1024 * 1024
_DRAIN_SECONDS = 20
# After each query a page waits this long for a busy job to let it go on. Python's own is 5 ms.
_SWITCH_SECONDS = 0.0005
_EVERYWHERE = ("0.0.0.0", "::")


def port_number(text: str) -> int:
    if not text.isdecimal() or int(text) > 65535:
        raise ArgumentTypeError("a port is a number up to 65535")
    return int(text)


class Server:
    """Listens from the moment it is made, so its address can be printed before it runs."""

    def __init__(self, host: str, port: int) -> None:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        try:
            self._socket = socket.create_server((host, port), family=family)
        except OSError as error:
            cause = (error.strerror or "").partition(" (")[0]
            raise RefusedError(f"Cannot listen on {host}:{port}: {cause}. Try --port.") from None
        name = "localhost" if host in _EVERYWHERE else f"[{host}]" if ":" in host else host
        settings.ALLOWED_HOSTS.append(name)
        self.url = settings.SITE_URL or f"http://{name}:{self._socket.getsockname()[1]}"

    def run(self) -> None:
        """Serve until SIGINT or SIGTERM, and then finish the requests under way."""
        from reviewqueue.wsgi import application

        str(settings.SECRET_KEY)  # Made now, not by several threads at once.
        garbage.share_one_heap()
        sys.setswitchinterval(_SWITCH_SECONDS)
        channels: dict[int, Any] = {}
        server = create_server(
            application,
            map=channels,
            sockets=[self._socket],
            threads=settings.WEB_THREADS,
            connection_limit=500,
            max_request_body_size=settings.LIMITS.upload_bytes + _FORM_OVERHEAD,
            clear_untrusted_proxy_headers=not settings.SITE_URL,
            ident="reviewqueue",
        )
        # Or the first reviewer would wait for them.
        threading.Thread(target=numbers.load_tables, daemon=True).start()
        stop = threading.Event()
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: stop.set())
        with nullcontext() if settings.CELERY_BROKER_URL else threads.running():
            while not stop.is_set():
                wasyncore.loop(timeout=0.5, use_poll=True, map=channels, count=1)
            server.accepting = False
            deadline = time.monotonic() + _DRAIN_SECONDS
            while any(map(_is_busy, list(channels.values()))) and time.monotonic() < deadline:
                wasyncore.loop(timeout=0.05, use_poll=True, map=channels, count=1)


def _is_busy(channel: Any) -> bool:
    return isinstance(channel, HTTPChannel) and bool(
        channel.request or channel.requests or channel.total_outbufs_len
    )
