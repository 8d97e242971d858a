"""Typing faster than the page, leaving a note behind, and seeing a repair before and after."""

import pytest
from playwright.sync_api import expect

from reviewqueue.models import Cause, Decision, Skip
from tests.browser.reviewing import decide, open_group, press, read, shown_entry
from tests.making import REFUNDS, SHIPPING, answer, distinct, escalate, failure, queued

pytestmark = pytest.mark.django_db(transaction=True)


class TestEscalating:
    @pytest.fixture
    def page(self, page_for, reviewer):
        for title in ("Tables split", "Stale index", "Stale cache"):
            escalate(*queued(failure()), reviewer, title)
        queued(distinct(), distinct())
        page = page_for(reviewer, intercepts=True)
        open_group(page, "Partial support")
        return page

    def hold_back_searches(self, page):
        held = []
        page.route("**/review/causes/*", lambda route: held.append(route))

        def release():
            page.wait_for_timeout(400)
            assert Decision.objects.count() == 3
            held[-1].continue_()

        return release

    def test_a_typed_title_replaces_the_suggested_one(self, page_for, reviewer):
        queued(failure())
        page = page_for(reviewer)
        open_group(page, "Partial support")
        decide(page, ["e", "n", *"Lists end early", "Enter"], "Escalated")
        assert Cause.objects.get().title == "Lists end early"

    @pytest.mark.parametrize("opening", ["e/", "e"])
    def test_a_search_is_awaited_before_its_one_match_is_used(self, page, opening):
        release, entry = self.hold_back_searches(page), shown_entry(page)
        press(page, *opening, *"tables", "Enter", "e")
        release()
        expect(page.locator(".last")).to_contain_text(f"Escalated #{entry.pk}")
        assert Decision.objects.get(entry=entry).cause.title == "Tables split"

    def test_among_several_unseen_matches_none_is_picked(self, page):
        release = self.hold_back_searches(page)
        press(page, "e", *"stale", "Enter", "Enter")
        release()
        expect(page.locator("#causes label")).to_have_count(2)
        expect(page.locator("#causes input").first).to_be_focused()
        assert Decision.objects.count() == 3


def test_a_note_outlasts_a_reload_a_skip_and_an_undo(page_for, reviewer):
    queued(distinct(), distinct())
    page = page_for(reviewer)
    open_group(page, "Partial support")
    first, note = shown_entry(page), page.get_by_label("Note")
    press(page, "n", *"ask legal", "Escape")
    page.reload()
    expect(note).to_have_value("ask legal")
    press(page, "s")
    expect(note).to_have_value("")
    assert Skip.objects.get().note == "ask legal"

    press(page, "n", *"fine", "Escape")
    second = decide(page, "a", "Accepted")
    expect(page.get_by_text("You have skipped all that is left")).to_be_visible()
    expect(note).to_have_value("ask legal")
    note.fill("ask legal today")
    press(page, "Escape", "u")
    page.wait_for_url(f"**/entries/{second.pk}/*")
    expect(note).to_have_value("fine")
    page.goto(first.get_absolute_url())
    expect(note).to_have_value("ask legal today")
    page.goto("/decisions/")
    expect(page.get_by_text("“fine”")).to_be_visible()


def test_a_drop_is_previewed_and_the_repaired_answer_is_shown_afterwards(page_for, reviewer):
    text = "Refunds are paid within 45 days [1]. Big orders ship free [2]."
    queued(answer(text, (REFUNDS, SHIPPING)))
    page = page_for(reviewer)
    open_group(page, "Number mismatch")
    press(page, "r")
    removed = page.locator("#dropping .removed")
    expect(removed).to_have_text(["Refunds are paid within 45 days [1].", "[1]"])
    read(page)
    decide(page, "d", "Repaired")
    page.get_by_role("link", name="see the answer").click()
    expect(page.locator("#repaired .evidence")).to_contain_text("Big orders ship free [2].")
    expect(page.locator("#repaired mark.removed")).to_contain_text("45 days")


def test_on_a_phone_the_passage_is_on_the_first_screen_and_the_reply_has_room(page_for, admin):
    reply = "\n".join(f"Step {n} of the reasoning." for n in range(10))
    queued(failure(claim="Refunds are paid in cash. " * 30, judge_answer=reply))
    page = page_for(admin, viewport={"width": 360, "height": 740})
    open_group(page, "Partial support")
    assert page.locator("header.top").bounding_box()["height"] < 90
    passage = page.locator(".passage").bounding_box()
    assert passage["y"] + passage["height"] < page.locator(".actions").bounding_box()["y"]
    assert page.locator(".reply").evaluate("box => box.scrollHeight <= box.clientHeight")
