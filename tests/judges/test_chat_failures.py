"""What the chat judges do when a call fails."""

import logging
import traceback
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import pytest

import judges
from judges.base import JudgeError, JudgeSetupError, JudgeUnavailableError, Pair
from tests.judges.endpoint import BAD_KEY, SPENT_QUOTA, Respond, Say, error, rate_limit

PAIR = Pair("The ferry runs daily.", "The ferry runs every day of the year.")


@pytest.fixture(params=["openai:test", "anthropic:test"])
def name(request):
    return request.param


@pytest.fixture
def ask(name, endpoint):
    def ask(**environ):
        return dict(judges.load(name, endpoint.environ | environ).judge([PAIR]))[PAIR]

    return ask


@pytest.mark.parametrize(
    "headers", [{"retry-after": "0.1"}, {"retry-after-ms": "100", "retry-after": "60"}]
)
def test_a_short_rate_limit_is_waited_out(ask, endpoint, headers):
    endpoint.script = [error(429, headers=headers), "yes"]
    assert ask().support == "yes"
    first, second = endpoint.requests
    assert second.at - first.at >= 0.1


@pytest.mark.parametrize("as_date", [False, True])
def test_a_long_rate_limit_is_left_to_the_caller(ask, endpoint, as_date):
    date = format_datetime(datetime.now(UTC) + timedelta(seconds=300), usegmt=True)
    endpoint.script = [rate_limit(date if as_date else 300)]
    with pytest.raises(JudgeUnavailableError) as raised:
        ask()
    assert raised.value.retry_after == pytest.approx(300, abs=30)
    assert len(endpoint.requests) == 1


@pytest.mark.parametrize(
    "step",
    [
        error(500),
        error(529, type="overloaded_error"),
        rate_limit("soon"),
        rate_limit("inf"),
        Respond(502, b"<html>Bad gateway</html>"),
        Respond(200, {"error": {"code": 429, "message": "Upstream is busy."}}),
        Respond(200, b'{"choices": [{"mess'),
        Respond(0),
    ],
)
def test_an_outage_is_tried_three_times_and_is_never_a_verdict(ask, endpoint, step):
    endpoint.script = [step, step, step, step, "no"]
    with pytest.raises(JudgeUnavailableError):
        ask()
    assert len(endpoint.requests) == 3
    assert ask().support == "no"


def test_an_endpoint_may_forbid_retrying(ask, endpoint):
    endpoint.script = [error(500, headers={"x-should-retry": "false"})]
    with pytest.raises(JudgeUnavailableError):
        ask()
    assert endpoint.pairs == [PAIR, None]


@pytest.mark.parametrize(
    ("step", "tries"),
    [
        (error(500), 3),
        (Respond(0), 3),
        (error(500, headers={"x-should-retry": "false"}), 1),
        (Say("yes", delay=30), 2),
    ],
)
def test_a_text_that_fails_while_others_are_answered_is_no_outage(ask, endpoint, step, tries):
    endpoint.script = lambda pair: step if pair else "Hello."
    judgement = ask(REVIEWQUEUE_JUDGE_TIMEOUT="0.5" if step.delay else "")
    assert (judgement.support, judgement.may_recover) == ("error", True)
    assert "answers others" in judgement.detail
    assert (endpoint.pairs.count(PAIR), endpoint.pairs.count(None)) == (tries, 1)


def test_a_rate_limit_is_never_blamed_on_the_text(ask, endpoint):
    endpoint.script = lambda pair: error(429) if pair else "Hello."
    with pytest.raises(JudgeUnavailableError):
        ask()
    assert endpoint.pairs == [PAIR] * 3


def test_a_time_out_is_an_outage(ask, endpoint):
    endpoint.script = [Say("yes", delay=30)]
    with pytest.raises(JudgeUnavailableError, match=r"within 0\.05 seconds"):
        ask(REVIEWQUEUE_JUDGE_TIMEOUT="0.05")


@pytest.mark.parametrize(
    ("step", "advice"),
    [
        (SPENT_QUOTA, "quota"),
        (error(429, code="project_spend_limit_exceeded"), "quota"),
        (error(429, details={"error_code": "enforced_spend_limit_reached"}), "quota"),
        (error(400, "Your credit balance is too low."), "quota"),
        (error(402, type="billing_error"), "quota"),
        (BAD_KEY, "_KEY"),
        (error(403), "_KEY"),
        (error(404, code="model_not_found"), "model's name"),
        (Respond(200, b"<html>Welcome</html>"), "_URL"),
        (Respond(307, headers={"location": "/elsewhere"}), "_URL"),
    ],
)
def test_what_only_a_person_can_mend_is_raised_at_once(ask, endpoint, step, advice):
    endpoint.script = [step]
    with pytest.raises(JudgeSetupError, match=advice):
        ask()
    # A 403 may be about the log probabilities, so one more call goes without them.
    asked_again = step.status == 403 and "logprobs" in endpoint.requests[0].body
    assert len(endpoint.requests) == 1 + asked_again


@pytest.mark.parametrize(
    ("step", "detail"),
    [
        (error(400, code="context_length_exceeded"), "too long"),
        (error(400, "prompt is too long: 9 tokens > 8 maximum"), "too long"),
        (error(500, type="exceed_context_size_error"), "too long"),
        (error(429, "Request too large for this model's tokens per minute"), "too long"),
        (Respond(413, b"<html>Too large</html>"), "too long"),
        (error(400, code="content_filter"), "content filter"),
    ],
)
def test_a_rejected_pair_is_an_error_for_that_pair(ask, endpoint, step, detail):
    endpoint.script = [step]
    judgement = ask()
    assert judgement.support == "error"
    assert detail in judgement.detail
    assert judgement.reply.startswith(f"HTTP {step.status}")
    assert len(endpoint.requests) == 1


def test_an_unexplained_rejection_is_the_pairs_fault_only_if_other_text_is_taken(ask, endpoint):
    endpoint.script = lambda pair: error(400, "Nope.") if pair else "Hello."
    assert ask().support == "error"
    endpoint.script = [error(400, "Nope.")]
    with pytest.raises(JudgeSetupError, match=r"rejects every request.*Nope"):
        ask()


def test_a_failure_starts_no_more_calls_and_loses_no_finished_work(name, endpoint):
    steps = {"0": rate_limit(60), "1": SPENT_QUOTA}
    endpoint.script = lambda pair: steps.get(pair.claim, Say("yes", delay=0.3))
    pairs = [Pair(str(number), "A passage.") for number in range(40)]
    done = []
    with pytest.raises(JudgeSetupError):
        for pair, _ in judges.load(name, endpoint.environ).judge(pairs):
            done.append(pair)
    assert set(done) == set(endpoint.pairs) - set(pairs[:2])
    assert 2 <= len(done) < 10


@pytest.mark.parametrize(
    "echo",
    [
        lambda key: error(401, f"Bad key: {key}."),
        lambda key: error(401, f"Bad key: {key[:6]}******{key[-6:]}."),
        lambda key: error(500, f"Bad key: ...{key[-12:]}"),
        lambda key: error(400, f"{key} is over the context length"),
        lambda key: Respond(502, f"{'x ' * 245}{key}".encode()),
        lambda key: Respond(403, {"headers": {"authorization": key}}),
        lambda key: Say(f"Your key is {key}", stop=key),
    ],
)
def test_an_echoed_key_is_never_shown(ask, endpoint, caplog, echo):
    caplog.set_level(logging.DEBUG)
    endpoint.script = [echo(endpoint.key)]
    try:
        shown = repr(ask())
    except JudgeError as raised:
        shown = "".join(traceback.format_exception(raised))
    for piece in (endpoint.key[:9], endpoint.key[-6:]):
        assert piece not in shown + caplog.text


def test_a_placeholder_key_does_not_damage_replies(ask):
    assert ask(REVIEWQUEUE_OPENAI_KEY="y", REVIEWQUEUE_ANTHROPIC_KEY="y").reply == "yes"
