"""Where services that speak OpenAI's protocol differ from it."""

import json

import pytest

import judges
from judges.base import JudgeSetupError, JudgeUnavailableError, Pair
from tests.judges.endpoint import Respond, error

PAIR = Pair("The ferry runs daily.", "The ferry runs every day of the year.")
NO_ROOM = error(
    400,
    "Could not finish the message because max_tokens or model output limit was reached. "
    "Please try again with higher max_tokens.",
    type="invalid_request_error",
)


@pytest.fixture
def ask(endpoint):
    def ask(**environ):
        return dict(judges.load("openai:test", endpoint.environ | environ).judge([PAIR]))[PAIR]

    return ask


class TestAModelThatReasons:
    def test_a_400_for_lack_of_room_gets_more_room_from_then_on(self, ask, endpoint):
        def script(pair):
            body = endpoint.requests[-1].body
            if "max_tokens" in body:
                return error(400, "Use 'max_completion_tokens' instead.", param="max_tokens")
            return NO_ROOM if body.get("max_completion_tokens", 0) < 1000 else "yes"

        endpoint.script = script
        assert (ask().support, ask().support) == ("yes", "yes")
        limits = [request.body.get("max_completion_tokens") for request in endpoint.requests]
        assert limits == [None, 256, 4096, 4096]

    def test_one_that_never_has_room_is_an_error_and_keeps_its_limit(self, ask, endpoint):
        endpoint.script = [NO_ROOM]
        judgement = ask()
        assert (judgement.support, "token limit" in judgement.detail) == ("error", True)
        assert [request.body["max_tokens"] for request in endpoint.requests] == [256, 4096]


class TestAzure:
    @pytest.mark.parametrize("ending", ["", "/", "/chat/completions"])
    def test_a_deployment_gets_its_version_and_its_own_header(self, ask, endpoint, ending):
        deployment, query = "/openai/deployments/test", "?api-version=2025-01-01-preview"
        assert (
            ask(REVIEWQUEUE_OPENAI_URL=f"{endpoint.url}{deployment}{ending}{query}").reply == "yes"
        )
        [request] = endpoint.requests
        assert request.path == f"{deployment}/chat/completions{query}"
        assert request.headers["api-key"] == endpoint.key
        assert "authorization" not in request.headers

    def test_a_gateway_with_such_paths_still_gets_a_bearer(self, ask, endpoint):
        ask(REVIEWQUEUE_OPENAI_URL=f"{endpoint.url}/openai/deployments/test")
        assert endpoint.requests[0].headers["authorization"] == f"Bearer {endpoint.key}"

    @pytest.mark.parametrize("query", ["api-version=1&api-key=hush", "api-version=", "key=hush"])
    def test_no_other_query_is_taken(self, ask, endpoint, query):
        with pytest.raises(JudgeSetupError, match="api-version") as raised:
            ask(REVIEWQUEUE_OPENAI_URL=f"{endpoint.url}/v1?{query}")
        assert "hush" not in str(raised.value)


def at_the_top(problem):
    return Respond(200, {"error": problem})


def in_the_choice(problem):
    choice = {"message": {"content": "yes"}, "finish_reason": "error", "error": problem}
    return Respond(200, {"choices": [choice]})


@pytest.mark.parametrize("wrap", [at_the_top, in_the_choice])
class TestOpenRouter:
    @pytest.mark.parametrize("code", [429, 502, "server_error"])
    def test_an_upstream_outage_is_no_verdict(self, ask, endpoint, wrap, code):
        problem = {"code": code, "message": "Provider returned error", "metadata": {"raw": "Busy"}}
        endpoint.script = [wrap(problem)]
        with pytest.raises(JudgeUnavailableError, match="Busy"):
            ask()

    @pytest.mark.parametrize("spell", [json.dumps, dict])
    def test_a_parameter_that_the_provider_refuses_is_given_up(self, ask, endpoint, wrap, spell):
        raw = spell({"error": {"message": "This model takes no temperature."}})
        refusal = wrap({"code": 400, "message": "Provider error", "metadata": {"raw": raw}})
        endpoint.script = lambda _: refusal if "temperature" in endpoint.requests[-1].body else "no"
        assert ask().support == "no"


def test_a_choice_that_ends_in_an_unexplained_error_is_an_outage(ask, endpoint):
    endpoint.script = [in_the_choice(None)]
    with pytest.raises(JudgeUnavailableError):
        ask()
