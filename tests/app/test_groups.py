"""The counts on the queue page."""

from datetime import timedelta

import pytest
from django.utils import timezone

from reviewqueue.actions import holds
from reviewqueue.queries.filters import EntryFilter
from reviewqueue.queries.groups import groups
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
    [group] = groups(reviewer, EntryFilter())
    assert (group.open, group.held, group.recent, group.earlier) == (4, 1, 3, 2)
    assert group.oldest == entries[20].given_at


def test_dates_narrow_the_counts_and_leave_the_trend(entries, reviewer):
    today = timezone.localdate()
    [group] = groups(reviewer, EntryFilter(since=today - timedelta(days=5)))
    assert (group.open, group.held, group.recent, group.earlier) == (2, 0, 3, 2)
    assert group.oldest == entries[3].given_at
    assert groups(reviewer, EntryFilter(since=today + timedelta(days=1))) == []
