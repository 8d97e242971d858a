"""The warning and the end-to-end interval, in simulated weeks where answers fail as a whole."""

import random

import pytest

from judges.statistics.clustered import Sums, add_up, clustered
from judges.statistics.trends import Crossed, both, change, has_gone_soft


def week(rng, answers, caught=1.0, repaired=0.6):
    """Per answer: citations, provenance passes, support passes, decisions and repairs."""
    rows = []
    for _ in range(answers):
        count, is_bad = rng.randint(1, 8), rng.random() < 0.2
        seen = sum(rng.random() > (0.4 if is_bad else 0.01) for _ in range(count))
        passed = sum(rng.random() > caught * (0.7 if is_bad else 0.05) for _ in range(seen))
        decided = count - passed
        rows.append((count, seen, passed, decided, decided * (rng.random() < repaired)))
    return rows


def rates(rows):
    crossed = Crossed()
    for count, seen, passed, *_ in rows:
        crossed = crossed.plus(Crossed(seen * passed, seen * seen, count * passed, count * seen))
    provenance, support, repairs = (
        add_up(Sums.of(row[hits], row[total]) for row in rows)
        for hits, total in ((1, 0), (2, 1), (4, 3))
    )
    return both(provenance, support, crossed), clustered(repairs)


def share_warned(answers, runs, **last_week):
    rng = random.Random(answers)
    warned = 0
    for _ in range(runs):
        before, after = rates(week(rng, 4 * answers)), rates(week(rng, answers, **last_week))
        warned += has_gone_soft(*map(change, before, after))
    return warned / runs


@pytest.mark.parametrize("answers", [20, 150])
@pytest.mark.slow
def test_steady_weeks_seldom_warn(answers):
    assert share_warned(answers, runs=300) <= 0.05


@pytest.mark.slow
def test_a_soft_judge_warns_and_a_better_pipeline_does_not():
    assert share_warned(400, runs=40, caught=0.3, repaired=0.3) >= 0.9
    assert share_warned(400, runs=40, caught=0.3) <= 0.05


def test_the_end_to_end_interval_covers_the_truth():
    rng, truth = random.Random(0), 0.2 * 0.6 * 0.3 + 0.8 * 0.99 * 0.95
    found = [rates(week(rng, 60))[0] for _ in range(600)]
    assert sum(rate.low <= truth <= rate.high for rate in found) / len(found) >= 0.93
