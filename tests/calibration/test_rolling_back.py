"""What a change of threshold says that it will do, and what it leaves of past weeks."""

from dataclasses import replace
from datetime import timedelta

import pytest
from django.utils import timezone

from judges.statistics.fitting import with_yes_at
from reviewqueue.actions import thresholds
from reviewqueue.errors import RefusedError
from reviewqueue.models import Entry, Event
from reviewqueue.queries.judge_error import version_in_use
from reviewqueue.queries.queue_effect import queue_effect
from tests.app.confirming import confirm, counts_on
from tests.app.sending import said
from tests.making import accept, escalate, failure, make_surface, queued, repair, run_jobs

SCORES = (0.05, 0.2, 0.25, 0.35, 0.4, 0.45, 0.55, 0.6, 0.7, 0.9)
AGAIN = {"judge_again": "on"}


@pytest.fixture
def surface(db, shop):
    return make_surface()


@pytest.fixture
def as_admin(client, admin):
    client.force_login(admin)
    return client


def address_of(applied):
    return f"/calibration/threshold/{applied.pk}/roll-back/?surface=shop"


def passes_from(surface):
    return version_in_use(surface).thresholds.yes


def open_ids():
    return set(Entry.objects.filter(state="open").values_list("pk", flat=True))


@pytest.mark.parametrize("yes", [0.3, 0.8])
@pytest.mark.slow
def test_applying_and_rolling_back_leaves_past_weeks_as_they_were(
    yes, shop, surface, admin, as_admin, time_machine
):
    time_machine.move_to(timezone.now() - timedelta(days=14))
    accept(shop.log([(score, True) for score in SCORES])[0], admin)
    time_machine.shift(timedelta(days=14))

    def past():
        weeks = as_admin.get("/report/download/").getvalue().decode().splitlines()
        page = as_admin.get(f"/report/?week={Entry.objects.first().given_at:%G-W%V}")
        listed = as_admin.get(page.context["shown"].entries()).context["page"].paginator.count
        return weeks[:-1], page.context["line"].figures.reasons, listed

    before = past()
    assert before[2] == 6
    for _ in range(2):
        applied = thresholds.apply(surface, admin, yes, 0.2)
        run_jobs()
        thresholds.roll_back(surface, admin, applied.pk)
        run_jobs()
    assert Entry.objects.filter(state="superseded").count() == 6
    assert past() == before


@pytest.mark.parametrize("yes", [0.1, 0.3, 0.58, 0.95])
def test_the_preview_counts_the_open_queue(yes, shop, surface, admin, reviewer):
    entries = shop.log([(score, True) for score in SCORES * 2])
    accept(entries[1], reviewer)
    repair(entries[3], reviewer)
    escalate(entries[4], reviewer)
    queued(failure())
    shop.log([(0.4, True), (0.6, True)], surface="docs")
    version, elsewhere = version_in_use(surface), Entry.objects.exclude(surface=surface)
    effect = queue_effect(
        surface, replace(version, thresholds=with_yes_at(yes, version.thresholds))
    )
    before = open_ids() - {entry.pk for entry in elsewhere}
    thresholds.apply(surface, admin, yes, 0.2)
    run_jobs()
    after = open_ids() - {entry.pk for entry in elsewhere.all()}
    assert effect == (len(before), len(before - after), len(after - before), True)


def test_a_rollback_says_what_it_will_do_and_waits(shop, surface, admin, as_admin):
    shop.log([(score, True) for score in SCORES])
    applied = thresholds.apply(surface, admin, 0.8, 0.2)
    run_jobs()
    asking = as_admin.post(address_of(applied), AGAIN)
    assert "from 0.8 to 0.5?" in asking.text
    assert "let more unsupported ones through" in asking.text
    assert counts_on(asking) == {"Open entries that close": 3, "Entries that open": 0}

    shop.log([(0.65, True)])
    asking = confirm(as_admin, asking)
    assert (passes_from(surface), counts_on(asking)["Open entries that close"]) == (0.8, 4)
    before = open_ids()
    [(tone, text)] = said(confirm(as_admin, asking))
    run_jobs()
    assert (tone, passes_from(surface), len(before - open_ids())) == ("good", 0.5, 4)
    assert "passes scores from 0.5 again" in text
    assert Event.objects.latest("pk").summary.endswith("from 0.8 to 0.5")


def test_rolling_back_to_a_lower_threshold_is_guarded(surface, admin, as_admin):
    applied = thresholds.apply(surface, admin, 0.8, 0.2)
    make_surface("checkout", mode="enforce")
    with pytest.raises(RefusedError, match="not ready to enforce on checkout"):
        thresholds.roll_back(surface, admin, applied.pk)
    refused = as_admin.post(address_of(applied), AGAIN, follow=True)
    [(tone, text)] = said(refused)
    assert (tone, passes_from(surface)) == ("bad", 0.8)
    assert "holds answers on checkout" in text
    assert 'name="override_reason"' in refused.text

    confirm(as_admin, as_admin.post(address_of(applied), {"override_reason": "Too many holds."}))
    assert passes_from(surface) == 0.5
    assert Event.objects.filter(summary__endswith="Reason: Too many holds.").count() == 1


def test_rolling_back_to_a_higher_threshold_needs_no_reason(surface, admin):
    applied = thresholds.apply(surface, admin, 0.3, 0.2)
    make_surface("checkout", mode="enforce")
    thresholds.roll_back(surface, admin, applied.pk)
    assert passes_from(surface) == 0.5
