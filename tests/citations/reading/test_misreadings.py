"""A run of answers that was probably misread gets a hint, and the hint's setting mends it."""

import pytest

from citations.formats import parse_record
from citations.misreadings import Signs
from tests.citations.reading.mill import GATE, SACKS, WHEEL, reasons, record


def signs_of(*records):
    signs = Signs()
    for one in records:
        signs.add(parse_record(one))
    return signs


@pytest.mark.parametrize(
    ("answer", "setting", "value", "example"),
    [
        (f"{SACKS} [0].", "markers_from", "0", "[0]"),
        (f"{SACKS}. It is old [1].", "citation_scope", "paragraph", SACKS),
        (f"{SACKS} ~>1. {GATE} ~>3.", "marker_form", "~>ID", "~>1"),
    ],
)
def test_the_hint_names_the_setting_that_mends_it(answer, setting, value, example):
    misread = record(answer, "")
    [hint] = signs_of(misread, misread).hints()
    assert (hint.setting, hint.value) == (setting, value)
    assert example in hint.example
    mended = misread | {setting: value}
    assert set(reasons(mended)) == {"pass"}
    assert signs_of(mended, mended).hints() == []


@pytest.mark.parametrize(
    "answer",
    [f"{SACKS} [9].", f"{SACKS} [1]. {WHEEL}.", "Entry costs $2. A guide costs $3."],
)
def test_a_real_fault_gets_no_hint(answer):
    assert signs_of(*[record(answer, "")] * 5).hints() == []


def test_answers_with_no_citation_are_counted():
    signs = signs_of(record(f"{SACKS} [1]."), record(f"{SACKS}."), record("I do not know."))
    assert (signs.answers, signs.without_citation) == (3, 2)
