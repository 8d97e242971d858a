"""The queue's pages meet WCAG 2.2 AA in both themes, and fit a phone."""

import pytest
from playwright.sync_api import expect

from reviewqueue.queries import queue
from tests.browser.driving import scrolls_sideways, violations
from tests.browser.reviewing import FAILING, press
from tests.making import accept, answer, distinct, escalate, failure, make_surface, queued

pytestmark = pytest.mark.django_db(transaction=True)

SIZES = {"laptop": {"width": 1366, "height": 768}, "phone": {"width": 360, "height": 740}}
sizes = pytest.mark.parametrize("size", SIZES.values(), ids=SIZES)


def faults(page):
    return violations(page) + [f"{page.url} scrolls sideways"] * scrolls_sideways(page)


@sizes
def test_the_screen_of_each_kind_of_evidence(page_for, reviewer, size):
    make_surface(queue_uncited=True, high_stakes=True)
    shown = ("fabricated_source", "wrong_chunk", "quote_mismatch", "span_not_in_prompt")
    records = [FAILING[reason]() for reason in (*shown, "uncited_claim", "judge_error")]
    records.append(answer("Refunds are paid within 45 days [1][2]."))
    records.append(failure(claim="x" * 300, chunk_id="y" * 300, request_id="z" * 200))
    page, found = page_for(reviewer, viewport=size), []
    for entry in queued(*records):
        page.goto(entry.get_absolute_url())
        found += faults(page)
    assert found == []


@sizes
def test_the_screens_panels(page_for, reviewer, size):
    decided, entry = queued(failure(), FAILING["span_not_in_prompt"]())
    escalate(decided, reviewer)
    page, found = page_for(reviewer, viewport=size), []
    for keys, shown in [
        ("c", ".claim"),
        ("o", "#chunks .snippet"),
        ("p", "#prompt pre"),
        ("e", "#escalate"),
        ("rp", "#submit-replace"),
        ([*"rn!", "Enter"], "[data-saves]"),
        ("?", "dialog[open]"),
        ("g", "#guidance"),
    ]:
        page.goto(entry.get_absolute_url())
        press(page, *keys)
        expect(page.locator(shown).first).to_be_visible()
        found += faults(page)
    assert found == []


@sizes
def test_the_queue_its_lists_and_the_error_pages(page_for, reviewer, size, monkeypatch):
    page = page_for(reviewer, viewport=size)
    page.goto("/queue/")
    found = faults(page)
    decided, entry, *_ = queued(
        failure(), answer("It is 45 [1]."), *(distinct() for _ in range(31))
    )
    accept(decided, reviewer, note="Cash is implied.")
    for path in (
        *("/queue/", "/entries/?model=&since=2020-01-01", "/entries/?q=absent", "/decisions/"),
        *("/entries/bulk/?scope=all", "/review/?reason=no_support", decided.get_absolute_url()),
        *(f"/entries/{entry.pk}/{name}/" for name in ("prompt", "chunks")),
    ):
        assert page.goto(path).status == 200
        found += faults(page)
    monkeypatch.setattr(queue, "groups", lambda *_: 1 / 0)
    for status, path in {403: "/settings/", 404: "/nowhere/", 500: "/queue/"}.items():
        assert page.goto(path).status == status
        expect(page.get_by_text(f"Error {status}")).to_be_visible()
        found += faults(page)
    assert found == []
