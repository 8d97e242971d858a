import random
from collections import Counter
from statistics import NormalDist, fmean
from typing import NamedTuple

import pytest

from citations.verdicts import USABLE_SUPPORT, Support
from judges import verdict_for
from judges.base import Thresholds
from judges.statistics.comparison import Tried, auc, kappa, scorecard
from judges.statistics.fitting import TooFewLabelsError, fit_threshold
from judges.statistics.intervals import wilson
from judges.statistics.judge_error import Label, Traffic, estimate
from judges.statistics.planning import DRAW_SHARES, audits_needed, labels_for

YES, PARTIAL, NO = USABLE_SUPPORT
WORKED = Traffic({YES: 9_000, NO: 1_000}, 10_000)


def labels(verdict, supported, of, blind=True):
    return [Label(verdict, n < supported, (verdict, blind, n), blind) for n in range(of)]


def test_the_worked_example_is_weighted_by_verdict():
    given = labels(YES, 95, of=100) + labels(NO, 100, of=400)
    found = estimate(WORKED, given)
    assert found.support.value == pytest.approx(0.88)
    assert found.false_pass.value == pytest.approx(0.375)
    assert found.false_fail.value == pytest.approx(0.025 / 0.88)
    assert not found.provisional
    pooled = scorecard([Tried(YES if it.supported else NO, it.verdict) for it in given])
    assert pooled.false_pass_rate.value == pytest.approx(0.016, abs=0.0005)


def test_wilson_for_42_of_50():
    assert wilson(42, 50) == pytest.approx((0.84, 0.715, 0.917, 50), abs=0.0005)
    assert wilson(0, 0) is None


def test_a_rate_near_015_needs_49_labels():
    assert labels_for(0.15, margin=0.10) == 49


def test_at_a_90_percent_pass_rate_it_takes_about_400_audited_passes():
    needed = audits_needed(estimate(WORKED, []))
    assert 300 <= needed * DRAW_SHARES[YES] / (DRAW_SHARES[YES] + DRAW_SHARES[NO]) <= 500


def test_fewer_audits_are_needed_as_they_come_in():
    needed = [
        audits_needed(estimate(WORKED, labels(YES, 59 * n, 60 * n) + labels(NO, 3 * n, 20 * n)))
        for n in (1, 4, 10)
    ]
    assert needed[0] > needed[1] > needed[2] == 0


@pytest.mark.parametrize(
    "given",
    [
        [],
        labels(NO, 100, of=400),
        labels(YES, 95, of=100),
        labels(NO, 100, of=400) + labels(YES, 50, of=50, blind=False),
    ],
    ids=["no labels", "only failures", "only passes", "decisions on passes"],
)
def test_without_audits_on_both_sides_nothing_is_measured(given):
    found = estimate(WORKED, given)
    assert (found.false_pass, found.false_fail, found.support) == (None, None, None)


def test_decisions_stand_in_for_audits_of_failures_until_there_are_some():
    decided = labels(YES, 95, of=100) + labels(NO, 100, of=400, blind=False)
    before, after = estimate(WORKED, decided), estimate(WORKED, decided + labels(NO, 5, of=10))
    assert (before.provisional, before.support.value) == (True, pytest.approx(0.88))
    assert (after.provisional, after.support.value) == (False, pytest.approx(0.905))


def test_finding_no_false_pass_does_not_show_that_there_is_none():
    rate = estimate(WORKED, labels(YES, 30, of=30) + labels(NO, 2, of=20)).false_pass
    assert (rate.value, rate.low) == (0, 0)
    assert rate.high > 0.5


def test_labels_from_one_answer_tell_less():
    apart = labels(YES, 90, of=100) + labels(NO, 10, of=50)
    together = [it._replace(answer=(it.verdict, it.answer[2] // 10)) for it in apart]
    assert estimate(WORKED, together).false_pass.high > estimate(WORKED, apart).false_pass.high


class World(NamedTuple):
    support: float
    false_pass: float
    false_fail: float
    answers: int
    audits: int


def simulate(world, draw):
    """An answer's citations share their chance of being sound, and of fooling the judge."""

    def around(mean):
        return draw.betavariate(1.5 * mean, 1.5 * (1 - mean))  # They correlate at 0.4.

    by_verdict, crowding = {verdict: [] for verdict in USABLE_SUPPORT}, 0
    for answer in range(world.answers):
        support, false_pass, false_fail = map(around, world[:3])
        size = draw.randint(1, 8)
        crowding += size**2
        for _ in range(size):
            sound = draw.random() < support
            passes = draw.random() < (1 - false_fail if sound else false_pass)
            verdict = YES if passes else PARTIAL if draw.random() < (0.7 if sound else 0.3) else NO
            by_verdict[verdict].append((verdict, sound, answer))
    counts = {verdict: len(found) for verdict, found in by_verdict.items()}
    audited = [
        Label(*one)
        for verdict, found in by_verdict.items()
        for one in draw.sample(found, min(len(found), round(world.audits * DRAW_SHARES[verdict])))
    ]
    return estimate(Traffic(counts, sum(counts.values()) ** 2 / crowding), audited)


@pytest.mark.parametrize(
    "world",
    [
        World(0.88, 0.375, 0.03, answers=150, audits=100),
        World(0.85, 0.15, 0.10, answers=150, audits=400),
        World(0.60, 0.20, 0.50, answers=40, audits=100),
    ],
    ids=["lenient", "fair", "strict, with few answers"],
)
@pytest.mark.slow
def test_intervals_cover_the_truth_when_failures_come_together(world):
    draw = random.Random(world.audits + world.answers)
    runs = [simulate(world, draw) for _ in range(600)]
    for name in ("support", "false_pass", "false_fail"):
        rates, truth = [getattr(run, name) for run in runs], getattr(world, name)
        assert sum(rate.low <= truth <= rate.high for rate in rates) / len(runs) >= 0.93, name
        values = NormalDist.from_samples(rate.value for rate in rates)
        assert values.mean == pytest.approx(truth, abs=0.03), name
        # An interval from 0 to 1 would cover too. An exact one is four deviations wide.
        assert fmean(rate.high - rate.low for rate in rates) < 6 * values.stdev, name


SOUND, UNSOUND = NormalDist(0.65, 0.15), NormalDist(0.3, 0.15)


def audited_scores(draw, audits):
    found = {verdict: [] for verdict in USABLE_SUPPORT}
    for answer in range(1_000):
        sound = draw.random() < 0.8
        score = draw.gauss((SOUND if sound else UNSOUND).mean, 0.15)
        verdict = verdict_for(score, Thresholds(0.7, 0.35))
        found[verdict].append(Label(verdict, sound, answer, score=score))
    given = [it for v, rows in found.items() for it in rows[: round(audits * DRAW_SHARES[v])]]
    return estimate(Traffic({v: len(rows) for v, rows in found.items()}, 1_000), given), given


@pytest.mark.slow
def test_a_fitted_threshold_keeps_to_its_target_without_being_needlessly_strict():
    draw = random.Random(0)
    rates = [1 - UNSOUND.cdf(fit_threshold(*audited_scores(draw, 300), 0.25)) for _ in range(200)]
    assert sum(rate <= 0.25 for rate in rates) / len(rates) >= 0.93
    assert sum(rates) / len(rates) > 0.08  # It started from 0.004.


def test_a_fit_says_how_many_labels_it_lacks():
    with pytest.raises(TooFewLabelsError, match="under 5% takes about 73 unsupported labels"):
        fit_threshold(*audited_scores(random.Random(0), 100), 0.05)


def test_a_scorecard_counts_partial_as_a_failure_and_errors_in_no_rate():
    table = {
        (YES, YES): 40,
        (YES, PARTIAL): 10,
        (PARTIAL, YES): 6,
        (PARTIAL, NO): 14,
        (NO, YES): 2,
        (NO, PARTIAL): 28,
        (NO, Support.ERROR): 7,
    }
    card = scorecard([Tried(*cell) for cell in Counter(table).elements()])
    assert (card.n, card.errors, card.auc) == (107, 7, None)
    assert (card.false_pass_rate, card.false_fail_rate) == (wilson(8, 50), wilson(10, 50))
    assert (card.passed_partial, card.passed_no) == (wilson(6, 20), wilson(2, 30))
    assert (card.failure_precision, card.failure_recall) == (wilson(42, 52), wilson(42, 50))
    assert (card.balanced_accuracy, card.kappa) == pytest.approx((0.82, 0.64))


def test_auc_is_the_share_of_pairs_in_the_right_order():
    draw = random.Random(0)
    scored = [(draw.randint(0, 9), draw.random() < 0.5) for _ in range(60)]
    wins = [(a > b) + (a == b) / 2 for a, x in scored if x for b, y in scored if not y]
    assert auc(scored) == pytest.approx(sum(wins) / len(wins))
    assert auc([(0.3, True), (0.9, True)]) is None


def test_kappa_discounts_agreement_by_chance():
    table = Counter({(1, 1): 20, (1, 0): 5, (0, 1): 10, (0, 0): 15})
    assert kappa(list(table.elements())) == pytest.approx(0.4)
    assert kappa([(1, 1)] * 9) is None
    assert kappa([]) is None
