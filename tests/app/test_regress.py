import json
from xml.etree import ElementTree

import pytest

from reviewqueue.actions import bulk, undo
from reviewqueue.actions.exports import export
from reviewqueue.choices import Choice
from reviewqueue.models import Answer, Entry
from reviewqueue.queries.regressions import regression_rows
from tests.app.offline import run
from tests.judges.endpoint import BAD_KEY
from tests.making import (
    REFUNDS,
    accept,
    answer,
    escalate,
    failure,
    lines,
    make_surface,
    make_user,
    queued,
    repair,
    run_jobs,
)

CASH = "Refunds are paid in cash [1]."
AWKWARD = '=1+1 <a> & "退款"\r\n a\0b \ud83d \x1b \uffff ]]> _x0041_'


def structured(claim="Refunds take 30 days.", chunks=(REFUNDS,), **citation):
    claims = [{"claim_text": claim, "citations": [{"chunk_id": "kb-1", **citation}]}]
    return answer(None, chunks, claims=claims)


@pytest.fixture
def regress(capsys, tmp_path, db):
    def regress(*flags, file_format="jsonl", path=None):
        if not path:
            path = tmp_path / f"cases.{file_format}"
            path.write_bytes(b"".join(export("regressions", file_format, None)))
        return run(capsys, "regress", path, *flags)

    return regress


def summary(done):
    return done.status, done.out.splitlines()[-1]


@pytest.mark.parametrize("file_format", ["jsonl", "csv", "xlsx"])
def test_a_fresh_export_reproduces_every_kind_of_failure(regress, judge, reviewer, file_format):
    judge.script = ["no"]
    make_surface(queue_uncited=True)
    cut = f"[1] {REFUNDS[:30]}"
    entries = queued(
        answer(CASH),
        answer("Refunds are paid within 60 days [1]."),
        answer("Refunds are paid [7]."),
        answer("The shop was founded in Ghent in 1998."),
        answer("Refunds are paid [1][1]."),
        answer(prompt="Nothing was retrieved."),
        answer(prompt=[{"role": "user", "content": cut}]),
        answer(prompt=f"{cut}\r\n\r\n{REFUNDS} {'padding ' * 9000}", context_span=[0, len(cut)]),
        structured(AWKWARD, [f"{REFUNDS} {AWKWARD}"], quote="within 60 days"),
        structured(quote=""),
        structured(evidence_span="nonsense"),
        structured(chunks=[{"text": REFUNDS, "document_version": "2"}], document_version="1"),
        structured(quote="within 30 days", evidence_span={"start": 0, "end": 5}),
        failure(),
    )
    for entry in entries:
        escalate(entry, reviewer)
    assert len({entry.reason for entry in entries}) == 12
    done = regress("--all", file_format=file_format)
    assert summary(done) == (0, f"{len(entries)} cases: {len(entries)} passed.")
    found = [line.split()[3].rstrip(",") for line in done.out.splitlines() if "fails as" in line]
    assert found == ["no_support" if entry.answer.is_failure else entry.reason for entry in entries]


def test_a_failure_that_is_no_longer_caught_fails_the_run(regress, judge, reviewer):
    judge.script = ["no"]
    repair(queued(answer(CASH))[0], reviewer)
    judge.script = ["yes"]
    done = regress()
    assert summary(done) == (1, "1 case: 1 failed.")
    assert "should be caught, but passes" in done.out and "paid in cash" in done.out


def test_an_accept_is_a_known_failure_until_its_fix_is_saved(regress, judge, reviewer, tmp_path):
    judge.script, saved = ["no"], tmp_path / "saved.jsonl"
    accept(queued(answer(CASH))[0], reviewer)
    assert summary(regress()) == (0, "1 case: 1 known to fail.")
    assert summary(regress("--strict")) == (1, "1 case: 1 failed.")
    judge.script = ["yes"]
    assert summary(regress("--save", saved)) == (0, "1 case: 1 fixed.")
    judge.script = ["no"]
    assert summary(regress(path=saved)) == (1, "1 case: 1 failed.")


def test_support_is_replayed_past_an_accepted_provenance_failure(regress, judge, reviewer):
    judge.script = ["no"]
    accept(queued(answer(CASH, prompt="Nothing was retrieved."))[0], reviewer)
    run_jobs()
    repair(Entry.objects.get(state="open"), reviewer)
    assert summary(regress()) == (0, "2 cases: 1 passed, 1 known to fail.")
    judge.script = ["yes"]
    assert summary(regress()) == (1, "2 cases: 1 failed, 1 known to fail.")


@pytest.mark.parametrize("decide", [accept, repair])
@pytest.mark.parametrize(
    ("fields", "why"),
    [
        ({}, "needs a judge"),
        ({"passage": None}, "no passage"),
        ({"reason": "not_in_prompt"}, "No prompt was logged"),
        ({"reason": "not_in_prompt", "passage": None, "chunk_id": None}, "no id"),
        ({"reason": "fabricated_source", "prompt": f"[kb-1] {REFUNDS}"}, "retrieved chunks"),
        ({"reason": "quote_mismatch"}, "needs the quote"),
        ({"reason": "rude_tone", "support": None}, "No gate can reproduce"),
        ({"reason": "uncited_claim", "passage": None, "chunk_id": None}, "cannot show"),
    ],
)
def test_a_case_that_cannot_be_told_is_skipped_with_why(regress, reviewer, decide, fields, why):
    decide(queued(failure(**fields))[0], reviewer)
    done = regress("--strict")
    assert summary(done) == (0, "1 case: 1 skipped.")
    assert why in done.out


def test_an_imported_verdict_is_replayed_where_the_row_has_enough(regress, reviewer):
    rows = [
        failure(reason="quote_mismatch", quote="within 60 days"),
        failure(reason="not_in_prompt", prompt="Nothing was retrieved."),
        failure(reason="quote_mismatch", quote="within 30 days"),
    ]
    for entry in queued(*rows):
        repair(entry, reviewer)
    assert summary(regress()) == (1, "3 cases: 1 failed, 2 passed.")


def test_only_standing_single_decisions_on_kept_evidence_are_exported(reviewer):
    twice, undone, in_bulk, erased, elsewhere, _ = queued(
        *(failure() for _ in range(4)), failure(surface="bank"), failure()
    )
    escalate(twice, reviewer)
    repair(twice, reviewer)
    undo.undo(accept(undone, reviewer), reviewer)
    bulk.decide_all(Entry.objects.filter(pk=in_bulk.pk), reviewer, Choice("accept"))
    Answer.objects.filter(pk=erased.answer_id).update(erased_at=accept(erased, reviewer).made_at)
    accept(elsewhere, reviewer)
    rows = regression_rows(make_user("manager", limited_to=["shop"]))
    assert [(row["id"], row["outcome"]) for row in rows] == [(twice.pk, "repair")]


def test_junit_is_valid_with_any_text(regress, judge, reviewer, tmp_path):
    records = [failure(claim=AWKWARD, request_id=f"{n}\x01<", surface="a&\x02") for n in range(2)]
    missed, fixed, skipped = queued(*records, failure(reason="not_in_prompt"))
    repair(missed, reviewer)
    accept(fixed, reviewer)
    repair(skipped, reviewer)
    regress("--junit", tmp_path / "junit.xml")
    (suite,) = ElementTree.parse(tmp_path / "junit.xml").getroot()
    assert [suite.get(total) for total in ("tests", "failures", "skipped")] == ["3", "1", "1"]
    assert [[child.tag for child in case] for case in suite] == [["failure"], [], ["skipped"]]
    assert '<a> & "退款"' in suite[0][0].text


def test_a_judge_in_trouble_never_gives_a_pass(regress, judge, reviewer, tmp_path):
    repair(queued(failure())[0], reviewer)
    judge.script = ["Hard to say."]
    assert summary(regress()) == (1, "1 case: 1 with an error.")
    judge.script = [BAD_KEY]
    assert summary(regress("--junit", tmp_path / "junit.xml")) == (2, "1 case: 1 skipped.")
    assert ElementTree.parse(tmp_path / "junit.xml").getroot().get("errors") == "1"


def test_a_bad_row_is_named_and_the_rest_are_replayed(regress, reviewer, tmp_path):
    repair(queued(answer("It is paid [9]."))[0], reviewer)
    good = json.loads(b"".join(export("regressions", "jsonl", None)))
    path = tmp_path / "edited.jsonl"
    path.write_bytes(lines(good | {"expect": "maybe"}, good | {"record": "x"}, [], good))
    done = regress(path=path)
    assert summary(done)[0] == 1 and summary(done)[1].endswith("with an error, 1 passed.")
    assert "line 1: The field expect" in done.err and "line 2: The field record" in done.err


def test_a_wrong_file_is_refused_and_overwrites_nothing(regress, tmp_path):
    wrong, kept = tmp_path / "answers.jsonl", tmp_path / "kept.jsonl"
    wrong.write_bytes(lines(answer()))
    kept.write_text("kept")
    done = regress("--save", kept, path=wrong)
    assert (done.status, "export regressions" in done.err) == (2, True)
    assert (regress("--save", kept, path=kept).status, kept.read_text()) == (2, "kept")


@pytest.mark.parametrize("file_format", ["jsonl", "csv", "xlsx"])
def test_an_export_with_no_decisions_says_so(regress, file_format):
    assert summary(regress(file_format=file_format)) == (0, "The file has no cases.")
