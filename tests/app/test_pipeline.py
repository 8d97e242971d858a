"""A real server, as a pipeline uses it."""

import re
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor, as_completed
from itertools import islice

import httpx
import pytest

from tests.judges.endpoint import Endpoint
from tests.making import PASSWORD, answer
from tests.processes import ROOT, Install, wait_for

pytestmark = [pytest.mark.slow, pytest.mark.database]

THREADS = 4


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """An install with its `judge`, `url`, a signed-in `pages` client, a `secret` and `client`."""
    variables = {
        "REVIEWQUEUE_JUDGE": "openai:scripted",
        "REVIEWQUEUE_WEB_THREADS": str(THREADS),
        "REVIEWQUEUE_WEBHOOK_ALLOWED_NETWORKS": "127.0.0.1",
    }
    folder = tmp_path_factory.mktemp("site")
    with (
        Endpoint() as judge,
        Install(folder, migrated=True, **judge.environ, **variables) as install,
    ):
        server = install.serve()
        install.judge, install.url = judge, server.url
        install.pages = install.enter_context(
            httpx.Client(base_url=server.url, follow_redirects=True, timeout=60, trust_env=False)
        )
        welcome = wait_for(lambda: re.search(r"http://\S+/\S{20,}", server.log.read_text()))[0]
        submit(install.pages, welcome, username="admin", password=PASSWORD, again=PASSWORD)
        install.secret = secret_in(submit(install.pages, "/account/", name="pipeline"))
        install.client = install.api(server, install.secret)
        yield install


def submit(pages, address, **fields):
    pages.get(address).raise_for_status()
    fields["csrfmiddlewaretoken"] = pages.cookies["reviewqueue_csrf"]
    return pages.post(address, data=fields).raise_for_status().text


def secret_in(page):
    return re.search('class="secret">([^<]+)', page)[1]


def test_waiting_callers_leave_threads_for_the_review_pages(site):
    may_answer = threading.Event()
    site.judge.script = lambda pair: may_answer.wait(60) and "yes"
    site.client.post("/records", json=answer(request_id="a/b")).raise_for_status()
    callers, places = 3 * THREADS, THREADS // 2
    with ThreadPoolExecutor(callers) as pool:
        try:
            calls = [
                pool.submit(site.client.get, "/answers/a%2Fb?wait=999") for _ in range(callers)
            ]
            for call in islice(as_completed(calls), callers - places):
                assert call.result().json()["pending"]
                assert call.result().headers["Retry-After"] == "1"
            assert "Queue" in site.pages.get("/queue/").raise_for_status().text
            waiting = [call for call in calls if not call.done()]
        finally:
            may_answer.set()
    assert [call.result().json()["claims"][0]["status"] for call in waiting] == [
        "supported"
    ] * places


def test_a_wait_that_runs_out_gives_the_state_so_far(site):
    may_answer = threading.Event()
    site.judge.script = lambda pair: may_answer.wait(60) and "yes"
    site.client.post("/records", json=answer("Returns are easy [1].", request_id="slow"))
    response = site.client.get("/answers/slow?wait=0.2")
    may_answer.set()
    assert response.json()["claims"][0]["status"] == "pending"
    assert not site.client.get("/answers/slow?wait=30").json()["pending"]


def test_the_manuals_example_prints_what_the_manual_says(site):
    manual = (ROOT / "docs/pipeline.md").read_text(encoding="utf-8")
    code, printed = (
        re.search(f"```{kind}\n(.*?)```", manual, re.S)[1] for kind in ("python", "text")
    )
    site.judge.script = ["yes"]
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    endpoint = {"name": "Example", "format": "standard", "events": "decision.made"}
    added = submit(site.pages, "/settings/webhooks/", url=f"http://127.0.0.1:{port}/", **endpoint)
    given = {"URL": site.url, "TOKEN": site.secret, "SECRET": secret_in(added), "PORT": str(port)}
    done = subprocess.run(
        [sys.executable, "-c", code],
        env={**site.environ, **given, "no_proxy": "*"},
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert (done.returncode, done.stdout) == (0, printed), done.stderr
