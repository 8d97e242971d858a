from ipaddress import ip_network

from playwright.sync_api import expect

from tests.browser.driving import scrolls_sideways, violations
from tests.making import accept, failure, queued, run_jobs
from tests.receiver import Receiver


def assert_usable(page):
    assert violations(page) == []
    assert not scrolls_sideways(page)


def test_an_admin_adds_an_endpoint_tests_it_and_resends(page_for, admin, settings):
    settings.WEBHOOK_ALLOWED_NETWORKS = [ip_network("127.0.0.1/32")]
    page = page_for(admin, viewport={"width": 390, "height": 844})
    with Receiver() as receiver:
        page.goto("/settings/webhooks/")
        assert_usable(page)
        page.get_by_label("Name").fill("Support bot")
        page.get_by_label("Address").fill(f"{receiver.url}/{'long' * 30}")
        page.get_by_label("A decision is made").check()
        page.get_by_role("button", name="Add endpoint").click()
        expect(page.locator(".secret")).to_contain_text("whsec_")
        assert_usable(page)
        page.get_by_role("link", name="I have copied it").click()
        expect(page.locator("#log")).to_contain_text("Send a test to check the address")
        assert_usable(page)

        page.get_by_role("button", name="Send a test").click()
        expect(page.locator("#log")).to_contain_text("waiting")
        run_jobs()
        expect(page.locator("#log")).to_contain_text("delivered")

        receiver.status, receiver.body = 503, b"x" * 200
        accept(*queued(failure()), admin)
        run_jobs()
        page.reload()
        assert_usable(page)
        page.get_by_role("link", name="decision.made").click()
        assert_usable(page)
        receiver.status = 200
        page.get_by_role("button", name="Resend").click()
        expect(page.get_by_role("status")).to_contain_text("sent again")
        run_jobs()
        assert len(receiver.data("decision.made")) == 2

    page.get_by_role("link", name="Edit").click()
    assert_usable(page)
    page.goto("/settings/webhooks/")
    assert_usable(page)
