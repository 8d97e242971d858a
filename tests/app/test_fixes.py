"""When a fixed cause has come back, and when it only looks so."""

from datetime import UTC, datetime, timedelta

import pytest
from django.utils import timezone

from reviewqueue.actions import causes
from reviewqueue.actions.causes import FixDetails
from tests.making import answer, escalate, failure, fresh, queued


def at(hour, minute):
    return datetime(2026, 12, 23, hour, minute, tzinfo=UTC)


def cut(given_at, **fields):
    created_at = given_at and given_at.isoformat()
    return failure(reason="span_not_in_prompt", provenance="fail", created_at=created_at, **fields)


def fixed_at_12_04(owner, clock, record, **fix):
    cause = escalate(queued(record)[0], owner).cause
    clock.time = at(12, 4)
    causes.mark_fixed(cause, owner, FixDetails(**fix))
    clock.time = at(12, 55)
    return cause


def test_a_late_import_of_an_old_answer_is_no_regression_and_a_new_answer_is(owner, clock):
    cause = fixed_at_12_04(owner, clock, cut(at(8, 0)))
    [late] = queued(cut(at(8, 48)))
    assert (fresh(cause).state, late.cause) == ("fixed", cause)
    queued(cut(at(12, 30)))
    assert fresh(cause).state == "regressed"


def test_a_record_with_no_date_never_regresses_a_cause(client, owner, clock):
    cause = fixed_at_12_04(owner, clock, cut(at(8, 0)))
    queued(cut(None))
    client.force_login(owner)
    assert "1 more arrived with no date" in client.get(cause.get_absolute_url()).text
    assert fresh(cause).state == "fixed"


@pytest.mark.parametrize(
    ("old", "fix", "seen", "state"),
    [
        ("v9", "v10", "v9", "fixed"),
        ("v9", "v10", "v2", "fixed"),
        ("v9", "v10", "v10", "regressed"),
        ("v9", "v10", "v11", "regressed"),
        ("f3a9", "07bc", "f3a9", "fixed"),
        ("f3a9", "07bc", "d41e", "regressed"),
    ],
)
def test_only_the_fixed_version_and_later_ones_count(owner, clock, old, fix, seen, state):
    cause = fixed_at_12_04(owner, clock, cut(at(8, 0), assembly_version=old), version=fix)
    queued(cut(at(12, 30), assembly_version=seen))
    assert fresh(cause).state == state


def test_a_partial_fix_regresses_only_above_its_weekly_limit(owner, clock):
    cause = fixed_at_12_04(owner, clock, failure(), weekly_limit=2)
    for state in ("fixed", "fixed", "regressed"):
        queued(failure(created_at=at(12, 30).isoformat()))
        assert fresh(cause).state == state


def test_a_rate_regresses_it_only_when_it_is_clearly_above_the_limit(owner, clock):
    def answers(count, days):
        text = f"Refunds are paid within {days} days [1]."
        return [answer(text, created_at=at(12, 30).isoformat()) for _ in range(count)]

    first = answer("Refunds are paid within 45 days [1].")
    cause = fixed_at_12_04(owner, clock, first, rate_limit=0.1)
    queued(*answers(26, 30), *answers(4, 45))
    assert fresh(cause).state == "fixed"
    queued(*answers(10, 45))
    assert fresh(cause).state == "regressed"


def test_with_only_failures_imported_the_page_gives_counts_and_no_rate(client, owner, clock):
    cause = fixed_at_12_04(owner, clock, cut(timezone.now() - timedelta(days=2)))
    client.force_login(owner)
    page = client.get(cause.get_absolute_url())
    assert page.context["about"].effect.before.failures == 1
    assert "Rate not measured" in page.text
    assert "0%" not in page.context["summary"]
