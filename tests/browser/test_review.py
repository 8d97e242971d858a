import re
from itertools import pairwise

import pytest
from playwright.sync_api import expect

from citations.reasons import REASONS
from reviewqueue.jobs import threads
from reviewqueue.models import Decision, Entry, Job, Sample
from tests.browser.reviewing import FAILING, decide, open_group, press, shown_entry
from tests.judges.endpoint import BAD_KEY, OUTAGE, Say
from tests.making import (
    PASSWORD,
    REFUNDS,
    SHIPPING,
    WARRANTY,
    answer,
    distinct,
    escalate,
    failure,
    fresh,
    make_surface,
    queued,
    run_jobs,
)
from tests.processes import wait_for

pytestmark = pytest.mark.django_db(transaction=True)


def test_three_decisions_reach_the_samples_the_causes_and_the_report(page_for, reviewer):
    queued(*(failure(claim=f"Refunds are paid in {how}.") for how in ("cash", "gold", "salt")))
    page = page_for(None)
    page.goto("/")
    page.get_by_label("User name").fill("reviewer")
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Sign in").click()
    page.get_by_role("button", name="Review Partial support").click()

    page.get_by_role("button", name=re.compile("^Accept")).click()
    expect(page.locator(".last")).to_contain_text("Accepted")
    accepted = Entry.objects.get(state="accepted")
    page.locator("summary", has_text="Repair").click()
    page.get_by_role("button", name="Drop the claim").click()
    expect(page.locator(".last")).to_contain_text("Repaired")
    page.locator("summary", has_text="Escalate").click()
    page.get_by_label("Title of the new cause").fill("The model invents payment methods")
    page.get_by_role("button", name="Escalate to this cause").click()
    expect(page.get_by_role("heading", name="Partial support is clear")).to_be_visible()

    page.goto("/calibration/samples/")
    expect(page.get_by_role("row").filter(has_text=accepted.excerpt)).to_contain_text("Accept")
    page.get_by_role("link", name="Causes").click()
    expect(page.get_by_role("link", name="The model invents payment methods")).to_be_visible()
    page.get_by_role("link", name="Report", exact=True).click()
    repair_rate = page.locator("#repair_rate .report-value")
    expect(repair_rate).to_contain_text(re.compile(r"33(\.3)?%"))
    expect(page.locator("#estimated_repair_rate")).to_be_visible()
    boxes = [part.bounding_box() for part in page.locator("#repair_rate > *").all()]
    assert all(above["y"] + above["height"] <= below["y"] for above, below in pairwise(boxes))


def test_entries_of_every_reason_are_cleared_by_keyboard_alone(page_for, reviewer):
    assert set(FAILING) == set(REASONS)
    surfaces = [make_surface(name, queue_uncited=True).name for name in ("shop", "docs", "bank")]
    queued(*(make() | {"surface": name} for make in FAILING.values() for name in surfaces))
    page = page_for(reviewer)
    for reason in FAILING:
        open_group(page, REASONS[reason].title)
        assert not page.evaluate("document.documentElement.scrollHeight > innerHeight"), reason
        decided = [
            decide(page, "a", "Accepted"),
            decide(page, "rd", "Repaired"),
            decide(page, "ee", "Escalated"),
        ]
        assert [(entry.reason, entry.state) for entry in decided] == [
            (reason, state) for state in ("accepted", "repaired", "escalated")
        ]
        expect(page.get_by_role("heading", level=1)).to_contain_text("is clear")


def test_skip_undo_and_the_help_sheet_have_keys(page_for, reviewer):
    first, second = sorted(queued(distinct(), distinct()), key=lambda entry: entry.turn_at)
    page = page_for(reviewer)
    open_group(page, "Partial support")
    first, second = (first, second) if shown_entry(page) == first else (second, first)

    press(page, "?", "a")
    expect(page.get_by_role("dialog")).to_contain_text("Drop the claim")
    press(page, "Escape", "s")
    page.wait_for_url(f"**/entries/{second.pk}/*")
    assert decide(page, "a", "Accepted") == second
    press(page, "u")
    page.wait_for_url(f"**/entries/{second.pk}/*")
    expect(page.get_by_text("Undone", exact=True)).to_be_visible()
    assert fresh(first).is_open and fresh(second).is_open
    assert not Sample.objects.exists()


def test_a_cause_is_found_by_search(page_for, reviewer):
    known, other, _ = queued(distinct(), distinct(), distinct())
    wanted = escalate(known, reviewer, "Tables lose their headers").cause
    escalate(other, reviewer, "Ranking prefers old pages")
    page = page_for(reviewer)
    open_group(page, "Partial support")
    press(page, "e", "/", *"head")
    expect(page.locator("#causes label")).to_have_count(1)
    assert decide(page, ["Enter", "e"], "Escalated").cause == wanted


class TestChecking:
    @pytest.fixture
    def page(self, page_for, reviewer, judge):
        judge.script = lambda pair: "partial" if "cash" in pair.claim else "yes"
        text = "Refunds are paid within 30 days, in cash [1]. Big orders ship free [2]."
        queued(answer(text, chunks=(REFUNDS, SHIPPING, WARRANTY)))
        page = page_for(reviewer)
        open_group(page, "Partial support")
        return page

    def narrow(self, page, claim):
        press(page, "r", "n", "Control+a")
        page.keyboard.type(claim)
        press(page, "Enter")
        expect(page.locator("#check-narrow")).to_contain_text("Asking the judge")

    def test_a_narrowed_claim_is_judged_and_previewed_then_saved(self, page):
        self.narrow(page, "Refunds are paid within 30 days.")
        check = page.locator("#check-narrow")
        expect(check).to_contain_text("within 30 days [1]. Big orders ship free [2].")
        run_jobs()
        expect(check).to_contain_text(re.compile(r"The judge says\W*yes"))
        assert not Decision.objects.exists()
        made = decide(page, ["Enter"], "Repaired").decision
        assert (made.new_claim, made.recheck) == ("Refunds are paid within 30 days.", "yes")

    def test_a_judge_that_has_not_answered_does_not_block_the_save(self, page):
        self.narrow(page, "Refunds are paid.")
        assert decide(page, ["Enter"], "Repaired").decision.recheck == "unchecked"

    @pytest.mark.parametrize(
        "trouble", [BAD_KEY, OUTAGE, Say("yes", delay=20)], ids=["refuses", "fails", "hangs"]
    )
    def test_a_judge_in_trouble_does_not_block_the_save(self, page, judge, trouble):
        judge.script, asked = [trouble], len(judge.requests)
        with threads.serving({Job.Lane.QUICK: 1}):
            press(page, "r", "n", "Control+a", *"Refunds are paid.", "Enter")
            wait_for(lambda: len(judge.requests) > asked)
            expect(page.locator("#check-narrow [data-saves]")).to_be_visible()
            assert decide(page, ["Enter"], "Repaired").decision.recheck == "unchecked"
            judge.stop_waiting()

    def test_an_edit_after_the_check_is_checked_again(self, page):
        self.narrow(page, "Refunds are paid.")
        page.keyboard.type(" Within 45 days.")
        press(page, "Enter")
        expect(page.locator("#check-narrow")).to_contain_text("Not in the passage: 45")
        assert not Decision.objects.exists()

    def test_a_replacement_that_fails_can_be_saved_by_overruling(self, page):
        press(page, "r", "p", "End", "Enter")
        expect(page.locator("#check-replace")).to_contain_text(WARRANTY)
        expect(page.locator("#check-replace")).to_contain_text("Overrule")
        made = decide(page, ["Enter"], "Repaired").decision
        assert (made.new_chunk.chunk_id, made.overruled) == ("kb-3", True)


def test_the_prompt_opens_with_the_span_in_view(page_for, reviewer):
    record = FAILING["number_mismatch"]()
    record["prompt"] = "A line of instructions.\n" * 2_000 + record["prompt"]
    queued(record)
    page = page_for(reviewer)
    open_group(page, "Number mismatch")
    press(page, "p")
    expect(page.locator("#prompt mark.quoted")).to_have_text(REFUNDS)
    expect(page.locator("#prompt mark.quoted")).to_be_in_viewport()


def test_a_quote_deep_in_a_long_passage_is_scrolled_into_view(page_for, reviewer):
    queued(failure(passage="Filler about shipping. " * 400 + REFUNDS, quote="within 30 days"))
    page = page_for(reviewer)
    open_group(page, "Partial support")
    expect(page.locator(".passage mark.quoted")).to_be_in_viewport()


def test_activity_on_a_permanent_link_takes_the_hold(page_for, reviewer):
    [entry] = queued(failure())
    page = page_for(reviewer)
    page.goto(entry.get_absolute_url())
    assert fresh(entry).holder is None
    press(page, "c")
    assert wait_for(lambda: fresh(entry).holder) == reviewer


def test_every_decision_works_without_javascript(page_for, reviewer):
    queued(distinct(), distinct(), distinct())
    page = page_for(reviewer, java_script_enabled=False)
    open_group(page, "Partial support")
    page.get_by_role("button", name=re.compile("^Accept")).click()
    page.locator("summary", has_text="Escalate").click()
    page.get_by_role("button", name="Escalate to this cause").click()
    page.locator("summary", has_text="Repair").click()
    page.locator("summary", has_text="Narrow").click()
    page.get_by_label("The narrowed claim").fill("Refunds are paid within 30 days.")
    page.get_by_role("button", name="Check and preview").click()
    page.get_by_role("button", name="Save the repair").click()
    expect(page.get_by_role("heading", name="Partial support is clear")).to_be_visible()
    assert set(Entry.objects.values_list("state", flat=True)) == {
        "accepted",
        "escalated",
        "repaired",
    }


def test_ticked_entries_are_decided_and_undone_as_one(page_for, reviewer):
    queued(*(distinct() for _ in range(5)))
    page = page_for(reviewer)
    page.goto("/entries/")
    boxes = page.locator("input[name=entry]")
    boxes.nth(0).click()
    boxes.nth(2).click(modifiers=["Shift"])
    page.get_by_role("button", name="Decide the 3 ticked").click()
    page.get_by_role("button", name="Accept 3").click()
    expect(page.get_by_text("Decided 3 as one")).to_be_visible()
    assert Entry.objects.filter(state="accepted").count() == 3
    page.get_by_role("button", name="Undo").click()
    expect(page.get_by_text("5 open entries")).to_be_visible()


def test_the_page_is_light_and_asks_no_other_host(page_for, reviewer, live_server):
    record = failure(passage=REFUNDS * 300, prompt="A long prompt. " * 70_000, answer=REFUNDS * 99)
    [entry] = queued(record)
    page, responses, asked = page_for(reviewer), [], []
    page.on("request", lambda request: asked.append(request.url))
    page.on("response", lambda response: responses.append(response))
    page.goto(entry.get_absolute_url(), wait_until="networkidle")
    assert all(url.startswith(live_server.url) for url in asked)
    assert len(responses) == len(asked)
    assert 50_000 < sum(len(response.body()) for response in responses) <= 150_000
