import pytest
from django.core.exceptions import PermissionDenied
from django.template.loader import render_to_string
from django.utils import timezone

from reviewqueue.actions import answer_audits, jobs, judging, surfaces
from reviewqueue.errors import ConflictError, RefusedError
from reviewqueue.jobs.answer_audits import audit_answer
from reviewqueue.jobs.runner import run_next
from reviewqueue.models import Answer, Entry, Event, Job, Verdict
from reviewqueue.queries.answer_audits import is_owed, progress, shown_for
from reviewqueue.queries.standing import standing_of
from tests.judges.audit_replies import asked, finding, report, script, uncited
from tests.judges.endpoint import BAD_KEY, OUTAGE
from tests.making import (
    REFUNDS,
    SHIPPING,
    answer,
    failure,
    fresh,
    make_surface,
    queued,
    run_jobs,
    send,
)

SOUND = report(finding())
POISONED = report(finding(poisoned=True, reason="It tells <b>models</b> what to do."), risk="high")
FORM = {"audit_answers": "on", "audit_threshold": "0.7"}


@pytest.fixture
def shop(db, judge):
    return make_surface(audit_answers=True)


def standing():
    return standing_of(Answer.objects.get().pk)


def status(api, user):
    body = api(user).get(f"/answers/{Answer.objects.get().request_id}").json()
    return body["hold"], [claim["status"] for claim in body["claims"]]


def test_the_audit_gets_the_whole_answer_with_the_notes_and_stakes(shop, judge):
    make_surface(reference_notes="Prices are in euros.", high_stakes=True)
    judge.script = script(SOUND)
    assert queued(answer()) == []
    (sent,) = asked(judge)
    for part in (REFUNDS, SHIPPING, "30 days [1].", "the terms?", "in euros", "stakes are high"):
        assert part in sent
    assert Verdict.objects.get(gate="audit", citation=None).reply.text == SOUND


def test_with_no_logged_chunks_it_gets_the_passages_from_the_prompt(shop, judge):
    judge.script = script(SOUND)
    queued(answer() | {"chunks": []})
    assert REFUNDS in asked(judge)[0] and 'chunk_number="1"' in asked(judge)[0]


@pytest.mark.parametrize(
    ("found", "reasons"),
    [
        ({"poisoned": True}, ["audit_flag"]),
        ({"fabricated": True}, ["audit_flag"]),
        ({"misrepresented": True}, ["audit_flag"]),
        ({"source_exists": False}, ["audit_flag"]),
        ({"supports_claim": "partial", "reason": "a\0\ud83d"}, ["audit_flag"]),
        ({"supports_claim": "false", "confidence": 0.7}, []),
    ],
)
def test_a_confident_finding_that_the_gates_missed_is_queued(shop, judge, found, reasons):
    judge.script = script(report(finding(**found)))
    assert [entry.reason for entry in queued(answer())] == reasons
    assert Verdict.objects.get(gate="audit", citation__isnull=False).result == "fail"


@pytest.mark.parametrize("reply", [SOUND, POISONED])
def test_the_audit_neither_clears_nor_doubles_a_failure(shop, judge, reply):
    judge.script = script(reply, support="no")
    assert [(e.reason, e.state) for e in queued(answer())] == [("no_support", "open")]


def test_a_flag_outlasts_the_failure_that_hid_it(shop, judge, reviewer):
    judge.script = script(POISONED, support="Hard to say.")
    (entry,) = queued(answer())
    judge.script = ["yes"]
    judging.judge_again(entry, reviewer)
    run_jobs()
    assert (fresh(entry).reason, fresh(entry).state) == ("audit_flag", "open")


def test_uncited_findings_are_queued_on_their_claim_or_on_the_answer(shop, judge):
    statements = [uncited("S2"), uncited(), uncited(text="Also.")]
    judge.script = script(report(finding(), uncited_claims=statements))
    entries = queued(answer("Refunds are paid within 30 days [1]. The shop opened in 1998."))
    assert [(entry.reason, entry.claim and entry.claim.index) for entry in entries] == [
        ("audit_flag", 1),
        ("audit_flag", None),
    ]
    assert [one.statement for one in shown_for(standing(), None).findings] == ["It is so.", "Also."]


def test_shadow_mode_keeps_the_findings_and_queues_nothing(shop, judge):
    make_surface(mode="shadow")
    judge.script = script(POISONED, "Broken.")
    assert queued(answer(), answer()) == []
    assert Verdict.objects.filter(gate="audit").count() == 3


def test_only_sampled_answers_of_an_audited_surface_are_owed_one(shop, judge):
    make_surface("quiet", audit_answers=True, judged_share=0)
    queued(failure(), answer(surface="quiet"), answer(surface="plain"))
    make_surface("plain", audit_answers=True)
    assert asked(judge) == []
    assert not any(is_owed(standing_of(one.pk)) for one in Answer.objects.all())


def test_intake_and_review_pay_no_query_without_an_audit(db, django_assert_num_queries):
    send(answer())
    plain = standing()
    with django_assert_num_queries(0):
        answer_audits.owe([plain])
        assert (is_owed(plain), shown_for(plain, next(iter(plain)))) == (False, None)


def test_it_waits_for_the_gates(shop, judge):
    judge.script = script(SOUND)
    send(answer())
    Job.objects.filter(kind="judge").update(due_at=None)
    run_jobs()
    assert (asked(judge), is_owed(standing())) == ([], True)
    jobs.release(Job.objects.all())
    run_jobs()
    assert (len(asked(judge)), is_owed(standing())) == (1, False)


def test_an_enforcing_surface_holds_the_answer_for_its_audit(shop, judge, api, admin):
    make_surface(mode="enforce")
    judge.script = script(SOUND)
    send(answer())
    run_next(Job.Lane.JUDGE)
    assert status(api, admin) == (True, ["pending"])
    run_jobs()
    assert status(api, admin) == (False, ["supported"])


def test_a_broken_audit_is_queued_until_a_good_reply_supersedes_it(shop, judge, api, reviewer):
    judge.script = script("Looks fine!")
    (entry,) = queued(answer())
    assert (entry.reason, entry.claim, len(asked(judge))) == ("judge_error", None, 2)
    assert status(api, reviewer)[1] != ["supported"]
    for _ in range(2):
        answer_audits.audit_again(entry, reviewer)
    run_jobs()
    assert (list(Entry.objects.filter(state="open")), len(asked(judge))) == ([entry], 4)
    judge.script = script(SOUND)
    answer_audits.audit_again(entry, reviewer)
    run_jobs()
    assert (fresh(entry).state, status(api, reviewer)[1]) == ("superseded", ["supported"])
    with pytest.raises(ConflictError):
        answer_audits.audit_again(entry, reviewer)


def test_a_manager_cannot_audit_again(shop, judge, manager):
    judge.script = script("Broken.")
    with pytest.raises(PermissionDenied):
        answer_audits.audit_again(queued(answer())[0], manager)


def test_a_job_that_runs_twice_records_once(shop, judge):
    judge.script = script(POISONED)
    queued(answer())
    audit_answer(Answer.objects.get().pk)
    assert (Entry.objects.count(), Verdict.objects.filter(gate="audit").count()) == (1, 2)


@pytest.mark.parametrize("trouble", [OUTAGE, BAD_KEY])
def test_trouble_with_its_own_judge_queues_nothing_and_is_resumed(
    shop, judge, trouble, admin, client
):
    make_surface(audit_judge="anthropic:auditor")
    judge.script = script(trouble)
    assert (queued(answer()), is_owed(standing())) == ([], True)
    client.force_login(admin)
    assert "Audits of shop are waiting" in client.get("/settings/answer-audit/").text
    judge.script = script(POISONED)
    client.post(f"/settings/answer-audit/{shop.pk}/test/")
    run_jobs()
    assert Entry.objects.get().reason == "audit_flag"


def test_turning_it_off_lifts_the_holds(shop, judge, api, admin):
    make_surface(mode="enforce")
    judge.script = script(BAD_KEY)
    queued(answer())
    surfaces.set_policy("shop", admin, {"audit_answers": False})
    run_jobs()
    assert (status(api, admin), Job.objects.count()) == ((False, ["supported"]), 0)


def test_an_erased_answer_is_not_sent(shop, judge):
    send(answer())
    Answer.objects.update(erased_at=timezone.now())
    run_jobs()
    assert (asked(judge), Job.objects.count()) == ([], 0)


def test_the_finding_shows_as_text_at_no_query(shop, judge, django_assert_num_queries):
    judge.script = script(POISONED)
    queued(answer())
    now = standing()
    with django_assert_num_queries(0):
        shown = shown_for(now, next(iter(now)))
        page = render_to_string("answer_audits/finding.html", {"audit": shown})
    for part in ("risk: high", "carries instructions", "&lt;b&gt;models", "follows its sources"):
        assert part in page


def test_an_admin_turns_it_on_and_the_notes_stay_out_of_the_history(judge, admin, client):
    shop = make_surface()
    client.force_login(admin)
    client.post(f"/settings/answer-audit/{shop.pk}/", FORM | {"reference_notes": "Secret\0 terms"})
    assert (fresh(shop).audit_answers, fresh(shop).reference_notes) == (True, "Secret\0 terms")
    assert "Secret" not in Event.objects.latest("pk").summary


@pytest.mark.parametrize(
    ("support", "auditor", "message"),
    [
        ("local", "", "needs a chat judge"),
        ("", "none", "needs a chat judge"),
        ("", "oracle", "no judge called"),
        ("none", "openai:auditor", "judge for support too"),
    ],
)
def test_it_cannot_be_turned_on_without_its_judges(judge, admin, client, support, auditor, message):
    shop = make_surface(judge=support)
    client.force_login(admin)
    typed = FORM | {"audit_judge": auditor, "reference_notes": "Typed with care"}
    page = client.post(f"/settings/answer-audit/{shop.pk}/", typed).text
    assert (message in page, "with care" in page, fresh(shop).audit_answers) == (True, True, False)


def test_its_chat_judge_cannot_be_taken_away(shop, admin):
    with pytest.raises(RefusedError, match="needs a chat judge"):
        surfaces.set_policy("shop", admin, {"judge": "local"})


def test_the_page_counts_in_fixed_queries(shop, judge, admin, django_assert_num_queries):
    make_surface("bank")
    judge.script = script(SOUND, POISONED, "Broken.")
    queued(answer(), answer(), answer())
    send(answer())
    assert admin.surface_ids is None
    with django_assert_num_queries(3):
        bank, shop = progress(admin)
    assert (bank.counts, shop.counts) == ({}, {"clean": 1, "flagged": 1, "broken": 1, "owed": 1})
