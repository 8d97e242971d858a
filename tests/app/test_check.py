import json
import time
from types import SimpleNamespace

import pytest

from judges import checking
from reviewqueue.models import Answer
from reviewqueue.queries.standing import standings_of
from tests.app.offline import run
from tests.judges.endpoint import BAD_KEY, OUTAGE, Say, rate_limit
from tests.making import REFUNDS, SHIPPING, answer, failure, lines, queued
from tests.processes import Install

MIXED = (
    "Refunds are paid within 30 days [1]. Refunds are paid in cash [1]. "
    "Orders above 80 euros ship free [2]. The motor has a warranty [7]. "
    "Refunds are quick and shipping is free [1][2]. The shop was founded in Ghent in 1998."
)


def by_claim(pair):
    if "quick" in pair.claim:
        return "yes" if REFUNDS in pair.passage and SHIPPING in pair.passage else "partial"
    return "no" if "cash" in pair.claim else "yes"


@pytest.fixture
def check(capsys, tmp_path):
    def check(records, *flags):
        path = tmp_path / "answers.jsonl"
        path.write_bytes(records if isinstance(records, bytes) else lines(*records))
        return run(capsys, "check_records", path, *flags)

    return check


@pytest.fixture
def waits(monkeypatch):
    """The command's waits, which take no real time."""
    slept = []
    clock = SimpleNamespace(sleep=slept.append, monotonic=lambda: time.monotonic() + sum(slept))
    monkeypatch.setattr(checking, "time", clock)
    return slept


def rows_of(done):
    return [json.loads(line) for line in done.out.splitlines()]


def test_json_has_a_line_for_each_citation_and_uncited_claim(check, judge):
    judge.script = by_claim
    done = check([answer(MIXED, request_id="r")], "--json")
    rows = rows_of(done)
    assert done.status == 1
    assert [(r["chunk_id"], r["provenance"], r["support"], r["reason"]) for r in rows] == [
        ("kb-1", "pass", "yes", None),
        ("kb-1", "pass", "no", "no_support"),
        ("kb-2", "pass", "yes", "number_mismatch"),
        ("7", "fail", "skipped", "fabricated_source"),
        ("kb-1", "pass", "partial", "partial_support"),
        ("kb-2", "pass", "partial", "partial_support"),
        (None, None, "skipped", "uncited_claim"),
    ]
    assert " ".join(rows[0]) == "request_id claim chunk_id provenance support reason detail"
    assert ["together" in row["detail"] for row in rows[3:6]] == [False, True, True]


def test_it_asks_and_finds_what_the_server_does(db, check, judge, settings):
    judge.script, settings.SUSPECT_CALLS = by_claim, 0
    record = answer(MIXED)
    rows = rows_of(check([record], "--json"))
    asked_here = sorted(judge.pairs)
    judge.requests.clear()
    queued(record)
    (standing,) = standings_of(Answer.objects.values_list("pk", flat=True))
    assert [(r["support"], r["reason"] or "") for r in rows] == [
        (cited.support, cited.reason) for cited in standing
    ]
    assert sorted(judge.pairs) == asked_here


def test_a_person_sees_the_failures_and_a_summary(check, judge):
    judge.script = by_claim
    out = check([answer(), answer(MIXED, request_id="r-2")]).out
    assert "answers.jsonl, line 2: request r-2" in out
    assert "FAIL  no_support  cites kb-1  (provenance pass, support no)" in out
    assert "line 1" not in out and "Ghent" not in out
    assert out.splitlines()[-1].startswith(
        "7 citations in 2 records: 5 failed, 2 passed. 1 uncited"
    )


def test_users_text_cannot_drive_the_terminal(check):
    record = answer("It is \x1b[2J red\0 \ud83d and paid [9].", request_id="a\nFAIL\x07")
    out = check([record]).out
    assert "\\x1b[2J red\\u0000 \\ud83d" in out and "request a FAIL\\x07" in out
    assert rows_of(check([record], "--json"))[0]["claim"].startswith("It is \x1b[2J red\0 \ud83d")


def test_each_pair_is_judged_once_and_rows_keep_their_order(check, judge, monkeypatch):
    monkeypatch.setattr(checking, "BATCH_CITATIONS", 8)
    judge.script = lambda pair: Say("yes", delay=0.2 if "a." in pair.claim else 0.05)
    texts = [f"Refunds are paid, says clause {letter} [1]." for letter in "abcdef" * 5]
    done = check([answer(text, request_id=str(n)) for n, text in enumerate(texts)], "--json")
    assert [row["request_id"] for row in rows_of(done)] == [str(n) for n in range(30)]
    assert (done.status, len(judge.requests)) == (0, 6)
    assert judge.most_at_once > 1  # Each record has one pair.


def test_an_uncited_claim_fails_only_when_citations_are_required(check, judge):
    records = [answer("The shop was founded in Ghent in 1998.")]
    assert check(records).status == 0
    required = check(records, "--require-citations")
    assert (required.status, "UNCITED" in required.out) == (1, True)


def test_with_no_judge_support_is_pending_and_no_failure(check):
    done = check([answer()], "--judge", "none")
    assert (done.status, done.out) == (0, "1 citation in 1 record: 1 pending.\n")
    assert "No judge ran" in done.err


def test_an_unverified_citation_is_not_counted_as_passed(check, judge):
    done = check([answer(prompt=None)], "--all")
    assert (done.status, "UNVERIFIED" in done.out, "passed" in done.out) == (0, True, False)


def test_a_judge_error_fails_the_run(check, judge):
    judge.script = ["Hard to say."]
    done = check([answer()], "--json")
    assert (done.status, rows_of(done)[0]["reason"]) == (1, "judge_error")


def test_a_refused_record_is_named_and_the_rest_are_checked(check, judge):
    done = check(lines(answer()) + b"{broken\n" + lines(answer()), "--json")
    assert (done.status, len(rows_of(done))) == (1, 2)
    assert "answers.jsonl, line 2" in done.err


def test_a_short_outage_is_waited_out(check, judge, waits):
    judge.script = [rate_limit(45), "yes"]
    assert (check([answer()]).status, waits) == (0, [45])


def test_a_long_outage_ends_the_judging_and_loses_no_row(check, judge, waits):
    judge.script = lambda pair: OUTAGE if "cash" in pair.claim else "yes"
    records = [answer(), answer("Refunds are paid in cash [1]."), answer("It is paid [9].")]
    done = check(records, "--json", "--wait", "10")
    assert [row["support"] for row in rows_of(done)] == ["yes", "pending", "skipped"]
    assert (done.status, "1 citation still pending" in done.err) == (2, True)
    assert 8 < sum(waits) <= 10


def test_a_bad_key_stops_at_once(check, judge, waits):
    judge.script = [BAD_KEY]
    done = check([answer()])
    assert (done.status, waits, "refused the key" in done.err) == (2, [], True)


@pytest.mark.parametrize(("model", "warnings"), [("lab/Scripted-2026-01-31", 1), ("other", 0)])
def test_it_warns_once_when_the_judge_wrote_the_answers(check, judge, model, warnings):
    assert check([answer(model=model)] * 2).err.count("own model") == warnings


def test_a_failure_record_is_checked_afresh(check, judge):
    done = check([failure()], "--json")
    assert (rows_of(done)[0]["support"], "afresh" in done.err) == ("yes", True)


def test_what_cannot_run_says_why(check, capsys):
    assert check([answer()], "--judge", "oracle").status == 2
    assert check(b"%PDF-1.7 and so on").status == 2
    missing = run(capsys, "check_records", "nowhere.jsonl")
    assert (missing.status, "nowhere.jsonl" in missing.err) == (2, True)


@pytest.mark.slow
def test_it_reads_a_pipe_and_leaves_no_data_folder(tmp_path):
    with Install(tmp_path, embedded=True) as install:
        done = install.run("check", "-", "--json", stdin=lines(answer("It is so [9].")), status=1)
    assert json.loads(done.out)["reason"] == "fabricated_source"
    assert list(tmp_path.iterdir()) == []
