"""Adding, renaming and removing surfaces, and what their settings say was saved."""

import pytest

from reviewqueue.models import Answer, Job, Surface
from tests.app.confirming import confirm
from tests.app.offline import run
from tests.app.sending import said
from tests.app.tabs import Tab
from tests.making import answer, failure, fresh, lines, make_surface, queued, run_jobs, send

pytestmark = pytest.mark.django_db


def page_of(surface, more=""):
    return f"/settings/surfaces/{surface.pk}/{more}"


def test_senders_and_filters_go_on_using_the_old_name(admin, api):
    first = answer("It takes 99 days [1].", request_id=None)
    queued(first)
    shop = Surface.objects.get()
    assert "name from shop to store" in Tab(admin, page_of(shop, "rename/")).save(name="store")
    tally = send(first, failure(), failure(surface="store"))
    assert (tally.added, tally.duplicates, Surface.objects.get().name) == (2, 1, "store")
    assert len(api(admin).get("/entries?surface=shop").json()["items"]) == 3


@pytest.mark.parametrize(
    ("name", "why"), [("docs", "already"), ("DOCS", "letter case"), ("help", "former name")]
)
def test_a_name_that_another_surface_has_or_had_is_refused(admin, name, why):
    Tab(admin, page_of(make_surface("help"), "rename/")).save(name="docs")
    assert why in Tab(admin, page_of(make_surface(), "rename/")).save(name=name)
    assert why in Tab(admin, "/settings/").save(name=name)
    assert Surface.objects.count() == 2


def test_surfaces_that_records_spell_in_two_cases_are_pointed_out(admin, capsys, tmp_path):
    (tmp_path / "log").write_bytes(lines(failure(), failure(surface="Shop")))
    assert "differ only in letter case" in run(capsys, "import", tmp_path / "log").err
    assert "differ only in letter case" in Tab(admin, "/settings/").page.text


def test_only_an_empty_surface_can_be_removed(client, admin):
    client.force_login(admin)
    empty, late = make_surface("empty"), make_surface()
    asking = client.post(page_of(late, "remove/"))
    send(failure())
    assert "because it has 1 record" in confirm(client, asking).text
    removed = confirm(client, client.post(page_of(empty, "remove/")))
    assert said(removed) == [("good", "Removed empty.")]
    send(failure(surface="empty"))
    assert Answer.objects.last().surface not in (empty, late)


def test_saving_no_change_is_not_green(admin):
    tab = Tab(admin, page_of(make_surface()))
    fields = Tab(admin, tab.address).fields
    tab.save()
    assert said(tab.page) == [("", "Nothing was changed in shop.")]
    tab.page = tab.client.post(tab.address, fields | {"mode": "shadow"}, follow=True)
    assert said(tab.page) == [("good", "Saved shop: mode from review to shadow.")]


def test_a_judge_that_has_never_answered_is_tested_rather_than_called_a_success(admin, judge):
    surface = make_surface()
    assert "no judge called" in Tab(admin, page_of(surface)).save(judge="nonsense")
    tab = Tab(admin, page_of(surface))
    assert "being tested</span>" in tab.save(judge="openai:nonsense")
    assert [tone for tone, _ in said(tab.page)] == ["warn"]
    assert (fresh(surface).judge, Job.objects.get().kind) == ("openai:nonsense", "test_judge")
    run_jobs()
    assert judge.requests[0].body["model"] == "nonsense"
