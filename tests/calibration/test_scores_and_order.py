"""Thresholds for chat judges, and fits from decisions that were made worst first."""

import random
from statistics import mean

import pytest

from reviewqueue.actions import holds, thresholds
from reviewqueue.models import Entry
from reviewqueue.queries.filters import EntryFilter
from reviewqueue.queries.judge_error import version_in_use
from reviewqueue.queries.thresholds import fit
from tests.app.confirming import confirm
from tests.calibration.scoring import measured
from tests.judges.endpoint import Say
from tests.making import accept, answer, make_surface, queued, repair, run_jobs

pytestmark = pytest.mark.django_db

PAGE = "/calibration/threshold/?surface=shop"


def test_a_chat_judges_word_counts_until_a_threshold_is_applied_and_after_it_is_rolled_back(
    client, admin, judge
):
    surface = make_surface()
    client.force_login(admin)
    queued(answer("Refunds are paid [1]."))
    assert "There is no threshold to fit" in client.get(PAGE).text
    scored = Say("yes", chances={"yes": 0.6, "no": 0.4})
    judge.script = lambda pair: scored if "soon" in pair.claim else "yes"
    assert queued(answer("Refunds are paid soon [1].")) == []
    assert "those that it answers yes to" in client.get(PAGE).text

    applied = thresholds.apply(surface, admin, yes=0.8, target=0.3)
    run_jobs()
    entry = Entry.objects.get()
    assert (entry.reason, entry.score) == ("partial_support", pytest.approx(0.6))
    assert dict(measured().traffic.counts) == {"yes": 1, "partial": 1, "no": 0}

    path = f"/calibration/threshold/{applied.pk}/roll-back/?surface=shop"
    assert "Rolled back" in confirm(client, client.post(path, {"judge_again": "on"})).text
    run_jobs()
    assert version_in_use(surface).thresholds is None
    assert Entry.objects.get().state == "superseded"


@pytest.mark.slow
def test_reading_the_worst_first_does_not_bias_a_fitted_threshold(shop, reviewer):
    draw, surface = random.Random(0), make_surface()
    sound = [draw.random() < 0.5 for _ in range(900)]
    shop.log([(min(max(draw.gauss(0.5 if it else 0.25, 0.12), 0), 1), it) for it in sound])
    shop.audit(reviewer, most=150)
    before = fit(surface, 0.3).thresholds.yes
    read = []
    for _ in range(200):
        entry = holds.take_next(reviewer, EntryFilter(), "priority")
        (accept if shop.sound[entry.claim.text] else repair)(entry, reviewer)
        read.append(entry.score)
    kept = [label.score for label in measured().labels if not label.blind]
    everything = mean(Entry.objects.values_list("score", flat=True))
    assert mean(read) < everything - 0.08
    assert mean(kept) == pytest.approx(everything, abs=0.05)
    assert fit(surface, 0.3).thresholds.yes == pytest.approx(before, abs=0.02)
