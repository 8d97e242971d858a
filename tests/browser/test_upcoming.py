"""The next entry is on screen while a decision is saved, and never passes for the save."""

import pytest
from playwright.sync_api import expect

from reviewqueue.actions import holds
from reviewqueue.models import Decision, Entry
from reviewqueue.queries.filters import EntryFilter
from tests.browser.reviewing import decide, open_group, press, shown_entry
from tests.making import distinct, make_user, queued

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def page(page_for, reviewer):
    queued(*(distinct(created_at=f"2026-01-0{day}T00:00:00Z") for day in (1, 2, 3)))
    page = page_for(reviewer, intercepts=True)
    open_group(page, "Partial support")
    expect(page.locator("#upcoming > template")).to_be_attached()
    return page


def in_turn():
    return list(Entry.objects.order_by(*Entry.TURN))


def stall(page, *keys):
    """Press the keys, and keep their request from the server."""
    waiting = []
    page.route("**/decide/*", lambda route: waiting.append(route), times=1)
    press(page, *keys)
    expect(page.get_by_text("Saving #")).to_be_visible()
    while not waiting:
        page.wait_for_timeout(10)
    return waiting[0]


@pytest.mark.parametrize(
    ("keys", "said"), [("a", "Accepted"), ("rd", "Repaired"), ("ee", "Escalated")]
)
def test_it_shows_at_once_and_takes_no_key_until_the_save(page, keys, said):
    first, second, _ = in_turn()
    request = stall(page, *keys)
    expect(page.locator(".upcoming .claim")).to_have_text(second.excerpt)
    expect(page.locator(".upcoming")).to_contain_text("2 left")
    expect(page.locator("#screen")).to_be_hidden()
    assert said not in page.inner_text("body")
    press(page, "a")
    request.continue_()
    expect(page.locator(".last")).to_contain_text(f"{said} {first}")
    expect(page.locator(".upcoming")).to_have_count(0)
    assert (shown_entry(page), Decision.objects.get().entry) == (second, first)


@pytest.mark.parametrize("fail", [lambda r: r.abort(), lambda r: r.fulfill(status=502)])
def test_a_failed_save_brings_the_entry_back_with_its_note(page, fail):
    page.get_by_label("Note").fill("Checked twice")
    fail(stall(page, "Escape", "a"))
    expect(page.get_by_role("alert")).to_contain_text("may not be saved")
    expect(page.get_by_label("Note")).to_be_visible()
    expect(page.locator(".upcoming")).to_have_count(0)
    entry = decide(page, "a", "Accepted")
    assert (entry, entry.decision.note) == (in_turn()[0], "Checked twice")


def test_it_is_not_held_and_gives_way_to_whoever_took_it(page, client, reviewer):
    _, second, third = in_turn()
    assert holds.take_next(make_user("owner"), EntryFilter()) == second
    decide(page, "a", "Accepted")
    assert shown_entry(page) == third
    client.force_login(reviewer)
    assert client.get(f"/entries/{third.pk}/upcoming/").status_code == 204
