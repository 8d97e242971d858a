import pytest
from hypothesis import given
from hypothesis import strategies as st

from citations.claims import split_claims
from citations.records import Chunk, Citation, Claim, Span
from citations.repairs import Drop, Mark, Narrow, RepairedClaim, Replace, Uncite, apply_edits

CHUNKS = tuple(Chunk("Text.", f"kb-{n}0", str(n), url=f"https://a.org/{n}") for n in range(1, 6))


def repaired(text, *edits):
    return apply_edits(text, split_claims(text, CHUNKS), edits).text


def structured(text, *handles):
    return Claim(text, tuple(map(Citation, handles)))


@pytest.mark.parametrize(
    ("text", "claims", "expected"),
    [
        ("A rose [1]. B fell [2]. C held [3].", [0], "B fell [2]. C held [3]."),
        ("A rose [1]. B fell [2]. C held [3].", [1], "A rose [1]. C held [3]."),
        ("A rose.[1] B fell.[2] C held.[3]", [1, 2], "A rose.[1]"),
        ("A rose [1].", [0], ""),
        ("A rose [1].\n\nB fell [2].\n\nC held [3].", [1], "A rose [1].\n\nC held [3]."),
        ("A rose [1].\r\n\r\nB fell [2].", [0], "B fell [2]."),
        ("A rose [1].\n\nB fell [2].", [1], "A rose [1]."),
        ("- A [1]\n- B [2]\n- C [3]", [1], "- A [1]\n- C [3]"),
        ("- A rose [1]. B fell [2].", [0], "- B fell [2]."),
        ("1. A [1]\n2. B [2]\n3. C [3]", [0], "1. B [2]\n2. C [3]"),
        ("1. A [1]\n1. B [2]\n1. C [3]", [0], "1. B [2]\n1. C [3]"),
        ("1. A [1]\n\n2. B [2]\n   1. C [3]\n3. D [4]", [0], "1. B [2]\n   1. C [3]\n2. D [4]"),
        ("1. A [1]\n2. B [2]\n\nNext:\n1. C\n2. D", [0], "1. B [2]\n\nNext:\n1. C\n2. D"),
        ("| A [1] |\n| B [2] |\n| C [3] |", [1], "| A [1] |\n| C [3] |"),
        ("甲上升[1]。乙下降[2]。", [0], "乙下降[2]。"),
    ],
)
def test_dropping_leaves_a_tidy_answer(text, claims, expected):
    assert repaired(text, *map(Drop, claims)) == expected


@pytest.mark.parametrize(
    ("before", "citation", "after"),
    [
        ("It rose [1].", 0, "It rose."),
        ("It rose.[1]", 0, "It rose."),
        ("It rose [1][2].", 0, "It rose [2]."),
        ("It rose [1] [2].", 1, "It rose [1]."),
        ("It rose [1], [2].", 0, "It rose [2]."),
        ("It rose [1], [2].", 1, "It rose [1]."),
        ("It rose [1], [2], and fell.", 1, "It rose [1], and fell."),
        ("It rose [1] and fell [1].", 0, "It rose and fell."),
        ("It rose [1, 2].", 0, "It rose [2]."),
        ("It rose [1-4].", 1, "It rose [1, 3, 4]."),
        ("It rose [doc1,doc2,doc3].", 1, "It rose [doc1,doc3]."),
        ("It rose (Sources: 1, 2).", 0, "It rose (Sources: 2)."),
        (
            "It rose ([a](https://a.org/1), [b](https://a.org/2)).",
            0,
            "It rose ([b](https://a.org/2)).",
        ),
        ("According to Passage 1, it rose.", 0, "It rose."),
        ("Passage 1 says that it rose.", 0, "It rose."),
        ("Passage 1 doubts that it rose.", 0, "A source doubts that it rose."),
        ("It rose in Passages 1, 2 and 3.", 1, "It rose in Passages 1 and 3."),
    ],
)
def test_unciting_removes_one_citation(before, citation, after):
    assert repaired(f"{before} Next [1].", Uncite(0, citation)) == f"{after} Next [1]."


@pytest.mark.parametrize(
    ("before", "handle", "after"),
    [
        ("[1]", "4", "[4]"),
        ("[1, 2]", "4", "[4, 2]"),
        ("[1][2]", "2", "[2]"),
        ("[1][1]", "1", "[1]"),
        ("[^1]", "4", "[^4]"),
        ("【1】", "4", "【4】"),
        ("[doc1]", "4", "[doc4]"),
        ("[doc1]", "faq", "[faq]"),
        ("[Source 1]", "4", "[Source 4]"),
        ("[[1]](https://a.org/1)", "4", "[4]"),
        ("【1†L9-L11】", "4", "[4]"),
        ("in Passage 1", "4", "in Passage 4"),
    ],
)
def test_replacing_keeps_the_markers_style(before, handle, after):
    assert repaired(f"It rose {before}.", Replace(0, 0, handle)) == f"It rose {after}."


@pytest.mark.parametrize(
    ("before", "new", "after"),
    [
        ("It rose a lot [1].", "It rose.", "It rose [1]."),
        ("It rose a lot [1].", "It rose", "It rose [1]."),
        ("It rose a lot.[1][2]", "It rose.", "It rose.[1][2]"),
        ("It rose [1] and fell [2].", "It moved.", "It moved [1][2]."),
        ("It rose a lot [1].", "It rose [1].", "It rose [1]."),
        ("1. It rose a lot [1]", "It rose", "1. It rose [1]"),
        ("Passage 1 says it rose a lot.", "It rose.", "It rose [Passage 1]."),
        ("Passage 1 says it rose a lot.", "Passage 1 says it rose.", "Passage 1 says it rose."),
        ("It rose a lot.", r"It rose \1.", r"It rose \1."),
    ],
)
def test_narrowing_keeps_the_markers(before, new, after):
    assert repaired(before, Narrow(0, new)) == after


def test_edits_combine_and_the_claims_follow():
    text = "A rose a lot [1, 2]. B fell [3]. C held [4]."
    edits = [Narrow(0, "A rose."), Uncite(0, 0), Replace(0, 1, "5"), Drop(1), Mark(1), Mark(2)]
    result = apply_edits(text, split_claims(text, CHUNKS), edits)
    assert result.text == "A rose [5]. C held [4]. [unverified]"
    assert result.claims == (
        RepairedClaim(0, "A rose.", ("5",)),
        RepairedClaim(2, "C held.", ("4",), ("[unverified]",)),
    )


def test_a_claim_without_a_span_is_found_despite_markers_and_emphasis():
    text = "Sales **rose** [1] in\nMay [2]. Costs fell."
    claims = [structured("Sales rose in May.", "kb-10", "kb-20")]
    assert apply_edits(text, claims, [Drop(0)]).text == "Costs fell."
    uncited = apply_edits(text, claims, [Uncite(0, 1)], CHUNKS)
    assert uncited.text == "Sales **rose** [1] in\nMay. Costs fell."


def test_a_failure_records_only_marker_is_its_citation():
    result = apply_edits(
        "It rose [3]. Fine.", [structured("It rose [3].", "web-1")], [Uncite(0, 0)]
    )
    assert result.text == "It rose. Fine."


def test_a_marker_that_cannot_be_told_from_the_others_is_reported():
    result = apply_edits("It rose [1][2].", [structured("It rose.", "web-1")], [Uncite(0, 0)])
    assert (result.text, result.unplaced) == ("It rose [1][2].", (0,))


def test_a_whole_sentence_is_preferred_to_the_same_words_inside_another():
    result = apply_edits("Few say it rose. It rose.", [structured("It rose.")], [Drop(0)])
    assert result.text == "Few say it rose."


@pytest.mark.parametrize(("claim", "expected"), [(0, "Costs fell."), (1, "Sales rose.")])
def test_dropping_a_clause_mends_its_sentence(claim, expected):
    claims = [structured("Sales rose."), structured("Costs fell.")]
    assert apply_edits("Sales rose, and costs fell.", claims, [Drop(claim)]).text == expected


def test_claims_that_share_a_sentence_are_edited_together():
    text = "It rose [1][2]. Fine."
    claims = [Claim("It rose.", (Citation(n),), Span(0, 15)) for n in "12"]
    assert (
        apply_edits(text, claims, [Uncite(0, 0), Replace(1, 0, "3")]).text == "It rose [3]. Fine."
    )
    assert apply_edits(text, claims, [Drop(1)]).claims == ()


def test_an_edit_to_a_claim_that_the_text_lacks_is_reported():
    result = apply_edits("Costs fell.", [structured("Sales rose.")], [Drop(0)])
    assert (result.text, result.claims, result.unplaced) == ("Costs fell.", (), (0,))


def test_with_no_text_the_answer_is_its_claims():
    claims = [structured("A rose.", "a"), structured("B fell.", "b"), structured("C held.", "c")]
    result = apply_edits("", claims, [Drop(0), Narrow(1, "B dipped."), Replace(2, 0, "d"), Mark(2)])
    assert result.text == "B dipped. C held. [unverified]"
    assert [claim.handles for claim in result.claims] == [("b",), ("d",)]


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (Drop(1), "no claim 1"),
        (Drop(-1), "no claim -1"),
        (Uncite(0, 1), "no citation 1"),
        (Narrow(0, " "), "needs text"),
        (Replace(0, 0, ""), "needs the handle"),
    ],
)
def test_a_bad_edit_is_refused_by_name(edit, message):
    with pytest.raises(ValueError, match=message):
        repaired("It rose [1].", edit)


ANSWER = "A rose [1, 2]. B fell.[2][3]\n\n1. C held [1-2].\n2. D sank [3], [4].\n3. E won [1] [4]."
EDITS = [
    edit
    for n in range(5)
    for edit in (Drop(n), Narrow(n, "It moved."), Uncite(n, 0), Replace(n, 0, "5"), Uncite(n, 1))
]


@given(st.lists(st.sampled_from(EDITS), max_size=8))
def test_the_text_reads_back_as_the_claims_in_any_order_of_edits(edits):
    claims = split_claims(ANSWER, CHUNKS)
    result = apply_edits(ANSWER, claims, edits)
    assert result == apply_edits(ANSWER, claims, edits[::-1])
    cited = [claim for claim in split_claims(result.text, CHUNKS) if claim.citations]
    assert [(c.text, tuple(x.chunk_id for x in c.citations)) for c in cited] == [
        (claim.text, claim.handles) for claim in result.claims if claim.handles
    ]
    assert not any(untidy in result.text for untidy in ("  ", " .", ",.", "\n\n\n"))


@given(st.text())
def test_no_edits_change_nothing(text):
    assert repaired(f"It rose [1]. {text}") == f"It rose [1]. {text}"
