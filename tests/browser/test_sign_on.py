"""Single sign-on, through a real OpenID provider on loopback."""

import re
import subprocess
import sys
from datetime import timedelta
from operator import attrgetter

import httpx
import pytest
from authlib.integrations.flask_oauth2.requests import FlaskOAuth2Request
from django.contrib.sessions.models import Session
from django.utils import timezone
from oidc_provider_mock import run_server_in_thread
from oidc_provider_mock._app import OpenIDCode
from playwright.sync_api import expect

from reviewqueue.actions import accounts, sign_on
from reviewqueue.management import diagnosis
from reviewqueue.models import AccessLink, Event, Identity, User
from tests.browser.driving import violations
from tests.making import PASSWORD, Api, make_surface

pytestmark = [
    pytest.mark.django_db(transaction=True),
    pytest.mark.filterwarnings("ignore::DeprecationWarning"),
]


def suit_the_mock_to_authlib(monkeypatch):
    """The mock's server side uses hooks that Authlib renamed in its version 1.10."""
    for name in ("redirect_uri", "data", "scope"):
        if not hasattr(FlaskOAuth2Request, name):
            moved = property(attrgetter(f"payload.{name}"))
            monkeypatch.setattr(FlaskOAuth2Request, name, moved, raising=False)
    hooks = {
        "get_client_claims": lambda grant, _: {"iss": grant.get_jwt_config(None)["iss"]},
        "resolve_client_private_key": lambda grant, _: grant.get_jwt_config(None)["key"],
    }
    for name, hook in hooks.items():
        monkeypatch.setattr(OpenIDCode, name, hook, raising=False)


@pytest.fixture
def provider(settings, admin, monkeypatch):
    """`provider(subject, **claims)` sets what it says of that person."""
    suit_the_mock_to_authlib(monkeypatch)
    monkeypatch.setenv("AUTHLIB_INSECURE_TRANSPORT", "1")  # The provider's side wants https.
    monkeypatch.setenv("no_proxy", "localhost,127.0.0.1")
    sign_on.map_group("readers", "reviewer", [make_surface()], admin)
    sign_on.map_group("leads", "owner", [], admin)
    with run_server_in_thread() as server:
        settings.OIDC_ISSUER = f"http://localhost:{server.server_port}"
        settings.OIDC_CLIENT_ID, settings.OIDC_CLIENT_SECRET = "queue", "secret"

        def describe(subject, **claims):
            address = f"{settings.OIDC_ISSUER}/users/{subject}"
            httpx.put(address, json=claims, trust_env=False).raise_for_status()

        yield describe


def answer_as(page, subject):
    page.get_by_placeholder("sub").fill(subject)
    page.get_by_role("button", name="Authorize").click()


@pytest.fixture
def sign_in(page_for):
    def go(subject, path="/sign-in/", tamper=None):
        page = page_for(None)
        # The provider's page takes its styles from another host.
        page.route(re.compile("^https://"), lambda route: route.abort())
        page.goto(path)
        page.get_by_role("link", name="Sign in with single sign-on").click()
        if tamper:
            page.wait_for_url("**/authorize?*")
            page.goto(re.sub(f"{tamper}=", f"{tamper}=x", page.url))
        answer_as(page, subject)
        page.locator("header.top").wait_for()
        return page

    return go


def refused(page, why):
    expect(page.get_by_role("alert").last).to_contain_text(why)
    page.goto("/queue/")
    assert "/sign-in/" in page.url
    assert Event.objects.filter(summary__startswith="Refused single sign-on").exists()


def test_groups_set_the_role_at_every_sign_in(provider, sign_in):
    provider("s1", preferred_username="analyst", groups=["readers", "others"])
    page = sign_in("s1", "/entries/?status=all")
    assert page.url.endswith("/entries/?status=all")
    user = User.objects.get(username="analyst")
    assert (user.role, [s.name for s in user.surfaces.all()]) == ("reviewer", ["shop"])
    left = Session.objects.latest("expire_date").expire_date - timezone.now()
    assert timedelta(hours=11) < left <= timedelta(hours=12)

    provider("s1", preferred_username="renamed", groups=["readers", "leads"])
    sign_in("s1")
    user.refresh_from_db()
    assert (user.role, user.limited, user.username) == ("owner", False, "analyst")
    assert Event.objects.filter(summary__contains="role from reviewer to owner").exists()

    token = Api(user)
    provider("s1", groups=["others"])
    refused(sign_in("s1"), "None of your groups has access")
    assert token.get("/queue").status_code == 401


def test_nobody_gets_in_without_a_mapped_group_or_while_disabled(provider, sign_in):
    provider("s2", groups=[])
    page = sign_in("s2")
    assert violations(page) == []
    refused(page, "Ask the admin, admin,")
    assert User.objects.count() == 1
    provider("s2", groups=["readers"])
    sign_in("s2")
    User.objects.filter(username="s2").update(is_active=False)
    refused(sign_in("s2"), "disabled")


def test_an_address_that_equals_an_admins_is_not_the_admin(provider, sign_in, admin):
    User.objects.filter(pk=admin.pk).update(email="admin@example.com")
    claims = {"email": "admin@example.com", "email_verified": False, "preferred_username": "admin"}
    provider("s3", **claims)
    refused(sign_in("s3"), "None of your groups")
    provider("s3", **claims, groups=["readers"])
    sign_in("s3")
    user = Identity.objects.get().user
    assert (user.username, user.role, user.email) == ("admin-2", "reviewer", "")


@pytest.mark.parametrize(
    ("claims", "tamper", "why"),
    [
        ({"iss": "https://other.example"}, None, "another issuer"),
        ({"aud": "another-app"}, None, "audience is another application"),
        ({"exp": 1_000_000_000}, None, "has expired"),
        ({}, "state", "not started in this browser"),
        ({}, "nonce", "nonce belongs to another sign-in"),
    ],
)
def test_a_wrong_token_lets_nobody_in(provider, sign_in, monkeypatch, claims, tamper, why):
    provider("s4", groups=["readers"])
    usual = OpenIDCode.get_client_claims
    monkeypatch.setattr(OpenIDCode, "get_client_claims", lambda *them: usual(*them) | claims)
    refused(sign_in("s4", tamper=tamper), why)
    assert not Identity.objects.exists()


def test_a_signed_in_user_links_their_account(provider, sign_in, page_for, manager):
    provider("s5")
    page = page_for(manager)
    page.route(re.compile("^https://"), lambda route: route.abort())
    page.goto("/account/")
    page.get_by_role("link", name="Link to single sign-on").click()
    answer_as(page, "s5")
    page.get_by_role("button", name="That is me").click()
    expect(page.locator("main")).to_contain_text("linked to single sign-on")
    expect(sign_in("s5").locator(".who")).to_contain_text("manager")


def test_with_the_provider_down_and_passwords_off_a_link_lets_the_admin_in(
    provider, client, admin, settings
):
    assert [finding.level for finding in diagnosis._single_sign_on()] == ["ok", "warning"]
    settings.PASSWORDS, settings.OIDC_ISSUER = False, f"{settings.OIDC_ISSUER}/gone"
    assert next(diagnosis._single_sign_on()).level == "failed"
    down = client.get("/sign-in/sso/")
    assert down.status_code == 503 and "reviewqueue user link" in down.text
    tried = client.post("/sign-in/", {"username": "admin", "password": PASSWORD})
    assert "Passwords are turned off" in tried.text and client.get("/queue/").status_code == 302
    client.post(accounts.make_link(AccessLink.Purpose.SET_PASSWORD, admin), {"username": "admin"})
    assert client.get("/queue/").status_code == 200


def test_with_it_off_nothing_of_it_is_loaded(install):
    probe = "import reviewqueue.wsgi, sys; print('authlib' in sys.modules)"
    said = subprocess.check_output([sys.executable, "-c", probe], env=install.environ, text=True)
    assert said.strip() == "False"
