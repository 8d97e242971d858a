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
from judges.chat.failures import (
    Failure,
    Fault,
    classify,
    error_in,
    retry_after,
    upstream_error,
    words_of,
)
from judges.chat.messages import Reply
from judges.chat.protocols import OUT_OF_TOKENS, PROTOCOLS, Azure, Json, as_object
from judges.chat.settings import Settings
from judges.text import sendable

BACKOFF_SECONDS = (0.5, 1.5)  # One for each retry.
LONGEST_WAIT_SECONDS = 10  # A longer wait is the caller's, who need not hold a thread for it.
LARGEST_BODY_BYTES = 4_000_000


@cache
def _certificates() -> ssl.SSLContext:
    """Load the certificates once for all judges, since that takes a fifth of a second."""
    certificates = httpx.create_ssl_context(trust_env=False)
    certificates.load_default_certs()  # For an authority that only this system knows.
    return certificates


class Connection:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        version = settings.api_version
        self.protocol = Azure(version) if version else PROTOCOLS[settings.protocol]
        self.address = self.protocol.address(settings.url)
        self._slots = threading.BoundedSemaphore(settings.concurrency)
        self._opening = threading.Lock()
        self._client: httpx.Client | None = None

    def post(self, body: Json, harmless: Json | None = None) -> Reply | Failure:
        """Raises `JudgeUnavailableError` for an outage that a few seconds did not mend.

        `harmless` is the same request with a text that no endpoint should fail on. It tells an
        outage from a text that the endpoint chokes on, which must not hold up the others.
        """
        backoffs = list(BACKOFF_SECONDS)
        harmless = harmless or body
        untried = body != harmless
        with self._slots:  # Held while waiting too, so that a rate limit slows every thread.
            started = time.monotonic()
            while failure := _as_outage(result := self._post_once(body)):
                if untried and _may_be_the_text(failure):
                    untried = False
                    if not _as_outage(self._post_once(harmless)):
                        return self._insist(body, failure, started)
                    backoffs = backoffs[1:]  # That call took the place of a retry.
                asked = failure.retry_after or 0
                if not failure.retry or not backoffs or asked > LONGEST_WAIT_SECONDS:
                    raise self._unavailable(failure)
                backoff = backoffs.pop(0) * random.uniform(0.75, 1)
                time.sleep(backoff if failure.retry_after is None else asked)
            return result

    def _insist(self, body: Json, failure: Failure, started: float) -> Reply | Failure:
        """Send again with no backoff, since the endpoint is up. Two time-outs are enough."""
        for _ in BACKOFF_SECONDS:
            if not failure.retry or time.monotonic() - started >= 2 * self.settings.timeout:
                break
            time.sleep(failure.retry_after or 0)
            if not (again := _as_outage(result := self._post_once(body))):
                return result
            if not _may_be_the_text(failure := again):
                raise self._unavailable(failure)
        return replace(failure, fault=Fault.CHOKED)

    def _unavailable(self, failure: Failure) -> JudgeUnavailableError:
        message = f"{self.address} is unavailable. {failure.message}"
        return JudgeUnavailableError(message, failure.retry_after)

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
        if response.is_success and upstream_error(as_object(body)):
            status = error["code"] if type(error.get("code")) is int else 502
        elif response.is_success:
            if reply := self.protocol.read(as_object(body)):
                hide = self.settings.hide_key
                return replace(reply, text=hide(reply.text), problem=hide(reply.problem)[:300])
            if body is None and not text.lstrip().startswith("<"):
                return self._outage("The reply was not whole JSON.")
        said = self._showable(words_of(error) or text or response.reason_phrase)
        fault, message = classify(status, error, said), f"HTTP {status}: {said}"
        if fault is Fault.NO_ROOM:
            return Reply(message, *OUT_OF_TOKENS)
        return Failure(
            fault,
            message,
            parameter=str(error.get("param") or ""),
            retry_after=retry_after(response.headers),
            retry=response.headers.get("x-should-retry") != "false",
            is_rate_limit=status == 429,
            is_forbidden=status == 403,
        )

    def _outage(self, message: str) -> Failure:
        return Failure(Fault.OUTAGE, self._showable(message), retry=True)

    def _showable(self, message: str) -> str:
        # The key is hidden before the last cut, which could leave too little of it to recognise.
        message = " ".join(sendable(message).split()[:200])
        return self.settings.hide_key_traces(message)[:500]


def _as_outage(result: Reply | Failure) -> Failure | None:
    return result if isinstance(result, Failure) and result.fault is Fault.OUTAGE else None


def _may_be_the_text(outage: Failure) -> bool:
    return not outage.is_rate_limit and (outage.retry_after or 0) <= LONGEST_WAIT_SECONDS


def _parse(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None
