"""From the list through the confirmation to the result, and back by Undo."""

import re
from html import unescape

import pytest

from reviewqueue.actions import bulk, bulk_runs, causes, holds
from reviewqueue.actions.undo import undo
from reviewqueue.jobs.runner import run_next
from reviewqueue.models import Cause, Decision, Entry, Job, Sample, User
from reviewqueue.views import bulk as bulk_view
from tests.making import accept, distinct, failure, fresh, make_user, queued, run_jobs

pytestmark = pytest.mark.django_db


@pytest.fixture(autouse=True)
def signed_in(client, reviewer):
    client.force_login(reviewer)


def hidden_fields(page, form):
    html = page.text.partition(form)[2].partition("</form>")[0]
    found = re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', html)
    return {name: unescape(value) for name, value in found}


def decide_all(client, listed):
    return client.get("/entries/bulk/", hidden_fields(listed, 'id="decide-all"'))


def confirm(client, asked, action="accept", **typed):
    posted = hidden_fields(asked, "data-uses-selection") | {"action": action, **typed}
    return client.post(asked.wsgi_request.get_full_path(), posted, follow=True)


def count(state):
    return Entry.objects.filter(state=state).count()


def test_the_list_of_held_entries_decides_those_and_says_which_it_leaves(client, reviewer, owner):
    mine, theirs, closing, later, _ = queued(*(distinct() for _ in range(5)))
    for entry, holder in ((mine, reviewer), (theirs, owner), (closing, owner)):
        holds.hold(entry, holder)
    listed = client.get("/entries/?status=held")
    assert "Decide all 3…" in listed.text and "Review these" not in listed.text
    holds.hold(later, reviewer)
    accept(closing, owner)
    asked = decide_all(client, listed)
    assert "Decide 1 of the 3 entries as one" in asked.text
    assert "others have reserved them: 1." in asked.text
    assert "closed or changed since: 1." in asked.text
    holds.skip(theirs, owner)
    assert "Decided 1 of the 3 as one. Left 2" in confirm(client, asked).text
    assert (fresh(mine).state, count("open")) == ("accepted", 3)


@pytest.mark.parametrize("most_named", [500, 2])
def test_what_arrives_after_the_list_was_shown_is_left(client, monkeypatch, most_named):
    monkeypatch.setattr(bulk_view, "MOST_NAMED", most_named)
    queued(failure(), failure(), failure())
    listed = client.get("/entries/")
    queued(failure())
    asked = decide_all(client, listed)
    assert "Decide 3 entries as one" in asked.text
    queued(failure())
    assert "Decided 3 as one." in confirm(client, asked).text
    assert count("open") == 2


def test_dropping_counts_the_listed_entries_and_names_the_others_that_close(client):
    entries = queued(*(failure(request_id="one", chunk_id=f"kb-{n}") for n in range(3)))
    asked = client.get("/entries/bulk/", {"entry": [entry.pk for entry in entries[:2]]})
    assert "also closes 1 other entry" in asked.text
    result = confirm(client, asked, "drop").text
    assert "Decided 2 as one. Other entries that closed with their dropped claims: 1." in result
    assert "<strong>2 entries</strong>" in result


def test_sent_twice_it_decides_once_and_deciding_nothing_is_not_green(client, owner):
    first, second = queued(failure(), failure())
    asked = client.get("/entries/bulk/", {"entry": first.pk})
    confirm(client, asked)
    undo(Decision.objects.get(), owner)
    confirm(client, asked)
    assert count("open") == 2
    asked = client.get("/entries/bulk/", {"entry": second.pk})
    accept(second, owner)
    result = confirm(client, asked).text
    assert "Decided 0 of the 1" in result and "notice good" not in result


def test_ids_from_another_surface_are_not_decided(client):
    [entry] = queued(failure())
    client.force_login(make_user("reviewer", "outsider", limited_to=["docs"]))
    client.post("/entries/bulk/", {"action": "accept", "ids": entry.pk})
    assert fresh(entry).is_open


class TestInAJob:
    @pytest.fixture(autouse=True)
    def entries(self, monkeypatch):
        monkeypatch.setattr(bulk_runs, "AT_ONCE", 2)
        monkeypatch.setattr(bulk_runs, "ROUND", 3)
        monkeypatch.setattr(bulk, "STEP", 2)
        return queued(*(failure() for _ in range(9)))

    def start(self, client, *action, **typed):
        return confirm(client, decide_all(client, client.get("/entries/")), *action, **typed)

    def poll(self, client, page):
        address = re.search(r'hx-get="([^"]+)"', page.text)[1]
        return client.get(address, headers={"HX-Request": "true"})

    def test_it_shows_its_progress_and_is_undone_the_same_way(self, client):
        page = self.start(client)
        assert "Deciding 9 entries: 2 so far" in page.text and "notice good" not in page.text
        run_next(Job.Lane.QUICK)
        assert "5 so far" in self.poll(client, page).text
        run_jobs()
        assert self.poll(client, page)["HX-Refresh"]
        assert "Decided 9 as one." in client.get("/decisions/").text

        address = f"/decisions/{Decision.objects.earliest('pk').pk}/undo/"
        client.post(address)
        page = client.post(address, follow=True)
        assert page.text.count("Reopening 9 entries: 2 so far") == 1
        run_jobs()
        self.poll(client, page)
        assert "Reopened 9 as one." in client.get("/decisions/").text
        assert (count("open"), Sample.objects.count()) == (9, 0)

    def test_an_undo_stops_it(self, client):
        self.start(client)
        run_next(Job.Lane.QUICK)
        client.post(f"/decisions/{Decision.objects.earliest('pk').pk}/undo/")
        run_jobs()
        assert (count("open"), Decision.objects.count()) == (9, 10)

    def test_it_opens_one_cause_and_follows_a_merge(self, client, owner):
        self.start(client, "escalate", cause="new", title="Cut chunks")
        opened, survivor = Cause.objects.get(), causes.open_cause(owner, {"title": "Chunking"})
        causes.merge(opened, survivor, owner)
        run_jobs()
        assert (survivor.entries.filter(state="escalated").count(), Cause.objects.count()) == (9, 2)

    def test_it_stops_and_says_so_when_its_reviewer_loses_the_right(self, client, reviewer):
        page = self.start(client)
        User.objects.filter(pk=reviewer.pk).update(role="manager")
        run_jobs()
        User.objects.filter(pk=reviewer.pk).update(role="reviewer")
        self.poll(client, page)
        assert "Decided 2 of the 9 as one. It stopped there." in client.get("/decisions/").text
