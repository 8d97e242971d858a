"""The other pages that work without reloading: an upload's progress, and the blind audit."""

import pytest
from playwright.sync_api import expect

from reviewqueue.models import Sample
from tests.browser.driving import violations
from tests.making import answer, queued, run_jobs

pytestmark = pytest.mark.django_db(transaction=True)


def test_a_spreadsheet_is_mapped_previewed_and_imported(page_for, owner):
    rows = "Aussage;Support\nRückgaben sind kostenlos.;no\nDer Versand auch.;banana\n"
    page = page_for(owner)
    page.goto("/import/")
    file = {"name": "fehler.csv", "mimeType": "text/csv", "buffer": rows.encode("cp1252")}
    page.get_by_label("File").set_input_files(file)
    page.get_by_role("button", name="Upload and preview").click()
    page.get_by_label("Aussage").select_option("claim")
    page.get_by_role("button", name="Update preview").click()
    expect(page.get_by_role("cell", name="Rückgaben sind kostenlos.")).to_be_visible()
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.get_by_role("progressbar")).to_be_visible()
    assert violations(page) == []
    run_jobs()
    expect(page.get_by_role("status")).to_contain_text("The import is done")
    expect(page.get_by_role("group", name="Refused records")).to_contain_text("banana")


def test_a_blind_audit_takes_one_key_a_label(page_for, reviewer, judge):
    queued(*(answer(f"Refunds are paid {how} [1].") for how in ("soon", "gladly", "late")))
    page = page_for(reviewer)
    page.goto("/calibration/audit/")
    page.get_by_role("button", name="Start on shop").click()
    expect(page.get_by_role("heading", level=1)).to_contain_text("Does this passage")
    assert violations(page) == []
    for key, count in (("y", 1), ("n", 2), ("u", 1), ("p", 2)):
        page.keyboard.press(key)
        expect(page.get_by_role("progressbar")).to_have_attribute("value", str(count))
    assert sorted(Sample.objects.values_list("label", flat=True)) == ["partial", "yes"]
