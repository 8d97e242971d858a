import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from reviewqueue.actions import intake, uploads
from reviewqueue.jobs.intake import import_upload
from reviewqueue.models import Entry, Upload, UploadPart
from tests.making import failure, fresh, lines, run_jobs

pytestmark = pytest.mark.django_db


@pytest.fixture
def upload(client, owner):
    client.force_login(owner)

    def send(data, name="failures.jsonl"):
        client.post("/import/", {"file": SimpleUploadedFile(name, data)})
        return Upload.objects.latest("pk")

    return send


def start(client, upload, **form):
    return client.post(upload.get_absolute_url(), {"start": "", **form}, follow=True)


def test_a_file_is_previewed_then_imported_by_a_job_with_progress(client, upload):
    sent = upload(lines(failure(claim="It is red."), failure(support="banana"), failure()))
    assert "It is red." in client.get(sent.get_absolute_url()).text
    assert "<progress" in start(client, sent).text
    assert not Entry.objects.exists()
    run_jobs()
    page = client.get(sent.get_absolute_url()).text
    assert all(words in page for words in ("The import is done", "line 2", "banana"))
    assert (Entry.objects.count(), UploadPart.objects.count()) == (2, 0)


def test_refused_records_can_be_downloaded_mended_and_sent_again(client, upload):
    sent = upload(lines(failure(), failure(support="banana")))
    start(client, sent)
    run_jobs()
    refused = json.loads(client.get(f"/import/{sent.pk}/refused/").getvalue())
    start(client, upload(lines(refused | {"support": "no"})))
    run_jobs()
    assert Entry.objects.count() == 2


def test_unknown_columns_are_named_and_can_be_mapped(client, upload):
    sent = upload(b"Aussage;Beleg;Urteil\nIt is red.;It is blue.;no\n", "liste.csv")
    assert "Aussage" in start(client, sent).context["preview"].problem
    assert fresh(sent).state == "preview"
    start(
        client,
        sent,
        surface="bank",
        **{"column-0": "claim", "column-1": "passage", "column-2": "support"},
    )
    run_jobs()
    entry = Entry.objects.get()
    assert (entry.excerpt, entry.reason, entry.surface.name) == ("It is red.", "no_support", "bank")


def test_an_ambiguous_date_is_asked_about(client, upload):
    sent = upload(b"claim,support,created_at\nIt is red.,no,03/04/2026\n", "list.csv")
    assert "no date is guessed" in start(client, sent).text
    start(client, sent, order="day")
    run_jobs()
    assert Entry.objects.get().given_at.month == 4


def test_an_interrupted_import_goes_on_without_recounting(client, upload, monkeypatch):
    monkeypatch.setattr(intake, "BATCH_RECORDS", dict.fromkeys(intake.BATCH_RECORDS, 4))
    monkeypatch.setattr(uploads, "PART_BYTES", 500)
    sent = upload(lines(*(failure(claim=None if n % 5 == 0 else "It is red.") for n in range(15))))
    start(client, sent)
    store, calls = intake.store, iter(range(2))
    with monkeypatch.context() as dying, pytest.raises(ZeroDivisionError):
        dying.setattr(
            intake, "store", lambda *given: 1 / 0 if next(calls, None) is None else store(*given)
        )
        import_upload(sent.pk)
    assert fresh(sent).records_read == 8
    run_jobs()
    done = fresh(sent)
    assert (done.added, done.duplicates, done.refusals.count(), done.state) == (12, 0, 3, "done")


def test_an_upload_is_its_senders_alone(client, upload, admin):
    sent = upload(lines(failure()))
    client.force_login(admin)
    assert client.get(sent.get_absolute_url()).status_code == 404
