import threading
import time

import pytest
from django.conf import settings
from django.core.signals import request_finished, request_started
from django.test import Client

from tests.browser.driving import launch
from tests.processes import wait_for


@pytest.fixture(scope="session")
def browser():
    with launch() as chromium:
        yield chromium


@pytest.fixture
def requests_end(live_server, transactional_db):
    """A page's last background request must not meet the emptying of the database."""
    under_way = set()

    def started(**_):
        under_way.add(threading.get_ident())

    def finished(**_):
        under_way.discard(threading.get_ident())

    request_started.connect(started)
    request_finished.connect(finished)
    yield
    under_way.discard(threading.get_ident())  # The test's own client may leave a download open.
    time.sleep(0.1)  # For one that is still on its way to the server.
    wait_for(lambda: not under_way)
    request_started.disconnect(started)
    request_finished.disconnect(finished)


@pytest.fixture
def page_for(browser, live_server, requests_end):
    """`page_for(user)` is a signed-in tab at 1366×768. A script or policy error fails the test."""
    contexts, errors = [], []

    def open_page(user, intercepts=False, **options):
        options = {"viewport": {"width": 1366, "height": 768}, **options}
        context = browser.new_context(base_url=live_server.url, **options)
        context.set_default_timeout(15_000)
        contexts.append(context)
        if user:
            client = Client()
            client.force_login(user)
            name = settings.SESSION_COOKIE_NAME
            cookie = {"name": name, "value": client.cookies[name].value, "url": live_server.url}
            context.add_cookies([cookie])
        page = context.new_page()
        if intercepts:  # Started now, so that it is under way before the request that a test holds.
            page.route("**/no-such-page", lambda route: route.abort())
        page.on("pageerror", lambda error: errors.append(str(error)))
        page.on("console", lambda m: "Content Security Policy" in m.text and errors.append(m.text))
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert errors == []
