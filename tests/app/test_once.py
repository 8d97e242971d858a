"""A form that is sent again is not handled again."""

import re

import pytest
from django.test import Client

from reviewqueue.actions import endpoints
from reviewqueue.models import AccessLink, Delivery, Endpoint, Event, Token, User
from tests.app.contents import contents
from tests.app.sending import said, token_on
from tests.making import at_once

HOOK = {"name": "Pipeline", "url": "https://hooks.example/in", "events": ["decision.made"]}
REPEATED = ("", "That form had been sent already, so nothing was done again.")


@pytest.fixture
def as_admin(client, admin):
    client.force_login(admin)
    return client


@pytest.mark.parametrize(
    ("address", "fields"),
    [
        ("/account/", {"name": "Nightly"}),
        ("/settings/users/", {"username": "second-reviewer", "role": "reviewer"}),
        ("/settings/users/{user}/link/", {}),
        ("/settings/webhooks/", HOOK | {"format": "standard"}),
        ("/settings/webhooks/{hook}/rotate/", {}),
    ],
)
def test_a_secret_is_made_once_and_shown_once(address, fields, as_admin, admin):
    address = address.format(user=admin.pk, hook=endpoints.add(admin, **HOOK).pk)
    fields = fields | token_on(as_admin, "/account/")
    secret = re.search(r'class="secret">(.*?)<', as_admin.post(address, fields).text)[1]

    def made():
        return [list(it.objects.values()) for it in (Token, User, AccessLink, Endpoint, Event)]

    before = made()
    again = as_admin.post(address, fields, follow=True)
    assert made() == before
    assert (again.status_code, said(again)) == (200, [REPEATED])
    assert secret not in again.text
    if "webhooks" not in address:  # Signing needs that one.
        assert secret.rstrip("/")[-30:] not in str(contents())


def test_the_same_fields_from_a_new_page_are_a_new_wish(as_admin, admin):
    address = f"/settings/webhooks/{endpoints.add(admin, **HOOK).pk}/test/"
    first, second = token_on(as_admin, "/account/"), token_on(as_admin, "/account/")
    for fields in (first, first, second):
        as_admin.post(address, fields)
    assert Delivery.objects.count() == 2


def test_a_refused_form_can_be_sent_again(as_admin, reviewer):
    User.objects.filter(pk=reviewer.pk).update(is_active=False)
    address, fields = f"/settings/users/{reviewer.pk}/link/", token_on(as_admin, "/account/")
    assert as_admin.post(address, fields).status_code == 422
    User.objects.update(is_active=True)
    assert "/welcome/" in as_admin.post(address, fields).text


@pytest.mark.django_db(transaction=True)
def test_copies_that_arrive_together_make_one_token(as_admin):
    fields = token_on(as_admin, "/account/") | {"name": "Nightly"}

    def send(_):
        tab = Client()
        tab.cookies.load({name: cookie.value for name, cookie in as_admin.cookies.items()})
        return tab.post("/account/", fields).status_code

    first, *others = sorted(at_once(send, range(4)))
    assert (first, Token.objects.count()) == (200, 1)
    assert set(others) <= {302, 409}
