import pytest
from hypothesis import given
from hypothesis import strategies as st

from citations.wording import closest_sentence, lacking


def closest(claim, passage):
    span = closest_sentence(claim, passage)
    return span and passage[span.start : span.end]


@pytest.mark.parametrize(
    ("claim", "passage", "marked"),
    [
        ("Revenue grew 12% and margins expanded.", "Revenue grew.", ["12%", "margins expanded"]),
        ("The companies stopped growing.", "A company stops; it grew.", []),
        ("Studies analyzed the boxes' colors.", "A study analyses each box by colour.", []),
        ("Prices increased quickly.", "A quick price increase.", []),
        ("It cost $1.2 million over two phases.", "Cost: $1,200,000 in 2 phases.", []),
        ("Twelve percent agreed.", "12% agree.", []),
        ("12% agreed.", "12 agreed.", ["12%"]),
        ("It is not safe.", "It is safe.", ["not"]),
        ("It isn’t safe.", "It is not safe.", []),
        ("Sales fell in the US.", "Sales fell for us.", ["US"]),
        ("The café's effective dose", "An eﬀec-\ntive dose at the CAFE", []),
        ("📉📰 Sales fell in Ecuador [1].", "Sales fell in Peru.", ["Ecuador"]),
        ("In Passage 3, sales fell.", "Sales fell.", []),
        ("退款需要30天，运费免费。", "退款需要14天。", ["30", "运费免费"]),
        ("भारत की राजधानी", "भारत की नदी", ["राजधानी"]),
    ],
)
def test_what_the_passage_lacks_is_marked(claim, passage, marked):
    assert [claim[start:end] for start, end in lacking(claim, passage)] == marked


def test_the_closest_sentence_shares_the_rarest_words():
    passage = "📉 Acme has shops.\r\nAcme has staff. Dr. Lee saw margins expand. Acme has vans."
    assert closest("Acme expanded its margin.", passage) == "Dr. Lee saw margins expand."


def test_the_closest_sentence_in_chinese():
    assert closest("退款需要多久", "运费免费。退款需要14天。欢迎光临。") == "退款需要14天。"


def test_no_sentence_is_closest_when_only_function_words_are_shared():
    assert closest("The sales fell.", "The sky is blue.") is None


def test_the_closest_sentence_is_found_deep_in_a_long_passage():
    filler = "Nothing of note happened to sales. " * 3000
    passage = f"{filler}Sales fell sharply in Ecuador. {filler}"
    assert closest("Ecuador's sales fell.", passage) == "Sales fell sharply in Ecuador."


PIECES = [*" .-\n\0\ud83d📉İßé退款%1", "sales", "[1]", "12", "two days", "Fell"]
odd_text = st.lists(st.sampled_from(PIECES), max_size=15).map("".join)


@given(odd_text, odd_text)
def test_highlights_are_ordered_and_inside_the_text(claim, passage):
    edges = [edge for span in lacking(claim, passage) for edge in span]
    assert edges == sorted(set(edges))
    assert all(0 <= edge <= len(claim) for edge in edges)
    if span := closest_sentence(claim, passage):
        assert 0 <= span.start < span.end <= len(passage)


def test_words_that_a_log_escaped_are_not_called_missing():
    assert lacking("The café sells bread.", r"The caf&eacute; sells\nbread.") == []
