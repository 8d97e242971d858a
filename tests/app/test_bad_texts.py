"""Texts on which the judge's endpoint fails, while it answers others."""

from datetime import timedelta

import pytest
import time_machine
from django.utils import timezone

from reviewqueue.actions import comparisons
from reviewqueue.models import Entry, Job, JudgeState, Verdict
from reviewqueue.models.calibration import Trial
from tests.faults.scene import answers
from tests.judges.endpoint import error
from tests.making import accept, answer, failure, make_surface, queued, run_jobs

pytestmark = pytest.mark.django_db


@pytest.fixture(autouse=True)
def choking(judge, monkeypatch):
    monkeypatch.setattr("judges.chat.connection.BACKOFF_SECONDS", (0.01, 0.01))
    judge.script = lambda pair: error(500) if pair and "odd" in pair.claim else "yes"


@pytest.fixture
def wait():
    with time_machine.travel(timezone.now()) as clock:

        def wait(minutes):
            for _ in range(minutes):
                clock.shift(timedelta(minutes=1))
                run_jobs()

        yield wait


def supports():
    return sorted(Verdict.objects.filter(gate="support").values_list("result", flat=True))


def test_the_others_go_on_at_once_and_the_bad_ones_reach_a_reviewer_in_the_end(wait):
    assert queued(*answers(6, "odd"), *answers(10)) == []
    assert (supports(), JudgeState.objects.get().status) == (["yes"] * 10, "working")
    wait(2)
    assert [entry.reason for entry in Entry.objects.all()] == ["judge_error"] * 6
    assert "answers others" in Verdict.objects.filter(result="error").first().detail
    assert (Job.objects.count(), JudgeState.objects.get().status) == (0, "working")


def test_a_text_that_failed_by_chance_gets_its_verdict_and_its_neighbour_is_asked_once(judge, wait):
    queued(answer("Refunds are odd [1]. Shipping is free [2]."))
    judge.script = ["yes"]
    wait(1)
    assert (supports(), Entry.objects.count()) == (["yes", "yes"], 0)
    assert [pair.claim for pair in judge.pairs if pair].count("Shipping is free.") == 1


def test_an_endpoint_that_answers_no_real_text_is_away_and_floods_no_queue(judge, wait):
    queued(*answers(1))
    wait(5)
    queued(*answers(3, "odd"))
    wait(5)
    assert (supports(), JudgeState.objects.get().status) == (["yes"], "unavailable")
    queued(*answers(1))
    wait(1)
    assert supports() == ["error"] * 3 + ["yes"] * 2


def test_a_bad_sample_holds_up_no_comparison(admin, wait):
    for entry in queued(failure(claim="Refunds are odd."), failure()):
        accept(entry, admin)
    comparisons.try_judges(["openai:scripted"], make_surface(), admin)
    run_jobs()
    assert [trial.support for trial in Trial.objects.all()] == ["yes"]
    wait(2)
    assert [trial.support for trial in Trial.objects.order_by("sample")] == ["error", "yes"]
