"""What somebody waits for goes out while a Celery worker's processes are all busy."""

import threading

import pytest

from tests.faults.scene import answers
from tests.making import failure
from tests.processes import wait_for
from tests.receiver import Receiver

pytestmark = pytest.mark.team

_BEFORE_THE_JUDGE_TIMES_OUT = 30


def add_webhook(install, url):
    code = (
        "from reviewqueue.actions import endpoints; from reviewqueue.models import User;"
        f"endpoints.add(User.objects.get(), name='Bot', url={url!r},"
        " events=['claim.checked', 'decision.made'])"
    )
    install.run("shell", "--no-imports", "-c", code, module="manage")


def test_webhooks_pass_a_judge_that_holds_every_process(team):
    team.environ["REVIEWQUEUE_WEBHOOK_ALLOWED_NETWORKS"] = "127.0.0.1/32"
    receiver, release = team.enter_context(Receiver()), threading.Event()
    team.callback(release.set)
    team.judge.script = lambda pair: (len(team.judge.requests) <= 5 or release.wait()) and "yes"
    add_webhook(team, receiver.url)
    team.open()
    worker = team.worker("--concurrency=1")
    team.post(answers(30))
    wait_for(lambda: len(team.judge.requests) == 6)
    wait_for(lambda: len(receiver.data("claim.checked")) == 5, _BEFORE_THE_JUDGE_TIMES_OUT)
    team.post([failure()])
    team.decide()
    wait_for(lambda: receiver.data("decision.made"), _BEFORE_THE_JUDGE_TIMES_OUT)
    assert len(team.judge.requests) == 6

    release.set()
    worker.terminate()
    assert worker.wait(60) == 0
    assert not team.count("job", "lease IS NOT NULL")
    assert "Traceback" not in team.logs()


def test_a_worker_that_is_only_for_judging_sends_nothing(team):
    team.environ["REVIEWQUEUE_WEBHOOK_ALLOWED_NETWORKS"] = "127.0.0.1/32"
    receiver = team.enter_context(Receiver())
    add_webhook(team, receiver.url)
    team.open()
    team.worker("--concurrency=1", "--queues=reviewqueue-judge")
    records = answers(8)
    team.post(records)
    team.assert_settles(records)
    assert team.count("job", "lane = 'outbound' AND attempts = 0") >= 8
    assert receiver.messages == []
