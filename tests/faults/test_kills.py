"""SIGKILL in the middle of a transaction, and a judge that is away: embedded and as a team."""

from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from reviewqueue.actions.intake import BATCH_RECORDS
from tests.faults import tripwires
from tests.faults.scene import answers, stalling
from tests.judges.endpoint import OUTAGE
from tests.making import failure
from tests.processes import kill, wait_for


def test_a_killed_web_server_keeps_what_it_acknowledged_and_nothing_else(either):
    either.start_all()
    acknowledged, cut_off = answers(3), answers(2) + stalling()
    either.post(acknowledged)
    either.assert_settles(acknowledged)
    decision = either.decide()
    with ThreadPoolExecutor() as background:
        request = background.submit(either.post, cut_off)
        either.wait_until_stalled()
        kill(either.server)
        with pytest.raises(httpx.TransportError):
            request.result()

    either.assert_whole(acknowledged)
    either.open()
    receipt = either.post(acknowledged + cut_off)
    assert (receipt["added"], receipt["duplicates"]) == (3, 3)
    either.assert_settles(acknowledged + cut_off, [decision])


@pytest.fixture
def batch(either):
    return BATCH_RECORDS["postgresql" if either.environ["DATABASE_URL"] else "sqlite"]


def test_a_killed_import_leaves_whole_records_and_running_it_again_adds_the_rest(either, batch):
    records = answers(batch + 5) + stalling()
    importing = either.start("import", either.file(*records))
    either.wait_until_stalled()
    kill(importing)
    either.assert_whole(records[:batch])
    assert either.run("import", "records.jsonl").out.startswith(f"6 added, {batch} dup")
    either.assert_whole(records)
    assert either.count("job", "kind = 'judge'") == len(records)


def test_the_upload_and_judging_of_a_killed_worker_are_finished_by_the_next(either, batch):
    worker = either.start_all()
    release, judged = either.hold_judge(), answers(1)
    uploaded = [failure() for _ in range(batch + 5)] + [failure(request_id=tripwires.STALL)]
    either.post(judged)
    wait_for(lambda: either.judge.requests)
    either.upload(uploaded)
    either.wait_until_stalled()
    kill(worker)
    assert (either.count("answer"), either.count("entry")) == (batch + 1, batch)

    release.set()
    either.worker() if either.is_team else either.open()
    either.wait_until_idle()
    everything = sorted(record["request_id"] for record in judged + uploaded)
    assert either.stored() == either.stored("entry") == everything
    counts = either.rows("SELECT state, added, duplicates FROM reviewqueue_upload")
    assert counts == [("done", len(uploaded), 0)]


def test_judging_waits_out_an_absent_judge(either):
    either.start_all()
    either.judge.script, records = [OUTAGE], answers(5)
    either.post(records)
    wait_for(lambda: either.count("judgestate", "status = 'unavailable' AND failures > 1"))
    assert either.count("entry") == either.count("verdict", "gate = 'support'") == 0
    either.judge.script = ["no"]
    either.assert_settles(records)
    assert either.count("judgestate", "status = 'working'") == 1


def test_a_record_that_kills_the_embedded_process_costs_its_neighbours_nothing(embedded):
    """The neighbours wait on the judge, so they are running whenever they are let beside it."""
    deadly, neighbours = answers(1, tripwires.DIE), answers(2)
    embedded.run("import", embedded.file(*neighbours, *deadly))
    release = embedded.hold_judge()
    for _ in range(2):
        assert embedded.start("work").wait(90) < 0
        embedded.end_waits()
    assert embedded.rows("SELECT attempts FROM reviewqueue_job WHERE kind = 'judge'") == [(2,)] * 3

    embedded.judge.requests.clear()
    working = embedded.start("work")
    wait_for(lambda: embedded.judge.requests)
    assert embedded.count("job", "attempts = 3") == 1
    release.set()
    while working.wait(90) < 0:
        embedded.end_waits()
        working = embedded.start("work", "--until-idle")
    embedded.assert_settles(neighbours, given_up=deadly)
    assert "Jobs that kept failing: 1" in working.log.read_text()
