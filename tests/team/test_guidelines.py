"""Guidelines, and words for a team's own reason codes."""

import time

import pytest

from reviewqueue.actions import guidelines
from reviewqueue.models import Guideline
from tests.making import distinct, make_surface, make_user, queued

pytestmark = pytest.mark.django_db


def test_the_screen_has_those_that_apply_and_opens_them_once_after_a_change(
    client, reviewer, owner
):
    [entry] = queued(distinct())
    shop, bank = make_surface(), make_surface("bank")
    guidelines.write(shop, "", "On <b>shop</b>.", owner)
    guidelines.write(None, "partial_support", "For partial.", owner)
    guidelines.write(bank, "", "On bank.", owner)
    guidelines.write(shop, "no_support", "For none.", owner)
    client.force_login(reviewer)

    def screen():
        return client.get(entry.get_absolute_url())

    shown = screen().context["guidance"].unread
    assert [one.text for one in shown] == ["On <b>shop</b>.", "For partial."]
    assert "On &lt;b&gt;shop" in screen().text
    client.post(
        "/guidelines/read/", {"guideline": [one.pk for one in shown], "shown": int(time.time())}
    )
    assert "data-unread" not in screen().text
    guidelines.write(shop, "", "Changed.", owner)
    assert [one.text for one in screen().context["guidance"].unread] == ["Changed."]


def test_an_own_code_gets_its_title_on_pages_and_in_the_api(client, api, owner):
    [entry] = queued(distinct(reason="off_label"))
    client.force_login(owner)
    client.post(
        "/guidelines/edit/?reason=off_label", {"title": "Off label", "meaning": "Not approved."}
    )
    for path in ("/queue/", entry.get_absolute_url(), "/report/", "/entries/"):
        assert "Off label" in client.get(path).text, path
    [group] = api(owner).get("/queue").json()["groups"]
    assert (group["reason"], group["title"], group["meaning"]) == (
        "off_label",
        "Off label",
        "Not approved.",
    )


def test_a_stale_form_does_not_save_over_a_colleagues_guideline(client, owner, admin):
    client.force_login(owner)
    opened_on = client.get("/guidelines/edit/").context["form"].opened_on
    guidelines.write(None, "", "Theirs.", admin)
    page = client.post("/guidelines/edit/", {"text": "Mine.", "opened_on": opened_on}).text
    assert "Theirs." in page and "Mine." in page and Guideline.objects.get().text == "Theirs."


def test_a_limited_owner_writes_and_reads_only_for_their_surfaces(client, admin):
    guidelines.write(make_surface("bank"), "", "Secret.", admin)
    client.force_login(make_user("owner", limited_to=["shop"]))
    for query, status in (("", 422), ("?surface=bank", 404), ("?surface=shop", 302)):
        assert client.post(f"/guidelines/edit/{query}", {"text": "Mine."}).status_code == status
    assert "Secret." not in client.get("/guidelines/").text
