"""Blind second looks, disputes, settling, and each reviewer's figures."""

import re

import pytest
from django.db import transaction
from django.test import Client

from reviewqueue.actions import comments, holds, repeats, second_looks, settling, undo
from reviewqueue.choices import Choice, NewCause
from reviewqueue.errors import ConflictError
from reviewqueue.models import Entry, Outcome, Sample, SecondLook
from reviewqueue.queries.filters import EntryFilter
from tests.making import accept, answer, distinct, failure, fresh, make_surface, queued, repair

pytestmark = pytest.mark.django_db

CHOICES = {
    "accept": Choice(Outcome.ACCEPT, "telltale", with_repeats=True),
    "drop": Choice(Outcome.REPAIR, "telltale", repair="drop", with_repeats=True),
    "escalate": Choice(Outcome.ESCALATE, "telltale", NewCause("Chunks"), with_repeats=True),
}


@pytest.fixture(autouse=True)
def every_decision_gets_one(db):
    make_surface(second_look_share=1)


def week(api):
    [figures] = api.get("/reports/weekly").json()
    return figures["accepts"], figures["repairs"], figures["repair_rate"]["n"]


def test_by_default_no_decision_gets_one_and_nobody_gets_their_own(reviewer):
    for entry in queued(distinct(surface="bank"), distinct()):
        accept(entry, reviewer)
    assert [look.surface.name for look in SecondLook.objects.all()] == ["shop"]
    assert second_looks.take_next(reviewer) is None


@pytest.mark.parametrize(
    ("first", "opinion", "ruling", "counts", "supported"),
    [
        (accept, "repair", "uphold", (1, 0, 1), True),
        (accept, "escalate", "drop", (0, 1, 1), False),
        (repair, "accept", "accept", (1, 0, 1), True),
    ],
)
def test_the_first_stands_until_an_owner_settles_and_the_sample_follows(
    api, reviewer, colleague, owner, admin, first, opinion, ruling, counts, supported
):
    [entry] = queued(distinct())
    made = first(entry, reviewer)
    before, look = week(api(owner)), api(colleague).post("/second-looks/next").json()
    for _ in range(2):
        said = api(colleague).post(f"/second-looks/{look['id']}/opinion", {"outcome": opinion})
        assert said.json()["state"] == "differs"
    assert fresh(entry).decision == made and week(api(owner)) == before
    assert [notice.event for notice in admin.notices.all()] == ["differs"]
    path = f"/second-looks/{look['id']}/settle"
    assert [api(owner).post(path, {"ruling": ruling}).status_code for _ in range(2)] == [200, 409]
    assert week(api(owner)) == counts and Sample.objects.get().supported == supported
    assert SecondLook.objects.count() == 1


def test_overturning_reaches_the_repeats(reviewer, colleague, owner):
    entries = queued(failure(), failure())
    look = second_looks.dispute(
        repeats.decide(entries[0], reviewer, CHOICES["accept"]), colleague, "No cash"
    )
    settling.settle(look, owner, "uncite")
    assert [fresh(entry).state for entry in entries] == ["repaired"] * 2


def test_an_undo_withdraws_it_and_frees_its_reviewer(reviewer, colleague):
    made = accept(queued(distinct())[0], reviewer)
    look = second_looks.take_next(colleague)
    undo.undo(made, reviewer)
    assert fresh(colleague).blind_to is None
    with pytest.raises(ConflictError, match="withdrawn"):
        second_looks.give_opinion(look, colleague, "accept")


def test_one_that_is_passed_on_or_left_never_comes_back(reviewer, colleague, owner, admin, clock):
    accept(queued(distinct())[0], reviewer)
    second_looks.give_opinion(second_looks.take_next(colleague), colleague, None)
    assert second_looks.take_next(colleague) is None
    look = second_looks.take_next(owner)
    assert second_looks.take_next(admin) is None
    clock.skip(hours=2)
    assert second_looks.take_next(admin) == look and fresh(owner).blind_to is None


def all_that_they_can_read(user, api, look):
    entries, client = Entry.objects.order_by("pk"), Client()
    client.force_login(user)
    entry, decision = look.entry, look.decision
    screen = client.get(look.get_absolute_url()).text
    paths = [
        *re.findall(r'(?:href|hx-get)="(/(?:entries|answers)/[^"]*)"', screen),
        *(
            f"/entries/{one.pk}/{part}"
            for one in entries
            for part in ("", "dropping/", "upcoming/")
        ),
        *(f"/entries/?status={state}" for state in ("all", "accepted", "repaired", "escalated")),
        *(f"/answers/{entry.answer_id}/", "/report/decisions/", "/calibration/samples/"),
        *("/second-looks/", "/settings/log/?topic=decisions", "/decisions/"),
    ]
    exports = [
        f"/export/{what}.jsonl" for what in ("decisions", "repairs", "samples", "regressions")
    ]
    routes = [
        *(f"/entries/{one.pk}{part}" for one in entries for part in ("", "/comments")),
        *(f"/answers/{entry.request_id}", "/samples", "/second-looks"),
    ]
    said = [screen, *(client.get(path).text for path in paths)]
    said += [b"".join(client.get(path).streaming_content).decode() for path in exports]
    said += [api(user).get(route).text for route in routes]
    said.append(api(user).get("/entries", status="all").text)
    said.append(api(user).post(f"/decisions/{decision.pk}/undo").text)
    said.append(api(user).post(f"/entries/{entry.pk}/decision", {"outcome": "accept"}).text)
    return [re.sub(r'value="\w{64}"', "", text) for text in said]


@pytest.mark.parametrize(
    "text", ["Refunds are paid within 45 days [1][2].", "Refunds are paid [7]."]
)
def test_what_the_second_reviewer_can_read_is_the_same_whatever_was_decided(
    api, reviewer, admin, clock, text
):
    entry, *_ = queued(answer(text), answer(text))
    api(admin)
    seen = []
    for choice in (CHOICES["accept"], CHOICES["escalate"]):
        with transaction.atomic():
            repeats.decide(entry, reviewer, choice)
            comments.add(entry, reviewer, "A telltale comment")
            admin.notices.all().delete()
            look = second_looks.take_next(fresh(admin))
            said = all_that_they_can_read(fresh(admin), api, look)
            seen.append([re.sub(r"second-looks/\d+", "", one) for one in said])
            transaction.set_rollback(True)
    assert "Refunds are paid" in seen[0][0] and "telltale" not in "".join(seen[0])
    for one, other in zip(*seen, strict=True):
        assert one.splitlines() == other.splitlines()


def test_each_reviewers_figures_have_intervals_and_a_reviewer_sees_their_own(
    api, reviewer, colleague, manager, clock
):
    queued(*(distinct() for _ in range(8)))
    for seconds in range(10, 90, 10):
        entry = holds.take_next(reviewer, EntryFilter())
        clock.skip(seconds=seconds)
        made = (accept if seconds > 20 else repair)(entry, reviewer)
    for _ in range(4):
        second_looks.give_opinion(second_looks.take_next(colleague), colleague, "accept")
    second_looks.dispute(made, colleague, "A dispute is not blind")
    theirs, first = api(manager).get("/reports/reviewers").json()
    assert (theirs["reviewer"], theirs["decisions"], theirs["median_seconds"]) == (
        "colleague",
        0,
        None,
    )
    assert (first["decisions"], first["repair_rate"]["value"]) == (8, 0.25)
    assert first["median_seconds"] == {"value": 45, "low": 10, "high": 80, "n": 8}
    assert first["agreement"] == theirs["agreement"] and first["agreement"]["value"] == 0.5
    assert first["agreement"]["low"] < 0.2 and first["agreement"]["n"] == 4
    assert api(reviewer).get("/reports/reviewers").json() == [first]
