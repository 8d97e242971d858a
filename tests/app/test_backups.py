import gzip
import io
import json
import random
import stat

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command
from django.db import connection

from reviewqueue.actions import accounts, uploads
from reviewqueue.errors import RefusedError
from reviewqueue.management.backups import archive, copying
from reviewqueue.models import AccessLink, Answer, Event, Job
from tests.app.contents import contents
from tests.making import (
    REFUNDS,
    accept,
    answer,
    at_once,
    escalate,
    failure,
    lines,
    make_user,
    queued,
    repair,
    send,
)
from tests.needs import need
from tests.processes import POSTGRESQL, Install

pytestmark = pytest.mark.django_db(transaction=True)

# Two halves of a pair that came apart must stay two, and COPY gives meaning to the backslashes.
AWKWARD = 'a\0b \ud83d \ufdd00000 退款, "30天"\r\n\t\\N \\. 📉'
HALVES = "\ud83d" + "\ude00"


@pytest.fixture
def history(admin, judge):
    judge.script = ["no"]
    claim = f"Refunds are paid in {AWKWARD} vouchers [1]."
    entries = queued(
        answer(claim, [{"text": f"{REFUNDS} {AWKWARD}", "score": 0.1 + 0.2}], request_id=AWKWARD),
        failure(claim=AWKWARD, surface="bank", judge_answer=AWKWARD, metadata={"k": AWKWARD}),
        failure(),
    )
    accept(entries[0], admin, note=AWKWARD + HALVES)
    repair(entries[1], admin)
    escalate(entries[2], admin)
    limited = make_user("reviewer", limited_to=["bank"])
    accounts.make_link(AccessLink.Purpose.SET_PASSWORD, limited)
    uploads.receive(SimpleUploadedFile("all.bin", bytes(range(256))), admin)
    send(answer())
    Job.objects.update(lease="7" * 32)
    return accounts.add_token(admin, None)


def backup_bytes(progress=lambda table: None):
    file = io.BytesIO()
    copying.back_up(file, progress)
    return file.getvalue()


def restore(data):
    copying.restore(archive.Reader(io.BytesIO(data)), lambda table: None)


def empty():
    call_command("flush", interactive=False)


def edited(data, change):
    """A backup whose checksum is right, but not its lines."""
    return gzip.compress(lines(*change(list(map(json.loads, gzip.decompress(data).splitlines())))))


def contents_of(install, without_events):
    found = json.loads(install.run(module="tests.app.contents").out)
    del found["reviewqueue.Event"][-without_events:]
    return found


def test_a_restored_install_holds_the_same_and_carries_on(history, client):
    before, data = contents(), backup_bytes()
    empty()
    accounts.make_link(AccessLink.Purpose.FIRST_ADMIN, None)  # As after a first `serve`.
    restore(data)
    assert contents() == before
    assert send(failure()).added == 1
    headers = {"Authorization": f"Bearer {history}"}
    assert client.get("/api/v1/queue", headers=headers).json()["open"] == 1


@pytest.mark.team
def test_an_install_moves_between_sqlite_and_postgresql_intact(history, tmp_path):
    need(POSTGRESQL, "PostgreSQL; docs/development.md says how")
    with Install(tmp_path / "a", embedded=True) as embedded, Install(tmp_path / "b") as team:
        embedded.run("restore", "-", stdin=backup_bytes())
        assert contents_of(embedded, without_events=1) == contents()
        embedded.run("backup", tmp_path / "moving.gz")
        assert "into PostgreSQL" in team.run("restore", tmp_path / "moving.gz").out
        assert contents_of(team, without_events=2) == contents()
        assert team.run("import", team.file(failure())).out.startswith("1 added")


def test_every_table_is_in_it_but_sign_ins_and_djangos_own_lists(db):
    tables = {table.name for table in archive.Reader(io.BytesIO(backup_bytes())).tables()}
    assert set(connection.introspection.table_names()) - tables == {
        *("django_session", "django_migrations", "django_content_type", "auth_permission"),
        *("auth_group_permissions", "reviewqueue_user_user_permissions", "reviewqueue_receipt"),
    }


@pytest.mark.slow
def test_it_is_of_one_moment_and_holds_up_no_writer(history):
    def write_meanwhile(table):
        assert at_once(lambda record: send(record).added, [failure()]) == [1]

    before = contents()
    data = backup_bytes(write_meanwhile)
    assert Answer.objects.count() > 20
    empty()
    restore(data)
    assert contents() == before


def test_an_install_that_holds_anything_is_refused(history):
    data = backup_bytes()
    empty()
    make_user("admin")
    before = contents()
    with pytest.raises(RefusedError, match="already holds data"):
        restore(data)
    assert contents() == before


@pytest.mark.slow
def test_a_damaged_file_loads_nothing(history):
    data, chance = backup_bytes(), random.Random(0)
    empty()
    before = contents()

    def flipped(at):
        return data[:at] + bytes([data[at] ^ 0x10]) + data[at + 1 :]

    def without(table):
        def change(items):
            start = next(n for n, item in enumerate(items) if table in str(item)[:60]) + 1
            del items[start]
            return [*items[:-1], {"rows": items[-1]["rows"] - 1}]

        return edited(data, change)

    cases = [
        *((data[:end], "cut short") for end in (40, len(data) // 2, len(data) - 1)),
        *((flipped(at), "damaged") for at in chance.sample(range(1000, len(data)), 4)),
        (flipped(len(data) - 6), "damaged"),  # The checksum itself.
        (edited(data, lambda items: items[:-1]), "damaged"),
        (edited(data, lambda items: [items[0], {"rows": 0}]), "damaged"),
        (without("'table': 'reviewqueue_answer'"), "links between its tables"),
        *((other, "not a file that") for other in (b"", lines(failure()), gzip.compress(b"[]"))),
        (edited(data, lambda items: [items[0] | {"format": 2}]), "Upgrade"),
        (
            edited(data, lambda i: [i[0] | {"migrations": [["reviewqueue", "9"]]}, *i[1:]]),
            "Upgrade",
        ),
    ]
    for damaged, message in cases:
        with pytest.raises(RefusedError, match=message):
            restore(damaged)
    assert contents() == before


@pytest.mark.slow
@pytest.mark.database
def test_a_backup_of_an_earlier_release_is_loaded_into_its_own_tables_then_upgraded(tmp_path):
    """One of Django's apps stands in for the earlier release: its tables come in an upgrade."""
    with Install(tmp_path / "old") as old, Install(tmp_path / "new") as new:
        old.run("import", old.file(failure()))
        old.run("migrate", "sessions", "zero", "--settings=reviewqueue.settings", module="django")
        assert "earlier release" in old.run("doctor").out
        data = old.run("backup", "-").stdout
        assert ("sessions", "0001_initial") not in archive.Reader(io.BytesIO(data)).migrations

        new.run("report")  # Sets it up, as the later release.
        new.run("restore", "-", stdin=data)
        assert (new.count("entry"), new.rows("SELECT * FROM django_session")) == (1, [])

        new.rows("UPDATE django_migrations SET app = 'reviewqueue', name = '9' WHERE id = 1")
        assert "later release" in new.run("export", "queue", status=2).err


def test_the_file_is_private_never_overwritten_and_can_be_checked(history, tmp_path, capsys):
    path = tmp_path / "backup.gz"
    call_command("backup", str(path))
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    assert Event.objects.latest("pk").summary == "Made a backup of everything"
    with pytest.raises(CommandError, match="exists"):
        call_command("backup", str(path))
    with pytest.raises(CommandError, match=r"Cannot write .*No such file"):
        call_command("backup", str(tmp_path / "missing" / "backup.gz"))

    call_command("restore", str(path), "--check")
    assert "sound" in capsys.readouterr().out
    path.write_bytes(path.read_bytes()[:-1])
    with pytest.raises(CommandError, match="cut short"):
        call_command("restore", str(path), "--check")


@pytest.mark.slow
def test_a_mistyped_home_is_not_backed_up_as_an_empty_install(tmp_path):
    with Install(tmp_path) as install:
        assert "nothing to back up" in install.run("backup", "backup.gz", status=2).err
    assert not list(tmp_path.iterdir())
