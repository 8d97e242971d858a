"""An app that sends its spans."""

import json

from django.test import Client

from reviewqueue.actions import accounts
from tests.making import run_jobs
from tests.tracing import PROTOBUF


class Exporter:
    def __init__(self, user, clock, **limits):
        self.clock = clock
        self.token = accounts.add_token(user, None, **limits)

    def post(self, body, kind=PROTOBUF, path="/v1/traces", encoding=""):
        headers = {"Authorization": f"Bearer {self.token}", "Content-Encoding": encoding}
        return Client().generic("POST", path, body, headers=headers, CONTENT_TYPE=kind)

    def send(self, request):
        reply = self.post(json.dumps(request), "application/json")
        assert reply.status_code == 200, reply.text
        return reply

    def wait(self, seconds=21):
        self.clock.skip(seconds=seconds)
        run_jobs()
