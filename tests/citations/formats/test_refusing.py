"""Input that is refused whole, or before it is read."""

import io

import pytest

from citations.formats import (
    FormatError,
    Limits,
    Options,
    Read,
    RecordError,
    parse_record,
    read_records,
)
from tests.citations.formats.binary import BODIES

FEW = Options(limits=Limits(claims=3, answer_characters=500))
FACT = "The plant opened in 1999. "


def cited_once(text):
    """A Cohere call, whose own citation is applied to a sentence."""
    source = {"type": "document", "id": "a", "document": {"id": "a", "text": FACT}}
    citation = {"start": 0, "end": 9, "text": "The plant", "sources": [source]}
    message = {"content": [{"type": "text", "text": text}], "citations": [citation]}
    return {
        "request": {"messages": []},
        "response": {"message": message, "finish_reason": "COMPLETE"},
    }


@pytest.mark.parametrize("body", BODIES.values(), ids=BODIES)
def test_binary_is_refused_whatever_text_it_quotes(body):
    with pytest.raises(FormatError, match="binary"):
        next(read_records(io.BytesIO(body)))


@pytest.mark.parametrize(
    "data",
    [
        b"claim,support\nIt is \x01\x12 red.,no\n",
        b'{"claim": "It is \x01\x12 red.", "support": "no"}\n',
        b'\0\0\0cut"}\n{"claim": "It is red.", "support": "no"}\n',
    ],
)
def test_control_characters_in_a_record_or_a_rotated_log_do_not_make_a_file_binary(data):
    assert isinstance(list(read_records(io.BytesIO(data)))[-1], Read)


@pytest.mark.parametrize(
    "make",
    [
        lambda n: {"answer": FACT * n},
        lambda n: {"claims": [FACT] * n},
        lambda n: cited_once(FACT * n),
    ],
    ids=["sentences", "structured", "provider call"],
)
def test_claims_are_limited_however_they_come(make):
    assert len(parse_record(make(3), FEW).claims) == 3
    with pytest.raises(RecordError, match="limit of 3 claims"):
        parse_record(make(4), FEW)


@pytest.mark.parametrize(
    ("text", "limit"), [(FACT * 8, "limit of 3 claims"), ("word " * 101, "answer_characters")]
)
def test_a_far_too_long_answer_is_refused_before_it_is_split(monkeypatch, text, limit):
    monkeypatch.delattr("citations.formats.answers.each_claim")
    monkeypatch.delattr("citations.formats.providers.claims_of")
    for record in ({"answer": text}, {"answer": text, "claims": [FACT]}, cited_once(text)):
        with pytest.raises(RecordError, match=limit):
            parse_record(record, FEW)
