import re
from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone

from reviewqueue.actions import accounts
from reviewqueue.models import AccessLink, Surface, User
from tests.making import PASSWORD, failure, queued

pytestmark = pytest.mark.django_db

TWICE = {"password": PASSWORD, "again": PASSWORD}


def test_the_first_start_link_creates_the_admin_once(client):
    link = accounts.make_link(AccessLink.Purpose.FIRST_ADMIN, None)
    weak = client.post(link, {"username": "admin", "password": "password", "again": "password"})
    assert "too common" in weak.text
    assert "No records yet" in client.post(link, {"username": "admin", **TWICE}, follow=True).text
    assert User.objects.get().role == "admin"
    assert Client().post(link, {"username": "second", **TWICE}).status_code == 404


def test_the_first_start_link_dies_once_there_is_an_admin(client):
    link = accounts.make_link(AccessLink.Purpose.FIRST_ADMIN, None)
    accounts.add_user("admin", "admin", None)
    assert client.get(link).status_code == 404


def test_a_link_expires(client, reviewer):
    link = accounts.make_link(AccessLink.Purpose.SET_PASSWORD, reviewer)
    AccessLink.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    assert client.get(link).status_code == 404


def test_an_admin_adds_a_limited_user_who_sets_a_password_and_signs_in(client, admin):
    queued(failure(), failure(surface="bank"), failure(surface="bank"))
    client.force_login(admin)
    form = {
        "username": "reviewer",
        "role": "reviewer",
        "surfaces": [Surface.objects.get(name="shop").pk],
    }
    link = re.search(r"/welcome/[\w-]+/", client.post("/settings/users/", form).text)[0]
    Client().post(link, TWICE)

    theirs = Client()
    page = theirs.post("/sign-in/", {"username": "reviewer", "password": PASSWORD}, follow=True)
    assert page.context["open"] == 1
    assert "bank" not in page.text


def test_a_name_that_is_taken_is_refused_with_the_form_kept(client, admin):
    client.force_login(admin)
    page = client.post("/settings/users/", {"username": "Admin", "role": "owner"})
    assert "already" in page.text
    assert 'value="Admin"' in page.text


def test_the_only_admin_cannot_be_demoted_disabled_or_limited(client, admin):
    shop = Surface.objects.create(name="shop")
    client.force_login(admin)
    for form in (
        {"role": "owner", "active": "on"},
        {"role": "admin"},
        {"role": "admin", "active": "on", "surfaces": [shop.pk]},
    ):
        assert client.post(f"/settings/users/{admin.pk}/", form).context["form"].errors
    assert User.objects.filter(role="admin", is_active=True, limited=False).exists()


def test_a_token_is_shown_once_and_can_be_revoked_only_by_its_user_or_an_admin(
    client, reviewer, owner
):
    client.force_login(reviewer)
    secret = client.post("/account/", {"name": "script"}).context["secret"]
    assert secret not in client.get("/account/").text
    revoke = f"/account/tokens/{reviewer.tokens.get().pk}/revoke/"
    other = Client()
    other.force_login(owner)
    assert (other.post(revoke).status_code, client.post(revoke).status_code) == (404, 302)
    assert reviewer.tokens.get().revoked_at


def test_changing_the_password_keeps_this_session_and_ends_the_others(client, reviewer):
    other = Client()
    for one in (client, other):
        one.force_login(reviewer)
    new = dict.fromkeys(("new_password1", "new_password2"), "another long phrase")
    client.post("/account/password/", {"old_password": PASSWORD, **new})
    assert (client.get("/queue/").status_code, other.get("/queue/").status_code) == (200, 302)


def test_the_policy_page_saves_and_refuses_an_unknown_judge(client, admin):
    [entry] = queued(failure())
    client.force_login(admin)
    address = f"/settings/surfaces/{entry.surface_id}/"
    form = {k: v for k, v in client.get(address).context["form"].initial.items() if v}
    assert "no judge called" in client.post(address, form | {"judge": "oracle"}).text
    client.post(address, form | {"high_stakes": "on"})
    entry.refresh_from_db()
    assert (entry.surface.high_stakes, entry.routine) == (True, False)
