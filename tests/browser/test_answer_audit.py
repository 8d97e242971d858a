from playwright.sync_api import expect

from tests.browser.driving import scrolls_sideways, violations
from tests.judges.audit_replies import finding, report, script
from tests.making import answer, make_surface, queued

PHONE = {"width": 390, "height": 844}


def test_an_admin_turns_the_audit_on_and_its_finding_is_shown(page_for, admin, judge):
    page = page_for(admin, viewport=PHONE)

    def assert_usable():
        assert (violations(page), scrolls_sideways(page)) == ([], False)

    page.goto("/settings/answer-audit/")
    expect(page.get_by_text("No surfaces yet")).to_be_visible()
    assert_usable()

    make_surface()
    page.reload()
    page.get_by_role("link", name="Set up").click()
    page.get_by_label("Audit this surface's answers").check()
    assert_usable()
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("Saved shop: answer audit from off to on.")).to_be_visible()
    assert_usable()

    judge.script = script(report(finding(poisoned=True), risk="high"))
    (entry,) = queued(answer())
    page.goto(entry.get_absolute_url())
    expect(page.get_by_role("region", name="Answer audit")).to_contain_text("carries instructions")
    assert_usable()
