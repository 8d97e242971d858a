import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import judges
from judges.base import JudgeSetupError, Pair, Thresholds, Version
from judges.chat.settings import read_settings
from tests.judges.endpoint import Endpoint

PAIR = Pair("A claim.", "A passage.")


@pytest.fixture
def installed(monkeypatch):
    return lambda present: monkeypatch.setattr("judges.loading.find_spec", lambda _: present)


def test_none_is_no_judge():
    assert judges.load("none", {}) is None


def test_the_default_is_the_setting_else_local_where_installed(installed):
    installed(True)
    assert judges.default_name({"REVIEWQUEUE_JUDGE": " openai:small "}) == "openai:small"
    assert judges.default_name({"REVIEWQUEUE_JUDGE": ""}) == "local"
    installed(False)
    assert judges.default_name({}) == "none"
    with pytest.raises(JudgeSetupError, match=r"reviewqueue\[local\]"):
        judges.load("local", {})


@pytest.mark.parametrize(
    "name", ["", "gpt", "none:x", "openai", "anthropic: ", "local:", "local:\0"]
)
def test_a_bad_name_is_told_how_to_write_one(name):
    with pytest.raises(JudgeSetupError, match=":MODEL"):
        judges.load(name, {})


def test_a_version_is_known_without_a_call(endpoint):
    judge = judges.load("openai:llama3:8b", endpoint.environ, Thresholds(0.5, 0.2))
    assert judge.version == Version("openai:llama3:8b", "llama3:8b", "support-1")
    assert not endpoint.requests


def test_loading_the_local_judge_imports_no_torch():
    code = (
        "import sys, judges, judges.loading\n"
        "judges.loading.find_spec = lambda name: True\n"
        "judge = judges.load('local', {})\n"
        "assert judge.version.thresholds and not list(judge.judge([]))\n"
        "assert not {'torch', 'transformers', 'django'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True, cwd=Path(__file__).parents[2])


def test_threads_get_the_same_judge(endpoint):
    with ThreadPoolExecutor(8) as pool:
        loaded = set(pool.map(lambda _: judges.load("openai:test", endpoint.environ), range(32)))
    assert len(loaded) == 1


@pytest.mark.parametrize("kind", ["openai", "anthropic"])
def test_the_vendors_own_variables_are_not_read(kind, endpoint):
    environ = {f"{kind.upper()}_API_KEY": "stray", f"{kind.upper()}_BASE_URL": endpoint.url}
    with pytest.raises(JudgeSetupError, match=f"REVIEWQUEUE_{kind.upper()}_KEY"):
        judges.load(f"{kind}:test", environ)


def test_only_our_own_variable_sends_calls_through_a_proxy(endpoint, monkeypatch):
    with Endpoint() as proxy:
        monkeypatch.setenv("http_proxy", proxy.url)
        monkeypatch.setenv("no_proxy", "")
        list(judges.load("openai:test", endpoint.environ).judge([PAIR]))
        assert not proxy.requests
        environ = endpoint.environ | {"REVIEWQUEUE_JUDGE_PROXY": proxy.url}
        with pytest.raises(JudgeSetupError):  # It is no real proxy, and answers 404.
            list(judges.load("openai:test", environ).judge([PAIR]))
    assert [request.path for request in proxy.requests] == [f"{endpoint.url}/v1/chat/completions"]


@pytest.mark.parametrize(
    ("kind", "path"),
    [
        ("openai", "/v1/"),
        ("openai", "/v1/chat/completions"),
        ("anthropic", "/"),
        ("anthropic", "/v1"),
    ],
)
def test_an_address_may_be_written_in_the_usual_ways_and_need_no_key(endpoint, kind, path):
    judge = judges.load(f"{kind}:test", {f"REVIEWQUEUE_{kind.upper()}_URL": endpoint.url + path})
    assert dict(judge.judge([PAIR]))[PAIR].support == "yes"
    assert not {"authorization", "x-api-key"} & set(endpoint.requests[0].headers)


@pytest.mark.parametrize(
    ("variable", "value"),
    [
        ("REVIEWQUEUE_OPENAI_URL", "localhost:8080/v1"),
        ("REVIEWQUEUE_OPENAI_URL", "http://localhost:port/v1"),
        ("REVIEWQUEUE_OPENAI_URL", "http://user:secret@localhost/v1"),
        ("REVIEWQUEUE_OPENAI_URL", "http://localhost/v1?key=secret"),
        ("REVIEWQUEUE_OPENAI_KEY", "secret\nkey"),
        ("REVIEWQUEUE_OPENAI_KEY", "“secret”"),
        ("REVIEWQUEUE_JUDGE_PROXY", "secret"),
        ("REVIEWQUEUE_JUDGE_CONCURRENCY", "0"),
        ("REVIEWQUEUE_JUDGE_TIMEOUT", "nan"),
        ("REVIEWQUEUE_JUDGE_TIMEOUT", "long"),
    ],
)
def test_a_bad_setting_is_named_and_its_value_is_not(endpoint, variable, value):
    with pytest.raises(JudgeSetupError, match=variable) as raised:
        judges.load("openai:test", endpoint.environ | {variable: value})
    assert "secret" not in str(raised.value)


def test_settings_do_not_show_the_key(endpoint):
    assert endpoint.key not in repr(read_settings("openai", endpoint.environ))


@pytest.mark.parametrize(
    ("score", "verdict"), [(0.7, "yes"), (0.69, "partial"), (0.3, "partial"), (0.29, "no")]
)
def test_a_threshold_is_the_lowest_score_that_counts(score, verdict):
    assert judges.verdict_for(score, Thresholds(yes=0.7, partial=0.3)) == verdict
