"""The counts on the queue page."""

from datetime import timedelta

import pytest
from django.core.cache import cache
from django.utils import timezone

from reviewqueue.actions import holds, setting_aside
from reviewqueue.queries import large_counts, queue
from reviewqueue.queries.filters import EntryFilter
from reviewqueue.queries.workload import workload
from tests.making import accept, failure, queued


@pytest.fixture
def entries(reviewer):
    """By age in days. Those of 2, 9 and 21 days are decided, and the oldest open one is held."""
    now, ages = timezone.now(), (1, 2, 3, 8, 9, 20, 21)
    made = queued(*(failure(created_at=(now - timedelta(days=age)).isoformat()) for age in ages))
    by_age = dict(zip(ages, made, strict=True))
    for age in (2, 9, 21):
        accept(by_age[age], reviewer)
    holds.take_next(reviewer, EntryFilter())
    return by_age


def test_the_trend_counts_decided_entries_too(entries, reviewer):
    [group] = queue.groups(reviewer, EntryFilter())
    assert (group.open, group.held, group.recent, group.earlier) == (4, 1, 3, 2)
    assert group.oldest == entries[20].given_at


def test_dates_narrow_the_counts_and_leave_the_trend(entries, reviewer):
    today = timezone.localdate()
    [group] = queue.groups(reviewer, EntryFilter(since=today - timedelta(days=5)))
    assert (group.open, group.held, group.recent, group.earlier) == (2, 0, 3, 2)
    assert group.oldest == entries[3].given_at
    assert queue.groups(reviewer, EntryFilter(since=today + timedelta(days=1))) == []


@pytest.fixture
def large(monkeypatch, reviewer):
    """A large group of 100, counted once, and a small one of 2. Two changes are a fiftieth."""
    monkeypatch.setattr(large_counts, "LARGE", 100)
    made = queued(*(failure(claim=f"Claim {n}.", reason="no_support") for n in range(100)))
    small = queued(*(failure(claim=f"Other {n}.", reason="odd") for n in range(3)))
    accept(small.pop(), reviewer)  # Ids go on from earlier tests, which would look like changes.
    assert shown(reviewer) == {"no_support": (100, True), "odd": (2, True)}
    yield made, small
    cache.clear()


def shown(user, **wanted):
    found = queue.groups(user, EntryFilter(**wanted), exact=False)
    return {group.about.code: (group.open, group.is_exact) for group in found}


def test_a_large_group_is_not_counted_again_until_it_may_have_drifted(large, reviewer, api):
    made, small = large
    accept(made[0], reviewer)
    accept(small[0], reviewer)
    assert shown(reviewer) == {"no_support": (100, False), "odd": (1, True)}
    assert api(reviewer).get("/queue").json()["open"] == 100
    accept(made[1], reviewer)
    assert shown(reviewer) == {"no_support": (98, True), "odd": (1, True)}


def test_the_page_says_which_counts_are_not_exact(large, reviewer, client):
    client.force_login(reviewer)
    assert "In the last day, 103" in client.get("/queue/").text
    page = client.get("/queue/").text
    assert "About 100 open" in page
    assert "about&nbsp;<strong>100</strong>" in page and "><strong>2</strong>" in page
    assert "In the day up to a few minutes ago, 103" in page


def test_setting_aside_shows_at_once(large, reviewer, owner):
    setting_aside.set_aside(EntryFilter(reason="no_support").entries(owner), owner, "")
    assert shown(reviewer) == {"odd": (2, True)}


def test_a_count_is_not_reused_for_other_surfaces_or_filters(large, reviewer):
    assert shown(reviewer, model="another") == {}
    assert workload(reviewer).arrived == 103
    reviewer.surface_ids = frozenset()
    assert shown(reviewer) == {}
    assert workload(reviewer).arrived == 0
