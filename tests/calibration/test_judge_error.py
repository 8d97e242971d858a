"""What the pages and the API say of samples and of the judge's error."""

import pytest

from reviewqueue.actions import blind_audits, bulk, undo
from reviewqueue.choices import Choice
from reviewqueue.models import Entry, Outcome, Sample
from reviewqueue.queries.calibration import overturn_rates
from tests.calibration.scoring import NAME, measured
from tests.making import accept, answer, escalate, failure, make_surface, make_user, queued, repair

# The judge passes 2 of the 8 unsupported citations, and fails 3 of the 12 supported.
MIXED = [(0.9, True)] * 9 + [(0.8, False)] * 2 + [(0.3, True)] * 3 + [(0.05, False)] * 6
FRAGMENT = "/calibration/corrected-rate/?surface=shop"
PAGES = ("", "audit/", "samples/", "threshold/", "compare/", "import/", "corrected-rate/")


@pytest.fixture
def read(client, admin):
    client.force_login(admin)

    def read(url="/calibration/"):
        response = client.get(url)
        assert response.status_code == 200
        return response.text

    return read


def decide_truthfully(shop, entries, reviewer):
    for entry in entries:
        (accept if shop.sound[entry.claim.text] else repair)(entry, reviewer)


@pytest.mark.parametrize("page", PAGES)
def test_every_page_opens_before_there_is_a_surface_or_a_judge(read, page):
    assert "0%" not in read(f"/calibration/{page}")
    queued(answer())
    assert "0%" not in read(f"/calibration/{page}")


def test_with_no_audited_passes_the_page_says_not_measured(read, shop, reviewer, api):
    decide_truthfully(shop, shop.log(MIXED), reviewer)
    page = read()
    assert "The false-pass rate is not measured" in page
    assert "somebody has to audit what it passed" in page
    assert page.count('<dd class="unmeasured">not measured</dd>') == 3
    assert "<strong>not measured</strong>" in read(FRAGMENT)
    found = api(reviewer).get("/calibration", surface="shop").json()
    assert (found["false_pass_rate"], found["may_enforce"]) == (None, False)


def test_audits_give_the_rates_on_the_page_the_report_and_the_api(read, shop, reviewer, api):
    shop.log(MIXED)
    shop.audit(reviewer)
    assert all(f"<dd>{share}</dd>" in read() for share in ("25%", "60%"))
    assert "Too early to say" in read()
    assert "<strong>60%</strong>" in read(FRAGMENT)
    found = api(reviewer).get("/calibration", surface="shop").json()
    rates = [found[f"{name}_rate"] for name in ("false_pass", "false_fail", "corrected_support")]
    assert [rate["value"] for rate in rates] == pytest.approx([0.25, 0.25, 0.6])
    assert (found["judge"], found["judged"], found["blind_labels"]) == (NAME, 20, 20)


def test_decisions_stand_in_provisionally_and_an_audit_takes_their_place(read, shop, reviewer):
    shop.log([(0.9, True), (0.9, False)])
    shop.audit(reviewer)
    for entry in shop.log([(0.05, False)] * 2):
        accept(entry, reviewer)
    assert measured().estimate.support.value == 0.75
    assert all(">provisional<" in page for page in (read(), read(FRAGMENT)))
    shop.audit(reviewer)
    assert (measured().estimate.support.value, len(measured().labels)) == (0.25, 4)
    assert ">provisional<" not in read()


def test_which_decisions_make_samples(shop, reviewer):
    accepted, repaired, escalated, undone = shop.log([(0.3, True)] * 4)
    fabricated, miscounted = queued(
        failure(provenance="fail", support=None, reason="fabricated_source"),
        failure(reason="number_mismatch"),
    )
    accept(accepted, reviewer)
    repair(repaired, reviewer)
    escalate(escalated, reviewer)
    undo.undo(accept(undone, reviewer), reviewer)
    repair(fabricated, reviewer)
    accept(miscounted, reviewer)
    assert list(Sample.objects.order_by("pk").values_list("source", "supported", "gate")) == [
        ("accept", True, "support"),
        ("repair", False, "support"),
        ("accept", True, "numbers"),
    ]
    overturned = {row.check: (row.accepted, row.rate.n) for row in overturn_rates(accepted.surface)}
    assert overturned == {"Judge": (1, 3), "Provenance": (0, 1), "Numbers": (1, 1)}
    assert len(measured().labels) == 2


def test_bulk_decisions_are_stored_and_left_out(shop, owner):
    entries = shop.log([(0.3, True)] * 2)
    bulk.decide_all(Entry.objects.all(), owner, Choice(Outcome.ACCEPT))
    assert Sample.objects.filter(bulk=True).count() == 2
    assert (measured().labels, overturn_rates(entries[0].surface)) == ([], [])


def test_samples_by_api_are_filtered_and_paged(shop, reviewer, api):
    accept(shop.log([(0.3, True), (0.9, False), (0.9, False)])[0], reviewer)
    shop.audit(reviewer)
    get = api(reviewer).get
    first = get("/samples", source="audit", label="no", limit=1).json()
    rest = get("/samples", source="audit", label="no", cursor=first["next"]).json()
    assert [len(first["items"]), len(rest["items"]), rest["next"]] == [1, 1, None]
    whole = get(f"/samples/{first['items'][0]['id']}").json()
    assert whole == first["items"][0] | {"passage": "The frame comes in many colours."}
    assert (whole["labeller"], whole["drawn_as"], whole["draw_probability"]) == (
        "reviewer",
        "yes",
        0.5,
    )
    assert len(get("/samples").json()["items"]) == 4
    assert get("/samples", label="banana").status_code == 422


def test_the_samples_page_filters_and_keeps_text_as_text(client, read, reviewer):
    [entry] = queued(failure(claim="<script>a\x00b</script>"))
    sample = accept(entry, reviewer).sample
    assert "&lt;script&gt;a" in read("/calibration/samples/?source=accept")
    assert "&lt;script&gt;a" in read(sample.get_absolute_url())
    assert "No samples match" in read("/calibration/samples/?label=no")
    assert "The filter set cannot be used" in client.get("/calibration/samples/?set=x").text


def test_a_limited_user_sees_nothing_of_another_surface(client, shop, reviewer, api):
    shop.log([(0.9, True)] * 2, surface="payroll")
    [sample] = shop.audit(reviewer, most=1, surface="payroll")
    draw = blind_audits.take_next(sample.surface, reviewer)
    make_surface()
    limited = make_user("owner", limited_to=["shop"])
    client.force_login(limited)
    for page in set(PAGES) - {"threshold/"}:
        text = client.get(f"/calibration/{page}").text
        assert ("payroll" in text, "The frame" in text, "shop" in text) == (False, False, True)
        assert client.get(f"/calibration/{page}?surface=payroll").status_code == 404
    refused = [
        client.get(sample.get_absolute_url()),
        client.post("/calibration/audit/next/?surface=payroll"),
        client.post(f"/calibration/audit/{draw.pk}/label/", {"label": "yes"}),
        api(limited).get(f"/samples/{sample.pk}"),
        api(limited).get("/calibration", surface="payroll"),
    ]
    assert {response.status_code for response in refused} == {404}
    assert api(limited).get("/samples").json()["items"] == []


@pytest.mark.slow
def test_the_pages_need_no_more_queries_as_labels_come(
    read, shop, reviewer, django_assert_max_num_queries
):
    shop.log(MIXED * 2)
    shop.audit(reviewer)
    for page in ("", "samples/", "corrected-rate/"):
        with django_assert_max_num_queries(25):
            read(f"/calibration/{page}")
