import random
from datetime import timedelta
from unittest.mock import Mock

import pytest
from django.core.cache import cache
from django.utils import timezone

from reviewqueue.actions import holds, undo
from reviewqueue.actions.proposals import escalate
from reviewqueue.errors import ConflictError
from reviewqueue.models import Cause, Citation, Entry
from reviewqueue.queries import proposal_evidence
from reviewqueue.queries.proposals import proposals
from tests.app.planted import SLIPS, answers
from tests.making import accept, failure, fresh, make_surface, make_user, queued, send

HTMX = {"HX-Request": "true"}
PLANTED = {"reason": "span_not_in_prompt", "surface": "shop", "assembly_version": "v41"}
NO_CUTS = {slip: share for slip, share in SLIPS.items() if slip != "cut"}


def cut(count, **fields):
    return [failure(**PLANTED | {"chunk_id": None} | fields) for _ in range(count)]


def plant_in_failures():
    """Imported failures only: 30 cut chunks since v41, among 60 others."""
    others = [
        failure(assembly_version=version, chunk_id=None) for version in ["v40"] * 50 + ["v41"] * 10
    ]
    return queued(*others, *cut(30))[60:]


@pytest.mark.slow
def test_a_planted_fault_is_proposed_escalated_fixed_and_seen_to_return(client, admin):
    rng = random.Random(1)
    send(*answers(rng, 150, "v40", (30, 14)), *answers(rng, 90, "v41", (14, 7), cuts_on="shop"))
    planted = Entry.objects.filter(
        reason="span_not_in_prompt", surface__name="shop", assembly_version="v41"
    )
    count, ordinary = planted.count(), Entry.objects.count() - planted.count()
    assert 20 < count < ordinary
    client.force_login(admin)

    assert "/causes/proposed/" in client.get("/queue/").text
    top = client.get("/causes/proposed/").context["proposals"][0]
    assert (top.conditions, top.count) == (PLANTED, count)
    assert f"Escalate {count}" in client.get("/causes/proposed/", headers=HTMX).text

    client.post("/causes/proposed/escalate/", {"key": top.key, "newest": top.newest_id})
    cause = Cause.objects.get()
    assert cause.kind == "truncation"
    assert planted.filter(state="escalated", cause=cause).count() == count
    assert Entry.objects.filter(state="open", cause=None).count() == ordinary
    assert client.get("/causes/proposed/", headers=HTMX).text == ""

    fixed_at = timezone.localtime() - timedelta(days=7)
    fix = {"at": f"{fixed_at:%Y-%m-%dT%H:%M:%S}", "version": "v42", "regress": "first"}
    page = client.post(f"/causes/{cause.pk}/fix/", fix, follow=True)
    assert "No dated records yet" in page.text
    assert "Failures fell" not in page.text

    send(*answers(rng, 90, "v42", (6.9, 1), slips=NO_CUTS))
    page = client.get(cause.get_absolute_url())
    effect = page.context["about"].effect
    assert "Failures fell" in page.text
    assert (effect.before.hits, effect.after.hits) == (count, 0)
    assert effect.after.rate.high < effect.before.rate.low
    assert fresh(cause).state == "fixed"

    send(*answers(rng, 20, "v43", (1, 0), cuts_on="shop", slips=NO_CUTS))
    assert fresh(cause).state == "regressed"
    assert "This cause regressed" in client.get(cause.get_absolute_url()).text
    assert [notice.event for notice in admin.notices.all()] == ["regressed"]
    returned = Entry.objects.filter(reason="span_not_in_prompt", assembly_version="v43")
    assert set(returned.values_list("state", "cause")) == {("open", cause.pk)}


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.slow
def test_ordinary_traffic_proposes_nothing(owner, seed):
    rng = random.Random(seed)
    send(*answers(rng, 90, "v40", (30, 14)), *answers(rng, 60, "v41", (14, 0)))
    assert Entry.objects.count() > 30
    assert proposals(owner) == []


def test_imported_failures_alone_show_a_fault(owner):
    plant_in_failures()
    [proposal] = proposals(owner)
    assert (proposal.conditions, proposal.count) == (PLANTED, 30)
    assert set(proposal.wanted.entries(owner)) == set(proposal.entries)


@pytest.fixture
def large(monkeypatch):
    """Makes 90 records count as too many to read."""
    monkeypatch.setattr(proposal_evidence, "SAMPLE", 40)
    yield
    cache.clear()


def test_a_fault_that_fills_the_latest_records_stands_out_against_older_ones(owner, large):
    older = [failure(assembly_version="v40", request_id=f"old-{n}") for n in range(100)]
    latest = [record | {"request_id": f"new-{n}"} for n, record in enumerate(cut(50))]
    queued(*older, *latest)
    [proposal] = proposals(owner)
    assert proposal.is_sampled
    assert (proposal.conditions, proposal.count) == (PLANTED, 50)


def test_a_large_search_is_reused_until_the_queue_grows_but_its_counts_never_are(
    owner, large, monkeypatch
):
    plant_in_failures()
    assert proposals(owner)[0].count == 30
    gather = Mock(wraps=proposal_evidence.gather)
    monkeypatch.setattr("reviewqueue.queries.proposals.gather", gather)
    queued(*cut(2))
    assert (proposals(owner)[0].count, gather.call_count) == (32, 0)
    queued(*cut(10))
    assert (proposals(owner)[0].count, gather.call_count) == (42, 1)
    assert proposals(make_user("owner", "help-owner", limited_to=["help"])) == []


def test_escalating_leaves_held_and_later_entries_open_but_linked(owner, reviewer):
    held = plant_in_failures()[0]
    [shown] = proposals(reviewer)
    holds.hold(held, owner)
    [later] = queued(*cut(1))
    cause, result = escalate(reviewer, shown.key, shown.newest_id)
    assert (result.decided, result.skipped) == (29, 1)
    assert set(cause.entries.filter(state="open")) == {held, later}


def test_a_second_click_is_refused_and_opens_no_second_cause(owner):
    plant_in_failures()
    [shown] = proposals(owner)
    escalate(owner, shown.key)
    with pytest.raises(ConflictError, match="no longer proposed"):
        escalate(owner, shown.key)
    assert Cause.objects.count() == 1


def test_undo_withdraws_the_rule_and_its_links_and_the_proposal_returns(api, reviewer, admin):
    plant_in_failures()
    cause, result = escalate(reviewer, proposals(reviewer)[0].key)
    assert queued(*cut(1))[0].cause == cause
    undo.undo(result.first, reviewer)
    assert not cause.rules.exists()
    assert not cause.entries.exists()
    assert api(reviewer).get("/causes").json()["items"] == []
    assert not admin.notices.unread().exists()
    [again] = proposals(reviewer)
    assert again.count == 31
    assert escalate(reviewer, again.key)[0] == cause
    assert (fresh(cause).state, admin.notices.unread().count()) == ("open", 1)


class TestTheFigures:
    @pytest.fixture
    def said(self, client, owner):
        client.force_login(owner)
        return lambda: client.get("/causes/proposed/").text

    def test_elsewhere_takes_in_later_versions_and_other_surfaces(self, said):
        plant_in_failures()
        later = [failure(assembly_version="v42", chunk_id=None) for _ in range(20)]
        queued(*later, *cut(2, assembly_version="v42"), *cut(3, surface="help"))
        assert "In 30 of 40 failures there, against 5 of 75 elsewhere" in said()

    @pytest.mark.slow
    def test_beside_logged_citations_it_takes_in_imported_failures_too(self, owner, said):
        rng = random.Random(1)
        send(*answers(rng, 150, "v40", (30, 14)), *answers(rng, 90, "v41", (14, 7), cuts_on="shop"))
        cuts = Entry.objects.filter(reason=PLANTED["reason"])
        elsewhere = cuts.exclude(surface__name="shop", assembly_version="v41").count()
        queued(*cut(2, surface="imports"))
        shown = proposals(owner)[0].figures
        assert (shown.other_hits, shown.other_imported) == (elsewhere, 2)
        assert (
            shown.size + shown.other_size
            == Citation.objects.filter(claim__answer__kind="answer").count()
        )
        assert "and 2 imported failures, elsewhere" in said()

    def test_accepted_entries_are_no_failures(self, owner, said):
        for entry in plant_in_failures()[:10]:
            accept(entry, owner)
        # With their provenance accepted, those ten fail on support instead.
        assert Entry.objects.filter(state="open", assembly_version="v41").count() == 40
        assert "In 20 of 40 failures there, against 0 of 50 elsewhere" in said()

    def test_what_stood_out_only_through_them_is_not_proposed(self, owner):
        queued(*cut(6, assembly_version="v40"))
        planted = plant_in_failures()
        assert len(proposals(owner)) == 1
        for entry in planted[:25]:
            accept(entry, owner)
        assert proposals(owner) == []


def test_a_manager_sees_proposals_and_cannot_escalate(client, manager):
    plant_in_failures()
    client.force_login(manager)
    page = client.get("/causes/proposed/")
    assert "v41" in page.text
    assert "Escalate" not in page.text
    key = page.context["proposals"][0].key
    assert client.post("/causes/proposed/escalate/", {"key": key}).status_code == 403


def test_another_surfaces_fault_is_not_proposed_to_a_limited_user(owner):
    plant_in_failures()
    queued(failure(surface="help"))
    outsider = make_user("owner", "help-owner", limited_to=["help"])
    assert proposals(outsider) == []
    with pytest.raises(ConflictError):
        escalate(outsider, proposals(owner)[0].key)


def test_a_surface_put_in_shadow_proposes_nothing(owner):
    plant_in_failures()
    make_surface("shop", mode="shadow")
    assert proposals(owner) == []


def test_the_api_lists_and_escalates_proposals(api, reviewer):
    plant_in_failures()
    [item] = api(reviewer).get("/causes/proposed").json()["items"]
    assert (item["rule"], item["open"], item["kind"]) == (PLANTED, 30, "truncation")
    made = api(reviewer).post("/causes/proposed", {"key": item["key"]})
    assert (made.status_code, made.json()["escalated"]) == (201, 30)
    assert api(reviewer).get(f"/causes/{made.json()['cause']}").json()["rules"] == [PLANTED]
    assert api(reviewer).post("/causes/proposed", {"key": item["key"]}).status_code == 409
