"""The sentences at the top of the report."""

import re
from datetime import timedelta
from html import unescape

import pytest

from reviewqueue.actions import causes
from tests.making import answer, distinct, queued

pytestmark = pytest.mark.django_db


def news(client, **query):
    """The sentences as text, after checking that each count is what its link lists."""
    section = (
        client.get("/report/", query).text.partition('id="news"')[2].partition("</section>")[0]
    )
    links = re.findall(r'href="([^"]*)" data-count="(\d+)"', section)
    assert links
    for address, count in links:
        assert client.get(unescape(address)).context["count"] == int(count), address
    return " ".join(unescape(re.sub("<[^>]*>", "", section.partition(">")[2])).split())


@pytest.fixture
def weeks(client, manager, clock):
    """Sends a week's failures, that many weeks before the last whole one."""
    client.force_login(manager)

    def send(back, count, **fields):
        given = (clock.time - timedelta(weeks=back + 1)).isoformat()
        queued(*(distinct(created_at=given, **fields) for _ in range(count)))

    for back in range(1, 5):
        send(back, 20)
    return send


def test_a_quiet_week_says_so(client, weeks):
    weeks(0, 24)
    assert news(client, week="2026-W51").startswith("A quiet week: no kind of failure")


def test_a_rise_names_its_reason_surface_and_cause(client, weeks, owner):
    causes.open_cause(owner, {"title": "<Tables> are split"}, owner, [{"model": "new"}])
    weeks(0, 20)
    weeks(0, 40, model="new")
    assert news(client, week="2026-W51") == (
        "Partial support rose on shop, to 60 entries where about 20 would be usual. "
        "The cause of 40 entries is <Tables> are split (open)."
    )


def test_a_first_week_is_not_called_quiet(client, weeks):
    assert "no earlier traffic" in news(client, week="2026-W47")


def test_a_new_surface_does_not_deny_the_earlier_traffic_of_others(client, manager, clock):
    client.force_login(manager)
    for back, surface in ((2, "shop"), (1, "docs")):
        given = (clock.time - timedelta(weeks=back)).isoformat()
        queued(answer("It is red [7].", surface=surface, created_at=given))
    assert news(client, week="2026-W51").startswith("The surfaces in use this week have no earlier")
