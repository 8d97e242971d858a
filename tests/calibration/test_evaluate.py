import json

import pytest

from judges.pairs import Labelled, read_pairs
from judges.statistics.intervals import wilson
from tests.app.offline import run
from tests.calibration.scoring import NAME
from tests.judges.audit_replies import finding, report
from tests.judges.endpoint import BAD_KEY
from tests.making import lines
from tests.needs import public_file, public_rows
from tests.processes import Install

# The label, and what the scripted judge replies, which it reads from the claim.
SCRIPTED = [
    {"claim": f"Claim {n} is {reply}", "passage": "The shop opens at nine.", "label": label}
    for n, (label, reply) in enumerate(
        [("yes", "yes")] * 4
        + [("yes", "partial"), ("partial", "yes"), ("no", "no"), ("no", "no"), ("no", "partial")]
        + [("no", "unclear")]
    )
]


@pytest.fixture
def evaluate(capsys, tmp_path):
    """No test here has the `db` fixture, so a query would fail it."""

    def evaluate(rows, *flags):
        path = tmp_path / "pairs.jsonl"
        path.write_bytes(rows if isinstance(rows, bytes) else lines(*rows))
        return run(capsys, "evaluate", path, *flags)

    return evaluate


@pytest.fixture
def scripted(judge):
    judge.script = lambda pair: pair.claim.split()[-1]
    return judge


def scored(shop, *citations):
    return [
        {"claim": shop.claim(score, None), "passage": "The frame has colours.", "label": label}
        for score, label in citations
    ]


def test_json_has_an_object_per_judge(evaluate, scripted):
    done = evaluate(SCRIPTED, "--judge", "openai:a", "--judge", "anthropic:b", "--json")
    first, second = json.loads(done.out)
    expected = {
        "judge": "openai:a",
        "n": 10,
        "errors": 1,
        "false_pass_rate": wilson(1, 4)._asdict(),
        "false_fail_rate": wilson(1, 5)._asdict(),
        "balanced_accuracy": pytest.approx(0.775),
        "auc": None,
    }
    assert {name: first[name] for name in expected} == expected
    assert (second["judge"], done.status, done.err) == ("anthropic:b", 0, "")


def test_the_text_gives_counts_and_where_judges_differ(evaluate, shop, judge):
    rows = scored(shop, (0.9, "yes"), (0.3, "yes"), (0.2, "no"))
    out = evaluate(rows, "--judge", NAME, "--judge", "openai:a").out
    assert f"{NAME}, passing scores from 0.5" in out
    assert "50.0% (9.5% to 90.5%), 1 of 2 supported pairs failed" in out
    assert "labelled partial  not measured" in out
    assert "The judges differ on 2 pairs" in out


def test_scores_are_written_in_the_order_of_the_pairs(evaluate, shop, tmp_path):
    rows = scored(shop, (0.9, "yes"), (0.05, "no"), (0.6, "partial"), (0.3, "yes"))
    done = evaluate([*rows, rows[0]], "--json", "--scores", tmp_path / "scores.jsonl")
    written = map(json.loads, (tmp_path / "scores.jsonl").read_text().splitlines())
    assert [(it["label"], it["verdict"], it["score"]) for it in written] == [
        ("yes", "yes", 0.9),
        ("no", "no", 0.05),
        ("partial", "yes", 0.6),
        ("yes", "partial", 0.3),
        ("yes", "yes", 0.9),
    ]
    assert json.loads(done.out)[0]["auc"] == pytest.approx(5 / 6)


def test_another_threshold_can_be_tried(evaluate, shop):
    rows = scored(shop, (0.3, "yes"), (0.2, "no"))
    [found] = json.loads(evaluate(rows, "--json", "--pass-from", 0.25).out)
    assert (found["threshold"], found["balanced_accuracy"]) == (0.25, 1)


@pytest.mark.parametrize(
    ("flags", "missed"),
    [
        ("--max-false-pass 0.25 --max-false-fail 0.2 --min-balanced-accuracy 0.7", ""),
        ("--max-false-pass 0.24", "false-pass rate is 0.25, which misses --max-false-pass 0.24"),
        ("--max-false-fail 0", "false-fail rate is 0.2"),
        ("--min-precision", "precision of failures is 0.75, which misses --min-precision 0.9"),
        ("--min-recall", "misses --min-recall 0.85"),
        ("--min-recall 0.75", ""),
        ("--min-auc 0", "AUC is not measured"),
    ],
)
def test_limits_make_it_a_gate(evaluate, scripted, flags, missed):
    done = evaluate(SCRIPTED[:-1], "--json", *flags.split())
    assert done.status == len(json.loads(done.out)[0]["missed"]) == bool(missed)
    assert missed in done.err


def test_a_judge_cannot_pass_the_gate_by_not_answering(evaluate, scripted):
    assert "misses --max-errors 0.05" in evaluate(SCRIPTED, "--max-false-pass", 1).err
    assert evaluate(SCRIPTED, "--max-false-pass", 1, "--max-errors", 0.1).status == 0


def test_a_bad_row_is_named_and_the_rest_are_measured(evaluate, scripted):
    done = evaluate([SCRIPTED[0], SCRIPTED[1] | {"label": "banana"}], "--json")
    assert (done.status, json.loads(done.out)[0]["n"]) == (1, 1)
    assert "pairs.jsonl, line 2: " in done.err
    assert "banana" in done.err


@pytest.mark.parametrize(
    ("rows", "flags", "message"),
    [
        (SCRIPTED, ["--judge", "none"], "Name one with --judge"),
        (SCRIPTED, ["--judge", "openai:a", "--judge", "banana"], "no judge called 'banana'"),
        (SCRIPTED, ["missing.jsonl"], "missing.jsonl: No such file"),
        (SCRIPTED, ["--scores", "no/such/folder"], "no/such/folder: No such file"),
        (SCRIPTED, ["--scores", "pairs.jsonl"], "would overwrite"),
        (SCRIPTED, ["--pass-from", "0.4"], "needs a judge that gives a score"),
        (SCRIPTED, ["--audit", "--min-recall"], "--audit takes no limits"),
        (b"\n", [], "pair"),
    ],
)
def test_a_mistake_stops_it_before_any_judge_is_asked(
    evaluate, scripted, monkeypatch, tmp_path, rows, flags, message
):
    monkeypatch.chdir(tmp_path)
    done = evaluate(rows, *flags)
    assert (done.status, done.out, scripted.requests) == (2, "", [])
    assert message in done.err


def test_a_judge_that_stops_does_not_cost_the_figures_before_it(evaluate, shop, judge):
    judge.script = [BAD_KEY]
    done = evaluate(scored(shop, (0.9, "yes")), "--judge", NAME, "--judge", "openai:a", "--json")
    assert (done.status, [it["judge"] for it in json.loads(done.out)]) == (2, [NAME])
    assert "key" in done.err


def test_audit_scores_the_answer_audits_flags(evaluate, judge):
    judge.script = [report(finding(poisoned=True), risk="high")]
    [found] = json.loads(evaluate(SCRIPTED, "--audit", "--json").out)
    assert (found["precision"], found["recall"]) == (
        wilson(5, 10)._asdict(),
        wilson(5, 5)._asdict(),
    )


@pytest.mark.slow
def test_the_real_command_reads_csv_from_a_pipe_and_makes_no_database(tmp_path, scripted):
    table = "\ufeffClaim,Evidence,Label\r\n退款 is no,退款,Refuted\r\n".encode()
    with Install(tmp_path, embedded=True) as install:
        [found] = json.loads(install.run("evaluate", "-", "--json", stdin=table).out)
    assert found["false_pass_rate"] == wilson(0, 1)._asdict()
    assert not list(tmp_path.rglob("*.sqlite3"))


@pytest.mark.parametrize(
    "name", ["pairs/wice.jsonl", "pairs/expertqa.jsonl", "pairs/factcheck.jsonl"]
)
def test_every_public_pair_is_read(name):
    with public_file(name).open("rb") as file:
        rows = list(read_pairs(file, name))
    assert [row for row in rows if not isinstance(row, Labelled)] == []
    assert [row.label for row in rows] == [row["label"] for row in public_rows(name)]
