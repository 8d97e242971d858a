"""Every route, as every role, signed out, and limited to another surface."""

import re
from functools import cache

import pytest
from django.db import connection, reset_queries, transaction
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from tests.app import routes
from tests.app.lived_in import live_through
from tests.app.routes import ALLOWED, ANYBODY, REQUEST, ROLES, SURFACE, WORD
from tests.making import Api, answer, failure, make_user, queued

pytestmark = pytest.mark.django_db

_FORM_TOKEN = re.compile(r'name="csrfmiddlewaretoken" value="\w+"')
_BODIES = {
    **dict.fromkeys(("api:decide", "api:give_opinion"), '{"outcome": "accept"}'),
    **dict.fromkeys(("api:add_entry_comment", "api:add_cause_comment"), '{"text": "Seen."}'),
    "api:merge_cause": '{"into": 1}',
    "api:assign_entry": '{"to": "admin"}',
    "api:settle": '{"ruling": "uphold"}',
    "api:give_feedback": '{"rating": "up"}',
}
_WITH_TOKEN = ("api:", "metrics", "otlp-")


@pytest.fixture
def addresses(admin, judge, settings):
    return routes.furnish(admin, judge, settings)


@pytest.fixture
def ask():
    """Each request is rolled back, so that none changes what the next one finds."""
    tokens = cache(Api)

    def send(user, name, method, address, **query):
        client = tokens(user).client if user and name.startswith(_WITH_TOKEN) else Client()
        with transaction.atomic():
            if user and not name.startswith(_WITH_TOKEN):
                client.force_login(user)
            if method == "GET":
                response = client.get(address, query)
            elif name.startswith("api:"):
                response = client.generic(
                    method, address, _BODIES.get(name, "{}"), "application/json"
                )
            else:
                response = client.post(address, query)
            data = b"".join(response.streaming_content) if response.streaming else response.content
            response.said = data.decode()
            transaction.set_rollback(True)
        return response

    return send


def requests(addresses):
    return [(name, m, address) for name, address in addresses.items() for m in routes.methods(name)]


def test_every_route_has_a_rule():
    assert set(routes.patterns()) == set(ALLOWED)


@pytest.mark.parametrize("who", ANYBODY)
@pytest.mark.slow
def test_a_route_lets_in_exactly_the_roles_that_it_should(who, addresses, ask):
    user = None if who == "signed out" else make_user(who, f"walking-{who}")
    wrong = []
    for name, method, address in requests(addresses):
        response = ask(user, name, method, address)
        status = response.status_code
        is_refused = status in (401, 403) or (
            response.get("Location", "").startswith("/sign-in/?next=")
        )
        should_refuse = who not in routes.allowed(name, method)
        # A reviewer may undo, but not the admin's decision.
        should_refuse |= who == "reviewer" and name in ("undo", "api:undo_decision")
        if status >= 500 or (status != 405 and is_refused != should_refuse):
            wrong.append((name, method, status))
        if should_refuse and WORD in response.said:
            wrong.append((name, method, "shows evidence"))
    assert wrong == []


@pytest.mark.parametrize("role", ROLES[:3])
@pytest.mark.slow
def test_a_limited_user_finds_nothing_of_another_surface(role, addresses, ask):
    outsider = make_user(role, "outsider", limited_to=["shop"])
    about_a_thing = {name for name, pattern in routes.patterns().items() if pattern.converters}
    # A rating is taken for any id, since its answer may yet come to the sender's own surface.
    about_a_thing -= {"welcome", "export", "api:give_feedback"}
    wrong = []
    for name, method, address in requests(addresses):
        response = ask(outsider, name, method, address)
        if name in about_a_thing and response.status_code not in (403, 404, 405):
            wrong.append((name, method, response.status_code))
        if WORD in response.said or SURFACE in response.said:
            wrong.append((name, method, "names it"))
        asking = ask(outsider, name, method, address, surface=SURFACE, request_id=REQUEST)
        if WORD in asking.said or asking.status_code >= 500:
            wrong.append((name, method, "when asked for it"))
    assert wrong == []


@pytest.mark.slow
def test_another_surfaces_traffic_moves_nothing_that_a_limited_user_sees(admin, judge, ask, clock):
    outsider = make_user("owner", "outsider", limited_to=["shop"])
    queued(failure(), answer("Refunds are paid within 45 days [1]."))
    lists = {name: reverse(name) for name, p in routes.patterns().items() if not p.converters}

    def seen():
        said = {name: ask(outsider, name, "GET", address).said for name, address in lists.items()}
        return {name: _FORM_TOKEN.sub("", text) for name, text in said.items()}

    seen()  # The first request makes the token.
    before = seen()
    live_through(REQUEST, SURFACE, WORD, admin, judge)
    assert seen() == before


@pytest.mark.slow
def test_no_page_needs_more_queries_as_the_data_grows(addresses, admin, judge, ask):
    def counts():
        found = {}
        for name, method, address in requests(addresses):
            if method == "GET" and name != "export":  # That streams, one prompt at a time.
                reset_queries()  # A full log would count every page as 0.
                with CaptureQueriesContext(connection) as queries:
                    ask(admin, name, method, address)
                found[name] = len(queries)
        return found

    # Some queries are skipped while there is nothing to read, such as a next entry.
    live_through("second", SURFACE, f"{WORD}d", admin, judge)
    counts()  # The first request makes the token.
    before = counts()
    for number in range(3):
        live_through(f"more-{number}", SURFACE, f"{WORD}{'s' * (number + 1)}", admin, judge)
    assert {name: count for name, count in counts().items() if count > before[name]} == {}
