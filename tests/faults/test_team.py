"""PostgreSQL, Redis, a Celery worker and beat, as real processes."""

import signal
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.faults import tripwires
from tests.faults.scene import Scene, answers, stalling
from tests.making import lines
from tests.processes import wait_for

pytestmark = pytest.mark.team


def test_gunicorn_and_a_worker_import_an_upload_and_refuse_a_chunked_body(team):
    team.start_all()
    records = answers(12)
    team.upload(records)
    team.assert_settles(records)
    assert team.rows("SELECT state, added FROM reviewqueue_upload") == [("done", 12)]
    assert len(team.judge.requests) == 12
    assert "1 running, and every queue has one" in team.run("doctor").out

    chunked = team.client.post("/records", content=iter([lines(*answers(1))]))
    assert (chunked.status_code, "Content-Length" in chunked.json()["detail"]) == (411, True)
    assert team.client.post("/queue/next", content=iter([b'{"reason": "x"}'])).status_code == 411
    assert team.count("entry", "holder_id IS NOT NULL") == 0


def test_a_job_that_two_workers_run_at_once_makes_one_entry(team):
    team.start_all()
    release, records = team.hold_judge(), answers(1)
    team.post(records)
    wait_for(lambda: team.end_waits() or len(team.judge.requests) == 2)
    assert team.post(records)["duplicates"] == 1
    release.set()
    wait_for(lambda: team.count("judgement") == 2)
    team.assert_settles(records)


def test_everything_carries_on_after_postgresql_crashes_and_restarts(tmp_path, database, broker):
    services = {"DATABASE_URL": database.url, "CELERY_BROKER_URL": broker.url}
    with Scene(tmp_path, embedded=True, **services) as team, ThreadPoolExecutor() as background:
        team.start_all()
        decided, judging, cut_off = answers(1), answers(4), answers(2) + stalling()
        team.post(decided)
        team.assert_settles(decided)
        decision, release = team.decide(), team.hold_judge()
        team.post(judging)
        wait_for(lambda: team.judge.requests)
        request = background.submit(team.post, cut_off, status=503)
        team.wait_until_stalled()

        database.stop()
        team.resume()
        release.set()
        assert "Nothing was half saved" in request.result()["detail"]
        assert team.client.get(f"{team.server.url}/healthz").status_code == 503
        wait_for(lambda: "Jobs are waiting for the database" in team.logs())
        database.start()

        assert team.client.get(f"{team.server.url}/healthz").status_code == 200
        team.assert_settles(decided + judging, [decision])
        assert team.post(cut_off)["added"] == 3
        team.assert_settles(decided + judging + cut_off, [decision])


def test_records_are_taken_while_redis_is_away_and_judged_once_it_is_back_empty(team, broker):
    team.start_all()
    before, during, frozen = answers(2), answers(4), answers(2)
    team.post(before)
    team.assert_settles(before)
    broker.stop()
    assert team.post(during)["added"] == 4
    decision = team.decide()
    assert "broker" in team.run("doctor", status=1).out
    broker.start()
    team.assert_settles(before + during, [decision])

    team.open()  # The first server leaves the broker alone for a while.
    broker.process.send_signal(signal.SIGSTOP)
    assert team.post(frozen)["added"] == 2
    broker.process.send_signal(signal.SIGCONT)
    team.assert_settles(before + during + frozen, [decision])


def test_beat_replaces_the_wake_ups_that_were_flushed_from_redis(team, broker):
    team.open()
    worker, records = team.worker("--concurrency=1"), answers(8)
    release = team.hold_judge()
    team.post(records[:1])
    wait_for(lambda: team.judge.requests)
    team.post(records[1:])
    wait_for(lambda: broker.client.llen("reviewqueue-judge"))
    broker.client.flushall()
    team.celery("beat")
    release.set()
    team.assert_settles(records)
    assert worker.poll() is None


def test_records_that_crash_a_job_or_kill_a_worker_hold_up_no_others(team):
    team.start_all()
    bad, good = answers(1, tripwires.CRASH) + answers(1, tripwires.DIE), answers(6)
    team.post(bad + good)
    wait_for(lambda: team.count("entry") == 6)
    wait_for(lambda: not team.count("job", "kind = 'suspect'"))
    wait_for(lambda: team.end_waits() or team.count("job", "gave_up") == 2)
    later = answers(1)
    team.post(later)
    team.assert_settles(good + later, given_up=bad)
    assert "ValueError" in team.logs()
