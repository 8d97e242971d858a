"""A page of settings that was left open does not undo what another admin saved meanwhile."""

import pytest

from reviewqueue import keys
from reviewqueue.actions import endpoints
from reviewqueue.models import Surface, User
from tests.app.tabs import Tab
from tests.making import fresh, make_surface, make_user

PARTIAL, NO_SUPPORT = keys.digest("partial_support"), keys.digest("no_support")


@pytest.fixture
def ids(admin, owner):
    endpoint = endpoints.add(admin, name="CI", url="https://ci.example", events=["cause.assigned"])
    shop = make_surface(judged_share=0.07, reference_notes=" Two\r\nlines ")
    return {"shop": shop.pk, "owner": owner.pk, "webhook": endpoint.pk}


@pytest.mark.parametrize(
    ("address", "theirs", "mine", "shown"),
    [
        ("surfaces/{shop}", {"judged_share": "12.5"}, {"high_stakes": "on"}, "12.5"),
        ("surfaces/{shop}", {"queue_uncited": "on"}, {"retention_days": "30"}, "Yes"),
        ("answer-audit/{shop}", {"reference_notes": "New"}, {"audit_threshold": "0.25"}, "New"),
        ("users/{owner}", {"active": None}, {"email": "owner@example.com"}, "No"),
        ("users/{owner}", {"surfaces": "{shop}"}, {"role": "reviewer"}, "shop"),
        ("webhooks/{webhook}/edit", {"surfaces": "{shop}"}, {"name": "Pipeline"}, "shop"),
        ("owners", {PARTIAL: "{owner}"}, {NO_SUPPORT: "{owner}"}, "owner"),
    ],
)
def test_it_is_refused_once_and_then_both_changes_hold(admin, ids, address, theirs, mine, shown):
    address = f"/settings/{address.format(**ids)}/"
    theirs, mine = ({n: v and v.format(**ids) for n, v in one.items()} for one in (theirs, mine))
    stale = Tab(admin, address)
    assert "Not saved" not in Tab(make_user("admin", "second"), address).save(**theirs)
    said = stale.save(**mine)
    assert f"<dd>{shown}</dd>" in said and said.count("<dd>") == 1
    assert "Not saved" not in stale.save()
    saved = Tab(admin, address).fields
    assert {name: saved.get(name, [None])[0] for name in theirs | mine} == theirs | mine


def test_an_old_retention_is_not_brought_back_for_confirming(admin):
    shop = make_surface(retention_days=1)
    stale = Tab(admin, f"/settings/surfaces/{shop.pk}/")
    Surface.objects.update(retention_days=None)
    assert "Not saved" in stale.save(high_stakes="on")
    stale.save()
    assert (fresh(shop).retention_days, fresh(shop).high_stakes) == (None, True)


def test_a_refused_webhook_asks_for_its_new_address_again(admin, ids):
    address = f"/settings/webhooks/{ids['webhook']}/edit/"
    stale = Tab(admin, address)
    Tab(admin, address).save(name="Renamed")
    said = stale.save(url="https://ci.example/secret-path")
    assert "Paste the address again" in said and "secret-path" not in said


def test_a_post_that_names_no_version_is_saved(admin, owner):
    stale = Tab(admin, f"/settings/users/{owner.pk}/")
    User.objects.filter(pk=owner.pk).update(email="owner@example.com")
    stale.save(role="manager", opened_on=None)
    assert fresh(owner).role == "manager"
