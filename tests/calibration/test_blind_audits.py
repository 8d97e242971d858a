import re
from collections import Counter
from datetime import timedelta

import pytest
from django.core.exceptions import PermissionDenied
from django.utils import timezone

from citations.verdicts import USABLE_SUPPORT
from reviewqueue.actions import blind_audits
from reviewqueue.errors import ConflictError
from reviewqueue.models import Entry, Sample
from reviewqueue.models.calibration import Draw
from reviewqueue.queries.calibration import agreement
from tests.calibration.scoring import NAME, measured
from tests.making import accept, at_once, failure, fresh, make_surface, make_user, queued

YES, PARTIAL, NO = USABLE_SUPPORT
PASSED, DOUBTED, FAILED = (0.9, True), (0.3, True), (0.05, False)
START = "/calibration/audit/next/?surface=shop"


@pytest.fixture
def surface(db, shop):
    return make_surface()


@pytest.fixture
def always_twice(monkeypatch):
    monkeypatch.setattr(blind_audits, "SECOND_OPINION_SHARE", 1)


def label_next(surface, auditor, said):
    draw = blind_audits.take_next(surface, auditor)
    blind_audits.label(draw, auditor, said)
    return fresh(draw)


def test_the_screen_is_the_same_whatever_the_judge_said(client, shop, reviewer):
    client.force_login(reviewer)
    screens = set()
    for name, citation in {"passed": PASSED, "doubted": DOUBTED, "failed": FAILED}.items():
        shop.log([citation], surface=name)
    for name, claim in zip(("passed", "doubted", "failed"), shop.scores, strict=True):
        page = client.post(f"/calibration/audit/next/?surface={name}", follow=True).text
        assert claim in page
        assert "The frame comes in many colours." in page
        screens.add(re.sub(rf'{claim}|{name}|/audit/\d+/|value="\w{{64}}"', "", page))
    assert len(screens) == 1
    assert NAME not in screens.pop()


@pytest.mark.slow
def test_rare_verdicts_are_drawn_more_often_and_keep_their_chance(shop, surface, reviewer):
    shop.log([PASSED] * 80 + [DOUBTED] * 10 + [FAILED] * 10)
    draws = [sample.draw for sample in shop.audit(reviewer, most=30)]
    drawn = Counter(draw.verdict for draw in draws)
    assert drawn[YES] > max(drawn[PARTIAL], drawn[NO])
    assert drawn[PARTIAL] + drawn[NO] > 30 * 0.2
    assert {(it.verdict, it.probability) for it in draws} == {
        (YES, 1 / 80),
        (PARTIAL, 0.1),
        (NO, 0.1),
    }
    passes = [draw.citation_id for draw in draws if draw.verdict == YES]
    assert passes != sorted(passes)


def test_each_citation_is_drawn_once_and_a_failure_record_never(client, shop, surface, reviewer):
    shop.log([PASSED, DOUBTED, FAILED])
    queued(failure())
    assert sorted(sample.claim_text for sample in shop.audit(reviewer)) == sorted(shop.scores)
    client.force_login(reviewer)
    assert "Nothing is left to audit" in client.post(START, follow=True).text


@pytest.mark.django_db(transaction=True)
def test_auditors_who_start_together_get_different_pairs(shop, surface):
    shop.log([PASSED] * 10)
    auditors = [make_user("reviewer", f"reviewer-{n}") for n in range(6)]
    draws = at_once(lambda auditor: blind_audits.take_next(surface, auditor), auditors)
    assert len({draw.citation_id for draw in draws}) == 6


def test_a_pair_left_waiting_goes_to_somebody_else(shop, surface, reviewer, owner):
    shop.log([PASSED])
    draw = blind_audits.take_next(surface, reviewer)
    assert blind_audits.take_next(surface, reviewer) == draw
    assert blind_audits.take_next(surface, owner) is None
    Draw.objects.update(held_until=timezone.now() - timedelta(seconds=1))
    assert blind_audits.take_next(surface, owner) == draw
    with pytest.raises(ConflictError, match="went to somebody else"):
        blind_audits.label(draw, reviewer, YES)


def test_a_label_sent_twice_counts_once_and_is_not_overwritten(shop, surface, reviewer):
    shop.log([PASSED])
    draw = label_next(surface, reviewer, NO)
    blind_audits.label(draw, reviewer, NO)
    with pytest.raises(ConflictError, match="labelled this pair already"):
        blind_audits.label(draw, reviewer, YES)
    assert (Sample.objects.get().label, Entry.objects.count()) == (NO, 1)


def test_a_skip_is_no_label(client, shop, surface, reviewer):
    shop.log([PASSED])
    client.force_login(reviewer)
    url = f"/calibration/audit/{blind_audits.take_next(surface, reviewer).pk}/label/"
    assert "A label is yes, partial or no" in client.post(url, {"label": "banana"}).text
    assert "You skipped the last one" in client.post(url, {"label": "skip"}, follow=True).text
    assert not Sample.objects.exists()


def test_a_manager_cannot_audit(surface, manager):
    with pytest.raises(PermissionDenied):
        blind_audits.take_next(surface, manager)


@pytest.mark.parametrize("said", [PARTIAL, NO])
def test_a_pass_found_unsupported_opens_an_entry_and_undo_closes_it(
    shop, surface, reviewer, api, said
):
    record = shop.answer(PASSED)
    queued(record)

    def status():
        found = api(reviewer).get(f"/answers/{record['request_id']}", surface="shop").json()
        return found["claims"][0]["status"]

    draw = label_next(surface, reviewer, said)
    entry = Entry.objects.get()
    assert (entry.reason, entry.is_open, entry.citation_id) == (
        "audit_flag",
        True,
        draw.citation_id,
    )
    assert status() != "supported"
    blind_audits.undo(draw, reviewer)
    assert (fresh(entry).is_open, Sample.objects.count(), status()) == (False, 0, "supported")
    assert blind_audits.take_next(surface, reviewer) == draw


@pytest.mark.parametrize(
    ("mode", "citation", "said"),
    [("review", PASSED, YES), ("review", FAILED, NO), ("shadow", PASSED, NO)],
)
def test_other_labels_leave_the_queue_alone(shop, surface, reviewer, mode, citation, said):
    make_surface(mode=mode)
    before = shop.log([citation])
    label_next(surface, reviewer, said)
    assert (list(Entry.objects.all()), Sample.objects.count()) == (before, 1)


def test_a_label_whose_entry_was_decided_stands(shop, surface, reviewer, owner):
    shop.log([PASSED])
    draw = label_next(surface, reviewer, NO)
    with pytest.raises(ConflictError, match="Only the person who gave a label"):
        blind_audits.undo(draw, owner)
    accept(draw.flag, owner)
    with pytest.raises(ConflictError, match="Undo that first"):
        blind_audits.undo(draw, reviewer)


def test_second_opinions_give_kappa_and_move_no_rate(
    client, shop, surface, reviewer, owner, always_twice
):
    shop.log([PASSED] * 5 + [FAILED] * 5)
    assert len(shop.audit(reviewer)) == 10  # Never one's own label again.
    assert agreement(surface) == (None, None, 10)
    before = measured().estimate
    shop.sound[next(iter(shop.sound))] = False
    assert len(shop.audit(owner)) == 10
    rate, kappa, waiting = agreement(surface)
    assert (rate.value, rate.n, kappa, waiting) == (0.9, 10, pytest.approx(0.8), 0)
    assert (measured().estimate, measured().blind) == (before, 10)
    client.force_login(reviewer)
    assert "<strong>0.80</strong>" in client.get("/calibration/").text


def test_an_entry_stays_while_either_auditor_stands_by_it(
    shop, surface, reviewer, owner, always_twice
):
    shop.log([PASSED])
    first, second = label_next(surface, reviewer, NO), label_next(surface, owner, NO)
    blind_audits.undo(first, reviewer)
    assert Entry.objects.get().is_open
    blind_audits.undo(second, owner)
    assert not Entry.objects.get().is_open


def test_withdrawing_a_label_calls_off_its_second_opinion(
    shop, surface, reviewer, owner, always_twice
):
    shop.log([PASSED])
    first, second = label_next(surface, reviewer, YES), label_next(surface, owner, YES)
    blind_audits.undo(second, owner)
    blind_audits.undo(first, reviewer)
    with pytest.raises(ConflictError, match="needs no second opinion"):
        blind_audits.label(second, owner, YES)
