import subprocess
import sys

import pytest

import citations
from citations.formats import parse_record
from citations.gates import Judged, check_answer, reason_for, result_rows
from citations.verdicts import Support

SALES = "Sales rose by 12% in the spring, on strong demand. Costs fell by 300 euros."
STAFF = "The firm now has 45 staff."
RECORD = {
    "request_id": "r1",
    "prompt": f"[1] {SALES}\n[2] {STAFF}",
    "chunks": [
        {"chunk_id": "sales", "marker": "1", "text": SALES},
        {"chunk_id": "staff", "marker": "2", "text": STAFF},
    ],
}


def summary(rows):
    return [(row["chunk_id"], row["provenance"], row["support"], row["reason"]) for row in rows]


def test_check_gives_a_row_for_each_citation_and_each_uncited_claim():
    answer = "Sales rose 12% [1]. The firm was founded in Oslo. Sales rose 15% [1]. It grew [7]."
    rows = citations.check(RECORD | {"answer": answer})
    assert summary(rows) == [
        ("sales", "pass", "pending", None),
        (None, None, "skipped", "uncited_claim"),
        ("sales", "pass", "pending", "number_mismatch"),
        ("7", "fail", "skipped", "fabricated_source"),
    ]
    assert (rows[2]["request_id"], rows[2]["claim"]) == ("r1", "Sales rose 15%.")
    assert "15%" in rows[2]["detail"]


def test_a_claims_numbers_may_come_from_any_passage_that_it_cites():
    rows = citations.check(RECORD | {"answer": "Sales rose 12% with 45 staff [1][2]."})
    assert [row["reason"] for row in rows] == [None, None]


def test_a_number_that_was_cut_from_the_prompt_is_missing():
    citation = {"chunk_id": "sales", "quote": "strong demand"}
    claims = [{"claim_text": "Costs fell by 300 euros.", "citations": [citation]}]
    [row] = citations.check(RECORD | {"prompt": f"[1] {SALES[:56]}", "claims": claims})
    assert (row["provenance"], row["reason"]) == ("pass", "number_mismatch")


def test_support_is_skipped_without_passage_text():
    rows = citations.check({"chunks": [{"chunk_id": "1", "text": ""}], "answer": "It rose 9% [1]."})
    assert summary(rows) == [("1", "unverified", "skipped", None)]


def test_rows_take_a_judges_verdicts():
    answer = parse_record(RECORD | {"answer": "Sales fell [1]. Sales rose 15% [1]. It grew [7]."})
    judged = {(n, 0): Judged(Support.NO, "It says the opposite.") for n in range(3)}
    rows = result_rows(answer, check_answer(answer), judged)
    assert [(row["support"], row["reason"]) for row in rows] == [
        ("no", "no_support"),
        ("no", "number_mismatch"),
        ("skipped", "fabricated_source"),
    ]
    assert rows[0]["detail"] == "It says the opposite."


@pytest.mark.parametrize(
    ("support", "reason"),
    [("yes", ""), ("pending", ""), ("partial", "partial_support"), ("error", "judge_error")],
)
def test_the_judge_gives_the_reason_when_nothing_else_failed(support, reason):
    assert reason_for("", (), Support(support)) == reason


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({}, None),
        ({"chunk_id": "sales", "quote": "weak demand"}, "quote_mismatch"),
        ({"prompt": f"[1] {SALES[:40]}\n[2] {STAFF}"}, "span_not_in_prompt"),
        ({"prompt": f"[2] {STAFF}"}, "not_in_prompt"),
        ({"passage": "", "chunk_id": "sales"}, "provenance_failed"),
    ],
)
def test_a_failure_record_is_checked_afresh(fields, reason):
    record = {"claim": "Sales rose.", "support": "no", "passage": SALES, "prompt": RECORD["prompt"]}
    assert citations.check(record | fields)[0]["reason"] == reason


def test_check_needs_no_django():
    code = "import citations as c, sys; c.check({'answer': 'Hi'}); exit('django' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
