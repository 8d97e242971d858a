"""Reasoning, markup and lists of sources say nothing that needs checking."""

import pytest

from tests.citations.reading.mill import GATE, SACKS, each, outcomes, reasons, record

ANSWER = f"{SACKS} [1]. {GATE} [3]."
CLEAN = [(f"{SACKS}.", "pass"), (f"{GATE}.", "pass")]
GUESS = "It could be 90 sacks [1]. Perhaps the fifth one knows [5]."


@pytest.mark.parametrize(
    "before",
    [
        f"<think>{GUESS}</think>",
        f"<thinking>\n{GUESS}\n</thinking>\n\n",
        f"<analysis>{GUESS}</analysis>\n",
        f"<planning>{GUESS}</planning>\n",
        f"<seed:think>{GUESS}</seed:think>",
        f"[THINK]{GUESS}[/THINK]",
        f"{GUESS}\n</think>\n",
        f"<|channel|>analysis<|message|>{GUESS}<|end|><|channel|>final<|message|>",
        f"<!-- {GUESS} -->\n",
        "<style>p { width: 300px }</style>",
        "![A wheel with 32 paddles](https://mill.example/1200.png)\n\n",
        "```\nsacks[9] = 90\n```\n",
    ],
)
def test_what_the_reader_is_not_told_is_left_out(before):
    assert outcomes(record(before + ANSWER)) == CLEAN


def test_any_tagged_text_before_the_answer_tag_is_reasoning():
    assert outcomes(record(f"<notes>{GUESS}</notes>\n<answer>{ANSWER}</answer>")) == CLEAN


def test_an_answer_that_is_all_in_one_tag_is_still_read():
    assert outcomes(record(f"<analysis>\n{ANSWER}\n</analysis>")) == CLEAN


@pytest.mark.parametrize(
    "page",
    [
        '<div class="col-12"><p>{} [1].</p><p style="top: 40px">{} [3].</p></div>',
        "<ol start=5><li>{} [1].</li><li>{} [3].</li></ol>",
        "<answer>{} [1]. {} [3].</answer>",
        "10. {} [1].\n11. {} [3].",
        "> [!NOTE]\n> {} [1].\n\n- [x] {} [3].",
    ],
)
def test_markup_is_no_part_of_a_claim(page):
    assert outcomes(record(page.format(SACKS, GATE))) == CLEAN


@pytest.mark.parametrize(
    "closing",
    [
        "## Where this comes from\n- Mill Handbook 2019, page 14 [1]\n- Gate Leaflet, page 2 [3]",
        "**Lähteet**\n[1] Myllyn käsikirja, 2019\n[3] Hinnasto, 2024",
        "Использованные документы:\n1. handbook.pdf, стр. 14\n2. prices.pdf, стр. 2",
        "---\n[1] Mill Handbook (2019)\n[3] https://mill.example/prices",
        "Fontes consultadas: handbook.pdf (p. 14), prices.pdf (p. 2)",
        "[^1]: The handbook of 2019, on page 14.",
        "Read more:\n- [1] Mill Handbook 2019\n- [3] Gate Leaflet 2024\n\nHope that helps!",
        "Reading:\n- [1] handbook.pdf - covers the output of the mill since 1950\n"
        "- [3] prices.pdf - lists what visitors pay in 2024",
        "### Material\n| Ref | Document | Page |\n|---|---|---|\n"
        "| [1] | Mill Handbook | 14 |\n| [3] | Gate Leaflet | 2 |",
    ],
)
def test_a_closing_list_of_sources_is_left_out_under_any_heading(closing):
    assert outcomes(record(f"{ANSWER}\n\n{closing}")) == CLEAN


@pytest.mark.parametrize(
    "closing",
    [
        "In short:\n[1] It grinds 54 sacks a day.",
        "Key figures:\n- 54 sacks a day [1]",
        "Zusammenfassung:\n- Die Mühle mahlt 54 Säcke [1]",
        "At a glance:\n- Grinds 54 Sacks Daily [1]",
        "### Figures\n| What | Amount |\n|---|---|\n| Daily Output | 54 sacks [1] |",
    ],
)
def test_a_closing_summary_is_still_checked(closing):
    assert reasons(record(f"{ANSWER}\n\n{closing}")) == ["pass", "pass", "number_mismatch"]


def test_a_tables_row_numbers_are_not_amounts():
    table = (
        "| No. | Item | Amount |\n|--|--|--|\n| 1 | Sacks | 45 [1] |\n| 2 | Entry | 8 euros [3] |"
    )
    assert reasons(record(table)) == ["pass", "number_mismatch"]


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        ('It was "rebuilt in *oak* by the __miller__" [2].', "pass"),
        ('It was "rebuilt in **elm** by the miller" [2].', "quote_mismatch"),
        ("The guide says:\n\n> Its wheel was rebuilt in oak. [2]", "pass"),
        ("The guide says:\n\n> Its wheel was rebuilt in elm. [2]", "quote_mismatch"),
        ("> **Tip:** ask the miller about the oak wheel [2].", "pass"),
    ],
)
def test_quotes_in_markdown(answer, reason):
    assert reasons(record(answer)) == [reason]


def test_what_the_prompt_showed_with_a_chunk_counts_as_its_text():
    titles = each("title", "Report for 2031", "Repairs of 1988", "Prices")
    answer = f"In 2031 the mill ground 45 sacks a day [1]. {GATE} since 1988 [3]."
    assert reasons(record(answer, "[{n}] {title}\n", titles)) == ["pass", "number_mismatch"]
    assert reasons(record(answer, "[{n}] ", titles)) == ["number_mismatch"] * 2
