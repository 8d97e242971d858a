import io
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from citations.formats import read_records
from reviewqueue.actions import holds, intake
from reviewqueue.errors import ConflictError
from reviewqueue.models import Decision, Entry
from reviewqueue.queries.filters import EntryFilter
from reviewqueue.queries.turns import Turn
from tests.making import (
    Api,
    accept,
    at_once,
    distinct,
    failure,
    fresh,
    lines,
    make_surface,
    make_user,
    queued,
)

pytestmark = pytest.mark.django_db

ONE_REASON = {"reason": "partial_support"}


def take(user, **wanted):
    return holds.take_next(user, EntryFilter(**wanted))


def two_on_one_claim():
    return queued(failure(request_id="r"), failure(request_id="r", chunk_id="kb-2", support="no"))


@pytest.mark.django_db(transaction=True)
def test_twenty_reviewers_asking_at_once_for_ten_entries_get_one_each():
    queued(*(distinct() for _ in range(10)), failure(support="no"))
    clients = [Api(make_user("reviewer", f"reviewer-{n}")) for n in range(20)]
    replies = at_once(lambda client: client.post("/queue/next", ONE_REASON), clients)
    taken = [reply.json()["id"] for reply in replies if reply.status_code == 200]
    assert len(taken) == len(set(taken)) == 10
    assert [r["Held-By-Others"] for r in replies if r.status_code == 204] == ["10"] * 10


@pytest.mark.django_db(transaction=True)
@pytest.mark.slow
def test_eight_reviewers_clearing_one_reason_never_share_an_entry():
    queued(
        *(
            failure(request_id=f"r{n // 4}", claim=f"Claim {n // 2}.", chunk_id=f"c{n}")
            for n in range(96)
        )
    )

    def clear(client):
        decided = []
        while (reply := client.post("/queue/next", ONE_REASON)).status_code == 200:
            decided.append(reply.json()["id"])
            decision = client.post(f"/entries/{decided[-1]}/decision", {"outcome": "accept"})
            assert decision.status_code == 201, decision.content
        return decided

    shares = at_once(clear, [Api(make_user("reviewer", f"reviewer-{n}")) for n in range(8)])
    handed_out = sorted(pk for share in shares for pk in share)
    assert handed_out == sorted(Entry.objects.values_list("pk", flat=True))
    assert Decision.objects.count() == 96


@pytest.mark.django_db(transaction=True)
def test_of_several_deciding_one_entry_at_once_one_wins():
    [entry] = queued(failure())
    clients = [Api(make_user("reviewer", f"reviewer-{n}")) for n in range(6)]
    path = f"/entries/{entry.pk}/decision"
    replies = at_once(lambda client: client.post(path, {"outcome": "accept"}), clients)
    assert sorted(reply.status_code for reply in replies) == [201, 409, 409, 409, 409, 409]


def test_high_stakes_come_first_then_the_oldest_with_an_answer_kept_together(reviewer):
    make_surface("bank", high_stakes=True)
    newer, first, between, late_part, urgent = queued(
        failure(created_at="2026-03-09"),
        failure(created_at="2026-03-01", request_id="r"),
        failure(created_at="2026-03-02"),
        failure(created_at="2026-03-03", request_id="r", claim="Another claim."),
        failure(created_at="2026-03-20", surface="bank"),
    )
    order = []
    while entry := take(reviewer):
        order.append(entry)
        accept(entry, reviewer)
    assert order == [urgent, first, late_part, between, newer]


def test_asking_again_gives_the_entry_already_held(reviewer):
    [held] = queued(failure(created_at="2026-03-02"))
    take(reviewer)
    queued(failure(created_at="2026-03-01"))
    assert take(reviewer) == held


def test_a_claims_other_entries_are_held_too_under_any_filter(reviewer, owner):
    first, second = two_on_one_claim()
    assert take(reviewer, reason="partial_support") == first
    assert take(owner, reason="no_support") is None
    with pytest.raises(ConflictError, match="reserved by reviewer"):
        accept(second, owner)


def test_an_entry_that_joins_a_held_claim_is_not_handed_to_another(reviewer, owner):
    queued(failure(request_id="r"))
    take(reviewer)
    _, unrelated = queued(failure(request_id="r", chunk_id="kb-2"), distinct())
    assert take(owner) == unrelated


def test_an_entry_is_free_again_when_its_holder_walks_away(reviewer, owner, monkeypatch):
    [entry] = queued(failure())
    take(reviewer)
    start = timezone.now()
    monkeypatch.setattr(timezone, "now", lambda: start + timedelta(seconds=290))
    assert take(owner) is None
    monkeypatch.setattr(timezone, "now", lambda: start + timedelta(seconds=301))
    assert take(owner) == entry


def test_activity_renews_the_hold(client, reviewer):
    [entry] = queued(failure())
    until = take(reviewer).held_until
    client.force_login(reviewer)
    assert client.post(f"/entries/{entry.pk}/hold/").status_code == 204
    assert fresh(entry).held_until > until


def test_a_skipped_entry_is_released_and_comes_last_for_that_reviewer(reviewer, owner):
    first, second, third = queued(*(distinct(created_at=f"2026-03-0{day}") for day in (1, 2, 3)))
    for expected in (first, second, third, first, second):
        assert take(reviewer) == expected
        holds.skip(expected, reviewer)
    assert take(owner) == first


def test_an_empty_group_says_whether_others_hold_entries(client, reviewer, owner):
    [entry] = queued(failure())
    take(owner)
    client.force_login(reviewer)
    assert "1 entry is still reserved by owner" in client.post("/review/", follow=True).text
    accept(entry, owner)
    assert "nobody else has reserved" in client.post("/review/", follow=True).text


def test_colleagues_take_the_entry_that_a_page_has_ready_only_when_no_other_is_left(
    client, reviewer, owner, admin
):
    days = range(1, 5)
    mine, theirs, ready, last = queued(*(distinct(created_at=f"2026-01-0{n}") for n in days))
    assert [holds.take_next(one, EntryFilter()) for one in (reviewer, owner)] == [mine, theirs]
    client.force_login(reviewer)
    assert (
        f'data-subject="{ready.pk}"'
        in client.post(f"/entries/{mine.pk}/upcoming/?order=oldest").text
    )
    assert fresh(ready).holder is None
    accept(fresh(theirs), owner)
    assert holds.take_next(owner, EntryFilter()) == last
    assert holds.take_next(admin, EntryFilter()) == ready


def test_a_filter_matches_nothing_by_text_that_no_database_stores(api, reviewer):
    queued(failure())
    names = [name for name, field in EntryFilter.model_fields.items() if field.annotation is str]
    assert "suspect" in names
    for name in names:
        assert api(reviewer).post("/queue/next", {name: "a\0\ud83d"}).status_code == 204, name


def test_a_turn_passes_over_an_entry_that_was_reserved_since_it_began(reviewer, owner):
    first, second = queued(failure(claim="One."), failure(claim="Two."))
    turn = Turn(reviewer, EntryFilter(), "oldest")
    assert holds.hold(first, owner) and turn.first()[0] == second.pk


def test_on_sqlite_an_import_goes_in_shorter_steps_while_somebody_reviews(reviewer):
    def sizes():
        sent = io.BytesIO(lines(*(failure() for _ in range(100))))
        return [len(batch.items) for batch in intake.batches(read_records(sent))]

    [entry] = queued(failure())
    assert sizes() == [100]
    holds.hold(entry, reviewer)
    assert sizes() == ([60, 40] if connection.vendor == "sqlite" else [100])
