"""A marker is whatever holds a chunk's handle. In each case the second one names no chunk."""

import pytest

from tests.citations.reading.mill import GATE, SACKS, WHEEL, each, outcomes, reasons, record

IDS = each("chunk_id", "mill-04", "mill-11", "mill-27")
FILES = each("source_id", "docs/output.pdf", "docs/wheel.pdf", "docs/visits.pdf")
PAGES = [{"source_id": "mill.pdf", "locator": f"p. {page}"} for page in (3, 8, 12)]
TITLES = each("title", "Daily Output", "The Water Wheel", "Planning a Visit")
LINKS = each("url", *(f"https://mill.example/{page}" for page in ("output", "wheel", "visit")))
PAPERS = each("chunk_id", "Arno et al., 2020", "Brisk, 2018", "Cole and Dunn, 2022")
LETTERS = each("chunk_id", "A", "B", "C")
SOUND_AND_INVENTED = [(f"{SACKS}.", "pass"), (f"{GATE}.", "fabricated_source")]


def read(real, invented, **layout):
    return outcomes(record(f"{SACKS} {real}. {GATE} {invented}.", **layout))


@pytest.mark.parametrize(
    "form",
    [
        "[Fonte N]",
        "(źródło N)",
        "(Källa N)",
        "[Tài liệu số N]",
        "[Источник N]",
        "(Πηγή N)",
        "[المصدر N]",
        "[מקור N]",
        "【资料N】",
        "（出典N）",
        "[N번 문서]",
        "[N. kaynak]",
        "[स्रोत N]",
        "[Quelle: N]",
        "[N, S. 4]",
        "[N, стр. 12]",
        "[N, p. 4]",
        "{N}",
        "{{N}}",
        "<<N>>",
        "⟦N⟧",
        "〔N〕",
        "^N^",
        "[#N]",
        "[ref:N]",
        "[citation:N]",
        "[REF]N[/REF]",
        "<ref>N</ref>",
        '<source id="N"/>',
        "<sup>[N]</sup>",
        "&#91;N&#93;",
        "\\[N\\]",
        "**[N]**",
        "[N](#source-N)",
        "(N)",
        "[Document n°N]",
        "[see source N for details]",
        "[Source N: Output]",
        "\\cite{N}",
        '<span class="small cite">N</span>',
        "[N](N)",
        "_[N]_",
    ],
)
def test_any_word_and_any_delimiters_may_stand_round_a_number(form):
    assert read(form.replace("N", "1"), form.replace("N", "9")) == SOUND_AND_INVENTED


@pytest.mark.parametrize(
    ("header", "fields", "real", "invented"),
    [
        ("[{chunk_id}] ", IDS, "[mill-04]", "[mill-99]"),
        ("[{chunk_id}] ", IDS, "(Bron: mill-04)", "(Bron: mill-99)"),
        ("[{chunk_id}] ", IDS, "{mill-04}", "{mill-99}"),
        ("[{chunk_id}] ", IDS, '<q data-chunk="mill-04"/>', '<q data-chunk="mill-99"/>'),
        ("[{chunk_id}] ", IDS, "[mill-04]", "[2]"),
        ("[{chunk_id}] ", LETTERS, "[A]", "[F]"),
        ("{source_id}: ", FILES, "[output.pdf]", "[prices.pdf]"),
        ("{source_id}: ", FILES, "[output.pdf]", "[Price List.pdf]"),
        ("{source_id}: ", FILES, "(voir docs/output.pdf)", "(voir docs/prices.pdf)"),
        ("{source_id}, {locator}\n", PAGES, "(mill.pdf, Seite 3)", "(mill.pdf, Seite 30)"),
        ("{source_id}, {locator}\n", PAGES, "[mill.pdf#page=3]", "[mill.pdf#page=30]"),
        ("{source_id}, {locator}\n", PAGES, "（mill.pdf，第3页）", "（mill.pdf，第30页）"),
        ("## {title}\n", TITLES, "[Daily Output]", "[Ticket Prices]"),
        ("## {title}\n", TITLES, "(Source: daily output)", "(Source: ticket prices)"),
        ("{url}\n", LINKS, "<https://mill.example/output#top>", "<https://mill.example/shop>"),
        (
            "{url}\n",
            LINKS,
            "[Mill](https://mill.example/output?utm_medium=chat)",
            "[Mill](https://mill.example/shop)",
        ),
        ("[{chunk_id}] ", PAPERS, "(Arno et al., 2020)", "(Voss, 2015)"),
        ("[{chunk_id}] ", PAPERS, "(Arno et al. 2020)", "(Voss et al. 2015)"),
        ("[{chunk_id}] ", PAPERS, "[Arno et al., 2020]", "[1]"),
        ("Document {chunk_id}:\n", LETTERS, "[Document A]", "[Document F]"),
        ("[{chunk_id}] ", IDS, "[문서 mill-04 참조]", "[문서 mill-99 참조]"),
        ("[{chunk_id}] ", each("chunk_id", "output", "wheel", "visits"), "[output]", "[prices]"),
        (
            "{title}\n",
            each("title", "磨坊产量", "水车", "参观须知"),
            "【磨坊产量】",
            "【门票价格】",
        ),
        ("{title}\n", TITLES, '(Source: "Daily Output")', '(Source: "Ticket Prices")'),
        ("{title}\n", TITLES, "(*Daily Output*, p. 3)", "(*Ticket Prices*, p. 3)"),
        ("{source_id}\n", FILES, "(`docs/output.pdf`)", "(`docs/prices.pdf`)"),
        ("{source_id}\n", FILES, "[output.pdf](docs/output.pdf)", "[fees.pdf](docs/fees.pdf)"),
        ("[1.{n}] ", (), "[1.1]", "[4.2]"),
        ("[K{n}x] ", (), "[K1x]", "[K9x]"),
        ('<doc name="note_{n}">', (), "[note_1]", "[note_9]"),
    ],
)
def test_every_handle_of_a_chunk_names_it(header, fields, real, invented):
    assert read(real, invented, header=header, fields=fields) == SOUND_AND_INVENTED


def test_an_author_named_in_the_sentence_is_a_marker():
    answer = "Arno et al. (2020) found that the mill grinds 54 sacks a day."
    assert reasons(record(answer, "[{chunk_id}] ", PAPERS)) == ["number_mismatch"]


@pytest.mark.parametrize(
    "aside",
    [
        "(in good weather)",
        "(about 2 carts)",
        "(Table 2)",
        "(Abb. 2)",
        "(settings.toml)",
        "[sic]",
        "[citation needed]",
        "{count}",
        "(see [the map](https://maps.example/mill))",
        "(since March 2020)",
        "[see Table 2 below]",
        "(Over 2 years)",
        "(`mill.grind`)",
        "(Great Britain)",
        "(1:30)",
        "under clause 4(a)(1)",
    ],
)
def test_an_ordinary_aside_or_link_is_no_citation(aside):
    assert len(reasons(record(f"{WHEEL} {aside} [2]."))) == 1


@pytest.mark.parametrize(
    ("form", "real", "invented"),
    [
        ("<<see ID>>", "<<see 1>>", "<<see 9>>"),
        ("@@ID", "@@1", "@@9"),
        ("(.*ID+)", "(.*1+)", "(.*9+)"),
        ("cf/ID/", "cf/1/", "cf/9/"),
    ],
)
def test_a_teams_own_form_is_a_template(form, real, invented):
    assert read(real, invented, marker_form=form) == SOUND_AND_INVENTED
