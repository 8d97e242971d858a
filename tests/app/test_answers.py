from urllib.parse import quote

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from judges.audit import Audit
from reviewqueue.actions import answer_audits, entries, undo
from reviewqueue.jobs.runner import run_next
from reviewqueue.models import Answer, Entry, Job
from reviewqueue.queries import answers
from reviewqueue.queries.answer_audits import brief_of
from reviewqueue.queries.repairs import records_of
from reviewqueue.queries.standing import standing_of
from tests.making import (
    REFUNDS,
    SHIPPING,
    WARRANTY,
    Api,
    accept,
    answer,
    escalate,
    failure,
    make_surface,
    make_user,
    queued,
    repair,
    run_jobs,
    send,
)

SOUND = "Refunds are paid within 30 days [1]."
UNSOUND = "Shipping is free on Sundays [2]."
TWICE_CITED = "Shipping is free on Sundays [2][3]."
THREE = (REFUNDS, SHIPPING, WARRANTY)
CUT_PROMPT = f"[1] {REFUNDS}\n\nQuestion: What are the terms?"


@pytest.fixture(autouse=True)
def refunds_only(judge):
    """The judge believes only what the refunds passage says about refunds."""
    judge.script = lambda pair: (
        "yes" if "Refunds" in pair.claim and REFUNDS in pair.passage else "no"
    )


@pytest.fixture
def read(admin, api):
    def get():
        response = api(admin).get("/answers/r")
        assert response.status_code == 200, response.content
        return response.json()

    return get


@pytest.fixture
def enforcing(db):
    return make_surface(mode="enforce")


def logged(text=SOUND, **fields):
    return queued(answer(text, request_id="r", **fields))


def statuses(result):
    return [claim["status"] for claim in result["claims"]]


def state(result):
    return *statuses(result), "held" if result["hold"] else "free"


def verified(result):
    return [c["verified"] for claim in result["claims"] for c in claim["citations"]]


def open_entry():
    return Entry.objects.get(state="open")


def audit_entry(reason, citation=None):
    standing = standing_of(Answer.objects.get().pk)
    cited = None if citation is None else list(standing)[citation]
    return entries.add([entries.draft(standing, cited, reason)])[0]


def test_a_claim_is_pending_and_then_supported(admin, api, read, enforcing):
    send(answer(SOUND, request_id="r"))
    assert state(read()) == ("pending", "held")
    assert read()["pending"] and read()["stripped_answer"] == ""
    assert api(admin).get("/answers/r")["Retry-After"] == "1"
    run_jobs()
    result = read()
    assert state(result) == ("supported", "free") and not result["pending"]
    [citation] = result["claims"][0]["citations"]
    assert (citation["chunk_id"], citation["cited_as"]) == ("kb-1", "1")
    assert (citation["provenance"], citation["support"], citation["reason"]) == (
        "pass",
        "yes",
        None,
    )
    assert citation["verified"]
    assert result["answer"] == result["marked_answer"] == result["stripped_answer"] == SOUND
    assert result["repaired_answer"] is result["feedback"] is None
    assert "Retry-After" not in api(admin).get("/answers/r")


@pytest.mark.parametrize("mode", ["shadow", "review", "enforce"])
@pytest.mark.parametrize(
    ("text", "fields", "status", "reason"),
    [
        (SOUND, {"prompt": None}, "unverified", None),
        (SOUND, {"prompt": None, "chunks": [""]}, "unchecked", None),
        (UNSOUND, {"chunks": (*THREE, *map(str, range(9)))}, "unsupported", "no_support"),
        ("Refunds are paid after a return [2].", {}, "unsupported", "no_support"),
        ("Refunds are paid within 45 days [1].", {}, "unsupported", "number_mismatch"),
        ("Refunds are paid within 30 days [7].", {}, "validation_error", "fabricated_source"),
        (UNSOUND, {"prompt": CUT_PROMPT}, "validation_error", "not_in_prompt"),
    ],
)
def test_only_enforce_holds_whatever_the_status(read, mode, text, fields, status, reason):
    make_surface(mode=mode)
    opened = logged(text, **fields)
    result, enforces = read(), mode == "enforce"
    assert state(result) == (status, "held" if enforces else "free")
    assert result["claims"][0]["reason"] == (reason or ("unverifiable" if enforces else None))
    assert result["claims"][0]["entries"] == [entry.pk for entry in opened]
    assert verified(result) == [False]


def test_an_answer_left_out_of_the_sample_is_unchecked(read):
    make_surface(judged_share=0)
    logged()
    assert state(read()) == ("unchecked", "free") and not read()["pending"]


def test_a_judge_error_is_a_validation_error_and_no_feedback(read, judge):
    judge.script = ["Perhaps."]
    logged()
    assert statuses(read()) == ["validation_error"]
    assert read()["feedback"] is None


def test_a_wrong_number_fails_at_once_and_a_yes_does_not_clear_it(read):
    send(answer("Refunds are paid within 45 days [1].", request_id="r"))
    assert statuses(read()) == ["unsupported"] and read()["pending"]
    run_jobs()
    [citation] = read()["claims"][0]["citations"]
    assert (citation["support"], citation["verified"]) == ("yes", False)
    assert "45" in citation["detail"] and "45 is in no passage" in read()["feedback"]


def test_one_sound_citation_carries_the_claim_and_the_others_are_not_verified(read, enforcing):
    logged("Refunds are paid within 30 days [1][2][7].")
    result = read()
    assert state(result) == ("supported", "free")
    assert verified(result) == [True, False, False]
    assert result["stripped_answer"] == SOUND


def test_a_marker_stays_while_one_of_its_quotes_is_sound(read):
    quotes = [{"chunk_id": "kb-1", "quote": text} for text in ("within 30 days", "in cash")]
    logged(claims=[{"claim_text": "Refunds are paid within 30 days.", "citations": quotes}])
    assert verified(read()) == [True, False] and read()["stripped_answer"] == SOUND


def test_evidence_is_insufficient_once_every_chunk_has_been_judged(read):
    send(answer(UNSOUND, request_id="r"))
    run_next(Job.Lane.JUDGE)
    assert statuses(read()) == ["unsupported"]
    run_jobs()
    assert statuses(read()) == ["insufficient_evidence"]


@pytest.mark.parametrize("is_queued", [False, True])
def test_an_uncited_claim_holds_only_where_it_is_queued(read, admin, is_queued):
    make_surface(mode="enforce", queue_uncited=is_queued)
    opened = logged(f"{SOUND} The company was founded in 1998.")
    assert state(read()) == ("supported", "insufficient_evidence", "held" if is_queued else "free")
    assert read()["claims"][1]["citations"] == []
    if is_queued:
        accept(opened[0], admin)
        assert state(read()) == ("supported", "accepted", "free")


def test_failed_claims_are_marked_stripped_and_fed_back(read):
    logged(f"{SOUND} {UNSOUND}")
    result = read()
    assert result["marked_answer"] == f"{SOUND} {UNSOUND} [unverified]"
    assert result["stripped_answer"] == SOUND
    assert '"Shipping is free on Sundays." Citation [2]' in result["feedback"]
    assert "Refunds" not in result["feedback"]
    span = result["claims"][1]["span"]
    assert result["answer"][span["start"] : span["end"]] == UNSOUND


def test_a_failed_claim_that_the_text_words_otherwise_is_never_left_in(read, admin):
    claims = [
        {"claim_text": "Refunds are paid within 30 days.", "citations": ["kb-1"]},
        {"claim_text": "Shipping is free on Sundays.", "citations": ["kb-2"]},
    ]
    [entry] = logged("You get refunds in a month, and Sunday shipping is on us.", claims=claims)
    assert read()["stripped_answer"] == "Refunds are paid within 30 days."
    assert read()["marked_answer"].endswith("Sundays. [unverified]")
    repair(entry, admin)
    assert read()["repaired_answer"] == "Refunds are paid within 30 days."


@pytest.mark.parametrize(
    ("how", "more", "text"),
    [
        ("drop", {}, SOUND),
        ("narrow", {"claim": "Some orders ship free."}, f"{SOUND} Some orders ship free [2]."),
        ("uncite", {}, f"{SOUND} Shipping is free on Sundays."),
        ("replace", {"chunk": "kb-1"}, f"{SOUND} Shipping is free on Sundays [1]."),
    ],
)
def test_a_repair_lifts_the_hold_and_its_undo_restores_it(read, admin, enforcing, how, more, text):
    [entry] = logged(f"{SOUND} {UNSOUND}")
    decision = repair(entry, admin, how, **more)
    result = read()
    assert state(result) == ("supported", "repaired", "free")
    assert result["repaired_answer"] == result["marked_answer"] == result["stripped_answer"] == text
    assert verified(result) == [True, False]
    undo.undo(decision, admin)
    assert read()["hold"] and read()["repaired_answer"] is None


def test_escalating_never_lifts_a_hold_but_a_later_repair_does(read, admin, enforcing):
    [entry] = logged(UNSOUND)
    escalate(entry, admin)
    assert state(read()) == ("insufficient_evidence", "held")
    repair(entry, admin)
    assert state(read()) == ("repaired", "free")


def test_unciting_leaves_the_claim_to_its_other_failed_citation(read, admin, enforcing):
    first, second = logged(TWICE_CITED, chunks=THREE)
    repair(first, admin, "uncite")
    assert state(read()) == ("insufficient_evidence", "held")
    assert read()["marked_answer"] == "Shipping is free on Sundays [3]. [unverified]"
    repair(second, admin, "uncite")
    assert state(read()) == ("repaired", "free")


def test_a_replaced_or_accepted_citation_carries_the_claim(read, admin, enforcing):
    first, _ = logged(TWICE_CITED, chunks=THREE)
    replaced = repair(first, admin, "replace", chunk="kb-1")
    assert state(read()) == ("repaired", "free")
    assert read()["stripped_answer"] == "Shipping is free on Sundays [1]."
    undo.undo(replaced, admin)
    accept(first, admin)
    assert state(read()) == ("accepted", "free") and verified(read()) == [False, False]


@pytest.mark.parametrize(
    ("verdict", "then"), [("yes", ("accepted", "free")), ("partial", ("unsupported", "held"))]
)
def test_accepted_provenance_waits_for_support(read, admin, judge, enforcing, verdict, then):
    judge.script = [verdict]
    accept(*logged(UNSOUND, prompt=CUT_PROMPT), admin)
    assert state(read()) == ("pending", "held")
    run_next(Job.Lane.JUDGE)
    assert state(read()) == then and verified(read()) == [False]


def test_accepting_a_source_with_no_passage_does_not_cover_another_failure(read, admin, enforcing):
    invented, failed = logged("Shipping is free on Sundays [7][2].")
    accept(invented, admin)
    assert read()["hold"]
    repair(failed, admin, "uncite")
    assert not read()["hold"]


def test_accepting_an_unverifiable_claim_releases_it_unverified(read, admin, enforcing):
    accept(*logged(prompt=None), admin)
    assert state(read()) == ("accepted", "free") and verified(read()) == [False]


@pytest.mark.parametrize(
    ("reason", "citation", "status"),
    [
        ("audit_flag", 0, "unsupported"),
        ("audit_flag", None, "unsupported"),
        ("judge_error", None, "validation_error"),
    ],
)
def test_an_audit_entry_withholds_supported(read, admin, enforcing, reason, citation, status):
    logged()
    entry = audit_entry(reason, citation)
    assert state(read()) == (status, "held") and verified(read()) == [False]
    escalated = escalate(entry, admin)
    assert state(read()) == (status, "held")
    undo.undo(escalated, admin)
    accept(entry, admin)
    assert state(read()) == ("supported", "free") and verified(read()) == [True]


@pytest.mark.parametrize(
    ("mode", "expected"), [("enforce", ("pending", "held")), ("review", ("supported", "free"))]
)
def test_only_an_enforcing_surface_waits_for_the_audit(read, mode, expected):
    make_surface(mode=mode, audit_answers=True)
    send(answer(SOUND, request_id="r"))
    Job.objects.exclude(kind="judge").delete()
    run_next(Job.Lane.JUDGE)
    assert state(read()) == expected


def test_an_audit_that_ends_during_the_read_is_not_missed(read, monkeypatch):
    make_surface(mode="enforce", audit_answers=True)
    send(answer(SOUND, request_id="r"))
    Job.objects.exclude(kind="judge").delete()
    run_next(Job.Lane.JUDGE)

    def read_just_too_early(request_key):
        monkeypatch.setattr(answers, "records_of", records_of)
        standings = records_of(request_key)
        broken = Audit(report=None, problem="It was not JSON.", replies=())
        answer_audits.record(standings[0].answer, "auditor", brief_of(standings[0]), broken)
        return standings

    monkeypatch.setattr(answers, "records_of", read_just_too_early)
    assert state(read()) == ("validation_error", "held")


def test_an_outside_checkers_failure_withholds_supported_until_it_is_accepted(read, admin):
    logged()
    send(failure(request_id="r", claim="Refunds are paid within 30 days."))
    assert statuses(read()) == ["unsupported"] and verified(read()) == [False]
    accept(open_entry(), admin)
    assert statuses(read()) == ["supported"]


def test_failure_rows_alone_answer_too_and_never_hold(read, admin, enforcing):
    text = "Refunds are paid in cash. Shipping is free. It rains."
    cash, *_ = queued(
        failure(request_id="r", claim="Refunds are paid in cash.", answer=text),
        failure(request_id="r", claim="Shipping is free.", support="yes", judge_answer="yes"),
        failure(request_id="r", claim="Refunds are paid in cash.", chunk_id="kb-2", support="no"),
        failure(request_id="r", claim="It rains.", support="yes", reason="off_topic"),
    )
    assert state(read()) == ("unsupported", "supported", "unsupported", "free")
    assert verified(read()) == [False, False, True, False]
    assert read()["stripped_answer"] == "Shipping is free."
    repair(cash, admin)
    assert read()["repaired_answer"] == "Shipping is free. It rains."


@pytest.mark.parametrize(
    "request_id", ["a/b/", "/a", "a//b", "a b?c#d", "退款📉", "a\nb", "a\0b", "\ud83d", "%ED%A0%BD"]
)
def test_any_request_id_can_be_asked_for(admin, api, request_id):
    send(answer(request_id=request_id))
    response = api(admin).get(f"/answers/{quote(request_id, safe='', errors='surrogatepass')}")
    assert response.json()["request_id"] == request_id


def test_the_surface_is_needed_only_when_the_caller_sees_the_id_twice(admin, api):
    send(answer(request_id="r"), answer(request_id="r", surface="bank"))
    ambiguous = api(admin).get("/answers/r")
    assert ambiguous.status_code == 422 and "'bank', 'shop'" in ambiguous.json()["detail"]
    assert api(admin).get("/answers/r", surface="bank").json()["surface"] == "bank"
    limited = api(make_user("reviewer", limited_to=["shop"]))
    assert limited.get("/answers/r").json()["surface"] == "shop"
    assert limited.get("/answers/r", surface="bank").status_code == 404
    assert api(admin).get("/answers/other").status_code == 404


def test_an_intake_token_may_read(admin):
    logged()
    assert Api(admin, intake_only=True).get("/answers/r").status_code == 200


def test_an_erased_answer_is_gone(admin, api):
    logged()
    Answer.objects.update(erased_at=timezone.now())
    assert api(admin).get("/answers/r").status_code == 410


@pytest.mark.parametrize("wait", ["-1", "nan", "inf", "soon"])
def test_a_senseless_wait_is_refused(admin, api, wait):
    response = api(admin).get("/answers/r", wait=wait)
    assert response.status_code == 422 and "wait" in response.json()["detail"]


def test_queries_do_not_grow_with_the_claims_and_read_no_evidence(admin, api):
    many = " ".join(f"Shipping is free on day {n} [2]." for n in range(100, 120))
    queued(answer(UNSOUND, request_id="one"), answer(many, request_id="many"))
    api(admin).get("/answers/one")
    for request_id in ("one", "many"):
        with CaptureQueriesContext(connection) as queries:
            api(admin).get(f"/answers/{request_id}")
        assert len(queries) == 12
        assert not any("reviewqueue_content" in query["sql"] for query in queries)
