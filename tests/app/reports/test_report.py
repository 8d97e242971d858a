"""The report's page, files, API and mail."""

import io
import random
import re

import pytest
from openpyxl import load_workbook

from reviewqueue.queries.reports.definitions import WARNING
from tests.app.reports.reading import body, csv_rows, links, report, words
from tests.making import accept, answer, failure, queued, repair, run_jobs

pytestmark = [pytest.mark.django_db, pytest.mark.usefixtures("clock")]

WRONG = "Refunds are paid within 45 days [1]."


@pytest.fixture
def reader(client, manager):
    client.force_login(manager)
    return client


@pytest.mark.parametrize(
    ("zone", "given_at", "week"),
    [
        ("America/Los_Angeles", "2026-12-27T23:30:00-08:00", "2026-W52"),
        ("UTC", "2026-12-27T23:30:00-08:00", "2026-W53"),
        ("America/Los_Angeles", "2026-12-27 23:30", "2026-W52"),
        ("UTC", "2027-01-01", "2026-W53"),
    ],
)
def test_page_chart_files_and_api_agree_on_the_week(
    reader, api, manager, settings, clock, zone, given_at, week
):
    settings.TIME_ZONE = zone
    clock.skip(days=11)
    queued(answer(WRONG, created_at=given_at))
    [line] = [line for line in report() if line["provenance_pass_rate"]]
    assert line["week"] == week
    assert line in api(manager).get("/reports/weekly").json()

    page = reader.get("/report/")
    assert f"{week} · shop" in words(page)
    assert f"<title>{week}: 100" in page.text
    [row] = csv_rows(body(reader.get("/report/download/")))
    assert (row["week"], float(row["provenance_pass_rate"])) == (week, 1)
    book = load_workbook(io.BytesIO(body(reader.get("/report/download/?format=xlsx"))))
    assert list(book.active.values)[1][:2] == ("shop", week)


def test_failure_records_alone_leave_the_pass_rates_not_measured(reader, reviewer):
    repair(queued(failure())[0], reviewer)
    [line] = report()
    assert line["partial"]
    assert line["repair_rate"]["value"] == 1
    assert [line[f"{gate}_pass_rate"] for gate in ("provenance", "support", "end_to_end")] == [
        None
    ] * 3
    assert words(reader.get("/report/")).count("Not measured") >= 3


def test_an_answer_with_no_claim_opens_no_entry_and_moves_no_rate(judge):
    queued(answer())
    [before] = report()
    assert queued(answer("I don't know.")) == []
    [after] = report()
    assert all(after[key] == before[key] for key in before if key.endswith(("_rate", "coverage")))


@pytest.mark.slow
def test_every_link_opens_and_a_rate_leads_to_what_it_counts(reader, reviewer, judge):
    entries = queued(answer(), answer(WRONG, request_id="the-wrong-one"), failure(surface="=a&b"))
    repair(entries[0], reviewer)
    accept(entries[1], reviewer)
    page = reader.get("/report/")
    assert {reader.get(address).status_code for _, address in set(links(page))} <= {200, 302}
    behind = {card["about"].key: reader.get(card["link"]) for card in page.context["cards"]}
    assert [row.request_id for row in behind["support_pass_rate"].context["page"]] == [
        "the-wrong-one"
    ]
    assert [made.outcome for made in behind["repair_rate"].context["page"]] == ["repair"]
    assert b"'=a&b" in body(reader.get("/report/download/"))


@pytest.mark.parametrize("query", ["week=2025-W53", "week=soon", "weeks=0", "weeks=x", "surface=x"])
def test_a_bad_choice_is_named(reader, query):
    queued(failure())
    assert reader.get(f"/report/?{query}").status_code == 422


@pytest.mark.slow
def test_the_warning_fires_in_the_week_that_the_judge_goes_soft(reader, reviewer, judge, clock):
    rng, words_used = random.Random(0), iter(range(10**6))

    def week(catches, repairs):
        """An answer is bad as a whole, and the judge fails a share of the bad ones."""
        records = []
        for _ in range(60):
            kind = "wrong" if rng.random() < 0.5 * catches else "right"
            tags = (f"{next(words_used):b}".translate({48: "a", 49: "b"}) for _ in range(2))
            records.append(answer(" ".join(f"The {kind} {tag} is paid [1]." for tag in tags)))
        for entry in queued(*records):
            repair(entry, reviewer, "uncite") if rng.random() < repairs else accept(entry, reviewer)
        clock.skip(weeks=1)

    judge.script = lambda pair: "no" if "wrong" in pair.claim else "yes"
    for _ in range(4):
        week(catches=1, repairs=0.7)
    week(catches=0.3, repairs=0.2)
    assert [line["warning"] for line in report()] == [None] * 4 + [WARNING]
    reader.force_login(reviewer)  # Weeks have passed.
    page = words(reader.get("/report/"))
    assert "The judge or the review may have gone soft." in page
    assert re.search(r"pass rate rose from [\d.]+% to [\d.]+% while the repair rate fell", page)

    queued(answer())
    assert "Last week" in words(reader.get("/report/"))


class TestMail:
    def subscribe(self, reader):
        return reader.post("/report/subscribe/", {"address": "manager@example.com"})

    def test_it_comes_at_once_then_every_monday_until_stopped(
        self, reader, manager, settings, clock, mailoutbox
    ):
        settings.EMAIL_HOST = "mail.example"
        queued(answer(WRONG))
        self.subscribe(reader)
        for days in (0, 1, 4, 1):
            clock.skip(days=days)
            run_jobs()
        assert [mail.subject[-8:] for mail in mailoutbox] == ["2026-W51", "2026-W52"]
        assert "shop" in mailoutbox[1].body
        assert len(mailoutbox[1].attachments) == 1
        reader.post("/report/unsubscribe/")
        clock.skip(weeks=1)
        run_jobs()
        assert len(mailoutbox) == 2

    def test_without_a_mail_server_it_says_what_to_set(self, reader):
        assert "REVIEWQUEUE_EMAIL_HOST" in self.subscribe(reader).text
