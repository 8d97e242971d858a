"""The thumbs up or down of an answer's own user."""

import pytest

from reviewqueue.actions import erasure
from reviewqueue.models import Entry, Feedback, JudgedCitation
from reviewqueue.queries.erasure import copies_of
from tests.app.lived_in import columns_holding
from tests.making import Api, answer, fresh, make_surface, queued, run_jobs, send

pytestmark = pytest.mark.django_db

DOWN = {"rating": "down", "comment": "The <b>quince</b> is wrong"}


@pytest.fixture
def app(admin):
    return Api(admin, intake_only=True)


@pytest.mark.parametrize("when", ["before", "with it", "after"])
def test_a_down_has_it_judged_outside_the_sample_and_the_rates(app, client, admin, judge, when):
    make_surface(judged_share=0)
    judge.script = ["no"]
    if when == "before":
        assert app.post("/answers/a/1/feedback", DOWN).json()["answer_arrived"] is False
    send(answer(request_id="a/1", feedback=DOWN if when == "with it" else None), answer())
    if when == "after":
        assert app.post("/answers/a/1/feedback", DOWN).json()["answer_arrived"] is True
    run_jobs()
    entry = Entry.objects.get()
    client.force_login(admin)
    assert "The &lt;b&gt;quince" in client.get(entry.get_absolute_url()).text
    [week] = Api(admin).get("/reports/weekly").json()
    assert week["support_pass_rate"] is None and not JudgedCitation.objects.exists()
    erasure.erase(copies_of("a/1"), admin)
    assert columns_holding("quince") == set()
    assert app.post("/answers/a/1/feedback", DOWN).status_code == 410


def test_a_later_rating_replaces_the_earlier(app):
    [entry] = queued(answer("Refunds are paid within 45 days [1].", request_id="a"))
    for rating in ("down", "down", "up"):
        app.post("/answers/a/feedback", {"rating": rating})
        assert fresh(entry).complained_of == (rating == "down")
    assert Feedback.objects.count() == 1


@pytest.mark.parametrize(
    ("body", "field"),
    [({"rating": "meh"}, "rating"), ({}, "rating"), (DOWN | {"comment": "x" * 10_001}, "comment")],
)
def test_a_bad_one_is_refused_by_field(app, body, field):
    reply = app.post("/answers/a/feedback", body)
    assert reply.status_code == 422 and field in reply.json()["detail"]
    assert not Feedback.objects.exists()


def test_a_record_is_refused_for_a_bad_rating_but_not_for_other_feedback():
    tally = send(answer(feedback={"rating": "meh"}), answer(feedback="Too long, I thought"))
    assert (tally.added, [one.field for one in tally.refusals]) == (1, ["feedback.rating"])


def test_a_limited_token_rates_nothing_on_another_surface(admin):
    Api(admin, intake_only=True, surfaces=[make_surface("bank")]).post("/answers/a/feedback", DOWN)
    [entry] = queued(answer("Refunds are paid within 45 days [1].", request_id="a"))
    assert not entry.complained_of


def test_one_that_waits_for_its_answer_can_be_erased(app, admin):
    app.post("/answers/a/feedback", DOWN)
    erasure.erase(copies := copies_of("a"), admin)
    assert str(copies) == "1 waiting rating" and columns_holding("quince") == set()


def test_a_request_id_may_end_in_feedback(app):
    send(answer(request_id="a/feedback"))
    assert app.get("/answers/a/feedback").json()["request_id"] == "a/feedback"
