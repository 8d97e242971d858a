"""What the release stored opens whole: its SQLite file, and its backup on either database."""

import gzip
import html
import json
import re

import pytest
from django.conf import global_settings
from django.db import DatabaseError, transaction
from django.test import Client

from reviewqueue.actions import entries, ordering, undo
from reviewqueue.management import database
from reviewqueue.models import Decision, Entry, User
from reviewqueue.queries.standing import standing_of
from tests.making import answer, fresh, queued, repair
from tests.released.looking import FILES, STORED, fetched, imported, rows, visitor

pytestmark = pytest.mark.usefixtures("upgraded")

SEEN = json.loads(gzip.decompress((STORED / "seen.json.gz").read_bytes()))


@pytest.fixture
def client(upgraded, time_machine):
    """With the token that the release made, at the time that it looked."""
    time_machine.move_to(SEEN["time"], tick=False)
    return visitor(SEEN["token"])


def changes(then, today, place):
    """Objects may have gained fields."""
    if isinstance(then, dict) and isinstance(today, dict):
        for name, value in then.items():
            yield from changes(value, today.get(name, "(missing)"), f"{place}.{name}")
    elif isinstance(then, list) and isinstance(today, list) and len(then) == len(today):
        for index, pair in enumerate(zip(then, today, strict=True)):
            yield from changes(*pair, f"{place}[{index}]")
    elif then != today:
        yield place, then, today


def test_every_row_is_as_it_was():
    assert database.pending_migrations() == 0
    for label, table in SEEN["tables"].items():
        today = rows(label, table["fields"])
        if label == "reviewqueue.Event":
            today.pop()  # It tells of the backup, or of the restore.
        assert today == table["rows"], label


def test_the_api_and_the_exports_say_what_they_said(client):
    replies = SEEN["replies"].items()
    found = [c for at, then in replies for c in changes(then, fetched(client, at), at)]
    # An undated entry had no `created_at` of its own, though the list gave it one. Now they agree.
    corrected = [
        (f"/api/v1/entries/{entry.pk}.created_at", None, entry.given_at.isoformat())
        for entry in Entry.objects.filter(dated=False)
    ]
    assert sorted(found) == sorted(corrected)


def test_every_page_opens_and_every_entry_shows_its_claim(client):
    assert {address: client.get(address).status_code for address in SEEN["pages"]} == SEEN["pages"]
    shown = [one for at, one in SEEN["replies"].items() if at.startswith("/api/v1/entries/")]
    assert len(shown) == Entry.objects.count()
    for entry in shown:
        page = client.get(f"/entries/{entry['id']}/").text
        assert entry["claim"] in html.unescape(re.sub("<[^>]*>", "", page))


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.name)
def test_a_file_that_the_release_imported_is_all_duplicates(path):
    assert imported(path) == {"added": 0, "duplicates": SEEN["imported"][path.name], "refused": 0}


def test_a_password_still_signs_in(settings):
    settings.PASSWORD_HASHERS = global_settings.PASSWORD_HASHERS
    given = {"username": "reviewer", "password": SEEN["password"]}
    assert Client().post("/sign-in/", given).status_code == 302


def test_stored_entries_have_the_keys_and_scores_that_new_ones_would_get():
    about_claims = Entry.objects.exclude(claim=None).filter(answer__erased_at=None)
    assert about_claims.count() > 10
    for entry in about_claims:
        standing, anew = standing_of(entry.answer_id), Entry(reason=entry.reason)
        entries.point_at(anew, standing, standing.cited_of(entry))
        assert (entry.repeat_key, entry.score) == (anew.repeat_key, anew.score)
        assert entry.tier == ordering.tier_of(entry.answer)


def test_work_carries_on():
    admin = User.objects.get(username="admin")
    for entry in Entry.objects.filter(request_id="m-1"):
        undo.undo(entry.decision, admin)
        assert fresh(entry).is_open
    old = Entry.objects.filter(request_id="m-1").first()
    [new] = queued(answer("Refunds are paid within 45 days [1]."))
    for entry in (old, new):
        repair(entry, admin)
        assert fresh(entry).state == "repaired"
    with pytest.raises(DatabaseError, match=r"append.only"), transaction.atomic():
        Decision.objects.update(note="Rewritten")
