import pytest
from playwright.sync_api import expect

from reviewqueue.actions import holds
from reviewqueue.models import Entry
from tests.browser.reviewing import decide, open_group, press
from tests.making import distinct, fresh, queued, run_jobs

pytestmark = pytest.mark.django_db(transaction=True)


def click(page, name):
    page.get_by_role("button", name=name).click()


def accepted():
    return set(Entry.objects.filter(state="accepted"))


def test_decide_all_on_the_held_list_decides_the_held_entries(page_for, reviewer):
    held = queued(*(distinct() for _ in range(7)))[:3]
    for entry in held:
        holds.hold(entry, reviewer)
    page = page_for(reviewer)
    page.goto("/entries/?status=held")
    click(page, "Decide all 3")
    expect(page.get_by_role("heading", level=1)).to_have_text("Decide 3 entries as one")
    click(page, "Accept 3")
    expect(page.get_by_text("Decided 3 as one")).to_be_visible()
    assert accepted() == set(held)


def test_ticks_last_through_paging_and_going_back_and_end_with_the_decision(page_for, reviewer):
    queued(*(distinct(created_at=f"2026-01-01T10:{minute:02}") for minute in range(35)))
    in_turn = list(Entry.objects.order_by(*Entry.TURN))
    page = page_for(reviewer)
    page.goto("/entries/?order=oldest")
    boxes = page.locator("tbody input")
    boxes.nth(1).click()
    page.get_by_role("link", name="Next").click()
    expect(boxes).to_have_count(5)
    boxes.nth(2).click()
    page.go_back()
    expect(boxes.nth(1)).to_be_checked()
    expect(page.get_by_text("Ticked on other pages: 1")).to_be_visible()
    click(page, "Decide the 2 ticked")
    click(page, "Accept 2")
    expect(page.get_by_text("Decided 2 as one")).to_be_visible()
    assert accepted() == {in_turn[1], in_turn[32]}
    page.goto("/entries/")
    expect(page.get_by_role("button", name="Decide the ticked entries")).to_be_disabled()


def test_the_undo_key_takes_back_the_bulk_decision_and_not_the_one_before(page_for, reviewer):
    queued(distinct(), distinct(), *(distinct(support="no") for _ in range(3)))
    page = page_for(reviewer)
    open_group(page, "Partial support")
    single = decide(page, "a", "Accepted")
    page.goto("/entries/?reason=no_support")
    click(page, "Decide all 3")
    click(page, "Accept 3")
    page.wait_for_url("**/decisions/")
    open_group(page, "Partial support")
    expect(page.locator(".last")).to_contain_text("Undo all 3")
    press(page, "u")
    expect(page.get_by_text("Reopened 3 as one")).to_be_visible()
    assert accepted() == {fresh(single)}


def test_a_large_one_shows_its_progress_and_then_its_result(page_for, reviewer):
    queued(*(distinct() for _ in range(105)))
    page = page_for(reviewer)
    page.goto("/entries/")
    click(page, "Decide all 105")
    click(page, "Accept 105")
    expect(page.get_by_role("progressbar")).to_have_attribute("value", "100")
    run_jobs()
    expect(page.get_by_text("Decided 105 as one")).to_be_visible()
