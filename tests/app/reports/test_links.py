"""Where the report's figures lead, and what its files are called."""

import pytest

from tests.app.reports.reading import links
from tests.making import answer, escalate, failure, queued

pytestmark = [pytest.mark.django_db, pytest.mark.usefixtures("clock", "judge")]

_LISTS = ("/report/answers/", "/report/decisions/", "/entries/", "/causes/")


@pytest.fixture
def reader(client, admin):
    for surface in ("shop", "help desk"):
        wrong = answer("It takes 99 days [1].", surface=surface)
        first, _ = queued(wrong, answer(surface=surface), failure(surface=surface))
        escalate(first, admin, f"Stale prices on {surface}")
    client.force_login(admin)
    return client


def test_every_link_keeps_the_surface_and_leads_to_something(reader):
    page = reader.get("/report/?surface=shop")
    page.text = page.text.partition("<main")[2]
    found = {address for _, address in links(page) if "?" in address or address in _LISTS}
    assert len(found) > 10
    for address in found:
        assert "surface=shop" in address
        if address.partition("?")[0] in _LISTS:
            listed = reader.get(address)
            assert listed.context["page"].paginator.count, address
            assert "Stale prices on help desk" not in listed.text


@pytest.mark.parametrize(
    ("query", "name"),
    [
        ("surface=help+desk&weeks=2", "weekly-report-help-desk-2026-W51-to-2026-W52.csv"),
        ("weeks=1&format=xlsx", "weekly-report-all-2026-W52.xlsx"),
    ],
)
def test_a_download_is_named_by_its_surface_and_weeks(reader, query, name):
    assert f'"{name}"' in reader.get(f"/report/download/?{query}")["Content-Disposition"]


def test_an_entry_has_one_date_in_the_list_and_on_its_own(reader, api, admin):
    for listed in api(admin).get("/entries").json()["items"]:
        whole = api(admin).get(f"/entries/{listed['id']}").json()
        assert (whole["created_at"], whole["dated"]) == (listed["created_at"], False)


def test_samples_open_unfiltered(reader):
    assert ("Samples", "/calibration/samples/") in links(reader.get("/calibration/?surface=shop"))
