"""A webhook receiver on loopback."""

import json
import threading
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Message:
    path: str
    headers: dict
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


class Receiver:
    """Set `status`, `headers`, `body` or `delay`. With `trickle` its headers never end."""

    def __init__(self, tls=None):
        self.messages = []
        self.status, self.headers, self.body = 200, {}, b"ok"
        self.delay, self.trickle = 0, False
        self.closing = threading.Event()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.receiver = self
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.port = self._server.server_port
        self.url = f"http://127.0.0.1:{self.port}/hook"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.005,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()

    def data(self, event):
        return [message.json["data"] for message in self.messages if message.json["type"] == event]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        receiver = self.server.receiver
        body = self.rfile.read(int(self.headers["content-length"]))
        headers = {name.lower(): value for name, value in self.headers.items()}
        receiver.messages.append(Message(self.path, headers, body))
        receiver.closing.wait(receiver.delay)
        with suppress(OSError):  # The sender hung up, as the test meant it to.
            self.send_response(receiver.status)
            while receiver.trickle and not receiver.closing.wait(0.02):
                self.send_header("x", "y")
                self.flush_headers()
            for name, value in {"content-length": len(receiver.body), **receiver.headers}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(receiver.body)

    def log_message(self, *_):
        pass
