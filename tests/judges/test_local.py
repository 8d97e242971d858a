"""The local judge's own logic, with a stand-in for the network, so that it runs without torch."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from judges import verdict_for
from judges.base import Pair, Thresholds
from judges.local.coverage import closest_sentences, coverage
from judges.local.judge import LocalJudge
from judges.local.model import BATCH_TOKENS, Reading, batches
from judges.local.recipes import DEFAULT_MODEL
from judges.local.windows import pieces, windows

CLAIM = "The ferry runs daily."
FILLER = "Gulls circle above the harbour wall. "


class LiteralModel:
    """A token is a word, and a passage entails only what it repeats."""

    def __init__(self, name=DEFAULT_MODEL):
        self.name = name
        self.inputs = []

    def room(self):
        return 40

    def count(self, text):
        return len(text.split())

    def read(self, pairs):
        self.inputs += pairs
        return {pair: self._read(*pair) for pair in pairs}

    def _read(self, claim, passage):
        tokens = self.count(claim) + self.count(passage)
        assert tokens <= self.room()
        if claim.strip() in passage:
            return Reading(0.98, 0.01, tokens)
        return Reading(0.01, 0.98 if "never" in passage else 0.01, tokens)


def ask(claim, passage, model=None, thresholds=None):
    judge = LocalJudge("local", model or LiteralModel(), thresholds)
    [(pair, judgement)] = judge.judge([Pair(claim, passage)])
    assert pair == (claim, passage)
    return judgement


texts = st.lists(st.sampled_from(["a", "bc", " ", ". ", ", ", "\n", "。", "潮"]), max_size=150).map(
    "".join
)


@given(texts, st.integers(4, 30))
def test_pieces_fit_and_join_to_give_the_text(text, limit):
    found = pieces(text, limit, len)
    assert "".join(found) == text
    assert max(map(len, found)) <= limit


@given(st.lists(st.integers(1, 8), min_size=1, max_size=40), st.integers(32, 60))
def test_windows_fit_and_every_short_sentence_is_whole_in_one(lengths, limit):
    sentences = [f"s{number} " * length + "." for number, length in enumerate(lengths)]
    sentences = [sentence.replace(" .", ".") for sentence in sentences]
    found = windows(" ".join(sentences), limit, LiteralModel().count)
    assert all(len(window.split()) <= limit for window in found)
    assert all(any(sentence in window for window in found) for sentence in sentences)


@given(st.lists(st.integers(1, 512)))
def test_batches_hold_every_pair_once_within_the_token_limit(sizes):
    lengths = {Pair(str(number), ""): size for number, size in enumerate(sizes)}
    found = list(batches(lengths))
    assert sorted(pair for batch in found for pair in batch) == sorted(lengths)
    assert all(len(batch) * max(map(lengths.get, batch)) <= BATCH_TOKENS for batch in found)


def test_short_pairs_are_not_padded_to_a_long_one():
    lengths = {Pair(str(number), ""): size for number, size in enumerate([20, 300, 22, 310])}
    assert [[lengths[pair] for pair in batch] for batch in batches(lengths)] == [
        [20, 22],
        [300, 310],
    ]


@pytest.mark.parametrize(
    ("claim", "passage", "share"),
    [
        ("The cafés opened in 1,200 towns.", "1200 town cafe opening", 1),
        ("The ferry is free.", "The ferry is late.", 0.5),
        ("潮水涨了", "潮水", 0.5),
        ("It is.", "It is.", 0),
    ],
)
def test_coverage_counts_the_words_that_carry_meaning(claim, passage, share):
    assert coverage(claim, passage) == share


def test_the_closest_sentences_cover_the_claim_between_them():
    passage = f"It is free. {FILLER}The ferry runs daily. The ferry is blue."
    found = closest_sentences("The free ferry runs daily.", [passage])
    assert found == "It is free. The ferry runs daily."


def test_the_reply_shows_what_the_score_was_made_of():
    judgement = ask("The ferry carries 300 cars.", "The ferry carries 200 cars.")
    assert judgement.reply.splitlines() == [
        f"Score {judgement.score:.3f}",
        "Passage: entailment 0.01, contradiction 0.01",
        "Closest sentences: entailment 0.01, contradiction 0.01",
        "Words of the claim found: 75%",
        "Numbers not found: 300",
    ]


def test_support_at_the_end_of_a_long_passage_is_found():
    judgement = ask(CLAIM, FILLER * 20 + CLAIM)
    assert (judgement.support, judgement.detail) == ("yes", "")


def test_a_contradiction_in_one_window_is_noted_though_every_word_matches():
    judgement = ask(CLAIM, FILLER * 10 + "The ferry never runs daily. " + FILLER * 10)
    assert (judgement.support, judgement.detail) == ("no", "The passage may contradict the claim.")


def test_a_passage_too_long_to_read_whole_says_so():
    model = LiteralModel()
    judgement = ask(CLAIM, FILLER * 2000 + CLAIM, model)
    assert judgement.support == "yes"
    assert "Only the 16 windows" in judgement.detail
    assert "(16 of " in judgement.reply
    assert len(model.inputs) == 17


def test_a_long_claim_is_as_sound_as_its_weakest_part():
    assert ask(FILLER * 4, FILLER * 4).support == "yes"
    judgement = ask(FILLER * 4 + "Tickets cost nothing on Sundays.", FILLER * 4)
    assert judgement.support != "yes"
    assert "Part 2 of the claim" in judgement.reply


@pytest.mark.parametrize(
    ("claim", "passage", "detail"),
    [(FILLER * 100, FILLER, "too many"), (" ", FILLER, "blank"), (CLAIM, "", "blank")],
)
def test_a_pair_that_cannot_be_judged_is_an_error_with_no_score(claim, passage, detail):
    judgement = ask(claim, passage)
    assert (judgement.support, judgement.score) == ("error", None)
    assert detail in judgement.detail


@given(st.text(st.sampled_from("a1 .\n\0\ud83d\u200b\x1f潮")), st.text("a1 .\n\0\u200b\x85"))
def test_odd_text_gets_a_judgement_that_can_be_stored(claim, passage):
    judgement = ask(claim, passage)
    assert b"\0" not in (judgement.reply + judgement.sent).encode()


def test_other_thresholds_give_the_verdict_that_a_stored_score_predicts():
    strict = Thresholds(yes=0.99, partial=0.5)
    before, after = ask(CLAIM, CLAIM), ask(CLAIM, CLAIM, thresholds=strict)
    assert before.score == after.score
    assert (before.support, after.support) == ("yes", "partial")
    assert verdict_for(before.score, strict) == after.support
    assert LocalJudge("local", LiteralModel(), strict).version.thresholds == strict


def test_another_model_is_scored_without_the_fitted_weights():
    other = LiteralModel("other/model")
    assert ask(CLAIM, CLAIM, other).score == 0.98
    assert ask(CLAIM, CLAIM).score != 0.98
    assert LocalJudge("local:other/model", other, None).version.prompt_version == "entailment-1"


def test_every_pair_of_many_gets_its_own_judgement():
    pairs = [Pair(f"Boat {n} sank.", f"Boat {n - n % 2} sank.") for n in range(40)]
    judged = dict(LocalJudge("local", LiteralModel(), None).judge(pairs))
    assert [judged[pair].support == "yes" for pair in pairs] == [True, False] * 20
