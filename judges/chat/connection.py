"""HTTP to one endpoint: a pool, a limit on calls in flight, and short retries."""

import json
import random
import ssl
import threading
import time
from dataclasses import replace
from functools import cache
from typing import Any

import httpx

from judges.base import JudgeUnavailableError
from judges.chat.failures import Failure, Fault, classify, error_in, retry_after
from judges.chat.messages import Reply
from judges.chat.protocols import PROTOCOLS, Json, as_object
from judges.chat.settings import Settings
from judges.text import sendable

BACKOFF_SECONDS = (0.5, 1.5)  # One for each retry.
LONGEST_WAIT_SECONDS = 10  # A longer wait is the caller's, who need not hold a thread for it.
LARGEST_BODY_BYTES = 4_000_000


@cache
def _certificates() -> ssl.SSLContext:
    """Shared by all judges, since reading them takes a fifth of a second."""
    certificates = httpx.create_ssl_context(trust_env=False)
    certificates.load_default_certs()  # For an authority that only this system knows.
    return certificates


class Connection:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.protocol = PROTOCOLS[settings.protocol]
        self.address = self.protocol.address(settings.url)
        self._slots = threading.BoundedSemaphore(settings.concurrency)
        self._opening = threading.Lock()
        self._client: httpx.Client | None = None

    def post(self, body: Json) -> Reply | Failure:
        """Raises `JudgeUnavailableError` for an outage that a few seconds did not mend."""
        backoffs = list(BACKOFF_SECONDS)
        with self._slots:  # Held while waiting too, so that a rate limit slows every thread.
            while True:
                result = self._post_once(body)
                if isinstance(result, Reply) or result.fault is not Fault.OUTAGE:
                    return result
                asked = result.retry_after or 0
                if not result.retry or not backoffs or asked > LONGEST_WAIT_SECONDS:
                    message = f"{self.address} is unavailable. {result.message}"
                    raise JudgeUnavailableError(message, result.retry_after)
                backoff = backoffs.pop(0) * random.uniform(0.75, 1)
                time.sleep(backoff if result.retry_after is None else asked)

    def _pool(self) -> httpx.Client:
        with self._opening:
            if self._client is None:
                self._client = httpx.Client(
                    headers=self.protocol.headers(self.settings.key),
                    timeout=self.settings.timeout,
                    limits=httpx.Limits(max_connections=self.settings.concurrency),
                    proxy=self.settings.proxy or None,
                    verify=_certificates(),
                    trust_env=False,
                )
            return self._client

    def _post_once(self, body: Json) -> Reply | Failure:
        deadline = time.monotonic() + self.settings.timeout
        content = bytearray()
        try:
            with self._pool().stream("POST", self.address, json=body) as response:
                for part in response.iter_bytes():
                    content += part
                    # httpx times each read, and a stalled gateway may send padding for ever.
                    if time.monotonic() > deadline:
                        raise httpx.ReadTimeout("")
                    if len(content) > LARGEST_BODY_BYTES:
                        raise httpx.ReadError("The reply is far too large")
        except httpx.TimeoutException:
            return self._outage(f"No reply came within {self.settings.timeout:g} seconds.")
        except httpx.RequestError as error:
            return self._outage(f"{type(error).__name__}: {error}")
        return self._read(response, content.decode(errors="replace"))

    def _read(self, response: httpx.Response, text: str) -> Reply | Failure:
        body, status = _parse(text), response.status_code
        error = error_in(body)
        if response.is_success and as_object(body).get("error"):
            # Gateways report an upstream failure inside a 200.
            status = error["code"] if type(error.get("code")) is int else 502
        elif response.is_success:
            if reply := self.protocol.read(as_object(body)):
                hide = self.settings.hide_key
                return replace(reply, text=hide(reply.text), problem=hide(reply.problem)[:300])
            if body is None and not text.lstrip().startswith("<"):
                return self._outage("The reply was not whole JSON.")
        said = self._showable(str(error.get("message") or text or response.reason_phrase))
        return Failure(
            classify(status, error, said),
            f"HTTP {status}: {said}",
            parameter=str(error.get("param") or ""),
            retry_after=retry_after(response.headers),
            retry=response.headers.get("x-should-retry") != "false",
        )

    def _outage(self, message: str) -> Failure:
        return Failure(Fault.OUTAGE, self._showable(message), retry=True)

    def _showable(self, message: str) -> str:
        # The key is hidden before the last cut, which could leave too little of it to recognise.
        message = " ".join(sendable(message).split()[:200])
        return self.settings.hide_key_traces(message)[:500]


def _parse(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None
