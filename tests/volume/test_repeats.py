"""Repeats are one row, one decision and one undo, and may be remembered."""

import pytest
from django.core.paginator import Paginator

from reviewqueue.actions import erasure, holds, repeats, undo
from reviewqueue.choices import Choice
from reviewqueue.models import Decision, Delivery, Entry, Outcome, Sample
from reviewqueue.queries.erasure import copies_of
from reviewqueue.queries.filters import EntryFilter, PageFilter
from reviewqueue.queries.repeats import entries_of, rows
from tests.app.lived_in import columns_holding, webhook
from tests.making import (
    REFUNDS,
    SHIPPING,
    Api,
    accept,
    answer,
    at_once,
    distinct,
    failure,
    fresh,
    make_surface,
    make_user,
    queued,
    repair,
    send,
)

pytestmark = pytest.mark.django_db

WRONG = "Refunds are paid within 45 days [1]. Orders above 50 euros ship free [2]."


def states(entries):
    return [fresh(entry).state for entry in entries]


def decide_all(api, entry, **body):
    reply = api.post(f"/entries/{entry.pk}/decision", {"with_repeats": True, **body})
    assert reply.status_code == 201, reply.content
    return reply.json()


@pytest.mark.parametrize(
    ("fields", "is_repeat"),
    [
        ({"claim": "refunds  are paid within 30 days,\u00a0in cash [2]."}, True),
        ({"passage": f" {REFUNDS.upper()}\n", "chunk_id": "kb-7", "model": "other"}, True),
        ({"claim": "Refunds are paid within -30 days, in cash."}, False),
        ({"passage": SHIPPING}, False),
        ({"support": "no"}, False),
        ({"surface": "bank"}, False),
        ({"quote": "within 30 days"}, False),
    ],
)
def test_what_makes_a_repeat(api, reviewer, fields, is_repeat):
    first, second = queued(failure(), failure(**fields))
    assert decide_all(api(reviewer), first, outcome="accept")["entries"] == 1 + is_repeat
    assert fresh(second).is_open != is_repeat


def test_a_program_that_does_not_ask_decides_one(api, reviewer):
    entries = queued(failure(), failure())
    assert "repeats" not in api(reviewer).post("/queue/next").json()
    assert api(reviewer).post("/queue/next", {"order": "oldest"}).json()["repeats"] == 2
    api(reviewer).post(f"/entries/{entries[0].pk}/decision", {"outcome": "accept"})
    assert states(entries) == ["accepted", "open"]


def test_it_is_one_decision_and_one_sample_and_is_undone_as_one(api, reviewer, monkeypatch):
    monkeypatch.setattr(repeats, "_WITH_THE_ORIGINAL", 2)
    entries, client = queued(*(failure() for _ in range(5))), api(reviewer)
    made = decide_all(client, entries[1], outcome="accept")
    assert decide_all(client, entries[1], outcome="accept") == made
    [week] = client.get("/reports/weekly").json()
    assert (week["accepts"], week["repair_rate"]["n"], week["bulk_decisions"]) == (1, 1, 0)
    assert (Sample.objects.count(), week["backlog"]) == (1, 0)
    client.post(f"/decisions/{fresh(entries[4]).decision_id}/undo")
    assert states(entries) == ["open"] * 5 and not Sample.objects.exists()


@pytest.mark.parametrize(
    ("body", "text"),
    [
        ({"repair": "drop"}, "Orders above"),
        ({"repair": "uncite"}, "Refunds are paid within 45 days. Orders"),
        ({"repair": "narrow", "claim": "Refunds are paid."}, "Refunds are paid [1]."),
        ({"repair": "replace", "chunk_id": "kb-2"}, "Refunds are paid within 45 days [2]."),
    ],
)
def test_each_answer_gets_its_own_repair_and_webhook(api, admin, settings, body, text):
    entries = queued(*(answer(WRONG) for _ in range(3)))
    with webhook(admin, settings):
        decide_all(api(admin), entries[0], outcome="repair", **body)
    for entry in entries:
        repaired = api(admin).get(f"/answers/{entry.request_id}").json()["repaired_answer"]
        assert repaired.startswith(text)
    told = [one.payload["data"]["entry"] for one in Delivery.objects.filter(event="decision.made")]
    assert sorted(told) == [entry.pk for entry in entries]


def test_a_note_is_erased_with_the_request_that_it_was_written_on(admin):
    first, _ = queued(failure(), failure())
    repeats.decide(first, admin, Choice(Outcome.ACCEPT, "About quince", with_repeats=True))
    erasure.erase(copies_of(first.request_id), admin)
    assert columns_holding("quince") == set()


def test_a_repeat_of_a_held_or_skipped_entry_is_passed_over(reviewer, owner):
    first, second, other = queued(
        *(
            make(created_at=f"2026-03-0{n}")
            for n, make in enumerate([failure, failure, distinct], 1)
        )
    )
    assert holds.take_next(reviewer, EntryFilter()) == first
    assert not holds.hold(second, owner)
    assert holds.take_next(owner, EntryFilter()) == other
    holds.skip(other, owner)
    holds.skip(first, reviewer)
    assert holds.take_next(reviewer, EntryFilter()) == other


@pytest.mark.slow
@pytest.mark.django_db(transaction=True)
def test_eight_reviewers_clear_two_thousand_failures_of_a_hundred_kinds_in_a_hundred_decisions():
    send(*(failure(claim=f"Refunds take {n % 100} weeks.") for n in range(2_000)))

    def clear(client):
        claims = []
        while (reply := client.post("/queue/next", {"order": "priority"})).status_code == 200:
            claims.append(reply.json()["claim"])
            body = {"outcome": "accept", "with_repeats": True}
            assert (
                client.post(f"/entries/{reply.json()['id']}/decision", body).json()["entries"] == 20
            )
        return claims

    shares = at_once(clear, [Api(make_user("reviewer", f"reviewer-{n}")) for n in range(8)])
    handed_out = [claim for share in shares for claim in share]
    assert len(handed_out) == len(set(handed_out)) == Decision.objects.single().count() == 100
    assert not Entry.objects.filter(state="open").exists()


def test_a_list_has_one_row_for_them_and_a_tick_takes_them_all(client, reviewer):
    other, first, *_ = queued(distinct(), failure(), failure(), failure())
    client.force_login(reviewer)
    listed = client.get("/entries/")
    assert listed.context["rows"] == [(first, 3), (other, 1)]
    assert "4 open entries, in 2 rows" in listed.text
    assert len(client.get("/entries/", {"repeats": first.pk}).context["rows"]) == 3
    assert client.get("/entries/bulk/", {"entry": first.pk, "rows": 1}).context["count"] == 3


class TestRemembering:
    @pytest.fixture(autouse=True)
    def surface(self, db):
        return make_surface(remember_accepts=True)

    def test_a_later_repeat_closes_says_why_and_reopens_with_an_undo(self, client, api, reviewer):
        [first] = queued(answer(WRONG))
        made = accept(first, reviewer)
        [later] = queued(answer(WRONG))
        assert (later.state, later.decision) == ("accepted", made)
        claims = api(reviewer).get(f"/answers/{later.request_id}").json()["claims"]
        assert claims[0]["status"] == "accepted"
        client.force_login(reviewer)
        assert "shop remembers accepts" in client.get(later.get_absolute_url()).text
        assert (Decision.objects.count(), Sample.objects.count()) == (1, 1)
        undo.undo(made, reviewer)
        assert states([first, later, *queued(answer(WRONG))]) == ["open"] * 3

    def test_one_can_be_reopened_and_a_repair_of_it_ends_the_remembering(self, api, reviewer):
        [first] = queued(failure())
        accept(first, reviewer)
        later = queued(failure(), failure())
        assert api(reviewer).post(f"/entries/{first.pk}/reopen").status_code == 409
        assert api(reviewer).post(f"/entries/{later[0].pk}/reopen").json()["state"] == "open"
        repair(later[0], reviewer)
        assert states([*later, *queued(failure())]) == ["repaired", "accepted", "open"]

    @pytest.mark.parametrize("fields", [{"provenance": "fail"}, {"surface": "never-told-to"}])
    def test_provenance_and_other_surfaces_are_not_remembered(self, reviewer, fields):
        accept(queued(failure(**fields))[0], reviewer)
        assert queued(failure(**fields))[0].is_open


@pytest.mark.parametrize("order", ["priority", "oldest", "newest"])
def test_pages_of_rows_leave_none_out_however_many_repeats_come_first(reviewer, order):
    sizes = [45, 1, 2, 30, 1, 1, 3]
    queued(*(failure(claim=f"Kind {kind}.") for kind, n in enumerate(sizes) for _ in range(n)))
    pages = Paginator(rows(reviewer, PageFilter(order=order)), 2)
    listed = [row for page in pages for row in entries_of(page)]
    in_turn = Entry.objects.order_by(*Entry.SORTING[order]).values_list("excerpt", flat=True)
    assert [entry.excerpt for entry, _ in listed] == list(dict.fromkeys(in_turn))
    assert [size for _, size in sorted(listed, key=lambda row: row[0].excerpt)] == sizes
