"""How an install is looked at: by the release when it was written, and by the tests today."""

import io
import json
from contextlib import suppress
from pathlib import Path

from django.apps import apps
from django.core.management import call_command
from django.test import Client

from reviewqueue.models import User

FILES = sorted((Path(__file__).parent / "files").iterdir())
STORED = Path(__file__).parent / "stored"


def rows(label, fields):
    found = apps.get_model(label)._base_manager.order_by("pk").values_list(*fields)
    return [[ascii(bytes(v) if isinstance(v, memoryview) else v) for v in row] for row in found]


def imported(path):
    said = io.StringIO()
    with suppress(SystemExit):  # The counts say more than the status.
        call_command("import", str(path), "--json", stdout=said)
    return json.loads(said.getvalue())


def visitor(token):
    """The admin, with a token for the API and signed in for the pages."""
    client = Client(headers={"Authorization": f"Bearer {token}", "Host": "localhost"})
    admin = User.objects.get(username="admin")
    client.force_login(admin, "django.contrib.auth.backends.ModelBackend")
    return client


def fetched(client, address):
    """A reply of the API, or the lines of an export."""
    response = client.get(address)
    assert response.status_code == 200, address
    if response.streaming:
        return list(map(json.loads, response.getvalue().splitlines()))
    reply = response.json()
    if "groups" in reply:  # Those of equal size come in any order.
        reply["groups"].sort(key=lambda group: group["reason"])
    return reply
