"""With paragraph scope, a sentence with no marker takes the next one."""

import pytest

from citations.formats import parse_record
from tests.citations.reading.mill import GATE, SACKS, WHEEL, reasons, record


def cited(answer, **settings):
    claims = parse_record(record(answer, **settings)).claims
    return ["".join(it.chunk_id + "¶" * it.by_paragraph for it in c.citations) for c in claims]


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        (f"{SACKS}. {WHEEL} [2]. {GATE} [3].", ["2¶", "2", "3"]),
        (f"{SACKS}. {WHEEL}. [1][2]", ["1¶2¶", "12"]),
        (f"{SACKS} [1]. {WHEEL}.", ["1", ""]),
        (f"{SACKS}.\n\n{WHEEL} [2].", ["", "2"]),
        (f"- {SACKS}\n- {WHEEL}\n- {GATE} [3]", ["3¶", "3¶", "3"]),
        (f"1. {SACKS}. {WHEEL} [2].\n\n2. {GATE} [3].", ["2¶", "2", "3"]),
        (f"Of the mill [1]:\n- {SACKS}\n- {WHEEL}", ["1", "1¶", "1¶"]),
        (f"Of the mill: [1]\n\n1. {SACKS}\n2. {WHEEL} [2]\n\n{GATE}.", ["1", "2¶", "2", ""]),
        (f"{SACKS} [1].\n- {WHEEL}", ["1", ""]),
        (f"{SACKS}.\n## The wheel\n{WHEEL} [2].", ["", "2"]),
    ],
)
def test_the_next_marker_in_the_paragraph_or_list_is_taken(answer, expected):
    assert cited(answer, citation_scope="paragraph") == expected


def test_without_the_setting_a_marker_cites_only_its_sentence():
    assert cited(f"{SACKS}. {WHEEL} [2].") == ["", "2"]


def test_the_sentence_is_checked_against_the_marker_that_it_takes():
    found = record(f"{SACKS}. {GATE}. {WHEEL} [1].", citation_scope="Paragraph")
    assert reasons(found) == ["pass", "number_mismatch", "pass"]
