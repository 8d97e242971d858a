import json
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from citations.formats import (
    AmbiguousDateError,
    Limits,
    Options,
    RecordError,
    parse_record,
    prompt_from_sent,
)
from citations.records import Chunk, Citation, Kind, Span
from tests.citations.formats.helpers import FAILURE

ANSWER = {"answer": "Refunds take five days [1].", "chunks": ["Refunds take ten days."]}


def refusal(record, **options):
    with pytest.raises(RecordError) as raised:
        parse_record(record, Options(**options))
    return raised.value


def test_a_failure_is_one_claim_with_one_citation_and_its_passage():
    answer = parse_record(FAILURE | {"source_id": "faq", "rank": "3", "quote": "ten days"})
    assert answer.kind is Kind.FAILURE
    assert answer.claims[0].citations == (Citation("refunds-2", "ten days", "faq"),)
    assert answer.chunks == (Chunk(FAILURE["passage"], "refunds-2", source_id="faq", rank=3),)
    assert (answer.imported.provenance, answer.imported.support) == ("unverified", "skipped")


def test_an_uncited_claim_has_no_citation_and_an_invented_source_no_chunk():
    assert parse_record({"claim": "A.", "reason": "uncited_claim"}).claims[0].citations == ()
    invented = parse_record({"claim": "A.", "reason": "fabricated_source", "chunk_id": 9})
    assert (invented.claims[0].citations, invented.chunks) == ((Citation("9"),), ())


@pytest.mark.parametrize(
    ("given", "reason"),
    [
        ({"provenance": False, "support": "no"}, "provenance_failed"),
        ({"provenance": "Absent"}, "provenance_failed"),
        ({"support": "Partial."}, "partial_support"),
        ({"support": "ｎｏ"}, "no_support"),
        ({"support": "error"}, "judge_error"),
        ({"provenance": "present", "support": "yes"}, ""),
        ({"reason": "Quote Mismatch"}, "quote_mismatch"),
        ({"reason": "Tone-Check", "support": "no"}, "Tone-Check"),
    ],
)
def test_the_reason_is_named_or_follows_from_the_verdicts(given, reason):
    assert parse_record({"claim": "A."} | given).imported.reason == reason


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("claim", " "),
        ("claim", {"text": "A."}),
        ("reason", None),
        ("reason", "r" * 101),
        ("surface", "s" * 101),
        ("request_id", "r" * 201),
        ("support", "banana"),
        ("rank", 2**31),
        ("rank", 1.5),
        ("score", float("nan")),
        ("score", "inf"),
        ("score", 10**400),
        ("score", "1,234"),
        ("created_at", "0001-01-01T00:00:00+14:00"),
        ("created_at", "9999-12-31T23:59:59-12:00"),
        ("created_at", 1e300),
        ("created_at", "March"),
        ("created_at", "March 2026"),
        ("created_at", "Monday, March 2026"),
        ("created_at", "25 March 14:30"),
        ("created_at", "2026-13-03"),
        ("created_at", "2026-03-25 14:30 CST"),
        ("prompt_truncated", "perhaps"),
    ],
)
def test_a_bad_field_is_refused_by_name(field, value):
    error = refusal(FAILURE | {"answer": "The whole answer.", field: value})
    assert error.field == field
    assert field in str(error)


@pytest.mark.parametrize(
    "spelled",
    [
        "2026-03-25T15:30:00+01:00",
        1774449000,
        "1774449000000",
        "25/03/2026 14:30",
        "3/25/26 2:30 PM",
        "25.03.2026, 14:30:00",
        "2026/3/25 14:30",
        "March 25th, 2026 at 2:30 pm",
        "Wed, 25 Mar 2026 10:30:00 -0400",
        "Wed Mar 25 14:30:00 UTC 2026",
        "2026-03-25 14:30:00 UTC",
        "2026-03-25 09:30:00 -0500 UTC",
        "25/Mar/2026:16:30:00 +0200",
        "Wed Mar 25 2026 15:30:00 GMT+0100 (Central European Time)",
        "Mar. 25 2026 2:30 P.M.",
        "25. März 2026 um 15:30 CET",
        "25 de marzo de 2026, 14:30",
        "25 марта 2026 17:30 UTC+3",
        "2026年3月25日 23:30 JST",
        46106.604166667,
    ],
)
def test_dates_are_read_in_their_usual_spellings(spelled):
    found = parse_record(FAILURE | {"created_at": spelled}).created_at
    assert found == datetime(2026, 3, 25, 14, 30, tzinfo=UTC)


def test_a_date_without_a_zone_is_in_the_configured_one():
    options = Options(time_zone=ZoneInfo("America/Los_Angeles"))
    found = parse_record(FAILURE | {"created_at": "2026-12-27 23:30"}, options).created_at
    assert found == datetime(2026, 12, 28, 7, 30, tzinfo=UTC)
    assert parse_record(ANSWER).created_at is None


@pytest.mark.parametrize("spelled", ["03/04/2026", "Fri 3.4.26", "14:30 03 04 2026"])
def test_day_and_month_are_never_guessed(spelled):
    record = FAILURE | {"created_at": spelled}
    assert isinstance(refusal(record), AmbiguousDateError)
    assert parse_record(record, Options(day_first=True)).created_at.month == 4
    assert parse_record(record, Options(day_first=False)).created_at.month == 3


def test_the_surface_is_the_records_then_the_callers_then_default():
    assert parse_record(FAILURE, Options(surface="search")).surface == "support-bot"
    assert parse_record(ANSWER, Options(surface="search")).surface == "search"
    assert parse_record(ANSWER).surface == "default"


def test_the_fingerprint_does_not_depend_on_how_a_record_is_spelled():
    typed = FAILURE | {"score": 0.5, "turn": 3, "tags": {"a": 1, "b": 2}, "live": True}
    typed["prompt"] = [{"role": "user", "content": "Hi"}]
    cells = dict(reversed(FAILURE.items())) | {"score": "0,50", "turn": "3", "quote": "", "x": ""}
    cells |= {"tags": '{"b":2,"a":1}', "live": "TRUE", "created_at": "1774449000", "id": "7"}
    cells["prompt"] = '[{"content":"Hi","role":"user"}]'
    assert parse_record(typed).fingerprint == parse_record(cells).fingerprint


@pytest.mark.parametrize(
    "field", [*sorted(FAILURE.keys() - {"created_at"}), "prompt", "judge", "other"]
)
def test_the_fingerprint_changes_with_any_content(field):
    assert parse_record(FAILURE | {field: "x"}).fingerprint != parse_record(FAILURE).fingerprint


def test_sending_the_default_id_back_is_the_same_record():
    first = parse_record(ANSWER)
    assert parse_record(ANSWER | {"request_id": first.request_id}) == first
    assert parse_record(ANSWER | {"chunks": ["Other."]}).request_id != first.request_id


def test_nul_lone_surrogates_and_odd_links_are_kept_as_text():
    odd = "a\0b\ud83d"
    answer = parse_record(FAILURE | {"claim": odd, "prompt": odd, "prompt_url": "javascript:x"})
    assert (answer.claims[0].text, answer.prompt.as_sent) == (odd, odd)
    assert answer.prompt_url == "javascript:x"


def test_unknown_fields_become_strict_json_metadata():
    extra = {"metadata": {"team": "a"}, "team": "b", "gain": float("nan"), "time": 0.53}
    answer = parse_record(FAILURE | extra | {"created_at": None, "source": {"kind": "wiki"}})
    assert answer.metadata == {"team": "a", "team_": "b", "time": 0.53, "source": {"kind": "wiki"}}


def test_an_answer_alone_is_split_into_claims():
    (claim,) = parse_record(ANSWER).claims
    assert (claim.text, claim.citations[0].chunk_id) == ("Refunds take five days.", "1")


@pytest.mark.parametrize(
    "citation",
    [
        {},
        None,
        ["c1"],
        {"chunk_id": "c1", "quote": " "},
        {"chunk_id": "c1", "evidence_span": {"start": 5, "end": 5}},
        {"chunk_id": "c1", "evidence_span": "soon"},
        {"chunk_id": "c1", "retrieval_score": float("inf")},
    ],
)
def test_a_bad_citation_is_a_finding_and_no_refusal(citation):
    sound = {"chunk_id": 2, "evidence_span": {"start": 0, "end": 4}}
    record = {"claims": [{"claim_text": "A.", "citations": [citation, sound]}]}
    bad, good = parse_record(record).claims[0].citations
    assert bad.malformed
    assert good == Citation("2", evidence_span=Span(0, 4))


def test_structured_claims_keep_their_place_in_the_answer():
    record = {"answer": "Yes. It rose. It rose.", "claims": ["It rose.", "It rose.", "Elsewhere."]}
    assert [claim.span for claim in parse_record(record).claims] == [(5, 13), (14, 22), None]


def test_chunks_may_share_an_id():
    one, other = {"chunk_id": "c", "text": "One."}, {"chunk_id": "c", "text": "Other."}
    assert len(parse_record(ANSWER | {"chunks": [one, one]}).chunks) == 2
    chunks = parse_record(ANSWER | {"chunks": [one, other]}).chunks
    assert [chunk.text for chunk in chunks] == ["One.", "Other."]


def test_each_limit_is_refused_by_name():
    limits = Limits(record_bytes=5000, chunks=2, citations=2, nesting=4)
    assert parse_record(ANSWER | {"chunks": ["a", "b"], "deep": [[[1]]]}, Options(limits=limits))
    for name, change in [
        ("record_bytes", {"prompt": "x" * 5001}),
        ("chunks", {"chunks": ["a", "b", "c"]}),
        ("citations", {"answer": "It rose [1]. It fell [1]. It held [1]."}),
        ("citations", {"claims": [{"claim_text": "A.", "citations": ["1", "2"]}] * 2}),
        ("nesting", {"deep": [[[[1]]]]}),
        ("nesting", {"metadata": '{"a": [[[1]]]}'}),
    ]:
        assert name in str(refusal(ANSWER | change, limits=limits))


def test_a_chat_prompt_keeps_every_text_the_model_saw_and_is_rebuilt_from_what_was_sent():
    call = {"function": {"name": "search", "arguments": '{"query": "refund rules"}'}}
    document = {"type": "document", "source": {"type": "text", "data": "Ten days."}}
    image = {"type": "image", "source": {"type": "base64", "data": "AAAA"}}
    chat = [
        {"role": "assistant", "content": None, "tool_calls": [call]},
        {"role": "user", "content": [{"type": "tool_result", "content": [document, image]}]},
        {"role": "user", "parts": [{"functionResponse": {"response": {"days": 10}}}]},
    ]
    prompt = parse_record(ANSWER | {"prompt": chat}).prompt
    assert "refund rules" in prompt.messages[0].text
    assert [message.text for message in prompt.messages[1:]] == ["Ten days.", '{"days": 10}']
    assert json.loads(prompt.as_sent) == chat
    assert prompt_from_sent(prompt.as_sent, prompt.is_chat) == prompt


def test_a_context_span_must_lie_in_its_prompt():
    record = ANSWER | {"prompt": "0123456789", "context_span": {"start": 2, "end": 10}}
    assert parse_record(record).prompt.context_span == (2, 10)
    assert refusal(record | {"prompt": "short"}).field == "context_span"


@pytest.mark.parametrize(
    "row",
    [
        {"user_input": "Q?", "response": "It is ten days.", "retrieved_contexts": ["a", "b"]},
        {"question": "Q?", "answer": "It is ten days.", "contexts": "['a'\n 'b']"},
        {"input": "Q?", "actual_output": "It is ten days.", "retrieval_context": "['a', 'b']"},
        {
            "input": "Q?",
            "actualOutput": "It is ten days.",
            "context": ["the ideal context"],
            "retrievalContext": ["a", {"context": "b", "source": "faq"}],
        },
    ],
)
def test_ragas_and_deepeval_rows_are_answers(row):
    answer = parse_record(row)
    assert (answer.question, answer.text) == ("Q?", "It is ten days.")
    assert [chunk.text for chunk in answer.chunks] == ["a", "b"]


def test_ragas_context_ids_name_the_chunks():
    row = {"response": "Yes.", "retrieved_contexts": ["a", "b"], "retrieved_context_ids": [7, "x"]}
    assert [chunk.chunk_id for chunk in parse_record(row).chunks] == ["7", "x"]
