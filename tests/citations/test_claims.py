import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from citations.claims import sentence_spans, split_claims
from citations.records import Chunk
from tests.needs import public_rows

CHUNKS = (
    Chunk("Sales rose in every region last year."),
    Chunk("The board said that costs were far too high."),
    Chunk("Nothing else changed."),
)
ODD_PIECES = [
    *"[]()【】\"“”'`*.!?。,|\n\r\t\0\x1f\ud83d²1a ",
    *["[1]", "[2, 3]", "[^1]: ", "Passage 2", "```", "\n\n", "- ", "1. ", "# ", "It rose", ". "],
    *["Sources:", "(Source 1)", "https://a.b/c", "---", "İ", "📉", "\ufdd0", "\u2028"],
]
odd_text = st.lists(st.sampled_from(ODD_PIECES), max_size=25).map("".join)


def outline(text):
    return [(c.text, [x.chunk_id for x in c.citations]) for c in split_claims(text, CHUNKS)]


def quotes(text, question=""):
    (claim,) = split_claims(text, CHUNKS, question)
    return [citation.quote for citation in claim.citations]


@pytest.mark.parametrize(
    "text",
    [
        "It rose.[1] It fell.[2]",
        "It rose. [1] It fell. [2]",
        "It rose [1]. It fell [2].",
        "It rose.[1]It fell.[2]",
        "It rose [1].\r\nIt fell [2].",
        "- It rose. [1]\n- It fell. [2]",
        "1. It rose [1].\n2) It fell [2].",
        "1. It rose [1]. 2. It fell [2].",
        "> It rose [1].\n\n> It fell [2].",
        "According to [1], it rose. It fell, as stated in [2].",
        "It rose [1]. [2] says that it fell.",
    ],
)
def test_each_sentence_keeps_its_own_marker(text):
    assert outline(text) == [("It rose.", ["1"]), ("It fell.", ["2"])]


@pytest.mark.parametrize(
    "sentence",
    [
        "See No. 4 on the list",
        "Dr. Lee paid $3.50, i.e. too much",
        "It kills E. coli and Vibrio spp. in approx. five hours",
        "Lee et al. (2020) moved it to ASP.NET and Node.js",
        "Run `make. Then test` at https://example.org/A.Bc first",
        'He asked "why now?" and left',
        "The rate that the bank set\nwas too high",
        "It rose 📉 in a\0b and \ud83d too",
    ],
)
def test_these_stops_do_not_end_a_sentence(sentence):
    assert outline(f"{sentence} [3].") == [(f"{sentence}.", ["3"])]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("It sold in the U.S.[1] Prices fell.[2]", ["It sold in the U.S.", "Prices fell."]),
        ("**It rose.**[1] It fell.[2]", ["**It rose.**", "It fell."]),
        ('It is 5" long [1]. That is 6" wide [2].', ['It is 5" long.', 'That is 6" wide.']),
        ("销量上升。[1]成本下降[2]。", ["销量上升。", "成本下降。"]),
        ("it rose [1]. it fell [2].", ["it rose.", "it fell."]),
        ("| A | B |\n|---|---|\n| Up | 5 [1] |\n| Down | 6 [2] |", ["| Up | 5 |", "| Down | 6 |"]),
    ],
)
def test_other_sentence_ends(text, expected):
    assert outline(text) == [(expected[0], ["1"]), (expected[1], ["2"])]


def test_a_marker_on_two_sentences_is_two_citations():
    assert outline("It rose [1]. It fell [1].") == [("It rose.", ["1"]), ("It fell.", ["1"])]


def test_a_marker_repeated_in_a_sentence_is_one_citation():
    (claim,) = split_claims("It rose [1] and then fell [1].", CHUNKS)
    (citation,) = claim.citations
    assert citation.marker_spans == ((8, 11), (26, 29))
    assert not citation.doubled


@pytest.mark.parametrize("markers", ["[2][2]", "[2] [2]", "[2, 2]", "[2][1][2]"])
def test_a_marker_twice_in_a_row_is_doubled(markers):
    (claim,) = split_claims(f"It rose {markers}.", CHUNKS)
    assert [c.chunk_id for c in claim.citations if c.doubled] == ["2"]


def test_a_chunk_named_in_prose_and_then_marked_is_not_doubled():
    (claim,) = split_claims("It rose, says Passage 2 [2].", CHUNKS)
    assert [citation.doubled for citation in claim.citations] == [False]


@pytest.mark.parametrize("marks", ['""', "“”", "«»", "‘’", "''"])
def test_a_quote_belongs_to_the_chunk_that_holds_it(marks):
    text = f"The board found {marks[0]}costs were far too high.{marks[1]} [1][2]"
    assert quotes(text) == [None, "costs were far too high"]


def test_a_quote_that_no_chunk_holds_belongs_to_the_first():
    assert quotes('It says "costs were really low" [3][2].') == ["costs were really low", None]


def test_two_quotes_go_to_their_own_chunks():
    text = 'Though "costs were … too high", "sales rose in every region" [1][2].'
    assert quotes(text) == ["sales rose in every region", "costs were … too high"]


def test_a_sound_quote_does_not_hide_an_invented_one():
    text = 'It says "sales rose in every region" and "we are all rich" [1].'
    assert quotes(text) == ["we are all rich"]


@pytest.mark.parametrize(
    "text",
    [
        'Costs were "far too high" [2].',
        'The "cost of the new plant" is unknown [2].',
        'You could say "I will find out for you" or "let me check on that" [2].',
        'Avoid phrases such as "that is not my job" [2].',
        "The board's view and the members' view differ a lot [2].",
        'Run `echo "one two three four"` first [2].',
    ],
)
def test_short_phrases_echoes_and_example_speech_are_not_quotes(text):
    assert quotes(text, question="What is the cost of the new plant?") == [None]


@pytest.mark.parametrize(
    "text",
    [
        "I don't know",
        "I’m sorry, but I cannot answer that.",
        "The provided passages do not mention the refund period.",
        "There is no information about pricing in the context.",
        "# How refunds are paid out",
        "**How refunds are paid out**",
        "Would you like to hear about refunds?",
        "The plan has three parts:",
        "There are several ways to get a refund.",
        "Sure, happy to help!",
        "Let me know if you need anything else.",
        "Satellite links are cheaper in several scenarios.",
        "Yes, there are several resources available for people with anxiety.",
        "More research is needed to settle this.",
        "As a biologist, I can offer some thoughts.",
        "抱歉，我不知道这个问题的答案。",
        "```\nThe code is not a claim at all.\n```",
    ],
)
def test_an_uncited_sentence_that_states_no_fact_is_no_claim(text):
    assert outline(text) == []


@pytest.mark.parametrize(
    "text",
    [
        "Refunds take 30 days.",
        "Aspirin prevents strokes.",
        "The plan does not cover dental care.",
        "No, the warranty is not transferable.",
        "World War I ended in November.",
        "We refund every order within a month.",
        "The context window does not exceed 8,000 tokens.",
        "退款将在三十天内到账。",
    ],
)
def test_an_uncited_fact_is_a_claim(text):
    assert outline(text) == [(text, [])]


def test_sentence_spans_take_in_trailing_markers_and_leave_out_bullets():
    text = "# Results\n\n📉 It rose.[1] Why?\n- It fell"
    found = [text[start:end] for start, end in sentence_spans(text)]
    assert found == ["Results", "📉 It rose.[1]", "Why?", "It fell"]


def test_a_long_paragraph_is_split_like_a_short_one():
    sentences = [f"Dr. Lee counted {n} birds [1]." for n in range(600)]
    text = " ".join(sentences)
    assert [text[start:end] for start, end in sentence_spans(text)] == sentences


@given(odd_text)
def test_spans_are_ordered_and_map_back_to_the_text(text):
    end = 0
    for claim in split_claims(text, CHUNKS):
        assert end <= claim.span.start < claim.span.end <= len(text)
        end = claim.span.end
        if not claim.citations:
            assert claim.text == text[claim.span.start : end]
        for citation in claim.citations:
            assert all(claim.span.start <= a < b <= end for a, b in citation.marker_spans)


@given(
    st.lists(
        st.tuples(
            st.sampled_from(["It rose 📉", "Dr. Lee saw No. 4", "Costs were $3.50", "É\0 fell"]),
            st.sampled_from(["{} {}.", "{}{}.", "{}.{}", "{}. {}"]),
            st.sampled_from(["[{}]", "【{}】", "[^{}]", "[Source {}]", "[[{}]](https://a.b/c.D)"]),
            st.sampled_from("1239"),
            st.sampled_from([" ", "\n", "\r\n\r\n", "\n- ", "\n2. "]),
        ),
        max_size=6,
    )
)
def test_every_marker_written_is_found_at_its_place(parts):
    text, expected = "", []
    for words, layout, spelling, handle, gap in parts:
        sentence = layout.format(words, spelling.format(handle))
        expected.append((sentence, f"{words}.", handle, spelling.format(handle)))
        text += sentence + gap
    assert expected == [
        (text[slice(*claim.span)], claim.text, citation.chunk_id, text[slice(*span)])
        for claim in split_claims(text, CHUNKS)
        for citation in claim.citations
        for span in citation.marker_spans
    ]


def test_every_marker_of_the_public_answers_is_in_one_citation():
    for row in public_rows("answers.jsonl"):
        chunks = [Chunk(c["text"], c["chunk_id"], c["marker"]) for c in row["chunks"]]
        claims = split_claims(row["answer"], chunks, row["question"])
        found = [(s, x.chunk_id) for c in claims for x in c.citations for s in x.marker_spans]
        for marker in re.finditer(r"\[(\d+)\]", row["answer"]):
            assert found.count((marker.span(), marker[1])) == 1
