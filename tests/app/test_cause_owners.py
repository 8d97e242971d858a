"""Who sees a cause, and who can own causes and reasons."""

import pytest

from reviewqueue.actions import accounts, bulk, causes, surfaces
from reviewqueue.choices import Choice, NewCause
from reviewqueue.errors import RefusedError
from reviewqueue.models import Cause, Entry, Outcome, User
from tests.app.tabs import Tab
from tests.app.test_causes import ON_V2, opened
from tests.making import Api, escalate, failure, fresh, make_user, queued

SECRET = "Salaries leak"


@pytest.fixture
def shop_owner(db):
    return make_user("owner", "shop-owner", limited_to=["shop"])


def on(surface, user, title):
    """A cause of the user's, with one entry on this surface."""
    cause = opened(user, title)
    escalate(queued(failure(surface=surface))[0], user, cause)
    return cause


def change(user, admin, role="owner", active=True, limited_to=()):
    limit = [surfaces.ensure(name) for name in limited_to]
    accounts.change_user(user, admin, role=role, email="", active=active, surfaces=limit)


class TestLimits:
    @pytest.mark.parametrize("placed_by", ["entry", "rule"])
    def test_a_narrowed_token_reaches_none_of_its_users_causes_elsewhere(self, owner, placed_by):
        near = on("shop", owner, "Near")
        surfaces.ensure("hr")
        by_entry = placed_by == "entry"
        far = on("hr", owner, SECRET) if by_entry else opened(owner, SECRET, {"surface": "hr"})
        token = Api(owner, surfaces=[surfaces.ensure("shop")])
        decision = f"/entries/{queued(failure())[0].pk}/decision"
        replies = [
            token.get(f"/causes/{far.pk}"),
            token.client.patch(f"/api/v1/causes/{far.pk}", {"notes": "x"}, "application/json"),
            token.post(f"/causes/{far.pk}/merge", {"into": near.pk}),
            token.post(f"/causes/{near.pk}/merge", {"into": far.pk}),
            token.post(decision, {"outcome": "escalate", "cause": far.pk}),
        ]
        assert [reply.status_code for reply in replies] == [404, 404, 404, 404, 422]
        assert SECRET not in token.get("/causes", mine=True).text
        token.post(decision, {"outcome": "escalate", "cause": {"title": SECRET}})
        assert far.entries.count() == by_entry

    def test_it_still_reads_a_cause_that_it_has_just_opened(self, owner):
        token = Api(owner, surfaces=[surfaces.ensure("shop")])
        made = token.post("/causes", {"title": "New"}).json()
        assert token.get(f"/causes/{made['id']}").status_code == 200

    def test_a_limited_owner_is_not_shown_or_told_of_theirs_elsewhere(self, admin, shop_owner):
        far = opened(admin, SECRET, owner=shop_owner)
        escalate(queued(failure(surface="hr"))[0], admin, far)
        for address in ("/owner/", "/causes/", "/review/causes/", far.get_absolute_url()):
            said = Tab(shop_owner, address).page.text
            assert SECRET not in said and 'id="waiting"' not in said
        causes.mark_fixed(far, admin, causes.FixDetails(total=True))
        queued(failure(surface="hr", created_at="2100-01-01"))
        assert [notice.event for notice in admin.notices.all()] == ["regressed"]

    def test_a_shared_cause_is_not_merged_away_by_one_who_sees_a_part(self, owner, shop_owner):
        shared, own = on("shop", owner, "Shared"), on("shop", owner, "Own")
        escalate(queued(failure(surface="hr"))[0], owner, shared)
        with pytest.raises(RefusedError, match="surfaces that you cannot see"):
            causes.merge(shared, own, shop_owner)
        causes.merge(own, shared, shop_owner)


class TestHandingOver:
    def test_not_to_an_owner_who_cannot_see_its_entries(self, admin, shop_owner):
        far, theirs = on("hr", admin, SECRET), on("shop", shop_owner, "Theirs")
        queued(failure(surface="hr", model="large"))
        for hand_over in (
            lambda: causes.assign(far, admin, shop_owner),
            lambda: causes.merge(far, theirs, admin),
            lambda: opened(admin, "By a rule", {"model": "large"}, owner=shop_owner),
        ):
            with pytest.raises(RefusedError, match="shop-owner cannot see"):
                hand_over()
        causes.assign(on("shop", admin, "Near"), admin, shop_owner)

    def test_nor_by_escalating_their_reason(self, admin, reviewer, shop_owner):
        surfaces.set_reason_owners({"partial_support": shop_owner}, admin)
        near, far = queued(failure(), failure(surface="hr"))
        assert escalate(near, reviewer, "Near").cause.owner == shop_owner
        assert escalate(far, reviewer, "Far").cause.owner == admin
        queued(failure(), failure(surface="hr"))
        both = Choice(Outcome.ESCALATE, cause=NewCause("Both", "other"))
        assert bulk.decide_all(Entry.objects.all(), reviewer, both).first.cause.owner == admin


class TestAnOwnerWhoLeaves:
    @pytest.fixture(autouse=True)
    def cause(self, admin, owner):
        surfaces.set_reason_owners({"partial_support": owner}, admin)
        return on("shop", owner, "Theirs")

    def test_another_role_gives_reasons_and_causes_to_the_first_admin(self, admin, owner, cause):
        said = Tab(admin, f"/settings/users/{owner.pk}/").save(role="reviewer")
        assert f"the reason partial_support, cause {cause.pk} from owner to admin" in said
        change(fresh(owner), admin, "owner")
        assert fresh(cause).owner == admin
        assert escalate(queued(failure())[0], admin, "New").cause.owner == admin

    def test_a_new_limit_gives_away_the_causes_beyond_it(self, admin, owner, cause):
        far = on("hr", owner, SECRET)
        change(owner, admin, limited_to=["shop"])
        assert (fresh(cause).owner, fresh(far).owner) == (owner, admin)

    @pytest.mark.parametrize("stored", [{"is_active": False}, {"role": "manager"}])
    def test_the_first_admin_stands_in_for_one_who_cannot_work(self, admin, owner, cause, stored):
        User.objects.filter(pk=owner.pk).update(**stored)
        assert escalate(queued(failure())[0], admin, "New").cause.owner == admin
        assert cause in Tab(admin, "/owner/").page.context["page"]
        assert "the first admin stands in" in Tab(admin, cause.get_absolute_url()).page.text

    def test_one_who_was_only_disabled_comes_back_to_it_all(self, admin, owner, cause):
        change(owner, admin, active=False)
        assert "owner (disabled)" in Tab(admin, "/settings/owners/").save()
        change(owner, admin)
        escalate(queued(failure())[0], admin, "New")
        opened(admin, "The admin's", ON_V2)
        assert Cause.objects.filter(owner=owner).count() == 2
