"""Which chunk a number names."""

import pytest

import citations
from tests.citations.reading.mill import GATE, SACKS, TEXTS, each, reasons, record

FROM_ZERO = each("chunk_id", "0", "1", "2")


@pytest.mark.parametrize(
    "header",
    [
        "[{n}] ",
        "{n}. ",
        "Dokument {n}:\n",
        "### Källa {n}\n",
        '<item index="{n}" score="0.8">',
        "--- {n} ---\npage: 7\n",
    ],
)
def test_the_prompts_labels_outrank_the_order_of_the_list(header):
    found = record(f"{GATE} [1]. {SACKS} [2]. {GATE} [3].", header, order=(2, 0, 1))
    assert reasons(found) == ["pass", "pass", "number_mismatch"]


def test_a_prompt_that_counts_from_zero_needs_no_setting():
    found = record(f"{SACKS} [0]. {GATE} [2]. {GATE} [3].", "[{z}] ")
    assert reasons(found) == ["pass", "pass", "fabricated_source"]


@pytest.mark.parametrize("header", ["[{chunk_id}] ", ""])
def test_a_number_is_no_position_where_chunks_have_numbers_for_ids(header):
    found = record(f"{GATE} [2]. {GATE} [3].", header, FROM_ZERO)
    assert reasons(found) == ["pass", "fabricated_source"]


def test_the_setting_says_where_positions_start_when_nothing_else_does():
    answer = f"{SACKS} [0]. {GATE} [3]."
    assert reasons(record(answer, "")) == ["fabricated_source", "pass"]
    assert reasons(record(answer, "", markers_from=0)) == ["pass", "fabricated_source"]
    assert reasons(record(answer, markers_from=0)) == ["fabricated_source", "pass"]


@pytest.mark.parametrize("blank", ["", {"text": ""}, {"title": "A scan"}])
def test_a_chunk_with_no_text_keeps_its_place(blank):
    answer = f"{GATE} [3]. It has a garden too [2]."
    rows = citations.check({"chunks": [TEXTS[0], blank, TEXTS[2]], "answer": answer})
    assert [(row["reason"], row["support"]) for row in rows] == [
        (None, "pending"),
        (None, "skipped"),
    ]


@pytest.mark.parametrize("lead_in", ["Context: ", "Use this context: ", "Documents:"])
@pytest.mark.parametrize("label", ["[{}] ", "Source {}: ", "{}. ", "[Doc {}] ", "Document {}: "])
def test_the_first_label_may_share_its_line_with_what_introduces_the_chunks(lead_in, label):
    shown = "\n".join(label.format(n) + text for n, text in ((1, GATE), (2, SACKS)))
    answer = f"{GATE} [1]. {SACKS} [2]."

    rows = citations.check(record(answer) | {"prompt": f"{lead_in.rstrip()} {shown}"})

    assert [(row["provenance"], row["reason"] or "") for row in rows] == [("pass", "")] * 2
