"""Runs in a checkout of the release: uses an install, and keeps it with all that it showed."""

import gzip
import json
import os
import subprocess
import time

import time_machine
from django.apps import apps
from django.conf import settings
from django.core.management import call_command
from django.db import connection, transaction

from reviewqueue.management import database
from reviewqueue.models import Answer, Entry
from tests import making
from tests.app import routes
from tests.judges.endpoint import Endpoint
from tests.released import interface
from tests.released.looking import FILES, STORED, fetched, imported, rows, visitor

_NOT_THE_USERS = ("auth.Permission", "contenttypes.ContentType", "sessions.Session")
_EXPORTS = ("queue", "decisions", "samples", "repairs", "regressions")


def write():
    database.prepare()
    with Endpoint() as judge:
        os.environ.update(judge.environ, REVIEWQUEUE_JUDGE="openai:scripted")
        admin = making.make_user("admin")
        addresses = routes.furnish(admin, judge, settings)
        counts = _work(admin)
    os.environ["REVIEWQUEUE_JUDGE"] = "none"
    commit = subprocess.check_output(["git", "rev-parse", "HEAD"], text=True).strip()
    seen = {"commit": commit, "token": making.Api(admin).token, "password": making.PASSWORD}
    now = int(time.time()) + 1
    seen |= {"time": now, "imported": counts, "tables": dict(_tables())}
    # Opening a page may hold an entry, and reports tell ages.
    with transaction.atomic(), time_machine.travel(now, tick=False):
        client = visitor(seen["token"])
        seen["replies"] = {address: fetched(client, address) for address in _data(addresses)}
        seen["pages"] = {address: client.get(address).status_code for address in addresses.values()}
        _write_lines("interface.json", interface.everything())
        transaction.set_rollback(True)
    (STORED / "seen.json.gz").write_bytes(gzip.compress(json.dumps(seen).encode()))
    _write_database()


def _work(admin):
    counts = {path.name: imported(path) for path in FILES}
    assert all(count["added"] and not count["refused"] for count in counts.values()), counts
    making.run_jobs()
    reviewer = making.make_user("reviewer", limited_to=["library"])
    making.make_user("owner")
    making.make_user("manager")
    wrong_figure, invented = Entry.objects.filter(request_id="m-1").order_by("pk")
    making.repair(wrong_figure, reviewer, "narrow", claim="Members may borrow 12 books.")
    making.repair(invented, reviewer, "drop")
    making.accept(Entry.objects.get(request_id="f-1"), reviewer, note="Close enough, 差不多.")
    making.escalate(Entry.objects.get(request_id="f-2"), admin, "The fines page is out of date")
    return {name: count["added"] for name, count in counts.items()}


def _tables():
    for model in apps.get_models(include_auto_created=True):
        if (label := model._meta.label) not in _NOT_THE_USERS:
            fields = [field.attname for field in model._meta.concrete_fields]
            yield label, {"fields": fields, "rows": rows(label, fields)}


def _data(addresses):
    lists = ("queue", "entries", "causes", "samples", "reports/weekly")
    yield from (f"/api/v1/{name}" for name in lists)
    yield from (addresses[f"api:get_{name}"] for name in ("cause", "sample"))
    yield from (f"/api/v1/entries/{pk}" for pk in Entry.objects.values_list("pk", flat=True))
    logged = Answer.objects.exclude(kind="failure").values_list("request_id", "surface__name")
    yield from (f"/api/v1/answers/{request}?surface={surface}" for request, surface in logged)
    yield from (f"/export/{what}.jsonl" for what in _EXPORTS)


def _write_lines(name, things):
    lines = (f"{json.dumps(key)}: {json.dumps(value)}" for key, value in things.items())
    (STORED / name).write_text("{\n" + ",\n".join(lines) + "\n}\n")


def _write_database():
    (STORED / "backup.gz").unlink(missing_ok=True)
    call_command("backup", str(STORED / "backup.gz"))
    connection.close()
    written = connection.settings_dict["NAME"].read_bytes()
    (STORED / "reviewqueue.sqlite3.gz").write_bytes(gzip.compress(written))
