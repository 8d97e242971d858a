"""A surface's settings, read and set as data."""

import json

import pytest

from reviewqueue.changes import POLICY
from reviewqueue.models import Event
from tests.making import Api, failure, make_surface, queued

pytestmark = pytest.mark.django_db


@pytest.fixture
def patch(api, admin):
    make_surface()
    return lambda **body: api(admin).client.patch(
        "/api/v1/surfaces/shop", json.dumps(body), "application/json"
    )


def test_every_setting_is_read_and_only_those_sent_change(patch, api, admin):
    before = api(admin).get("/surfaces/shop").json()
    assert set(before) == {"name", *POLICY}
    assert patch(**before).json() == before and not Event.objects.filter(topic="settings").exists()
    changes = {"judged_share": 0.25, "remember_accepts": True, "review_within_hours": 8}
    changes |= {"markers_from": 0, "reference_notes": "Prices are in euros.", "audit_threshold": 1}
    assert patch(**changes).json() == before | changes == api(admin).get("/surfaces").json()[0]
    assert patch(review_within_hours=None, judged_share=1).json()["judged_share"] == 1
    assert "from 100% to 25%" in Event.objects.filter(topic="settings").earliest("pk").summary


@pytest.mark.parametrize(
    "bad",
    [
        {"judged_share": 25},
        {"set_aside_after_days": 0},
        {"high_stakes": "perhaps"},
        {"mode": None},
        {"judge": "oracle"},
        {"marker_form": "<<see>>"},
        {"markers_from": 2},
        {"trace_url": "javascript:alert(1)"},
        {"remember_accept": True},
    ],
)
def test_a_bad_setting_is_refused_by_field_and_changes_nothing(patch, bad):
    reply = patch(queue_uncited=True, **bad)
    assert reply.status_code == 422 and next(iter(bad)) in reply.json()["detail"]
    assert patch().json()["queue_uncited"] is False


def test_enforcing_and_erasing_are_guarded_as_on_the_page(patch, judge):
    queued(failure(created_at="2020-01-01"))
    assert "blind labels" in patch(mode="enforce").json()["detail"]
    assert patch(mode="enforce", override_reason="A trial").json()["mode"] == "enforce"
    assert "requests: 1" in patch(retention_days=30).json()["detail"]
    assert patch(retention_days=30, confirm_erasure=True).json()["retention_days"] == 30


def test_a_limited_token_reaches_only_its_surfaces(patch, admin):
    limited = Api(admin, surfaces=[make_surface("bank")])
    assert limited.get("/surfaces/shop").status_code == 404
    assert limited.post("/surfaces", {"name": "new"}).status_code == 422
    assert Api(admin).post("/surfaces", {"name": "new"}).status_code == 201
