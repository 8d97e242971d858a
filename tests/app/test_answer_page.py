"""An answer's page, the ways to find it, and its agent and metadata elsewhere."""

import json
import re

import pytest

from reviewqueue.actions import causes, erasure
from reviewqueue.models import Answer
from reviewqueue.queries.erasure import copies_of
from tests.making import accept, answer, make_surface, make_user, queued, repair, run_jobs

pytestmark = pytest.mark.django_db

WRONG = "Refunds are paid within 45 days [1]."


@pytest.fixture
def client(client, admin):
    client.force_login(admin)
    return client


def page_of(client, request_id):
    return client.get("/answers/", {"q": request_id}, follow=True)


def test_it_shows_each_claims_status_the_evidence_and_the_repair(client, admin):
    text = f"{WRONG} Orders above 50 euros ship free [2]."
    [entry] = queued(answer(text, request_id="r-1", metadata={"plan": "<i>gold</i>"}))
    address = entry.answer.get_absolute_url()
    assert address in client.get(entry.get_absolute_url()).text
    page = client.get(address).text
    assert re.findall(r'<span class="badge (\w+)">', page) == ["bad", "unknown"]
    assert all(it in page for it in (entry.get_absolute_url(), "warehouse", "&lt;i&gt;gold"))
    assert "Answer from the sources" in client.get(f"{address}prompt/").text
    repair(entry, admin, "narrow", claim="Refunds are paid within a month.")
    run_jobs()
    assert "month" in client.get(address).text


def test_an_id_finds_an_answer_in_which_nothing_failed(client):
    queued(answer(request_id="0af7651916cd43dd8448eb211c80319c"))
    address = Answer.objects.get().get_absolute_url()
    assert page_of(client, " 0AF76519-16CD-43DD-8448-EB211C80319C").wsgi_request.path == address
    assert address in client.get("/entries/", {"q": "0af7651916cd43dd8448eb211c80319c"}).text


def test_another_surfaces_answer_is_neither_found_nor_shown(client):
    queued(answer(request_id="r-1", question="Secret?"))
    client.force_login(make_user("reviewer", limited_to=["bank"]))
    assert "Nothing matches" in page_of(client, "r-1").text
    assert "Nothing matches" in page_of(client, "secret").text
    assert client.get(Answer.objects.get().get_absolute_url()).status_code == 404


def test_the_turns_of_its_session_are_listed_in_order_until_one_is_erased(client, admin):
    def turn(name, day, **fields):
        return answer(request_id=name, question=name, created_at=f"2026-12-0{day}", **fields)

    queued(
        turn("second", 2, session_id="s-1"),
        turn("first", 1, metadata={"session_id": "s-1"}),
        turn("apart", 3, session_id="s-2"),
        turn("foreign", 3, session_id="s-1", surface="bank"),
    )
    turns = page_of(client, "second").context["shown"].turns
    assert [it.question for it in turns] == ["first", "second"]
    erasure.erase(copies_of("first"), admin)
    assert page_of(client, "second").context["shown"].turns == []


@pytest.mark.parametrize(
    ("own", "link"),
    [
        (None, "https://traces.example/t/r%2F1"),
        ("https://own.example/7", "https://own.example/7"),
        ("javascript:alert(1)", None),
    ],
)
def test_it_links_to_its_trace(client, own, link):
    make_surface(trace_url="https://traces.example/t/{trace_id}")
    queued(answer(request_id="r/1", trace_url=own))
    found = re.search(r'href="([^"]*)"[^>]*>Open the trace', page_of(client, "r/1").text)
    assert (found and found[1]) == link


@pytest.mark.parametrize("word", ["FÄHRE", "s-77", "u-88", "planner", "Göteborg"])
def test_search_finds_entries_by_what_their_answer_has(api, admin, word):
    labels = {"session_id": "s-77", "user_id": "u-88", "metadata": {"city": "Göteborg"}}
    wanted, _ = queued(
        answer(WRONG, question="Wann fährt die Fähre?", producing_agent="planner", **labels),
        answer(WRONG, metadata={word: "is only a key here"}),
    )
    assert [it["id"] for it in api(admin).get("/entries", q=word).json()["items"]] == [wanted.pk]


def test_the_agent_is_a_filter_a_rule_and_a_breakdown(client, api, admin, judge):
    cause = causes.open_cause(admin, {"title": "Guesses"}, admin, [{"producing_agent": "planner"}])
    planned, written = queued(*(answer(WRONG, producing_agent=it) for it in ("planner", "writer")))
    assert (planned.cause, written.cause) == (cause, None)
    [listed] = api(admin).get("/entries", producing_agent="writer").json()["items"]
    assert (listed["id"], listed["producing_agent"]) == (written.pk, "writer")
    assert "planner" in client.get("/report/").text


@pytest.mark.parametrize("kind", ["queue", "decisions", "repairs"])
def test_exports_have_the_agent_and_the_metadata(client, admin, kind):
    labels = {"producing_agent": "planner", "metadata": {"plan": "gold"}}
    entries = queued(*(answer(WRONG, **labels) for _ in range(3)))
    accept(entries[0], admin)
    repair(entries[1], admin)
    row = json.loads(client.get(f"/export/{kind}.jsonl").getvalue().splitlines()[0])
    assert {name: row[name] for name in labels} == labels
