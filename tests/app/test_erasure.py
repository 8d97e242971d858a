import json
from datetime import timedelta
from importlib import import_module
from pathlib import Path

import pytest
from django.apps import apps
from django.core.exceptions import PermissionDenied
from django.db import connection
from django.utils import timezone

from citations.formats import CONTENT_TYPES
from reviewqueue.actions import decisions, erasure, jobs, reports, retention, surfaces, undo
from reviewqueue.actions.exports import export
from reviewqueue.choices import Choice
from reviewqueue.errors import ConflictError, RefusedError
from reviewqueue.exports import EXPORTS
from reviewqueue.jobs.runner import run_next
from reviewqueue.management.backups import rows
from reviewqueue.models import Answer, Content, Entry, Event, Job, Outcome, Sample, Upload
from reviewqueue.queries import comparisons
from reviewqueue.queries.erasure import copies_of
from reviewqueue.queries.evidence import whole_text
from reviewqueue.queries.rechecks import recheck
from tests.app.lived_in import columns_holding, failed, live_through, logged, upload, webhook
from tests.app.offline import run
from tests.judges.audit_replies import finding, report
from tests.making import (
    REFUNDS,
    accept,
    answer,
    at_once,
    escalate,
    failure,
    fresh,
    make_surface,
    queued,
    repair,
    run_jobs,
    send,
)

pytestmark = pytest.mark.django_db

WORD, KEPT = "zanzibar", "kilimanjaro"
PLANTED_IN = {
    *("answer.text", "answer.question", "answer.metadata", "answer.prompt_url", "content.data"),
    *("chunk.title", "chunk.url", "chunk.locator", "chunk.document_version", "claim.text"),
    *("citation.quote", "citation.written", "entry.excerpt", "verdict.detail", "verdict.facts"),
    *("decision.note", "decision.new_claim", "decision.new_source", "sample.claim"),
    *("refusedrecord.line", "refusedrecord.message", "uploadpart.data", "job.arguments"),
}


def erase(request_id="gone"):
    erasure.erase(copies_of(request_id), None)


def ago(days):
    return (timezone.now() - timedelta(days=days)).isoformat()


@pytest.fixture
def entries(admin, judge, settings):
    with webhook(admin, settings):
        yield live_through("gone", "shop", WORD, admin, judge)


def test_the_text_goes_from_every_column_and_its_neighbour_keeps_all(entries, admin, judge):
    live_through("kept", "shop", KEPT, admin, judge)
    entry = next(entry for entry in entries if entry.is_open and entry.reason == "partial_support")
    narrowed = Choice(Outcome.REPAIR, repair="narrow", claim=f"Less {WORD}.")
    decisions.ask_judge(entry, admin, recheck(entry, narrowed))
    assert columns_holding(WORD) >= PLANTED_IN
    assert "delivery.payload" in columns_holding('"gone"')
    kept = columns_holding(KEPT)
    texts = {content.text for content in Content.objects.all() if KEPT in content.text}

    erase()
    run_jobs()

    assert columns_holding(WORD) == set()
    assert columns_holding('"gone"') == set()
    assert columns_holding(KEPT) == kept
    assert texts <= {content.text for content in Content.objects.all()}


@pytest.mark.slow
def test_every_count_and_rate_stays_but_the_backlog(clock, entries, admin, api):
    def figures():
        paths = ("/reports/weekly", "/causes")
        reference = comparisons.Reference(entries[0].surface_id)
        compared = comparisons.compare(reference, comparisons.versions_tried(reference))
        assert compared.shared
        replies = [api(admin).get(path) for path in paths]
        replies.append(api(admin).get("/calibration", surface="shop"))
        assert {reply.status_code for reply in replies} == {200}
        weeks, *others = (reply.json() for reply in replies)
        return (
            [{k: v for k, v in week.items() if not k.startswith("backlog")} for week in weeks],
            others,
            (compared.samples, compared.cards),
            list(
                Entry.objects.order_by("pk").values_list("decision", "reason", "suspect", "cause")
            ),
            Sample.objects.count(),
        )

    before = figures()
    erase()
    assert figures() == before
    list(reports.rebuild())
    assert figures() == before


@pytest.mark.slow
def test_pages_and_exports_say_that_it_is_erased(entries, admin, api, client):
    erase()
    assert columns_holding(" 918273", '"918273"') == set()  # The number that a gate missed.
    client.force_login(admin)
    for entry in entries:
        assert "was erased" in client.get(f"/entries/{entry.pk}/").text
        for part in ("prompt", "chunks"):
            assert client.get(f"/entries/{entry.pk}/{part}/").status_code == 200
        assert client.get(f"/entries/{entry.pk}/prompt.txt").status_code == 404
        assert api(admin).get(f"/entries/{entry.pk}").json()["claim"] == "[erased]"
    cause = next(entry.cause for entry in entries if entry.cause)
    pages = [
        "/entries/?status=erased",
        "/decisions/",
        "/calibration/samples/",
        cause.get_absolute_url(),
    ]
    for page in [*pages, *(sample.get_absolute_url() for sample in Sample.objects.all())]:
        assert "[erased]" in client.get(page).text, page
    assert api(admin).get("/answers/gone").status_code == 410
    for what in EXPORTS:
        files = {kind: b"".join(export(what, kind, admin)) for kind in CONTENT_TYPES}
        lines = files["jsonl"].splitlines()
        assert all(b"[erased]" in line for line in lines)
        assert bool(lines) == (what not in ("queue", "regressions"))


def test_open_entries_leave_the_queue_and_an_undo_does_not_bring_one_back(admin, api):
    parts = ("wall", "path", "roof")
    held, decided, _ = queued(*(failed(WORD, part, request_id="gone") for part in parts))
    decision = accept(decided, admin)
    assert api(admin).post("/queue/next").json()["id"] == held.pk
    erase()
    with pytest.raises(ConflictError, match="erased"):
        accept(held, admin)
    undo.undo(decision, admin)
    assert api(admin).post("/queue/next").status_code == 204
    assert api(admin).get("/queue").json()["open"] == 0
    assert len(api(admin).get("/entries", status="erased").json()["items"]) == 3


def test_an_escalated_entry_can_be_repaired_but_takes_no_new_text_and_gives_no_sample(admin):
    [entry] = queued(failed(WORD, "wall", request_id="gone"))
    escalate(entry, admin)
    erase()
    samples = Sample.objects.count()
    with pytest.raises(RefusedError, match="erased"):
        repair(entry, admin, "narrow", claim=f"{WORD} again.")
    repair(entry, admin, "drop", note=WORD)
    assert Sample.objects.count() == samples
    erase()
    assert columns_holding(WORD) == set()


def test_shared_text_and_judgements_go_with_the_last_answer_that_has_them(judge):
    judge.script = ["no"]
    gone, kept = queued(answer(request_id="gone"), answer(request_id="kept"))
    erase("gone")
    assert [whole_text(gone, name) for name in ("prompt", "passage", "sent")] == [None] * 3
    assert all(REFUNDS in whole_text(kept, name).text for name in ("prompt", "passage", "sent"))
    erase("kept")
    assert columns_holding("refunds") == set()

    [again] = queued(answer(request_id="new"))
    assert all(REFUNDS in whole_text(again, name).text for name in ("passage", "sent"))


def test_sending_it_again_is_refused_by_name_and_stores_nothing(owner):
    record = logged(WORD, request_id="gone")
    send(record)
    erase()
    again = [record, failed(WORD, "new claim", request_id="gone")]
    total = send(*again)
    assert total.counts == {"added": 0, "duplicates": 0, "refused": 2}
    assert "has been erased" in total.refusals[0].message
    sent = upload(owner, *again)
    run_jobs()
    assert fresh(sent).refused == 2
    assert columns_holding(WORD) == set()


def test_owed_jobs_end_without_asking_the_judge(judge):
    make_surface(audit_answers=True)
    send(logged(WORD, request_id="gone"))
    erase()
    run_jobs()
    assert (judge.requests, Job.objects.count()) == ([], 0)


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("call", [1, 2, 3], ids=["support", "audit", "suspect"])
def test_a_reply_that_arrives_after_the_erasure_is_not_kept(judge, call):
    def script(pair):
        if len(judge.requests) == call:
            erase()
            connection.close()
        return f"<think>{WORD}</think>no" if pair else report(finding(reason=WORD))

    make_surface(audit_answers=True)
    judge.script = script
    queued(answer(f"It is {WORD} [1].", [f"{WORD} one.", f"{WORD} two."], request_id="gone"))
    assert Answer.objects.get().erased_at
    assert columns_holding(WORD) == set()


@pytest.mark.django_db(transaction=True)
@pytest.mark.skipif(connection.vendor != "sqlite", reason="It reads SQLite's files.")
def test_the_text_leaves_the_database_files():
    def files():
        name = connection.settings_dict["NAME"]
        return Path(name).read_bytes() + Path(f"{name}-wal").read_bytes()

    send(logged("timbuktu", request_id="gone"))
    assert b"timbuktu" in files()
    erase()
    assert b"timbuktu" not in files()


@pytest.mark.django_db(transaction=True)
@pytest.mark.skipif(connection.vendor != "sqlite", reason="Only SQLite has this log.")
def test_during_a_backup_it_does_not_wait_and_a_job_empties_the_log_afterwards():
    def erase_aside(_):
        erase()
        return connection.cursor().execute("PRAGMA busy_timeout").fetchone()[0]

    log = Path(f"{connection.settings_dict['NAME']}-wal")
    send(logged("timbuktu", request_id="gone"))
    with rows.snapshot():
        assert Answer.objects.count() == 1
        assert at_once(erase_aside, [None]) == [60_000]
    assert b"timbuktu" in log.read_bytes()
    run_jobs()
    assert b"timbuktu" not in log.read_bytes()
    assert not Job.objects.exists()


def test_it_waits_for_an_import_that_holds_the_request(owner):
    send(failed(WORD, "wall", request_id="gone"))
    upload(owner, failed(WORD, "path", request_id="gone"))
    with pytest.raises(ConflictError, match="being imported"):
        erase()
    assert not Answer.objects.get().erased_at
    run_jobs()
    erase()
    assert columns_holding(WORD) == set()


def test_only_an_admin_may_erase(owner):
    send(failure(request_id="gone"))
    with pytest.raises(PermissionDenied):
        erasure.erase(copies_of("gone"), owner)


def test_the_command_names_what_it_cannot_erase_and_goes_on(capsys):
    send(*(failure(request_id="both", surface=name) for name in ("shop", "bank")))
    send(failure(request_id="one"))
    assert run(capsys, "erase", "one", "--dry-run").out == "Would erase one: 1 record\n"
    assert run(capsys, "erase", "one", "--surface", "typo").status == 2
    assert not Answer.objects.exclude(erased_at=None).exists()

    done = run(capsys, "erase", "missing", "both", "one")
    assert (done.status, done.out) == (1, "Erased one: 1 record\n")
    assert "'missing'" in done.err and "--surface" in done.err
    done = run(capsys, "erase", "both", "--surface", "bank", "--json")
    assert (done.status, json.loads(done.out)["records"]) == (0, 1)
    assert Answer.objects.get(erased_at=None).surface.name == "shop"


def test_the_page_shows_what_would_go_and_erases_only_when_confirmed(client, admin):
    odd = "<b>\0\ud83d"
    send(failed(WORD, "wall", request_id="gone"), failure(request_id=odd))
    client.force_login(admin)
    assert "Nothing is stored" in client.get("/settings/erase/?request_id=other").text
    assert f"The {WORD} wall." in client.get("/settings/erase/?request_id=gone").text
    assert columns_holding(WORD)
    page = client.post("/settings/erase/", {"request_id": "gone"}, follow=True)
    assert "Erased gone: 1 record" in page.text
    assert columns_holding(WORD) == set()
    event = Event.objects.get(topic="erasure")
    assert (event.actor, event.surface.name) == (admin, "shop")
    erase(odd)
    assert not Answer.objects.filter(erased_at=None).exists()


def test_retention_erases_its_own_surfaces_old_requests_round_by_round(admin, monkeypatch):
    monkeypatch.setattr(retention, "REQUESTS_A_ROUND", 2)
    send(*(failed(WORD, "wall", created_at=ago(32)) for _ in range(3)))
    send(failure(request_id="new", created_at=ago(29)))
    send(failure(request_id="elsewhere", surface="bank", created_at=ago(400)))
    surfaces.set_policy("shop", admin, {"retention_days": 30})
    run_jobs()
    assert columns_holding(WORD) == set()
    assert {a.request_id for a in Answer.objects.filter(erased_at=None)} == {"new", "elsewhere"}
    assert Entry.objects.filter(state="open").count() == 2
    assert Event.objects.filter(topic="erasure").count() == 2


def test_retention_comes_round_again_until_it_is_turned_off(admin):
    for days in (60, 30):
        surfaces.set_policy("shop", admin, {"retention_days": days})
    run_jobs()
    assert Job.objects.get().due_at > timezone.now()
    assert not Event.objects.filter(topic="erasure").exists()

    send(failed(WORD, "wall", created_at=ago(-400)))  # A wrong date must not keep it longer.
    upload(admin, failed(WORD, "row", support="banana"))
    upload(admin, failed(WORD, "file"), start=False)
    run_jobs()
    Answer.objects.update(received_at=ago(32))
    Upload.objects.update(created_at=ago(32))
    jobs.release(Job.objects.all())
    assert run_next(Job.Lane.INTAKE)
    assert columns_holding(WORD) == set()

    surfaces.set_policy("shop", admin, {"retention_days": None})
    assert not Job.objects.exists()


def test_an_upgrade_closes_the_entries_that_an_erasure_had_left_open():
    gone, kept = queued(failure(request_id="gone"), failure())
    Answer.objects.filter(request_id="gone").update(erased_at=ago(3))
    import_module("reviewqueue.migrations.0005_erased_entries").close_erased(apps, None)
    assert (fresh(gone).state, fresh(kept).state) == ("erased", "open")
    assert fresh(gone).closed_at == fresh(gone).answer.erased_at
