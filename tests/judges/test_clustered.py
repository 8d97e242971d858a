import random

import pytest

from judges.statistics.clustered import Sums, add_up, clustered, effective_size
from judges.statistics.intervals import wilson


def test_nothing_counted_is_not_measured():
    assert clustered(Sums()) is None
    assert clustered(Sums.of(0, 0, times=9)) is None


def test_answers_with_one_citation_give_the_plain_interval():
    rate = clustered(Sums.of(1, 1, times=42) + Sums.of(0, 1, times=8))
    assert rate == pytest.approx(wilson(42, 50))


def test_answers_that_fail_as_a_whole_count_once_each():
    sums = Sums.of(10, 10, times=80) + Sums.of(0, 10, times=20)
    assert effective_size(sums) == pytest.approx(100)
    assert clustered(sums).n == 1000


@pytest.mark.parametrize("hits", [0, 6])
def test_no_variation_does_not_make_the_interval_vanish(hits):
    rate = clustered(Sums.of(hits, 6, weight=1 / 0.3, times=10))
    assert rate[:3] == pytest.approx(wilson(hits // 6 * 10, 10)[:3])


def test_a_sampled_answer_stands_for_those_left_out():
    rate = clustered(Sums.of(1, 1, times=10) + Sums.of(0, 1, weight=4, times=10))
    assert (rate.value, rate.n) == (0.2, 20)


@pytest.mark.parametrize("answers", [15, 120])
def test_the_interval_covers_where_the_plain_one_does_not(answers):
    draw = random.Random(answers)

    def answer():
        chance, n = draw.betavariate(0.8, 0.2), draw.randint(1, 12)
        return Sums.of(sum(draw.random() < chance for _ in range(n)), n)

    weeks = [add_up(answer() for _ in range(answers)) for _ in range(400)]

    def coverage(rates):
        return sum(rate.low <= 0.8 <= rate.high for rate in rates) / len(weeks)

    assert coverage(map(clustered, weeks)) >= 0.92
    assert coverage(wilson(round(week.hits), week.n) for week in weeks) < 0.8
