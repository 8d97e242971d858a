"""Assignment, routing, comments and For me."""

import json

import pytest
from django.core import mail
from django.db import DatabaseError, transaction

from reviewqueue.actions import accounts, assignments, bulk, causes, comments, holds
from reviewqueue.choices import Choice
from reviewqueue.errors import ConflictError, RefusedError
from reviewqueue.models import Comment, Entry, Notice, Outcome
from reviewqueue.queries.filters import EntryFilter
from tests.making import accept, distinct, fresh, make_surface, make_user, queued, run_jobs

pytestmark = pytest.mark.django_db


def take(user):
    return holds.take_next(user, EntryFilter())


def test_an_assigned_entry_goes_to_that_colleague_alone(api, client, reviewer, colleague, owner):
    [entry] = queued(distinct())
    take(reviewer)
    body = {"to": "colleague", "question": "Is <b>cash</b> implied?"}
    for changed in (1, 0):
        assert api(reviewer).post(f"/entries/{entry.pk}/assign", body).json() == {
            "changed": changed
        }
    assert take(reviewer) is None and take(owner) is None
    with pytest.raises(ConflictError, match="assigned to colleague"):
        accept(entry, owner)
    assert bulk.decide_all(Entry.objects.all(), owner, Choice(Outcome.ACCEPT)).decided == 0
    client.force_login(colleague)
    page = client.get("/for-me/").text
    assert 'id="waiting">1<' in page and "Is &lt;b&gt;cash" in page
    accept(take(colleague), colleague)
    assert 'id="waiting"' not in client.get("/for-me/").text
    assert [one["event"] for one in api(reviewer).get("/for-me").json()["notices"]] == ["answered"]


@pytest.mark.parametrize("how", ["handed back", "disabled", "limited", "made a manager"])
def test_it_returns_to_the_queue(api, reviewer, colleague, admin, how):
    [entry] = queued(distinct())
    assignments.assign(Entry.objects.all(), reviewer, colleague, "")
    if how == "handed back":
        assert (
            api(colleague).post(f"/entries/{entry.pk}/hand-back", {"note": "No idea"}).status_code
            == 200
        )
    else:
        role = "manager" if how == "made a manager" else "reviewer"
        limit = [make_surface("bank")] if how == "limited" else []
        accounts.change_user(
            colleague, admin, role=role, email="", active=how != "disabled", surfaces=limit
        )
    assert take(reviewer) == entry


def test_a_filter_is_assigned_as_it_was_counted_with_one_notice(client, reviewer, colleague):
    entries = queued(distinct(), distinct(), distinct(support="no"))
    client.force_login(reviewer)
    path = "/entries/assign/?reason=partial_support"
    asked = client.get(path)
    queued(distinct())
    client.post(path, {"colleague": colleague.pk, "newest": asked.context["newest"]})
    assert list(Entry.objects.filter(assignee=colleague).order_by("pk")) == entries[:2]
    assert [notice.count for notice in Notice.objects.all()] == [2]


def test_nobody_outside_the_surface_is_assigned_or_told(client, reviewer, manager):
    outsider = make_user("reviewer", "outsider", limited_to=["bank"])
    [entry] = queued(distinct())
    for unfit in (outsider, manager):
        with pytest.raises(RefusedError, match="may not decide"):
            assignments.assign(Entry.objects.all(), reviewer, unfit, "")
    client.force_login(reviewer)
    page = client.post(f"/entries/{entry.pk}/comment/", {"comment": "@outsider?"}, follow=True)
    assert "outsider cannot see this" in page.text and not Notice.objects.exists()


def test_a_mention_is_mailed_as_text(reviewer, colleague, settings):
    settings.EMAIL_HOST = "mail.example"
    [entry] = queued(distinct())
    comments.add(entry, reviewer, "See <b>this</b>, @Colleague.\nBcc: x@colleague, @reviewer")
    run_jobs()
    [sent] = mail.outbox
    assert (sent.recipients(), sent.content_subtype) == (["colleague@example.com"], "plain")
    assert "> See <b>this</b>, @Colleague.\n> Bcc:" in sent.body


def test_a_mention_is_hidden_once_its_reader_loses_the_surface(api, reviewer, colleague, admin):
    comments.add(queued(distinct())[0], reviewer, "@colleague")
    limit = [make_surface("bank")]
    accounts.change_user(colleague, admin, role="reviewer", email="", active=True, surfaces=limit)
    assert api(fresh(colleague)).get("/for-me").json() == {"entries": [], "notices": []}


def test_comments_are_append_only_and_follow_a_merge(api, owner):
    first, second = (causes.open_cause(owner, {"title": title}) for title in ("One", "Two"))
    assert api(owner).post(f"/causes/{first.pk}/comments", {"text": " "}).status_code == 422
    api(owner).post(f"/causes/{first.pk}/comments", {"text": "It is the parser.\0"})
    api(owner).post(f"/causes/{first.pk}/merge", {"into": second.pk})
    [comment] = api(owner).get(f"/causes/{second.pk}/comments").json()
    assert (comment["author"], comment["text"]) == ("owner", "It is the parser.\0")
    for change in (
        lambda: Comment.objects.update(text="No"),
        lambda: Comment.objects.all().delete(),
    ):
        with pytest.raises(DatabaseError, match=r"append.only"), transaction.atomic():
            change()


def test_a_routed_reason_goes_to_its_reviewers_wherever_they_can_take_it(api, reviewer, owner):
    specialist = make_user("reviewer", "specialist", limited_to=["shop"])
    routed, elsewhere = queued(distinct(), distinct(surface="bank"))
    body = json.dumps({"reviewers": ["specialist"]})
    api(owner).client.patch("/api/v1/reasons/partial_support", body, "application/json")
    assert take(reviewer) == elsewhere and take(owner) is None
    specialist.is_active = False
    specialist.save()
    assert take(owner) == routed
