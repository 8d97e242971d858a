"""Stray keys, lost sign-ins and failing servers decide nothing and lose nothing."""

import pytest
from django.contrib.sessions.models import Session
from playwright.sync_api import expect

from reviewqueue.actions import decisions
from reviewqueue.models import Decision
from tests.browser.reviewing import decide, open_group, press, shown_entry
from tests.making import PASSWORD, accept, distinct, queued

pytestmark = pytest.mark.django_db(transaction=True)

NOTE = "a r d x n p e e / s u j c o q ? A"


@pytest.fixture
def page(page_for, reviewer):
    queued(distinct(), distinct(), distinct())
    page = page_for(reviewer, intercepts=True)
    open_group(page, "Partial support")
    return page


def write_note(page):
    press(page, "n")
    page.keyboard.type(NOTE)
    press(page, "Enter")


def accept_fails(page, message):
    entry = shown_entry(page)
    press(page, "a")
    expect(page.get_by_role("alert")).to_contain_text(message)
    expect(page.get_by_label("Note")).to_have_value(NOTE)
    expect(page.locator(".last")).to_have_count(0)
    assert shown_entry(page) == entry


def test_shortcut_letters_in_the_note_are_only_text(page):
    write_note(page)
    expect(page.locator("details[open], dialog[open]")).to_have_count(0)
    decide(page, "a", "Accepted")
    assert [decision.note for decision in Decision.objects.all()] == [NOTE]


def test_a_held_key_decides_once(page):
    for _ in range(5):
        page.keyboard.down("a")
    expect(page.locator(".last")).to_contain_text("Accepted")
    for _ in range(5):
        page.keyboard.down("a")
    page.keyboard.up("a")
    decide(page, "rd", "Repaired")
    assert sorted(Decision.objects.values_list("outcome", flat=True)) == ["accept", "repair"]


def test_nothing_shows_as_saved_and_no_key_works_until_the_server_answers(page):
    waiting, entry = [], shown_entry(page)
    page.route("**/decide/*", lambda route: waiting.append(route))
    with page.expect_request("**/decide/*"):
        press(page, "a")
    press(page, "a", "s", "r", "d")
    expect(page.locator(".last")).to_have_count(0)
    assert f"/entries/{entry.pk}/" in page.url
    [held] = waiting
    held.continue_()
    expect(page.locator(".last")).to_contain_text(f"Accepted #{entry.pk}")
    assert Decision.objects.count() == 1


def test_after_the_sign_in_expired_one_signs_in_beside_and_goes_on(page):
    write_note(page)
    Session.objects.all().delete()
    accept_fails(page, "You are signed out")
    with page.context.expect_page() as opened:
        page.get_by_role("link", name="Sign in in a new tab").click()
    opened.value.get_by_label("User name").fill("reviewer")
    opened.value.get_by_label("Password").fill(PASSWORD)
    opened.value.get_by_role("button", name="Sign in").click()
    opened.value.wait_for_url("**/queue/")
    assert decide(page, "a", "Accepted").decision.note == NOTE


def test_a_server_error_keeps_the_text(page, monkeypatch):
    write_note(page)
    with monkeypatch.context() as broken:
        broken.setattr(decisions, "record", lambda *_, **__: 1 / 0)
        accept_fails(page, "The server failed")
    assert decide(page, "a", "Accepted").decision.note == NOTE


def test_a_proxys_error_page_keeps_the_text(page):
    write_note(page)
    page.route("**/decide/*", lambda route: route.fulfill(status=502, body="<h1>Bad gateway</h1>"))
    accept_fails(page, "error 502")


def test_a_server_that_is_down_keeps_the_text(page):
    write_note(page)
    page.context.set_offline(True)
    accept_fails(page, "The server did not answer")
    page.context.set_offline(False)
    assert decide(page, "a", "Accepted").decision.note == NOTE


def test_an_entry_decided_meanwhile_says_by_whom_and_keeps_the_text(page, owner):
    write_note(page)
    entry = shown_entry(page)
    type(entry).objects.update(held_until=None)
    accept(entry, owner)
    accept_fails(page, "already accepted by owner")
    press(page, "s")
    expect(page.locator(".case .facts a").last).not_to_have_text(f"#{entry.pk}")


def test_single_keys_can_be_turned_off(page):
    press(page, "?")
    page.get_by_label("Single-key shortcuts").uncheck()
    press(page, "Escape", "a")
    page.locator("summary", has_text="Repair").click()
    page.get_by_role("button", name="Drop the claim").click()
    expect(page.locator(".last")).to_contain_text("Repaired")
    assert Decision.objects.count() == 1
