"""`/healthz`, `/metrics` and `doctor`."""

import io
import json
from contextlib import suppress
from datetime import timedelta

import pytest
from django.core.management import call_command
from django.utils import timezone
from prometheus_client.parser import text_string_to_metric_families

from reviewqueue.actions import jobs
from reviewqueue.models import Job, Surface
from tests.judges.endpoint import BAD_KEY
from tests.making import (
    Api,
    accept,
    answer,
    failure,
    make_surface,
    make_user,
    queued,
    run_jobs,
    send,
)
from tests.processes import Install


def scrape(user, **token):
    """Figures by their name and the values of their labels."""
    response = Api(user, **token).client.get("/metrics")
    assert response["Content-Type"].startswith("text/plain; version=0.0.4")
    return {
        (sample.name.removeprefix("reviewqueue_"), *sample.labels.values()): sample.value
        for family in text_string_to_metric_families(response.text)
        for sample in family.samples
    }


def doctor():
    """Findings by topic, and the exit status."""
    output, status = io.StringIO(), 1
    with suppress(SystemExit):
        call_command("doctor", "--json", stdout=output)
        status = 0
    found = json.loads(output.getvalue())
    return {f["topic"]: f"{f['level']}: {f['message']}" for f in found}, status


def test_health_needs_no_sign_in(client, db):
    assert client.get("/healthz").json() == {"status": "ok"}
    assert client.post("/healthz").status_code == 405


def test_metrics_need_a_token_that_may_read(client, manager):
    client.force_login(manager)
    assert client.get("/metrics").status_code == 401
    assert client.get("/metrics", headers={"Authorization": "Bearer rq_x"}).status_code == 401
    assert Api(make_user("owner"), intake_only=True).client.get("/metrics").status_code == 403


def test_metrics_count_the_queue_the_jobs_and_the_judges_backlog(admin, judge):
    first, *_ = queued(failure(), failure(), failure())
    accept(first, admin)
    Job.objects.all().delete()
    send(answer(), answer(), answer())
    Job.objects.update(due_at=timezone.now() - timedelta(minutes=2))
    jobs.lease_next(Job.Lane.JUDGE)
    figures = scrape(admin)
    assert figures["open_entries", first.reason, "shop"] == 2
    assert figures["decisions_last_day", "accept", "shop"] == 1
    assert figures["records_last_day", "shop"] == 6
    states = ("due", "running", "waiting", "failed")
    assert [figures["jobs", "judge", state] for state in states] == [2, 1, 0, 0]
    assert figures["job_delay_seconds", "judge"] >= 120
    assert ("judge_up", "openai:scripted") not in figures

    judge.script = [BAD_KEY]
    run_jobs()
    figures = scrape(admin)
    assert [figures["jobs", "judge", state] for state in states] == [0, 1, 2, 0]
    assert figures["judge_up", "openai:scripted"] == 0
    assert figures["judge_backlog", "openai:scripted"] == 3


def test_other_surfaces_move_no_figure_of_a_limited_token(admin, judge):
    def timeless(figures):
        return {key: value for key, value in figures.items() if "seconds" not in key[0]}

    queued(failure())
    limits = [(make_user("manager", limited_to=["shop"]), {})]
    limits.append((admin, {"surfaces": list(Surface.objects.all())}))
    before = [timeless(scrape(user, **token)) for user, token in limits]
    make_surface("bank", judge="openai:private")
    accept(queued(failure(surface="bank"), failure(surface="bank"))[0], admin)
    send(answer(surface="bank"))
    assert [timeless(scrape(user, **token)) for user, token in limits] == before
    assert scrape(admin)["judge_backlog", "openai:private"] == 1


def test_a_reason_cannot_forge_a_figure(admin):
    [entry] = queued(failure(surface='a"} 1\\', reason="tone"))
    type(entry).objects.update(reason='x"} 9\nforged 1\ud83d')
    assert scrape(admin)["open_entries", 'x"} 9\nforged 1\\ud83d', 'a"} 1\\'] == 1


def test_doctor_passes_a_sound_install_and_asks_no_judge(admin, judge):
    findings, status = doctor()
    assert status == 0
    assert {findings[topic][:2] for topic in ("database", "jobs", "judge")} == {"ok"}
    assert judge.requests == []


def test_doctor_names_what_is_stuck(db, judge):
    send(answer())
    Job.objects.update(due_at=timezone.now() - timedelta(hours=1))
    findings, status = doctor()
    assert status == 1
    assert "and idle. Start `serve` or `work`" in findings["jobs"]
    assert "no admin" in findings["users"]

    judge.script = [BAD_KEY]
    run_jobs()
    assert doctor()[0]["judge"].startswith("failed: openai:scripted is paused")
    Job.objects.update(gave_up=True)
    assert "kept failing: 1" in doctor()[0]["jobs"]


def test_doctor_names_a_judge_without_a_key(admin, monkeypatch):
    monkeypatch.setenv("REVIEWQUEUE_JUDGE", "openai:any")
    findings, status = doctor()
    assert (status, "REVIEWQUEUE_OPENAI_KEY" in findings["judge"]) == (1, True)


@pytest.mark.slow
def test_doctor_sets_nothing_up_and_finds_a_damaged_database(tmp_path):
    with Install(tmp_path, embedded=True) as install:
        assert "is empty" in install.run("doctor").out
        assert not list(tmp_path.iterdir())
        install.run("import", install.file(failure()))
        [(page,)] = install.rows(
            "SELECT rootpage FROM sqlite_master WHERE name = 'reviewqueue_claim'"
        )
        with (tmp_path / "home" / "reviewqueue.sqlite3").open("r+b") as file:
            file.seek((page - 1) * 4096)
            file.write(b"\xff" * 4096)
        said = install.run("doctor", status=1).out
        assert "damaged" in said or "malformed" in said


@pytest.mark.parametrize(
    ("module", "arguments", "status"),
    [
        ("reviewqueue", ["doctor"], 1),
        ("gunicorn", ["-c", "python:reviewqueue.gunicorn", "--bind", "127.0.0.1:0"], 2),
        ("celery", ["-A", "reviewqueue.celery", "worker"], 2),
    ],
)
@pytest.mark.slow
def test_nothing_falls_back_to_sqlite_on_a_mistyped_database(tmp_path, module, arguments, status):
    broker = f"redis+socket://{tmp_path}/absent"
    mistyped = {"DATABASE_URL": "postgress://user:hunter2@/name", "CELERY_BROKER_URL": broker}
    with Install(tmp_path, embedded=True, **mistyped) as install:
        done = install.run(*arguments, module=module, status=status)
    assert "DATABASE_URL cannot be used" in done.out + done.err
    assert "hunter2" not in done.out + done.err
    assert not (tmp_path / "home").exists()
