"""A double click or a repeated key decides one thing, and a deliberate next press is not slowed."""

import re
import time

import pytest
from playwright.sync_api import expect

from reviewqueue.actions import decisions
from reviewqueue.models import Decision, Sample, Skip
from tests.browser.reviewing import open_group, press, read
from tests.making import accept, answer, distinct, queued

pytestmark = pytest.mark.django_db(transaction=True)

GAPS = (0.12, 0.2, 0.3)


@pytest.fixture
def page(page_for, reviewer):
    queued(*(distinct() for _ in range(10)))
    page = page_for(reviewer, intercepts=True)
    open_group(page, "Partial support")
    return page


def repeat(page, control, gap, times=2):
    """Press a key, or click a locator's middle. The presses carry their own times, as real ones
    do, so a busy machine does not move them apart."""
    read(page)
    if isinstance(control, str):
        method, halves = "Input.dispatchKeyEvent", ("keyDown", "keyUp")
        event = {"key": control, "text": {"Enter": "\r"}.get(control, control)}
    else:
        box = control.bounding_box()
        method, halves = "Input.dispatchMouseEvent", ("mousePressed", "mouseReleased")
        event = {"x": box["x"] + 20, "y": box["y"] + 15, "button": "left", "clickCount": 1}
    session, began = page.context.new_cdp_session(page), time.time()
    for at in (began + number * gap for number in range(times)):
        page.wait_for_timeout(max(0, at - time.time()) * 1000)
        for half in halves:
            session.send(method, {**event, "type": half, "timestamp": at})
    page.wait_for_timeout(200)
    expect(page.locator(".htmx-request[data-blocks-keys]")).to_have_count(0)


def button(page, name):
    return page.get_by_role("button", name=re.compile(name)).first


@pytest.mark.parametrize("by", ["mouse", "key"])
def test_accepting_twice_in_a_moment_accepts_one(page, by):
    for done, gap in enumerate(GAPS, 1):
        repeat(page, button(page, "^Accept") if by == "mouse" else "a", gap)
        assert Decision.objects.count() == done, gap


def test_a_key_that_keeps_repeating_decides_skips_or_undoes_once(page):
    repeat(page, "a", 0.1, times=12)
    assert Decision.objects.count() == 1
    repeat(page, "e", 0.1, times=12)
    assert Decision.objects.count() == 2
    repeat(page, "s", 0.1, times=12)
    assert Skip.objects.count() == 1
    repeat(page, "u", 0.1, times=12)
    assert Decision.objects.filter(outcome="undo").count() == 1


def test_a_slow_server_does_not_let_an_impatient_press_through(page, monkeypatch):
    page.route("**/upcoming/*", lambda route: route.fulfill(status=204))
    page.reload()
    decide = decisions.decide
    monkeypatch.setattr(decisions, "decide", lambda *given: time.sleep(1) or decide(*given))
    press(page, "a")
    page.wait_for_timeout(600)
    press(page, "a")
    page.wait_for_function("() => document.querySelector('.last')")
    press(page, "a")
    expect(page.locator(".htmx-request[data-blocks-keys]")).to_have_count(0)
    assert Decision.objects.count() == 1


def test_a_repeated_enter_shows_the_check_and_does_not_save_it(page):
    press(page, "r", "n")
    page.keyboard.type(" Or not.")
    repeat(page, "Enter", 0.15, times=6)
    expect(page.locator("[data-saves]")).to_be_visible()
    assert not Decision.objects.exists()


def test_another_key_works_at_once_and_the_same_one_after_half_a_second(page):
    for left, keys in zip((9, 8, 7, 6), ("a", "rd", "a", "ee"), strict=True):
        press(page, *keys)
        expect(page.locator("#screen .case")).to_contain_text(f"{left} left")
    page.wait_for_timeout(500)
    press(page, "e", "e")
    expect(page.locator("#screen .case")).to_contain_text("5 left")


def test_a_plain_form_is_sent_once(page_for, reviewer):
    for entry in queued(distinct(), distinct(), distinct()):
        accept(entry, reviewer)
    page, sent = page_for(reviewer, intercepts=True), []
    page.on("request", lambda request: request.url.endswith("/undo/") and sent.append(request))
    page.goto("/decisions/")
    page.route("**/undo/", lambda route: route.fulfill(status=204))  # The page stays, as if slow.
    repeat(page, button(page, "^Undo"), 0.2)
    assert len(sent) == 1


def test_the_blind_audit_takes_one_label(page_for, reviewer, judge):
    queued(*(answer(f"Refunds are paid {'very ' * n}soon [1].") for n in range(9)))
    page = page_for(reviewer)
    page.goto("/calibration/audit/")
    button(page, "^Start on").click()
    repeat(page, button(page, "Yes, all of it"), 0.3)
    assert Sample.objects.count() == 1
    for done, key in enumerate(("Enter", "n"), 2):  # The button that was clicked keeps the focus.
        repeat(page, key, 0.15, times=5)
        assert Sample.objects.count() == done
