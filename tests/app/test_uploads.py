import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from reviewqueue.actions import intake, uploads
from reviewqueue.jobs.intake import import_upload
from reviewqueue.management.backups import archive
from reviewqueue.models import Answer, Entry, Upload, UploadPart
from tests.app.offline import run
from tests.citations.formats.binary import BODIES
from tests.making import answer, failure, fresh, lines, make_surface, run_jobs, send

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


GERMAN = "Aussage;Urteil;Tag;source\nIt is red.;no;03/04/2026;web\nIt is big.;{};05/04/2026;web\n"
MAPPING = {"column-0": "claim", "column-1": "support", "column-2": "created_at", "column-3": "-"}


def as_shown(client, upload):
    """What the preview's form would post, untouched."""
    form = client.get(upload.get_absolute_url()).context["form"]
    return {field.name: field.value() or "" for field in form}


def test_the_order_of_dates_is_asked_once_their_column_is_mapped(client, upload):
    sent = upload(GERMAN.format("no").encode(), "liste.csv")
    asked = start(client, sent, **MAPPING).text
    assert "03/04/2026 could be read either way" in asked and 'name="order"' in asked
    assert fresh(sent).state == "preview"
    start(client, sent, **as_shown(client, sent) | {"order": "day"})
    run_jobs()
    assert [entry.given_at.month for entry in Entry.objects.all()] == [4, 4]


@pytest.fixture
def half_refused(client, upload):
    sent = upload(GERMAN.format("banana").encode(), "liste.csv")
    start(client, sent, surface="bank", order="day", **MAPPING)
    run_jobs()
    return sent


def test_a_corrected_file_is_offered_the_same_choices(client, upload, half_refused):
    corrected = upload(GERMAN.format("no").encode(), "liste (2).csv")
    assert "corrected copy of liste.csv" in client.get(corrected.get_absolute_url()).text
    start(client, corrected, **as_shown(client, corrected))
    run_jobs()
    assert (fresh(corrected).added, fresh(corrected).duplicates) == (1, 1)
    assert as_shown(client, upload(GERMAN.encode(), "another shop.csv"))["surface"] == ""


def test_refused_rows_are_downloaded_with_the_choices_written_in(client, upload, half_refused):
    refused = client.get(f"/import/{half_refused.pk}/refused/").getvalue()
    assert send(json.loads(refused.replace(b'"banana"', b'"no"'))).added == 1
    whole = upload(GERMAN.format("no").encode(), "liste.csv")
    start(client, whole, surface="bank", order="day", **MAPPING)
    run_jobs()
    assert fresh(whole).duplicates == 2


def test_the_command_writes_its_flags_into_refused_records_even_broken_ones(capsys, tmp_path):
    given, refused = tmp_path / "given.jsonl", tmp_path / "refused.jsonl"
    given.write_text('{"Satz": "A.", "support": "banana"}\n{"claim": "B.", "support": banana}\n')
    run(
        capsys, "import", given, "--surface", "bank", "--column", "Satz=claim", "--refused", refused
    )
    given.write_text(refused.read_text().replace('"banana"', '"no"').replace("banana", "false"))
    assert run(capsys, "import", given).status == 0
    assert [entry.surface.name for entry in Entry.objects.all()] == ["bank", "bank"]


@pytest.mark.parametrize(
    ("supports", "said"),
    [
        (["banana"], "Nothing was added: every record was refused"),
        (["no"], "Nothing was added: every record is stored already"),
        (["no", "no", "banana"], "but 1 record was refused"),
    ],
)
def test_only_a_whole_import_that_added_something_is_green(client, upload, supports, said):
    send(failure(request_id="0"))
    sent = upload(lines(*(failure(request_id=n, support=s) for n, s in enumerate(supports))))
    start(client, sent)
    run_jobs()
    page = client.get(sent.get_absolute_url()).text
    assert said in page and "notice good" not in page


def test_a_file_with_only_a_header_is_no_success(client, upload, api, owner, capsys, tmp_path):
    sent = upload(b"claim,support\n", "list.csv")
    assert "no records, only a header" in start(client, sent).text
    assert fresh(sent).state == "preview"
    (tmp_path / "list.csv").write_text("claim,support\n")
    done = run(capsys, "import", tmp_path / "list.csv")
    assert (done.status, "has no records" in done.err) == (2, True)
    reply = api(owner).post("/records", b"claim,support\n", "text/csv")
    assert (reply.status_code, reply.json()["detail"]) == (200, "The body has no records.")


def test_every_way_in_says_that_a_surface_in_shadow_mode_queues_nothing(
    client, upload, api, owner, capsys, tmp_path
):
    make_surface(mode="shadow")
    sent = upload(lines(answer()))
    start(client, sent)
    import_upload(sent.pk)
    (tmp_path / "log").write_bytes(lines(answer()))
    for said in (
        client.get(sent.get_absolute_url()).text,
        run(capsys, "import", tmp_path / "log").err,
    ):
        assert "shop is in shadow mode" in said and "waiting" in said
    assert api(owner).post("/records", failure()).json()["in_shadow_mode"] == ["shop"]


@pytest.mark.parametrize(("name", "is_absent"), [("", True), ("openai:some-model", False)])
def test_an_import_promises_judging_only_where_there_is_a_judge(
    client, upload, capsys, tmp_path, name, is_absent
):
    make_surface(judge=name)
    sent = upload(lines(answer()))
    start(client, sent)
    import_upload(sent.pk)
    (tmp_path / "log").write_bytes(lines(answer()))
    page, said = client.get(sent.get_absolute_url()).text, run(capsys, "import", tmp_path / "log")
    assert ("REVIEWQUEUE_JUDGE" in page, "REVIEWQUEUE_JUDGE" in said.err) == (is_absent, is_absent)
    assert ("will judge them" in said.err) != is_absent


def test_every_way_in_refuses_binary_and_knows_a_backup(
    client, upload, api, owner, capsys, tmp_path
):
    with (tmp_path / "today.backup").open("wb") as file:
        archive.write(file, [], [])
    backup = (tmp_path / "today.backup").read_bytes()
    for data, said in ((BODIES["a trace that quotes a table"], "binary"), (backup, "restore")):
        reply = api(owner).post("/records", data, "application/x-protobuf")
        assert (reply.status_code, said in reply.json()["detail"]) == (400, True)
        assert said in start(client, upload(data)).context["preview"].problem
        (tmp_path / "file").write_bytes(data)
        done = run(capsys, "import", tmp_path / "file")
        assert (done.status, said in done.err) == (2, True)
    assert not Answer.objects.exists()


def test_the_encoding_can_be_named_in_the_preview_and_on_the_command_line(
    client, upload, capsys, tmp_path
):
    data = "claim,reason\nGrößer – später,no_support\n".encode("mac-roman")
    sent = upload(data, "mac.csv")
    looked = client.post(sent.get_absolute_url(), {"encoding": "mac-roman", "look": ""})
    assert "Größer – später" in looked.text
    start(client, sent, encoding="mac-roman")
    run_jobs()
    assert Entry.objects.get().excerpt == "Größer – später"
    (tmp_path / "mac.csv").write_bytes(data)
    run(capsys, "import", str(tmp_path / "mac.csv"), "--encoding", "mac-roman")
    assert Entry.objects.count() == 1
