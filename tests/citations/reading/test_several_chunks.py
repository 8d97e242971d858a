"""A handle that names several chunks cites them together."""

import pytest

from citations.formats import parse_record
from citations.gates import check_answer
from tests.citations.reading.mill import GATE, SACKS, TEXTS, each, reasons, record


def split_page(answer, field="chunk_id", **more):
    return record(answer, f"[{{{field}}}] ", each(field, *["mill.pdf#page=2"] * 3), **more)


@pytest.mark.parametrize("field", ["chunk_id", "marker", "source_id", "title"])
def test_a_number_or_a_quote_may_be_in_any_of_them(field):
    claims = (
        GATE,
        f"{SACKS}, and entry is 7 euros",
        'The guide says "rebuilt in oak by the miller"',
        "Visitors pay 9 euros",
        'The guide says "rebuilt in elm by the miller"',
    )
    answer = " ".join(f"{claim} [mill.pdf#page=2]." for claim in claims)
    expected = ["pass", "pass", "pass", "number_mismatch", "quote_mismatch"]
    assert reasons(split_page(answer, field)) == expected


def test_only_those_that_reached_the_prompt_count():
    claims = (SACKS, GATE, 'It says "Visitors pay 7 euros at the gate"')
    answer = " ".join(f"{claim} [mill.pdf#page=2]." for claim in claims)
    expected = ["pass", "number_mismatch", "not_in_prompt"]
    assert reasons(split_page(answer, order=(0, 1))) == expected


def test_it_fails_when_none_reached_the_prompt():
    assert reasons(split_page(f"{GATE} [mill.pdf#page=2].", order=())) == ["not_in_prompt"]


def test_the_passage_is_the_part_that_matters_and_the_others_are_at_hand():
    [checked] = check_answer(parse_record(split_page(f"{GATE} [mill.pdf#page=2].")))
    assert checked.provenance.passage == TEXTS[2]
    assert set(checked.provenance.siblings_seen) == set(TEXTS[:2])
