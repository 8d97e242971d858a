"""Fitting, applying, rolling back, judging again, and the guard on enforcing."""

import random
import re

import pytest
from django.core.exceptions import PermissionDenied

from reviewqueue.actions import surfaces, thresholds
from reviewqueue.errors import ConflictError, RefusedError
from reviewqueue.models import Decision, Entry, Event, JudgeVersion, Surface, Verdict
from reviewqueue.models.calibration import AppliedThreshold
from reviewqueue.queries.judge_error import version_in_use
from tests.app.confirming import confirm
from tests.calibration.scoring import NAME, measured
from tests.making import accept, answer, failure, fresh, make_surface, queued, repair, run_jobs

PAGE = "/calibration/threshold/?surface=shop"
APPLY = "/calibration/threshold/apply/?surface=shop"
POLICY = {"mode": "enforce", "judged_share": 100, "false_pass_limit": 30}


@pytest.fixture
def surface(db, shop):
    return make_surface()


@pytest.fixture
def as_admin(client, admin):
    client.force_login(admin)
    return client


def passes_from(surface):
    return version_in_use(surface).thresholds.yes


def open_scores(shop):
    still_open = Entry.objects.filter(state=Entry.State.OPEN).select_related("claim")
    return sorted(shop.scores[entry.claim.text] for entry in still_open)


def overrides():
    return [event.summary for event in Event.objects.all() if "Reason:" in event.summary]


@pytest.mark.slow
def test_the_whole_loop_with_a_judge_that_is_too_strict(shop, reviewer, as_admin):
    draw, target = random.Random(0), 0.25

    def week(citations):
        """Over half of the sound citations score under the judge's 0.5."""
        sound = (draw.random() < 0.6 for _ in range(citations))
        return [(max(0, draw.gauss(0.48 if it else 0.2, 0.08)), it) for it in sound]

    def sound_share_queued(citations, entries):
        return sum(shop.sound[it.claim.text] for it in entries) / sum(it for _, it in citations)

    first = week(240)
    entries = queued(*(shop.answer(*first[at : at + 4]) for at in range(0, len(first), 4)))
    for entry in entries[:30]:
        (accept if shop.sound[entry.claim.text] else repair)(entry, reviewer)
    assert "Fitting needs blind labels" in as_admin.get(f"{PAGE}&target=25").text

    shop.audit(reviewer, most=180)
    assert "Shorten the queue" in as_admin.get("/calibration/").text
    preview = as_admin.get(f"{PAGE}&target=25")
    fit = preview.context["fit"]
    [(_, judged, unseen, before, after)] = fit.previews
    assert (judged, before.failures) == (240, len(entries))
    assert fit.fitted_on + unseen <= len(measured().labels)
    assert after.failures < before.failures

    form = dict(re.findall(r'type="hidden" name="(yes|target)" value="(.*?)"', preview.text))
    assert "Applied." in as_admin.post(APPLY, form | {"judge_again": "on"}, follow=True).text
    run_jobs()
    waiting = Entry.objects.filter(state="open").exclude(citation__samples__supported=False)
    assert fit.queues[0].open_after == Entry.objects.filter(state="open").count()
    assert max(shop.scores[entry.claim.text] for entry in waiting) < fit.thresholds.yes < 0.5
    assert measured().estimate.false_pass.value <= target

    second = week(240)
    later = shop.log(second)
    assert sound_share_queued(second, later) < sound_share_queued(first, entries) / 3
    caught = sum(not shop.sound[entry.claim.text] for entry in later)
    assert 1 - caught / sum(not sound for _, sound in second) <= target


def test_judging_again_moves_open_entries_and_leaves_decided_ones(shop, surface, admin, reviewer):
    accepted, repaired, *_ = shop.log([(s, True) for s in (0.2, 0.45, 0.4, 0.25, 0.6, 0.9)])
    accept(accepted, reviewer)
    repair(repaired, reviewer)
    [outside] = queued(failure())

    def decided():
        pair = Entry.objects.filter(pk__in=[accepted.pk, repaired.pk, outside.pk]).order_by("pk")
        verdicts = Verdict.objects.filter(citation__in=pair.values("citation"))
        return list(pair.values()), list(Decision.objects.values()), verdicts.count()

    shop.scores[outside.claim.text] = 1
    before, asked = decided(), len(shop.asked)
    thresholds.apply(surface, admin, 0.3, 0.2)
    run_jobs()
    assert open_scores(shop) == [0.25, 1]
    thresholds.apply(surface, admin, 0.7, 0.1)
    run_jobs()
    assert open_scores(shop) == [0.25, 0.4, 0.6, 1]
    assert decided() == before
    assert len(shop.asked) == asked  # The stored scores were enough.


def test_rolling_back_goes_one_threshold_back_at_a_time(shop, surface, admin, as_admin):
    shop.log([(0.4, True), (0.25, True)])
    first = thresholds.apply(surface, admin, 0.3, 0.2)
    second = thresholds.apply(surface, admin, 0.2, 0.3)
    run_jobs()
    assert (open_scores(shop), JudgeVersion.objects.count()) == ([], 3)
    url = f"/calibration/threshold/{second.pk}/roll-back/?surface=shop"
    assert "Rolled back" in confirm(as_admin, as_admin.post(url, {"judge_again": "on"})).text
    assert as_admin.post(url).status_code == 409
    run_jobs()
    assert (passes_from(surface), open_scores(shop)) == (0.3, [0.25])
    thresholds.roll_back(surface, admin, first.pk)
    run_jobs()
    assert (passes_from(surface), open_scores(shop)) == (0.5, [0.25, 0.4])


def test_a_threshold_can_be_for_new_answers_only(shop, surface, admin):
    shop.log([(0.4, True)])
    thresholds.apply(surface, admin, 0.3, 0.2, judge_again=False)
    assert shop.log([(0.41, True)]) == []
    assert open_scores(shop) == [0.4]


def test_a_threshold_is_refused_with_its_cause(surface, admin, owner, as_admin, judge):
    make_surface(judge=NAME)
    surface = fresh(surface)
    with pytest.raises(PermissionDenied):
        thresholds.apply(surface, owner, 0.3, 0.2)
    with pytest.raises(ConflictError, match="already"):
        thresholds.apply(surface, admin, 0.5, 0.2)
    assert "no fitted threshold" in as_admin.post(APPLY, {"yes": "nan", "target": 0.2}).text
    with pytest.raises(RefusedError, match="gives no score"):
        thresholds.apply(make_surface("chat"), admin, 0.3, 0.2)
    assert not AppliedThreshold.objects.exists()


def test_audits_carry_over_to_a_new_threshold_by_their_chance(shop, surface, admin, reviewer):
    shop.log([(0.9, True)] * 54 + [(0.3, False)] * 6)
    samples = shop.audit(reviewer, most=20)
    assert sum(sample.supported for sample in samples) / 20 < 0.85
    thresholds.apply(surface, admin, 0.2, 0.2, judge_again=False)  # Now it passes everything.
    assert measured().estimate.support.value == pytest.approx(0.9)


def test_a_new_judge_is_measured_on_the_old_audits(shop, surface, admin, reviewer, judge, as_admin):
    make_surface(judge=NAME)
    [entry] = shop.log([(0.9, True), (0.8, True), (0.05, False)])
    repair(entry, reviewer)
    shop.audit(reviewer)
    surfaces.set_policy("shop", admin, {"judge": "openai:scripted"})
    assert "3 blind labels will count once" in as_admin.get("/calibration/").text
    as_admin.post("/calibration/carry-over/?surface=shop")
    run_jobs()
    assert (measured().judged, measured().estimate.false_pass.value) == (0, 1)
    as_admin.post("/calibration/judge-stored/?surface=shop")
    run_jobs()
    assert (measured().judged, fresh(entry).state, len(judge.requests)) == (3, "repaired", 3)
    old = JudgeVersion.objects.get(name=NAME)
    page = as_admin.get(f"/calibration/?version={old.pk}")
    assert page.context["measured"].estimate.false_pass.value == 0
    assert "not in use now" in page.text


@pytest.mark.slow
def test_enforcing_needs_100_blind_labels_and_a_bound_under_the_limit(shop, admin, reviewer):
    def enforce(**more):
        return surfaces.set_policy("shop", admin, {"mode": "enforce", **more})

    queued(*map(shop.answer, [(0.9, True)] * 50 + [(0.8, False)] * 2 + [(0.3, False)] * 48))
    shop.audit(reviewer, most=99)
    with pytest.raises(RefusedError, match="it has 99 of the 100 blind labels needed"):
        enforce()
    shop.audit(reviewer)
    rate = measured().estimate.false_pass
    assert rate.value < 0.1 < rate.high
    with pytest.raises(RefusedError, match=r"may be as high as .*, and the limit is 10%"):
        enforce(false_pass_limit=0.1)
    assert not Surface.objects.get().enforces
    surface = enforce()
    assert (surface.enforces, overrides()) == (True, [])

    with pytest.raises(RefusedError, match="limit is 10%"):
        enforce(false_pass_limit=0.1)
    with pytest.raises(RefusedError, match="it has 0 of the 100"):
        enforce(judge="local:another")
    with pytest.raises(RefusedError, match="may be as high as 100"):
        thresholds.apply(surface, admin, 0.2, 0.5)
    assert thresholds.apply(surface, admin, 0.4, 0.2).yes == passes_from(surface) == 0.4


def test_an_admin_overrides_the_guard_with_a_recorded_reason(surface, as_admin):
    url = f"/settings/surfaces/{surface.pk}/"
    for blank in ("", "  "):
        page = as_admin.post(url, POLICY | {"override_reason": blank})
        assert "give a reason to enforce anyway" in page.text
    assert not fresh(surface).enforces
    as_admin.post(url, POLICY | {"override_reason": "A pilot on staff only."})
    assert fresh(surface).enforces
    [recorded] = overrides()
    assert recorded.endswith("0 of the 100 blind labels needed. Reason: A pilot on staff only.")
    assert "Reconsider enforcing" in as_admin.get("/calibration/").text
    assert as_admin.post(url, POLICY | {"high_stakes": "on"}).status_code == 302


def test_lowering_the_threshold_of_an_enforcing_judge_is_guarded(surface, as_admin):
    make_surface("checkout", mode="enforce")
    form = {"yes": 0.3, "target": 0.2}
    assert "not ready to enforce on checkout" in as_admin.post(APPLY, form, follow=True).text
    assert passes_from(surface) == 0.5
    as_admin.post(APPLY, form | {"override_reason": "Too many holds."})
    assert (passes_from(surface), len(overrides())) == (0.3, 1)


def test_no_reason_lets_a_surface_enforce_without_a_judge(admin):
    queued(answer())
    with pytest.raises(RefusedError, match="Enforcing needs a judge"):
        surfaces.set_policy("shop", admin, {"mode": "enforce"}, "We are sure.")


def test_the_policy_form_takes_percentages(surface, as_admin):
    url = f"/settings/surfaces/{surface.pk}/"
    as_admin.post(url, {"mode": "review", "judged_share": 7, "false_pass_limit": 12.5})
    assert (fresh(surface).judged_share, fresh(surface).false_pass_limit) == (0.07, 0.125)
    assert 'name="judged_share" value="7"' in as_admin.get(url).text
    assert as_admin.post(url, {"mode": "review", "judged_share": 101}).context["form"].errors
