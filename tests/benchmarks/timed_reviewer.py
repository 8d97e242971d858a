"""Times taking and deciding entries through the API. It runs under any release."""

import json
import os
import secrets
import sys
import time
from statistics import median

import django

os.environ["DJANGO_SETTINGS_MODULE"] = "reviewqueue.settings"
django.setup()

from django.test import Client  # noqa: E402

from reviewqueue.actions import accounts  # noqa: E402

user = accounts.add_user(f"reviewer-{secrets.token_hex(4)}", "reviewer", None)
headers = {"Authorization": f"Bearer {accounts.add_token(user, None)}", "Host": "localhost"}
client, timings = Client(headers=headers), {"next": [], "decision": []}


def timed(step, path, body):
    started = time.perf_counter()
    reply = client.post(f"/api/v1{path}", body, "application/json")
    timings[step].append((time.perf_counter() - started) * 1000)
    assert reply.status_code in (200, 201), reply.content
    return reply.json()


# One reason, since accepting a provenance failure is more work, and priority puts those first.
asked = {"reason": "partial_support"} | ({"order": sys.argv[1]} if sys.argv[1] else {})
for _ in range(70):
    entry = timed("next", "/queue/next", asked)
    timed("decision", f"/entries/{entry['id']}/decision", {"outcome": "accept"})
print(json.dumps({step: median(found) for step, found in timings.items()}))
