"""A scripted chat endpoint on loopback, which speaks both protocols.

    with Endpoint(["yes", error(429, headers={"retry-after": "60"})]) as endpoint:
        judge = judges.load("openai:test", endpoint.environ)

The script is a list, whose last step repeats, or a function of the `Pair` asked about (None for a
call that holds no pair). A step is the text of a reply, a `Say` or a `Respond`.
"""

import html
import json
import re
import secrets
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from math import log

from judges.base import Pair

PATHS = {
    "/v1/chat/completions": "openai",
    "/openai/deployments/test/chat/completions": "openai",
    "/v1/messages": "anthropic",
}


@dataclass
class Say:
    """A 200 in the protocol of the request. `stop` is stop, length, refusal or content_filter."""

    text: str | None
    stop: str = "stop"
    reasoning: str = ""
    input_tokens: int | None = None  # By default, a token for every three characters.
    delay: float = 0
    chances: dict | None = None  # Of the tokens that could have been the reply.


@dataclass
class Respond:
    """Any response. A body that is not bytes goes as JSON; status 0 hangs up instead."""

    status: int
    body: object = b""
    headers: dict = field(default_factory=dict)
    delay: float = 0


def error(status, message="Something went wrong.", *, headers=None, **fields):
    body = {"type": "error", "error": {"message": message, **fields}}
    return Respond(status, body, headers or {})


def rate_limit(seconds):
    return error(429, code="rate_limit_exceeded", headers={"retry-after": str(seconds)})


OUTAGE = error(503, "Try later.", headers={"retry-after": "0"})  # Retried with no wait.
SPENT_QUOTA = error(429, type="insufficient_quota", code="credit_balance_exhausted")
BAD_KEY = error(401, "That key is not known.", code="invalid_api_key")


@dataclass
class Request:
    path: str
    headers: dict
    body: dict
    at: float = field(default_factory=time.monotonic)

    @property
    def protocol(self):
        return PATHS.get(self.path.partition("?")[0])

    @property
    def pair(self):
        text = self.body["messages"][-1]["content"]
        found = [re.search(f"<{tag}>\n(.*)\n</{tag}>", text, re.DOTALL) for tag in Pair._fields]
        return Pair(*(html.unescape(match[1]) for match in found)) if all(found) else None


class Endpoint:
    def __init__(self, script=("yes",)):
        self.script = script  # May be replaced while it runs.
        self.requests = []
        self.most_at_once = 0
        # Judges are kept per address and key, and a port may be used again by a later test.
        self.key = f"test-{secrets.token_hex(12)}"
        self._at_once = 0
        self._lock = threading.Lock()
        self._closing = threading.Event()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.endpoint = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    @property
    def script(self):
        return self._script

    @script.setter
    def script(self, script):
        self._script = script if callable(script) else list(script)

    def stop_waiting(self):
        """Ends every delay."""
        self._closing.set()

    @property
    def environ(self):
        return {
            "REVIEWQUEUE_OPENAI_URL": f"{self.url}/v1",
            "REVIEWQUEUE_OPENAI_KEY": self.key,
            "REVIEWQUEUE_ANTHROPIC_URL": self.url,
            "REVIEWQUEUE_ANTHROPIC_KEY": self.key,
        }

    @property
    def pairs(self):
        return [request.pair for request in self.requests]

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.005,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._closing.set()
        self._server.shutdown()
        self._server.server_close()

    def answer(self, request):
        with self._lock:
            self.requests.append(request)
            self._at_once += 1
            self.most_at_once = max(self.most_at_once, self._at_once)
        try:
            step = self._next_step(request)
            self._closing.wait(step.delay)
        finally:
            with self._lock:
                self._at_once -= 1
        if isinstance(step, Respond):
            return step
        tokens = step.input_tokens
        if tokens is None:
            tokens = len(json.dumps(request.body, ensure_ascii=False)) // 3
        write = _openai_body if request.protocol == "openai" else _anthropic_body
        return Respond(200, write(step, tokens))

    def _next_step(self, request):
        if not request.protocol:
            return error(404, "No such route.")
        if callable(self.script):
            step = self.script(request.pair)
        else:
            with self._lock:
                step = self.script.pop(0) if len(self.script) > 1 else self.script[0]
        return Say(step) if isinstance(step, str) else step


def _openai_body(say, tokens):
    message = {"role": "assistant", "content": say.text, "reasoning_content": say.reasoning}
    stop = say.stop
    if stop == "refusal":
        message, stop = {"role": "assistant", "content": None, "refusal": say.text}, "stop"
    choice = {"index": 0, "message": message, "finish_reason": stop}
    if say.chances:
        top = [{"token": token, "logprob": log(chance)} for token, chance in say.chances.items()]
        said = {"token": say.text, "logprob": log(say.chances[say.text]), "top_logprobs": top}
        choice["logprobs"] = {"content": [said]}
    return {
        "choices": [choice],
        "usage": {"prompt_tokens": tokens, "completion_tokens": 1},
    }


def _anthropic_body(say, tokens):
    stops = {"stop": "end_turn", "length": "max_tokens", "content_filter": "refusal"}
    thinking = [{"type": "thinking", "thinking": say.reasoning}] if say.reasoning else []
    text = [] if say.text is None else [{"type": "text", "text": say.text}]
    return {
        "type": "message",
        "content": thinking + text,
        "stop_reason": stops.get(say.stop, say.stop),
        "usage": {"input_tokens": tokens, "output_tokens": 1},
    }


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        headers = {name.lower(): value for name, value in self.headers.items()}
        response = self.server.endpoint.answer(Request(self.path, headers, body))
        if not response.status:
            return
        content = response.body
        if not isinstance(content, bytes):
            content = json.dumps(content).encode()
        headers = {"content-type": "application/json", "content-length": str(len(content))}
        try:
            self.send_response(response.status)
            for name, value in (headers | response.headers).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(content)
        except ConnectionError:
            pass  # The client timed out, as the test meant it to.

    def log_message(self, *_):
        pass
