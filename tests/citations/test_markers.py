import pytest

from citations.claims import split_claims
from citations.records import Chunk, Message, Prompt

NUMBERED = tuple(
    Chunk(f"Text {n}.", f"kb-{n}0", str(n), url=f"https://example.org/{n}", title=f"file{n}.md")
    for n in range(1, 5)
)


def cited(text, chunks=NUMBERED, prompt=None):
    claims = split_claims(text, chunks, prompt=prompt)
    return [citation.chunk_id for claim in claims for citation in claim.citations]


@pytest.mark.parametrize(
    ("marker", "handles"),
    [
        ("[1]", ["1"]),
        ("[1][3][4]", ["1", "3", "4"]),
        ("[1], [2]", ["1", "2"]),
        ("[1, 2]", ["1", "2"]),
        ("[1,2]", ["1", "2"]),
        ("[1; 2 and 4]", ["1", "2", "4"]),
        ("[[1]]", ["1"]),
        ("【1】", ["1"]),
        ("［１］", ["1"]),
        ("[1-3]", ["1", "2", "3"]),
        ("[1–2, 4]", ["1", "2", "4"]),
        ("[^1]", ["1"]),
        ("^[2]", ["2"]),
        ("^[file2.md:81]", ["kb-20"]),
        ("【4:0†file3.md】", ["kb-30"]),
        ("【4:0†source】", ["4:0"]),
        ("【1†source】", ["1"]),
        ("【2†L9-L11】", ["2"]),
        (
            "\ue200cite\ue202turn0file0\ue202turn0file1\ue202L8-L13\ue201",
            ["turn0file0", "turn0file1"],
        ),
        ("[doc1][doc3]", ["1", "3"]),
        ("[ S1 ]", ["1"]),
        ("[Source 1]", ["1"]),
        ("[Sources: 1, 3]", ["1", "3"]),
        ("[Source: file1.md]", ["kb-10"]),
        ("(Source 1)", ["1"]),
        ("(see Passage 2)", ["2"]),
        ("(Passage ID 1, Passage ID 2)", ["1", "2"]),
        ("[ID:2]", ["2"]),
        ("(ID: 2)", ["2"]),
        ("【ID: ٢】", ["2"]),
        ("ref2", ["2"]),
        ("[[1]](https://example.org/1)", ["1"]),
        ("[[1]](https://example.org/3)", ["kb-30"]),
        ("([example.org](https://example.org/2?utm_source=chat))", ["kb-20"]),
        ("([other.org](https://other.org/a_(b)))", ["https://other.org/a_(b)"]),
        ("[kb-10]", ["kb-10"]),
        ("[kb10]", ["kb-10"]),
        ("(kb-10)", ["kb-10"]),
        ("[kb-10, p. 3]", ["kb-10"]),
        ("<sup>[1]</sup>", ["1"]),
        ("[12]", ["12"]),
        ("[kb-99]", ["kb-99"]),
        ("[doc9]", ["doc9"]),
        ("[Source: invented.pdf]", ["invented.pdf"]),
        ("[1-900]", ["1", "900"]),
    ],
)
@pytest.mark.parametrize("layout", ["Sales rose {}. Costs fell.", "Sales rose. {} Costs fell."])
def test_each_spelling_is_read_and_taken_out_of_the_claim(layout, marker, handles):
    first = split_claims(layout.format(marker), NUMBERED)[0]
    assert [citation.chunk_id for citation in first.citations] == handles
    assert first.text == "Sales rose."


@pytest.mark.parametrize(
    "text",
    [
        "Sales rose¹.",
        "Sales rose.¹",
        "Sales rose<sup>1</sup>.",
        "**Sales rose**[1].",
        "销量上升¹。",
    ],
)
def test_a_marker_may_touch_its_word(text):
    assert cited(text) == ["1"]


@pytest.mark.parametrize(
    "text",
    [
        "Read arr[0] first.",
        "Read arr[1] and my_list[2] first.",
        "Then dp[i][1] is the best.",
        "Start with x = [1].",
        "Use `items[1]` here.",
        "Use `items[1] here.",
        "Like so:\n```\nitems = load() [1]\n```",
        "Like so:\n```python\nitems [1]",
        "See the [docs](url).",
        "See the [docs](https://example.org/help).",
        "It was passed [2024] and amended.",
        "See Smith v Jones [2019] WLR 17, [3].",
        "It covers 40 m² and 10² cm², and x² grows.",
        "It holds ¹⁴C and Ca²⁺.",
        "- [x] They was [sic] there.",
        "It lies in [0, 1].",
        "It lies in the interval [1, 2].",
        r"Write \[ x_{1} + 2 \] for that.",
        "It was significant, CI [1.3-1.7].",
        "The virus [COVID-19] spread [emphasis added].",
        "There are two kinds: (1) red and (2) blue.",
        "Passage 9 of the treaty is void.",
        "The source 2.5 km away dried up.",
        "The order (ID: 48213) was sent.",
        "[^1]: The annual report.",
    ],
)
def test_look_alikes_are_not_markers(text):
    assert cited(text) == []


@pytest.mark.parametrize(
    "ending",
    [
        "Sources:\n[1] Annual report\n[2] Press release",
        "## References\n1. [Annual report](https://example.org/1) [2]",
        "[1] Annual report, 2020.\n[2] https://example.org/2",
        "[^1]: Annual report [2]",
        "**Sources:** [1], [2]",
    ],
)
def test_a_closing_source_list_makes_no_claims(ending):
    claims = split_claims(f"Sales rose [1].\n\n{ending}", NUMBERED)
    assert [(claim.text, len(claim.citations)) for claim in claims] == [("Sales rose.", 1)]


@pytest.mark.parametrize("line", ["[Sources: 1, 2]", "Sources: [1], [2]", "[1][2]"])
def test_a_last_line_of_new_markers_cites_the_sentence_before(line):
    (claim,) = split_claims(f"Sales rose.\n\n{line}", NUMBERED)
    assert (claim.text, [c.chunk_id for c in claim.citations]) == ("Sales rose.", ["1", "2"])


def test_lines_that_each_begin_with_a_marker_are_not_a_source_list():
    assert cited("[1] Sales rose.\n[2] Costs fell.") == ["1", "2"]


def test_a_quoted_passages_own_reference_is_not_a_marker():
    chunks = [Chunk("Mice lived longer [2] on the diet."), Chunk("Other.")]
    (claim,) = split_claims('It found "Mice lived longer [2] on the diet" [1].', chunks)
    assert [(c.chunk_id, c.quote) for c in claim.citations] == [
        ("1", "Mice lived longer [2] on the diet")
    ]


def test_a_marker_just_inside_the_closing_quotation_mark_counts():
    (claim,) = split_claims('It found "mice lived much longer [2]."', NUMBERED)
    assert [(c.chunk_id, c.quote) for c in claim.citations] == [("2", "mice lived much longer")]


@pytest.mark.parametrize(
    ("text", "handles"),
    [
        ("Passage 3 says that sales rose.", ["3"]),
        ("Passage ID 2 says that sales rose.", ["2"]),
        ("Passages 1, 2 and 4 say that sales rose.", ["1", "2", "4"]),
        ("In Passage 1, 3 people agree.", ["1"]),
    ],
)
def test_a_chunk_named_in_prose_is_cited_and_stays_in_the_claim(text, handles):
    assert cited(text) == handles
    assert split_claims(text, NUMBERED)[0].text == text


@pytest.mark.parametrize(
    ("text", "chunks", "handles"),
    [
        ("It rose [E1, E2].", [Chunk("a", marker="E1"), Chunk("b", marker="E2")], ["E1", "E2"]),
        ("It rose [S1-S2].", [Chunk("a", marker="S1"), Chunk("b", marker="S2")], ["S1", "S2"]),
        ("It rose [7].", [Chunk("a", marker="S7")], ["S7"]),
        ("It rose [S8].", [Chunk("a", marker="S7")], ["S8"]),
        ("It rose [doc2].", [Chunk("a"), Chunk("b")], ["2"]),
        ("It rose [0].", [Chunk("a", marker="0")], ["0"]),
        ("It rose [2024].", [Chunk("a", "2024")], ["2024"]),
        ("It rose (K1_0) and fell K[1_0].", [Chunk("a", "K[1_0]")], ["K[1_0]"]),
        ("It rose [c1-2].", [Chunk("a", "c12")], ["c1-2"]),
        ("It rose [refund-policy].", [Chunk("a", "shipping-policy")], ["refund-policy"]),
        ("It rose [web-9f3a].", [Chunk("a", "web-1b2c")], ["web-9f3a"]),
        ("It rose [1].", [Chunk("a", "1", "2"), Chunk("b", "7", "1")], ["7"]),
    ],
)
def test_handles_follow_the_chunks(text, chunks, handles):
    assert cited(text, chunks) == handles


def test_without_chunks_the_prompts_labels_are_handles():
    text = "[Refunds] Within 30 days.\n[Shipping] Free."
    prompt = Prompt(text, (Message("", text),))
    assert cited("It is free [Shipping] [sic].", (), prompt) == ["Shipping"]
