import pytest

from reviewqueue.actions import judges, judging, surfaces
from reviewqueue.models import Answer, Entry, Job, Judgement, JudgeState
from reviewqueue.queries.standing import standing_of
from tests.judges.endpoint import BAD_KEY, OUTAGE, SPENT_QUOTA, rate_limit
from tests.making import (
    REFUNDS,
    SHIPPING,
    WARRANTY,
    accept,
    answer,
    fresh,
    make_surface,
    queued,
    run_jobs,
    send,
)

pytestmark = pytest.mark.django_db


def supports():
    return [cited.support for one in Answer.objects.order_by("pk") for cited in standing_of(one.pk)]


def yes_if(*words):
    return lambda pair: "yes" if all(word in pair.passage for word in words) else "no"


@pytest.mark.parametrize(
    ("reply", "reasons"),
    [
        ("yes", []),
        ("partial", ["partial_support"]),
        ("no", ["no_support"]),
        ("Hm", ["judge_error"]),
    ],
)
def test_each_verdict_gives_its_reason(judge, reply, reasons):
    judge.script = [reply]
    assert [entry.reason for entry in queued(answer())] == reasons


def test_intake_calls_no_judge_and_queues_the_deterministic_failures_at_once(judge):
    send(answer("Refunds take 45 days [1]. Shipping is free [2]. It is red [7]."))
    assert [entry.reason for entry in Entry.objects.order_by("pk")] == [
        "number_mismatch",
        "fabricated_source",
    ]
    assert (judge.requests, supports()) == ([], ["pending", "pending", "skipped"])


def test_a_missing_number_stays_the_reason_with_the_judges_verdict_beside_it(judge):
    [entry] = queued(answer("Refunds take 45 days [1]."))
    assert (entry.reason, entry.state, supports()) == ("number_mismatch", "open", ["yes"])


def test_one_marker_on_a_true_and_on_a_false_sentence_gets_two_verdicts(judge):
    judge.script = lambda pair: "no" if "cash" in pair.claim else "yes"
    [entry] = queued(answer("Refunds are paid [1]. Refunds are in cash [1]."))
    assert (entry.excerpt, supports()) == ("Refunds are in cash.", ["yes", "no"])


def test_the_same_pair_is_judged_once_per_version(judge, monkeypatch):
    queued(answer(), answer(surface="other"))
    assert len(judge.requests) == 1
    monkeypatch.setenv("REVIEWQUEUE_JUDGE", "anthropic:other")
    queued(answer())
    assert len(judge.requests) == 2
    stored = Judgement.objects.latest("pk")
    assert (stored.version.model, stored.reply.text) == ("other", "yes")
    assert REFUNDS in stored.sent.text


def test_a_refusal_with_no_citation_opens_nothing_even_on_a_high_stakes_surface(judge):
    make_surface(high_stakes=True)
    assert queued(answer("I don't know.")) == []


@pytest.mark.parametrize(
    ("policy", "count"), [({}, 0), ({"queue_uncited": True}, 1), ({"high_stakes": True}, 1)]
)
def test_uncited_claims_are_queued_only_where_the_surface_asks(policy, count):
    make_surface(**policy)
    assert len(queued(answer("The company was founded in Lyon in 1998."))) == count


def test_a_shadow_surface_logs_verdicts_and_queues_nothing(judge):
    judge.script = ["no"]
    make_surface(mode="shadow")
    assert queued(answer("Refunds are in cash [1]. It is red [7].")) == []
    assert supports() == ["no", "skipped"]


def test_sampling_goes_by_the_request_id_and_keeps_its_probability(judge):
    for name in ("one", "two"):
        make_surface(name, judged_share=0.25)
        send(*(answer(request_id=f"r{n}", surface=name) for n in range(120)))
    drawn = Answer.objects.filter(sampled=True)
    assert 2 * 15 < drawn.count() == Job.objects.count() < 2 * 45
    assert drawn.values("request_id").distinct().count() * 2 == drawn.count()
    assert set(Answer.objects.values_list("judging_probability", flat=True)) == {0.25}


@pytest.mark.parametrize("policy", [{"high_stakes": True}, {"mode": "enforce"}])
def test_some_surfaces_judge_everything(judge, policy):
    make_surface(judged_share=0, **policy)
    queued(answer())
    assert supports() == ["yes"]


@pytest.mark.parametrize(("mode", "reasons"), [("review", []), ("enforce", ["unverifiable"])])
def test_an_enforcing_surface_queues_what_it_can_neither_pass_nor_fail(judge, mode, reasons):
    make_surface(mode=mode)
    assert [entry.reason for entry in queued(answer(prompt=None))] == reasons


@pytest.mark.parametrize(("wanted", "flags"), [(True, [True, True]), (False, [])])
def test_passages_that_support_a_claim_together_are_flagged_or_left_out(judge, wanted, flags):
    judge.script = yes_if(REFUNDS, SHIPPING)
    make_surface(queue_supported_together=wanted)
    entries = queued(answer("Refunds are paid and orders ship free [1][2]."))
    assert [entry.supported_together for entry in entries] == flags
    assert supports() == ["no", "no"]


def test_judging_again_moves_or_supersedes_an_open_entry(judge, reviewer):
    judge.script = ["Hm"]
    moved, cleared = queued(answer("Refunds are in cash [1]."), answer())
    judge.script = lambda pair: "partial" if "cash" in pair.claim else "yes"
    for entry in (moved, cleared):
        judging.judge_again(entry, reviewer)
    run_jobs()
    assert (fresh(moved).reason, fresh(moved).state) == ("partial_support", "open")
    assert (fresh(cleared).state, cleared.decisions.count()) == ("superseded", 0)
    assert [v.result for v in cleared.citation.verdicts.filter(gate="support").order_by("pk")] == [
        "error",
        "yes",
    ]


def test_a_later_verdict_leaves_a_decided_entry_alone(judge, reviewer):
    judge.script = ["no"]
    send(answer("Refunds take 45 days [1]."))
    accept(Entry.objects.get(), reviewer)
    run_jobs()
    assert Entry.objects.get().state == "accepted"


class TestWhenTheJudgeIsAway:
    @pytest.mark.parametrize(
        ("trouble", "status"),
        [
            (OUTAGE, "unavailable"),
            (rate_limit(600), "unavailable"),
            (BAD_KEY, "paused"),
            (SPENT_QUOTA, "paused"),
        ],
    )
    def test_verdicts_stay_pending_and_nothing_floods_the_queue(
        self, judge, client, admin, trouble, status
    ):
        judge.script = [trouble]
        assert (
            queued(*(answer(f"Refunds are {word} [1].") for word in ("quick", "slow", "paid")))
            == []
        )
        assert (supports(), JudgeState.objects.get().status) == (["pending"] * 3, status)
        assert len({pair.claim for pair in judge.pairs if pair}) == 1
        client.force_login(admin)
        assert f"openai:scripted is {status}" in client.get("/queue/").text
        assert judge.key not in client.get("/settings/").text

        judge.script = ["yes"]
        client.post("/settings/judges/test/", {"name": "openai:scripted"})
        run_jobs()
        assert (supports(), JudgeState.objects.get().status) == (["yes"] * 3, "working")
        assert "The library is open all night." in client.get("/settings/").text

    def test_with_no_judge_pages_say_how_to_add_one_and_it_catches_up(
        self, judge, monkeypatch, client, admin
    ):
        monkeypatch.setenv("REVIEWQUEUE_JUDGE", "none")
        queued(answer(), answer(surface="other"))
        client.force_login(admin)
        assert "REVIEWQUEUE_JUDGE" in client.get("/queue/").text
        surfaces.set_policy("shop", admin, {"judge": "openai:own"})
        run_jobs()
        assert supports() == ["yes", "pending"]
        monkeypatch.setenv("REVIEWQUEUE_JUDGE", "openai:scripted")
        judges.resume_all()
        run_jobs()
        assert supports() == ["yes", "yes"]


def test_a_judge_that_is_the_answers_own_model_draws_a_warning(judge, client, admin):
    client.force_login(admin)
    send(answer(model="another"))
    assert "pass their own work" not in client.get("/settings/").text
    send(answer(model="scripted"))
    assert "pass their own work" in client.get("/settings/").text


class TestSuspects:
    CLAIM = "The motor is covered [1]."

    def test_another_chunk_that_supports_it_suggests_ranking(self, judge):
        judge.script = yes_if(WARRANTY)
        [entry] = queued(answer(self.CLAIM, (REFUNDS, SHIPPING, WARRANTY)))
        assert (entry.suspect, entry.suspect_detail) == ("ranking", "kb-3 supports it.")
        assert entry.citation.resolved_id == "kb-1"

    def test_a_neighbour_that_completes_it_suggests_chunking(self, judge):
        judge.script = yes_if(WARRANTY)
        halves = WARRANTY.split(" for ten ")
        chunks = [
            {"text": text, "source_id": "terms", "position": position}
            for position, text in enumerate([f"{halves[0]} for", f"ten {halves[1]}"])
        ]
        [entry] = queued(answer(self.CLAIM, chunks))
        assert entry.suspect == "chunking"

    def test_with_nothing_better_it_is_generation_and_the_calls_are_capped(self, judge, settings):
        judge.script = ["no"]
        [entry] = queued(answer(self.CLAIM, [f"Shelf {name} is full." for name in "ABCDEFGHIJ"]))
        assert (entry.suspect, len(judge.requests)) == ("generation", 1 + settings.SUSPECT_CALLS)

    def test_a_cut_chunk_suggests_truncation_with_no_judge(self):
        [entry] = queued(answer(prompt=f"[1] {REFUNDS[:40]}"))
        assert (entry.reason, entry.suspect) == ("span_not_in_prompt", "truncation")
