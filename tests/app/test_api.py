import gzip
from dataclasses import replace

import pytest

from reviewqueue.actions import accounts
from reviewqueue.models import Entry, Surface, Token
from tests.making import Api, failure, lines, make_user, queued

pytestmark = pytest.mark.django_db


@pytest.mark.parametrize(
    ("body", "added"),
    [
        (failure(), 1),
        ([failure(), failure()], 2),
        (lines(failure(), failure(), failure()), 3),
        (gzip.compress(lines(failure())), 1),
        (b"claim,passage,support\nIt is red.,It is blue.,no\n", 1),
    ],
    ids=["one", "list", "lines", "gzip", "csv"],
)
def test_records_come_in_any_shape_and_again_as_duplicates(api, owner, body, added):
    first, second = (api(owner).post("/records", body).json() for _ in range(2))
    assert first == {"added": added, "duplicates": 0, "refused": 0, "errors": []}
    assert (second["duplicates"], Entry.objects.count()) == (added, added)


def test_it_is_422_only_when_every_record_is_refused(api, owner):
    bad = failure(claim=None)
    partly, wholly = (
        api(owner).post("/records", [failure(), bad]),
        api(owner).post("/records", [bad]),
    )
    assert (partly.status_code, wholly.status_code) == (200, 422)
    assert [error["field"] for error in wholly.json()["errors"]] == ["claim"]


def test_unknown_headers_are_listed_with_those_needed(api, owner):
    reply = api(owner).post("/records", b"colour,shape\nred,round\n", "text/csv")
    assert reply.status_code == 400
    assert all(word in reply.json()["detail"] for word in ("colour", "shape", "claim"))
    assert not Entry.objects.exists()


def test_a_body_over_the_limit_is_refused_by_name(api, owner, settings):
    settings.LIMITS = replace(settings.LIMITS, body_bytes=2_000)
    reply = api(owner).post("/records", gzip.compress(lines(failure(prompt="x" * 50_000))))
    assert (reply.status_code, "body_bytes" in reply.json()["detail"]) == (413, True)


def test_a_chunked_body_that_the_server_hides_is_411(api, owner):
    reply = api(owner).client.generic(
        "POST", "/api/v1/records", headers={"Transfer-Encoding": "chunked"}
    )
    assert reply.status_code == 411


@pytest.mark.parametrize(
    "body",
    [
        {"outcome": "banana"},
        {},
        {"outcome": "repair"},
        {"outcome": "repair", "repair": "polish"},
        {"outcome": "accept", "repair": "drop"},
        {"outcome": "escalate"},
        {"outcome": "escalate", "cause": 999},
        {"outcome": "escalate", "cause": {"title": " "}},
        {"outcome": "escalate", "cause": {"title": "Cuts", "kind": "weather"}},
    ],
)
def test_a_decision_that_makes_no_sense_is_422_and_changes_nothing(api, reviewer, body):
    [entry] = queued(failure())
    reply = api(reviewer).post(f"/entries/{entry.pk}/decision", body)
    assert (reply.status_code, Entry.objects.get().state) == (422, "open")
    assert isinstance(reply.json()["detail"], str)


def test_taking_deciding_and_undoing(api, reviewer):
    queued(failure(), failure(support="no", claim="It is red."))
    client = api(reviewer)
    taken = client.post("/queue/next", {"reason": "no_support"}).json()
    assert (taken["claim"], taken["provenance"], taken["support"]) == ("It is red.", "pass", "no")
    body = {"outcome": "escalate", "cause": {"title": "Old index", "kind": "stale index"}}
    decision = client.post(f"/entries/{taken['id']}/decision", body)
    assert decision.status_code == 201
    assert client.post("/queue/next", {"reason": "no_support"}).status_code == 204
    assert client.post(f"/decisions/{decision.json()['id']}/undo").status_code == 200
    entry = client.get(f"/entries/{taken['id']}").json()
    assert (entry["state"], [one["outcome"] for one in entry["history"]]) == (
        "open",
        ["escalate", "undo"],
    )


def test_a_cursor_walks_every_entry_once(api, reviewer):
    entries = queued(*(failure() for _ in range(7)))
    seen, cursor = [], 0
    while cursor is not None:
        page = api(reviewer).get("/entries", limit=3, cursor=cursor).json()
        seen, cursor = seen + [item["id"] for item in page["items"]], page["next"]
    assert seen == [entry.pk for entry in entries]


@pytest.mark.parametrize(
    "query",
    [
        {"surface": "bank"},
        {"model": "large"},
        {"reason": "not_in_prompt"},
        {"suspect": "truncation"},
        {"q": "ÉTÉ 100%"},
        {"since": "2026-03-05"},
        {"since": "2026-03-05", "until": "2026-03-05"},
    ],
)
def test_the_page_and_the_api_filter_alike(api, client, reviewer, query):
    special = {
        "surface": "bank",
        "model": "large",
        "reason": "not_in_prompt",
        "claim": "Un été à 100%.",
    }
    _, wanted = queued(
        failure(created_at="2026-03-04T23:59:59Z", claim="Un été à 1000."),
        failure(created_at="2026-03-05T23:59:59Z", **special),
    )
    client.force_login(reviewer)
    assert [item["id"] for item in api(reviewer).get("/entries", **query).json()["items"]] == [
        wanted.pk
    ]
    assert client.get("/entries/", query).context["rows"] == [(wanted, 1)]
    assert client.get("/queue/", query).context["open"] == 1


def test_a_bad_filter_is_named(api, client, reviewer):
    client.force_login(reviewer)
    for reply in (api(reviewer).get("/entries", since="soon"), client.get("/entries/?since=soon")):
        assert (reply.status_code, "since" in reply.text) == (422, True)


def test_errors_are_json_on_unknown_routes_and_methods_too(api, reviewer, client):
    replies = [
        client.get("/api/v1/queue"),
        api(reviewer).get("/nothing"),
        api(reviewer).get("/entries/99"),
        api(reviewer).get("/records"),
    ]
    assert [(r.status_code, "detail" in r.json()) for r in replies] == [
        (401, True),
        (404, True),
        (404, True),
        (405, True),
    ]


class TestTokens:
    def test_only_a_hash_is_kept_and_a_revoked_token_stops(self, reviewer):
        client = Api(reviewer)
        assert client.token not in str(Token.objects.values().get())
        assert client.get("/queue").status_code == 200
        accounts.revoke_token(Token.objects.get(), reviewer)
        assert client.get("/queue").status_code == 401

    def test_a_disabled_users_token_stops(self, reviewer, admin):
        client = Api(reviewer)
        accounts.change_user(reviewer, admin, role="reviewer", email="", active=False, surfaces=[])
        assert client.get("/queue").status_code == 401

    def test_an_intake_token_only_sends(self, admin):
        client = Api(admin, intake_only=True)
        assert client.post("/records", failure()).status_code == 200
        assert client.get("/queue").status_code == client.post("/queue/next").status_code == 403

    def test_a_token_sees_only_the_surfaces_that_it_and_its_user_share(self):
        _, bank, _ = queued(failure(), failure(surface="bank"), failure(surface="clinic"))
        user = make_user("reviewer", limited_to=["shop", "bank"])
        client = Api(user, surfaces=Surface.objects.filter(name__in=["bank", "clinic"]))
        assert [item["id"] for item in client.get("/entries").json()["items"]] == [bank.pk]
        assert client.get("/queue").json()["open"] == 1
