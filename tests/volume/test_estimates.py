"""What the report says of failures that nobody read."""

from datetime import timedelta
from random import Random

import pytest
from django.db import transaction

from reviewqueue.models import AnswerTally, Surface
from reviewqueue.queries.reports import weekly
from reviewqueue.queries.reports.weeks import Week
from tests.making import answer, send
from tests.volume.traffic import arrive, read

pytestmark = [pytest.mark.django_db, pytest.mark.usefixtures("first_ids")]


def this_week():
    return weekly.build(list(Surface.objects.all()), [Week.current()]).by_surface[0][0]


def test_reading_by_age_gives_no_estimate(api, reviewer):
    arrive(Random(0), 40, 0.3)
    read(reviewer, 20, "oldest")
    [week] = api(reviewer).get("/reports/weekly").json()
    assert (week["estimated_repair_rate"], week["order"]) == (None, "age")


@pytest.mark.slow
def test_the_estimate_holds_the_truth_where_the_repair_rate_does_not(api, reviewer, clock):
    """A 95% interval misses now and then, so one week in five may."""
    covered, caller = 0, api(reviewer)
    for seed in range(5):
        with transaction.atomic():
            real = arrive(Random(seed), 2_000, 0.3)
            read(reviewer, 50, "oldest")
            read(reviewer, 250, "priority")
            [week] = caller.get("/reports/weekly").json()
            transaction.set_rollback(True)
        estimate = week["estimated_repair_rate"]
        covered += estimate["low"] < real / 2_000 < estimate["high"]
        assert real / 2_000 < week["repair_rate"]["low"]
        assert estimate["value"] < week["repair_rate"]["low"]
    assert covered >= 4


def test_once_all_is_read_the_estimate_is_the_count(reviewer, clock):
    real = arrive(Random(0), 40, 0.3)
    read(reviewer, 40, "priority")
    assert this_week().estimate[:3] == (real / 40,) * 3


def test_a_reason_that_nobody_read_widens_the_interval_by_its_share(reviewer, clock):
    arrive(Random(0), 40, 0)
    arrive(Random(1), 60, 1, support="no")
    read(reviewer, 40, "priority", reason="partial_support")
    assert (this_week().estimate.low, this_week().estimate.high) == (0, 0.6)


def live_a_week(chance, reviewer, clock, order, real_share, passing):
    """Returns the week's line. `passing` is how many of its 100 logged answers pass both gates."""
    clock.time += timedelta(weeks=1)
    send(*(answer() for _ in range(100)))
    tallies = AnswerTally.objects.filter(given_at=clock.time)
    tallies.update(judged=1, verified_judged=1)
    passed = list(tallies.values_list("pk", flat=True)[:passing])
    tallies.filter(pk__in=passed).update(supported=1, verified_supported=1)
    arrive(chance, 3_000, real_share, created_at=clock.time.isoformat())
    read(reviewer, 300, order)
    return this_week()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("before", "after", "real_share", "warns"),
    [
        ("oldest", "priority", 0.5, False),
        ("priority", "oldest", 0.5, False),
        ("oldest", "priority", 0.1, True),
    ],
)
def test_the_order_neither_raises_nor_hides_the_warning(
    reviewer, clock, before, after, real_share, warns
):
    chance = Random(3)
    earlier = live_a_week(chance, reviewer, clock, before, 0.5, passing=50)
    line = live_a_week(chance, reviewer, clock, after, real_share, passing=90)
    assert line.order_changed and line.has_gone_soft == warns
    # By the plain repair rate, turning the order off would warn and a soft judge would not.
    plain_fell = line.figures.rate("repair_rate").high < earlier.figures.rate("repair_rate").low
    assert plain_fell == (after == "oldest")
