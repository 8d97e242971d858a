"""A real file system with no space left, under each database."""

import random
import resource
import subprocess
import sys

import pytest

from tests.faults.scene import Scene, answers
from tests.faults.services import PostgreSQL
from tests.processes import wait_for


def bulky(count):
    """Noise does not compress, so these fit in no space that the database has in hand."""
    noise = random.Random(0)
    return [
        record | {"prompt": f"{record['prompt']}\n\n{noise.randbytes(200_000).hex()}"}
        for record in answers(count)
    ]


@pytest.fixture(params=["embedded", pytest.param("postgresql", marks=pytest.mark.team)])
def cramped(request, tmp_path, disk):
    place = {"REVIEWQUEUE_HOME": str(disk.folder / "home")}
    if request.param == "postgresql":
        place = {"DATABASE_URL": disk.enter_context(PostgreSQL(disk.folder)).url}
    with Scene(tmp_path, embedded=True, **place) as scene:
        yield scene


def test_a_full_disk_is_named_stores_no_half_record_and_needs_no_restart(cramped, disk):
    cramped.open()
    before, refused = answers(2), bulky(10)
    cramped.post(before)
    cramped.assert_settles(before)
    disk.fill()
    assert "disk is full" in cramped.post(refused, status=503)["detail"]
    said = cramped.run("import", cramped.file(*refused), status=2).err
    assert "disk is full" in said or "No space left" in said
    cramped.assert_whole(before)
    assert cramped.client.get("/queue").json()["open"] == 2

    disk.free()
    assert cramped.post(refused)["added"] == 10
    cramped.assert_settles(before + refused)


def test_an_upload_outlasts_a_full_disk_and_finishes_by_itself(cramped, disk):
    cramped.open()
    records = bulky(10)

    def fill():
        if not cramped.environ["DATABASE_URL"]:
            cramped.rows("PRAGMA wal_checkpoint(TRUNCATE)")  # Or the import would reuse its space.
        disk.fill(leaving=100_000)

    cramped.upload(records, before_start=fill)
    wait_for(lambda: "upload job 1 is waiting for the database" in cramped.logs())
    cramped.assert_whole([])
    disk.free()
    cramped.assert_settles(records)


def test_a_write_that_the_system_refuses_leaves_no_half_record_and_no_half_backup(embedded):
    """A limit on file sizes, which unlike mounting a disk needs no special rights."""

    def run_limited(*arguments):
        done = subprocess.run(
            [sys.executable, "-m", "reviewqueue", *arguments],
            cwd=embedded.folder,
            env=embedded.environ,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (300_000, 300_000)),
            capture_output=True,
            text=True,
        )
        assert done.returncode == 2
        return done.stderr

    records = bulky(5)
    assert "disk may be full" in run_limited("import", embedded.file(*records))
    embedded.assert_whole([])
    embedded.run("import", "records.jsonl")
    embedded.assert_whole(records)
    assert run_limited("backup", "backup.gz") == "Cannot write backup.gz: File too large.\n"
    assert not list(embedded.folder.glob("backup*"))
