import httpx
import pytest
from playwright.sync_api import expect

from reviewqueue.models import Token
from tests.making import run_jobs
from tests.tracing import QUESTION, Trace, rag, together

pytestmark = pytest.mark.django_db(transaction=True)


def test_from_an_empty_queue_to_the_first_answer(page_for, admin, live_server, settings):
    settings.TRACE_WAIT = 0
    page = page_for(admin, permissions=["clipboard-read", "clipboard-write"])
    page.goto("/queue/")
    page.get_by_role("link", name="Connect an app").click()
    page.get_by_label("Your app uses").select_option("haystack")
    expect(page.locator("#snippet")).to_contain_text("instrumentation-haystack")
    expect(page.get_by_role("button", name="Copy")).to_be_visible()
    page.get_by_role("button", name="Make the token").dblclick()
    expect(page.get_by_role("status")).to_contain_text("Copy it now")
    page.get_by_role("button", name="Copy").click()
    secret = page.evaluate("navigator.clipboard.readText()").split("%20")[1].split('"')[0]

    sent, headers = together(rag(), Trace()), {"Authorization": f"Bearer {secret}"}
    httpx.post(f"{live_server.url}/v1/traces", json=sent, headers=headers, trust_env=False)
    run_jobs()
    expect(page.locator("#unanswered")).to_contain_text("No model call")
    page.get_by_role("link", name="Open the answer").click()
    expect(page.locator("h1")).to_have_text(QUESTION)
    page.get_by_role("link", name="#").click()
    page.wait_for_load_state()
    page.keyboard.press("w")
    expect(page.locator("h1")).to_have_text(QUESTION)
    assert Token.objects.get().intake_only
