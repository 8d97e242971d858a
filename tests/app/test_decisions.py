import json

import pytest
from django.core.exceptions import PermissionDenied

from reviewqueue.actions import bulk, holds, surfaces
from reviewqueue.actions.exports import export
from reviewqueue.actions.undo import undo
from reviewqueue.choices import Choice, NewCause
from reviewqueue.errors import ConflictError, RefusedError
from reviewqueue.models import Answer, Cause, Decision, Entry, Outcome, Sample
from tests.making import (
    SHIPPING,
    accept,
    answer,
    escalate,
    failure,
    fresh,
    make_surface,
    queued,
    repair,
    run_jobs,
    send,
)

pytestmark = pytest.mark.django_db

DECIDERS = {"accepted": accept, "repaired": repair, "escalated": escalate}
THREE_CLAIMS = "Refunds come in cash [1]. Shipping is always free [1][2]. Returns are easy [2]."


def repaired_answers():
    return [json.loads(line) for line in b"".join(export("repairs", "jsonl", None)).splitlines()]


def states(entries):
    return [fresh(entry).state for entry in entries]


@pytest.mark.parametrize("state", DECIDERS)
def test_a_second_user_sees_lists_and_counts_agree_after_each_decision_and_its_undo(
    state, reviewer, manager, api
):
    entry, _ = queued(failure(), failure())

    def seen():
        lists = (
            api(manager).get("/entries", status=one).json()["items"] for one in ("open", state)
        )
        return api(manager).get("/queue").json()["open"], *map(len, lists)

    decision = DECIDERS[state](entry, reviewer)
    assert seen() == (1, 1, 1)
    undo(decision, reviewer)
    assert seen() == (2, 2, 0)


@pytest.mark.parametrize("decide", DECIDERS.values())
def test_a_double_submit_decides_once_and_another_reviewer_is_told_who(decide, reviewer, owner):
    [entry] = queued(failure())
    assert decide(entry, reviewer) == decide(entry, reviewer) == Decision.objects.get()
    with pytest.raises(ConflictError, match="by reviewer"):
        accept(entry, owner)
    assert Cause.objects.count() <= 1


def test_a_second_different_decision_by_the_same_reviewer_is_refused(reviewer):
    [entry] = queued(failure())
    repair(entry, reviewer, "narrow", claim="Refunds are paid.")
    with pytest.raises(ConflictError):
        repair(entry, reviewer, "narrow", claim="Refunds exist.")


def test_an_accept_is_a_sample_for_the_check_that_failed(reviewer):
    [entry] = queued(failure(reason="number_mismatch"))
    decision = accept(entry, reviewer)
    sample = Sample.objects.get()
    assert (sample.supported, sample.gate, sample.labeller) == (True, "numbers", reviewer)
    undo(decision, reviewer)
    assert not Sample.objects.exists()
    assert [one.outcome for one in entry.decisions.order_by("pk")] == ["accept", "undo"]


def test_only_the_repair_of_a_judges_failure_is_an_unsupported_sample(reviewer):
    for entry in queued(failure(), failure(reason="quote_mismatch"), failure(support="error")):
        repair(entry, reviewer)
    assert list(Sample.objects.values_list("supported", "decision__reason")) == [
        (False, "partial_support")
    ]


def test_an_escalation_joins_a_cause_that_the_reasons_owner_owns(reviewer, admin, owner):
    first, second, other = queued(failure(), failure(), failure(support="no"))
    surfaces.set_reason_owners({"partial_support": owner}, admin)
    cause = escalate(first, reviewer).cause
    assert escalate(second, reviewer, cause).cause == cause
    assert (cause.owner, cause.state, cause.entries.count()) == (owner, "open", 2)
    assert escalate(other, reviewer, "Another cause").cause.owner == admin


def test_an_escalated_entry_can_be_repaired_and_each_step_undone(reviewer):
    [entry] = queued(failure())
    escalation = escalate(entry, reviewer)
    undo(repair(entry, reviewer), reviewer)
    assert (fresh(entry).state, fresh(entry).cause) == ("escalated", escalation.cause)
    second_repair = repair(entry, reviewer)
    undo(escalation, reviewer)
    assert (fresh(entry).state, fresh(entry).cause) == ("repaired", None)
    undo(second_repair, reviewer)
    assert fresh(entry).state == "open"


def test_a_repair_may_name_a_cause_and_is_one_decision(reviewer):
    [entry] = queued(failure())
    repair(entry, reviewer, cause=NewCause("Tables lose their headers", "parsing"))
    assert (fresh(entry).state, fresh(entry).cause.kind) == ("repaired", "parsing")
    assert Decision.objects.count() == 1


def test_only_an_owner_or_admin_undoes_anothers_decision_and_only_once(reviewer, owner, admin):
    [entry] = queued(failure())
    decision = accept(entry, admin)
    with pytest.raises(PermissionDenied):
        undo(decision, reviewer)
    [reversal] = undo(decision, owner)
    for again in (decision, reversal):
        with pytest.raises(ConflictError):
            undo(again, owner)


class TestRepairs:
    @pytest.fixture
    def entries(self, judge):
        judge.script = ["no"]
        return queued(answer(THREE_CLAIMS))

    def test_repairs_to_one_answer_combine_beside_the_untouched_original(self, entries, reviewer):
        cash, shipping_one, _, returns = entries
        repair(cash, reviewer, "narrow", claim="Refunds are paid.")
        repair(shipping_one, reviewer, "uncite")
        dropped = repair(returns, reviewer, "drop")
        [row] = repaired_answers()
        assert row["repaired_answer"] == "Refunds are paid [1]. Shipping is always free [2]."
        assert row["answer"] == Answer.objects.get().text == THREE_CLAIMS
        undo(dropped, reviewer)
        assert repaired_answers()[0]["repaired_answer"].endswith("Returns are easy [2].")

    def test_dropping_closes_the_claims_other_entries_as_one_decision(self, entries, reviewer):
        decision = repair(entries[1], reviewer, "drop")
        assert states(entries) == ["open", "repaired", "repaired", "open"]
        assert Decision.objects.count() == 1
        undo(decision, reviewer)
        assert states(entries) == ["open"] * 4

    def test_a_passage_is_replaced_by_a_retrieved_chunk_or_by_pasted_text(self, entries, reviewer):
        repair(entries[0], reviewer, "replace", chunk="kb-2")
        repair(entries[3], reviewer, "replace", passage="Returning is easy.", source="returns.pdf")
        [row] = repaired_answers()
        assert row["repaired_answer"] == THREE_CLAIMS.replace("cash [1]", "cash [2]").replace(
            "easy [2]", "easy [returns.pdf]"
        )
        assert row["repairs"][1]["new_passage"] == "Returning is easy."

    @pytest.mark.parametrize(
        ("how", "given", "why"),
        [
            ("narrow", {}, "needs the new claim"),
            ("narrow", {"claim": "Refunds come  in cash."}, "unchanged"),
            ("replace", {}, "either"),
            ("replace", {"chunk": "kb-9"}, "No chunk"),
            ("replace", {"chunk": "kb-1"}, "cited already"),
            ("", {}, "drop, narrow"),
        ],
    )
    def test_a_repair_that_changes_nothing_is_refused(self, entries, reviewer, how, given, why):
        with pytest.raises(RefusedError, match=why):
            repair(entries[0], reviewer, how, **given)
        assert not Decision.objects.exists()

    def test_saving_against_the_check_is_recorded_as_overruling_it(self, entries, reviewer):
        wrong = repair(entries[0], reviewer, "narrow", claim="Refunds are paid within 90 days.")
        unjudged = repair(entries[3], reviewer, "narrow", claim="Orders ship free.")
        assert (wrong.recheck, wrong.overruled) == ("number_mismatch", True)
        assert (unjudged.recheck, unjudged.overruled) == ("unchecked", False)

    def test_a_late_verdict_does_not_reopen_a_dropped_claim_until_the_undo(self, judge, reviewer):
        judge.script = ["no"]
        send(answer("Shipping is always free [1][7]."))
        decision = repair(Entry.objects.get(), reviewer, "drop")
        run_jobs()
        assert states(Entry.objects.all()) == ["repaired", "repaired"]
        undo(decision, reviewer)
        assert states(Entry.objects.all()) == ["open", "open"]

    def test_an_uncited_claim_can_be_given_a_passage_but_not_uncited(self, reviewer):
        make_surface(queue_uncited=True)
        [entry] = queued(answer("Orders above 50 euros ship free to Spain."))
        with pytest.raises(RefusedError, match="no citation"):
            repair(entry, reviewer, "uncite")
        repair(entry, reviewer, "replace", chunk="kb-2")
        [row] = repaired_answers()
        assert "[2]" in row["repaired_answer"]
        assert row["claims"][0]["citations"] == [{"chunk_id": "2"}]

    def test_failure_rows_of_one_answer_are_repaired_together(self, reviewer):
        shared = {
            "request_id": "r",
            "answer": "It is red [kb-1]. It is big [kb-1]. It flies [kb-1].",
        }
        red, big = queued(
            failure(claim="It is red.", **shared), failure(claim="It is big.", **shared)
        )
        repair(red, reviewer, "drop")
        repair(big, reviewer, "narrow", claim="It is tall.")
        assert [row["repaired_answer"] for row in repaired_answers()] == [
            "It is tall [kb-1]. It flies [kb-1]."
        ]


class TestAcceptingAProvenanceFailure:
    @pytest.fixture
    def dropped(self, judge):
        judge.script = ["no"]
        [entry] = queued(answer("Shipping is always free [2].", prompt="[1] Something else."))
        assert (entry.reason, judge.requests) == ("not_in_prompt", [])
        return entry

    def test_support_then_runs_and_may_open_a_new_entry(self, dropped, judge, reviewer):
        decision = accept(dropped, reviewer)
        run_jobs()
        assert judge.pairs[0].passage == SHIPPING
        follower = Entry.objects.get(state="open")
        assert follower.reason == "no_support"
        undo(decision, reviewer)
        assert states([dropped, follower]) == ["open", "superseded"]

    def test_the_undo_waits_for_that_of_a_decision_built_on_it(self, dropped, reviewer, owner):
        decision = accept(dropped, reviewer)
        run_jobs()
        later = accept(Entry.objects.get(state="open"), owner)
        with pytest.raises(ConflictError, match="owner has accepted"):
            undo(decision, reviewer)
        undo(later, owner)
        undo(decision, reviewer)
        assert Entry.objects.get(state="open") == dropped

    def test_the_number_check_needs_no_judge(self, reviewer):
        [entry] = queued(answer("Orders above 80 euros ship free [2].", prompt="[1] Other text."))
        accept(entry, reviewer)
        assert Entry.objects.get(state="open").reason == "number_mismatch"

    def test_an_imported_support_verdict_is_kept_as_given(self, judge, reviewer):
        [entry] = queued(failure(provenance="fail", support="no"))
        accept(entry, reviewer)
        run_jobs()
        assert (Entry.objects.get(state="open").reason, judge.requests) == ("no_support", [])


class TestBulk:
    @pytest.fixture(autouse=True)
    def small_steps(self, monkeypatch):
        monkeypatch.setattr(bulk, "STEP", 3)

    def test_it_skips_what_others_hold_and_is_undone_as_one(self, reviewer, owner):
        entries = queued(*(failure() for _ in range(8)))
        holds.hold(entries[4], owner)
        result = bulk.decide_all(Entry.objects.all(), reviewer, Choice(Outcome.ACCEPT))
        assert (result.decided, result.skipped, fresh(entries[4]).state) == (7, 1, "open")
        assert Sample.objects.filter(bulk=True).count() == 7
        assert len(undo(fresh(entries[7]).decision, reviewer)) == 7
        assert (states(entries), Sample.objects.count()) == (["open"] * 8, 0)

    def test_escalating_opens_one_cause(self, reviewer):
        queued(*(failure() for _ in range(7)))
        bulk.decide_all(
            Entry.objects.all(), reviewer, Choice(Outcome.ESCALATE, cause=NewCause("Cuts"))
        )
        assert Cause.objects.get().entries.filter(state="escalated").count() == 7

    def test_dropping_decides_each_claim_once(self, reviewer):
        queued(*(failure(request_id=f"r{n // 2}", chunk_id=f"c{n}") for n in range(8)))
        result = bulk.decide_all(
            Entry.objects.all(), reviewer, Choice(Outcome.REPAIR, repair="drop")
        )
        assert (result.decided, Decision.objects.count()) == (8, 4)

    def test_the_page_shows_the_count_first_and_leaves_later_arrivals(self, client, reviewer):
        newest = queued(failure(), failure(), failure(support="no"))[-1].pk
        client.force_login(reviewer)
        address = "/entries/bulk/?scope=all&reason=partial_support"
        page = client.get(address)
        assert "Decide 2 entries as one" in page.text
        queued(failure())
        listed = client.post(address, {"action": "accept", "newest": newest}, follow=True)
        assert states(Entry.objects.order_by("pk")) == ["accepted", "accepted", "open", "open"]
        assert [size for _, size in listed.context["rows"]] == [2]

    def test_an_earlier_accept_offers_to_accept_the_repeats(self, client, reviewer):
        first, second, _, different = queued(
            failure(), failure(), failure(), failure(claim="Other.")
        )
        accept(first, reviewer)
        client.force_login(reviewer)
        assert f"repeats={second.pk}" in client.get(second.get_absolute_url()).text
        assert "repeats=" not in client.get(different.get_absolute_url()).text
        assert client.get(f"/entries/bulk/?scope=all&repeats={second.pk}").context["count"] == 2
