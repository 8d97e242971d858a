"""Every page of the product meets WCAG 2.2 AA in both themes, and fits a phone."""

import pytest

from reviewqueue.example import replay, story
from reviewqueue.models import Cause, Upload, User
from tests.app import routes
from tests.browser.driving import cuts_a_table, scrolls_sideways, violations

pytestmark = pytest.mark.django_db(transaction=True)


def faults(page, addresses):
    found = []
    for address in addresses:
        page.set_viewport_size({"width": 1366, "height": 768})
        assert page.goto(address, wait_until="networkidle").status == 200, address
        found += violations(page)
        page.set_viewport_size({"width": 360, "height": 740})
        found += [f"{address} scrolls sideways"] * scrolls_sideways(page)
        found += [f"{address} has a table cut off"] * cuts_a_table(page)
    return found


def test_the_page_of_every_route(page_for, client, admin, judge, settings):
    addresses = routes.furnish(admin, judge, settings)
    client.force_login(admin)
    for part_of_a_page in ("corrected-rate", "find-causes", "upcoming"):
        del addresses[part_of_a_page]
    replies = {address: client.get(address) for address in addresses.values()}
    pages = [
        address
        for address, reply in replies.items()
        if reply.status_code == 200 and reply["Content-Type"].startswith("text/html")
    ]
    assert len(pages) > 40
    previewed = Upload.objects.get(state="preview").get_absolute_url()
    assert faults(page_for(admin), [*pages, previewed]) == []
    assert faults(page_for(None), ["/sign-in/"]) == []


def test_the_pages_that_the_example_fills_with_figures(page_for):
    story.load()
    pages = [
        *("/queue/", "/owner/", "/causes/proposed/", "/report/", "/report/?surface=support-bot"),
        "/calibration/?surface=support-bot",
        "/calibration/threshold/?surface=support-bot&target=30",
        "/calibration/compare/?surface=support-bot",
        *(cause.get_absolute_url() for cause in Cause.objects.exclude(fixed_at=None)),
    ]
    with replay.replaying(replay.Recording.read(), replay.refuse):
        assert faults(page_for(User.objects.get(username="admin")), pages) == []
