"""Logs say what failed and where, and hold no evidence text or secrets."""

import io
import logging

import pytest
from django.conf import settings
from django.db import IntegrityError, transaction
from django.utils.module_loading import import_string

from judges import support
from reviewqueue.actions import accounts, evidence
from reviewqueue.jobs.runner import run_next
from reviewqueue.models import AccessLink, Job, Surface
from tests.judges.endpoint import error
from tests.making import PASSWORD, Api, answer, lines, run_jobs, send

EVIDENCE = "The patient in bed nine owes money"
logger = logging.getLogger("reviewqueue.anywhere")


@pytest.fixture
def log(caplog):
    """What the configured handler would write, down to the debug level."""
    name = settings.LOGGING["handlers"][settings.LOGGING["root"]["handlers"][0]]["formatter"]
    handler = logging.StreamHandler(io.StringIO())
    handler.setFormatter(import_string(settings.LOGGING["formatters"][name]["()"])())
    caplog.set_level(logging.DEBUG)
    logging.root.addHandler(handler)
    yield handler.stream.getvalue
    logging.root.removeHandler(handler)


def record():
    return answer(f"{EVIDENCE} [1].", [f"{EVIDENCE} to the ward."], question=EVIDENCE)


def quoting(*arguments, **more):
    try:
        raise KeyError(EVIDENCE)
    except KeyError as cause:
        raise ValueError(f"cannot handle {arguments}") from cause


def test_a_crash_in_a_request_a_check_or_a_job_is_logged_without_its_text(
    log, admin, judge, monkeypatch
):
    api = Api(admin)
    api.client.raise_request_exception = False
    for owner, name, status in ((evidence, "write", 500), (evidence.Checked, "of", 422)):
        with monkeypatch.context() as patch:
            patch.setattr(owner, name, quoting)
            assert api.post("/records?surface=patient", lines(record())).status_code == status
    monkeypatch.setattr(support, "alone", quoting)
    send(record())
    run_next(Job.Lane.JUDGE)

    for told in ("/api/v1/records", "Checking the record at line 1", "The judge job"):
        assert told in log()
    assert log().count("KeyError\nwhich led to") >= 3
    assert "in quoting" in log()
    assert "patient" not in log()
    assert api.token not in log()


@pytest.mark.parametrize("status", [400, 401, 503])
def test_a_judge_that_echoes_the_text_and_its_key_gets_neither_logged(log, db, judge, status):
    judge.script = [error(status, f"{EVIDENCE}: {judge.key}", headers={"retry-after": "0"})]
    send(record())
    run_jobs()
    assert f" {status} " in log()
    assert "patient" not in log()
    assert judge.key not in log()


def test_a_failed_page_is_logged_by_its_route_not_its_secret(log, client, admin, monkeypatch):
    link = accounts.make_link(AccessLink.Purpose.SET_PASSWORD, admin)
    monkeypatch.setattr("django.contrib.auth.base_user.make_password", quoting)
    client.raise_request_exception = False
    assert client.post(link, {"password": PASSWORD, "again": PASSWORD}).status_code == 500
    assert "/welcome/<str:" in log()
    assert link.split("/")[2] not in log()
    assert PASSWORD not in log()


def test_a_database_error_is_logged_by_its_code_not_its_row(log, db):
    Surface.objects.create(name=EVIDENCE)
    with pytest.raises(IntegrityError) as caught, transaction.atomic():
        Surface.objects.create(name=EVIDENCE)
    logger.error(f"Failed: {caught.value}", exc_info=caught.value)
    assert "(23505)" in log() or "(SQLITE_CONSTRAINT_UNIQUE)" in log()
    assert "patient" not in log()


def test_secrets_that_a_library_puts_in_a_message_are_hidden(log, monkeypatch):
    monkeypatch.setenv("REVIEWQUEUE_EMAIL_PASSWORD", "hunter2-by-mail")
    logger.warning("Cannot reach %s", "amqp://user:hunter2@broker.example//")
    logger.warning("Sent hunter2-by-mail and rq_hunter2hunter2hunter2 to /queue/?q=hunter2")
    logger.error("Task %(name)s raised %(exc)s", {"name": "run", "exc": "ValueError('hunter2')"})
    logger.log(logging.ERROR, ValueError("hunter2"))
    assert "hunter2" not in log()
    assert "broker.example" in log()
    assert "Task run raised" in log()
