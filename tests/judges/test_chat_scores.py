"""Scores from log probabilities, and endpoints that will not give them."""

import pytest

import judges
from judges.base import Pair, Thresholds
from judges.chat.messages import Token
from judges.chat.scores import chance_of_yes
from tests.judges.endpoint import Endpoint, Respond, Say, error

PAIR = Pair("The shop opens at nine.", "The shop opens at nine, except on Sundays.")


def ask(endpoint, **options):
    return dict(judges.load("openai:test", endpoint.environ, **options).judge([PAIR]))[PAIR]


@pytest.mark.parametrize(
    ("said", "chances", "score"),
    [
        ("yes", {"yes": 0.5, " Yes": 0.2, "no": 0.3}, 0.7),
        ("no", {"no": 0.45, "YES": 0.3, "partial": 0.25}, 0.3),
        ("partial", {"partial": 0.4, "yes": 0.35, "Yes": 0.25}, 0.6),  # The word still counts.
        ("no", {"no": 0.97, "partial": 0.02}, 0.01),
    ],
)
def test_the_score_is_the_chance_of_yes_and_the_verdict_is_the_word(said, chances, score):
    with Endpoint([Say(said, chances=chances)]) as endpoint:
        judgement = ask(endpoint)
    assert (judgement.support, judgement.score) == (said, pytest.approx(score))


def test_words_in_the_reasoning_are_not_the_verdict():
    thought = [Token(text, {text: 0.99}) for text in ("<think>", "no", "</", "think>", "**")]
    assert chance_of_yes([*thought, Token("no", {"no": 0.6, "yes": 0.4})], "no") == 0.4
    assert chance_of_yes(thought, "no") is None


@pytest.mark.parametrize(
    ("said", "yes", "verdict"),
    [("yes", 0.6, "partial"), ("no", 0.3, "no"), ("partial", 0.3, "partial"), ("yes", 0.9, "yes")],
)
def test_a_threshold_decides_what_passes_and_the_word_how_it_fails(said, yes, verdict):
    with Endpoint([Say(said, chances={said: 1 - yes, "yes": yes})]) as endpoint:
        assert ask(endpoint, thresholds=Thresholds(0.8, None)).support == verdict


@pytest.mark.parametrize(
    "refusal",
    [
        error(403, "You are not allowed to request logprobs from this model"),
        error(403, "Forbidden"),
        error(400, "Extra inputs are not permitted"),
        error(500, "top_logprobs is not supported here"),
        Respond(400, [{"error": {"message": 'Unknown name "logprobs": Cannot find field.'}}]),
    ],
)
def test_an_endpoint_that_refuses_them_is_asked_without_from_then_on(refusal):
    with Endpoint([refusal, "yes"]) as endpoint:
        said = [ask(endpoint), ask(endpoint)]
    assert [(one.support, one.score) for one in said] == [("yes", None)] * 2
    asked = [{"logprobs", "top_logprobs"} & request.body.keys() for request in endpoint.requests]
    assert asked == [{"logprobs", "top_logprobs"}, set(), set()]


@pytest.mark.parametrize("content", [None, "x", [None], [{"token": "yes", "logprob": "high"}]])
def test_odd_log_probabilities_give_no_score_and_keep_the_verdict(content):
    choice = {"message": {"content": "yes"}, "logprobs": {"content": content}}
    with Endpoint([Respond(200, {"choices": [choice]})]) as endpoint:
        judgement = ask(endpoint)
    assert (judgement.support, judgement.score) == ("yes", None)
