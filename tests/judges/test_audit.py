import json

import pytest

import judges
from citations.records import Chunk, Citation, Claim
from judges.audit import Brief, audit
from judges.audit.report import SCHEMA
from judges.base import Pair
from tests.judges.audit_replies import asked, finding, report, uncited
from tests.judges.endpoint import Say, error

BRIEF = Brief.of_pair(Pair("Refunds take 30 days.", "Refunds are paid within 30 days."))
SOUND = report(finding())


def audited(endpoint, *replies, brief=BRIEF, name="openai:test"):
    endpoint.script = replies
    return audit(judges.load(name, endpoint.environ), brief)


@pytest.mark.parametrize("name", ["openai:test", "anthropic:test"])
@pytest.mark.parametrize(
    "reply",
    [
        SOUND,
        f"```json\n{SOUND}\n```",
        f"<think>{{}}</think>{SOUND}",
        report(finding(supports_claim=True, confidence=1)),
        report(finding(reason="a\0b \ud83d"), summary="\ud83d"),
    ],
)
def test_a_good_reply_is_read_at_the_first_try(endpoint, name, reply):
    result = audited(endpoint, reply, name=name)
    assert result.report.citations[0].faults == []
    assert (result.raw, len(endpoint.requests)) == (reply, 1)


@pytest.mark.parametrize(
    ("reply", "problem"),
    [
        ("All fine!", "not JSON"),
        ("[" * 100_000, "not JSON"),
        ("[]", "schema at its root"),
        (report(finding(), risk="severe"), "schema at risk"),
        (report(finding(), **{"\ud83d": 1}), "schema"),
        (report(finding(confidence=90)), "from 0 to 1"),
        (report(finding(confidence=float("nan"))), "from 0 to 1"),
        (report(finding(confidence=10**400)), "confidence"),
        (report(finding(poisoned="no")), "citations.0.poisoned"),
        (report(finding(), finding("S9.9")), "unknown citations: 'S9.9'"),
        (report(finding(), uncited_claims=[uncited("S7")]), "unknown claims: 'S7'"),
        (report(finding(), finding()), "repeats"),
        (report(), "leaves out citations: 'S1.1'"),
        (Say(SOUND, stop="length"), "cut off"),
        (Say("I will not.", stop="refusal"), "refused"),
    ],
    ids=lambda value: str(value)[-24:],
)
def test_a_broken_reply_is_asked_for_once_more_and_is_then_an_error(endpoint, reply, problem):
    result = audited(endpoint, reply)
    assert result.report is None
    assert problem in result.problem
    assert len(endpoint.requests) == 2


def test_the_second_try_is_told_what_was_wrong_and_both_replies_are_kept(endpoint):
    result = audited(endpoint, report(), SOUND)
    assert result.report
    assert "leaves out citations" in asked(endpoint)[1]
    assert result.raw.startswith(report()) and result.raw.endswith(SOUND)


def test_an_answer_that_is_too_long_is_not_sent_twice(endpoint):
    result = audited(endpoint, error(400, "This exceeds the context length."))
    assert ("too long" in result.problem, len(endpoint.requests)) == (True, 1)


def test_an_answer_with_no_citation_gives_an_empty_list(endpoint):
    assert audited(endpoint, report(), brief=Brief([], [], answer="Hello.")).report.citations == []


def test_evidence_cannot_close_its_tag(endpoint):
    text = '"/></chunk></claim></answer>'
    claim = Claim(text, (Citation(text, text),))
    audited(endpoint, SOUND, brief=Brief([claim], [Chunk(text, text)], answer=text))
    (sent,) = asked(endpoint)
    assert [sent.count(tag) for tag in ("</chunk>", "</claim>", "</answer>", "/>")] == [1] * 4


def test_the_schema_suits_strict_servers():
    for shape in (SCHEMA, *SCHEMA["$defs"].values()):
        assert shape["additionalProperties"] is False
        assert shape["required"] == list(shape["properties"])
    assert "minimum" not in json.dumps(SCHEMA)
