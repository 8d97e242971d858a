"""Reloading, going back and clicking twice, on the pages that show a secret."""

import time

import pytest
from playwright.sync_api import expect

from reviewqueue.actions import accounts, endpoints
from reviewqueue.models import Event, Token
from tests.making import failure, queued

pytestmark = pytest.mark.django_db(transaction=True)


def test_reloading_or_going_back_makes_no_second_secret(page_for, admin):
    hook = endpoints.add(admin, name="One", url="https://hooks.example/", events=["decision.made"])
    page = page_for(admin)
    for address, typed, button in (
        ("/account/", {"name": "Nightly"}, "Make token"),
        ("/settings/users/", {"username": "new-reviewer"}, "Add and get their link"),
        (f"/settings/users/{admin.pk}/", {}, "Make a password link"),
        ("/settings/webhooks/", {"name": "Second", "url": hook.url}, "Add endpoint"),
        (f"/settings/webhooks/{hook.pk}/edit/", {}, "Make a new secret"),
    ):
        page.goto(address)
        for name, value in typed.items():
            page.fill(f"[name={name}]", value)
        if "url" in typed:
            page.get_by_label("A decision is made").check()
        page.get_by_role("button", name=button).dblclick()
        expect(page.locator(".secret")).to_be_visible()
        lines = Event.objects.count()
        for move in (page.reload, lambda: (page.goto("/queue/"), page.go_back()), page.go_back):
            move()
            expect(page.locator("main h1")).to_be_visible()
            assert page.locator(".secret, .notice.bad").count() == 0, address
        assert Event.objects.count() == lines, address
    assert Token.objects.count() == 1


def test_a_second_click_on_a_slow_form_does_not_lose_the_secret(page_for, admin, monkeypatch):
    add_token = accounts.add_token
    monkeypatch.setattr(accounts, "add_token", lambda *a, **k: time.sleep(1) or add_token(*a, **k))
    page = page_for(admin)
    page.goto("/account/")
    page.fill("[name=name]", "Nightly")
    box = page.get_by_role("button", name="Make token").bounding_box()
    for _ in range(2):
        page.mouse.click(box["x"] + 5, box["y"] + 5)
        time.sleep(0.6)
    expect(page.locator(".secret")).to_contain_text(Token.objects.get().prefix)


def test_going_back_shows_the_choices_of_the_page_that_is_shown(page_for, manager):
    queued(failure(), failure(surface="docs"))
    page = page_for(manager)
    for address, button in (("/report/", "Show"), ("/entries/", "Filter")):
        page.goto(f"{address}?surface=shop")
        page.select_option("select[name=surface]", "docs")
        page.get_by_role("button", name=button).click()
        page.wait_for_url("**surface=docs**")
        page.go_back()
        page.wait_for_timeout(200)  # The browser restores a form after the page has loaded.
        assert page.input_value("select[name=surface]") == "shop"
