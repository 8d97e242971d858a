"""Asking a colleague, a second look and its settling, by keys."""

import re

import pytest
from playwright.sync_api import expect

from reviewqueue.actions import guidelines
from reviewqueue.example import story
from reviewqueue.models import Decision, Sample, SecondLook, User
from tests.browser.driving import violations
from tests.browser.reviewing import decide, open_group, press, read, shown_entry
from tests.making import distinct, failure, make_surface, make_user, queued

pytestmark = pytest.mark.django_db(transaction=True)


def test_a_question_a_second_look_and_an_owners_word(page_for, api, reviewer, owner, admin):
    colleague = make_user("reviewer", "colleague")
    third = make_user("reviewer", "third")
    [entry] = queued(distinct())

    page = page_for(reviewer)
    open_group(page, "Partial support")
    press(page, "k")
    expect(page.get_by_label("Colleague", exact=True)).to_be_focused()
    press(page, "c", "Enter")
    page.keyboard.type("Is cash implied?")
    press(page, "Enter")
    expect(page.locator("#screen")).to_contain_text("Nothing is left for you")

    page = page_for(colleague)
    page.goto("/for-me/")
    press(page, "r")
    expect(page.locator("#screen")).to_contain_text("reviewer asked you: “Is cash implied?”")
    page.wait_for_load_state("networkidle")
    press(page, "m")
    page.keyboard.type("@reviewer I think that it is.")
    press(page, "Enter")
    expect(page.locator("#comments ol")).to_contain_text("I think that it is.")
    page.wait_for_load_state("networkidle")
    decide(page, "a", "Accepted")
    press(page, "l")
    expect(page.locator("#screen")).to_contain_text("Second look asked for")

    page = page_for(third)
    page.goto("/queue/")
    press(page, "l")
    page.wait_for_url("**/second-looks/*/")
    assert "colleague," not in page.content() and "I think" not in page.content()
    assert violations(page) == []
    press(page, "r")
    expect(page.locator("main")).to_contain_text("differ, so an owner will settle it")
    assert Sample.objects.get().supported

    page = page_for(owner)
    page.goto("/second-looks/")
    press(page, "o")
    expect(page.locator("#screen")).to_contain_text("First: accept, by colleague")
    page.wait_for_load_state()
    press(page, "d")
    expect(page.locator("main")).to_contain_text(f"Settled entry {entry}")
    assert SecondLook.objects.get().state == "overturned" and not Sample.objects.get().supported
    [week] = api(owner).get("/reports/weekly").json()
    assert (week["accepts"], week["repairs"], week["repair_rate"]["n"]) == (0, 1, 1)
    assert {notice.event for notice in reviewer.notices.all()} == {"mentioned", "answered"}


def test_changed_guidelines_open_once_and_no_key_decides_behind_them(page_for, reviewer, owner):
    queued(distinct(), distinct())
    guidelines.write(make_surface(), "", "A figure must be in the passage.", owner)
    page = page_for(reviewer)
    open_group(page, "Partial support")
    dialog = page.get_by_role("dialog", name="Guidelines")
    expect(dialog).to_contain_text("A figure must be in the passage.")
    with page.expect_response("**/guidelines/read/"):
        press(page, "a", "g")
    assert not Decision.objects.exists()
    read(page)
    decide(page, "a", "Accepted")
    expect(dialog).to_be_hidden()
    press(page, "g")
    expect(dialog).to_be_visible()


def test_repeats_are_decided_and_undone_together_unless_the_reviewer_says(page_for, reviewer):
    queued(failure(), failure(), failure())
    page = page_for(reviewer)
    open_group(page, "Partial support")
    expect(page.locator(".case")).to_contain_text("stands for 3")
    decide(page, "ta", "Accepted")
    expect(page.locator(".case")).to_contain_text("stands for 2")
    entry = decide(page, "a", "Accepted")
    expect(page.locator(".last")).to_contain_text("and 1 repeat")
    press(page, "u")
    expect(page.locator(".case")).to_contain_text("stands for 2")
    assert shown_entry(page) == entry


def test_the_examples_report_tells_the_planted_fault_on_its_first_screen(page_for):
    story.load()
    page = page_for(User.objects.get(username="manager"))
    page.goto("/report/")
    sentence = page.locator("#news li", has_text="Span not in the prompt")
    expect(sentence).to_be_in_viewport(ratio=1)
    expect(sentence).to_contain_text(re.compile(r"rose on support-bot.*cause.*2\.8", re.DOTALL))
    links = page.locator("#news [data-count]").evaluate_all(
        "links => links.map(link => [link.href, link.dataset.count])"
    )
    for address, count in links:
        page.goto(address)
        expect(page.locator(".heading p")).to_contain_text(re.compile(rf"^{count} standing"))
