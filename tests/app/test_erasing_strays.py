"""Erasure and retention reach refused records and waiting files, and only the right ones."""

import gzip
import json
import re
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from citations.formats import write_rows
from reviewqueue.actions import erasure, surfaces, uploads
from reviewqueue.errors import ConflictError
from reviewqueue.models import Answer, Entry, RefusedRecord, Upload
from reviewqueue.queries.erasure import copies_of
from tests.app.confirming import confirm, counts_on
from tests.app.lived_in import columns_holding, failed, upload
from tests.app.offline import run
from tests.making import failure, fresh, lines, make_surface, run_jobs, send

pytestmark = pytest.mark.django_db

WORD = "zanzibar"
LONG_AGO = timezone.now() - timedelta(days=100)


def waiting(user, data, name="list.csv"):
    return uploads.receive(SimpleUploadedFile(name, data), user)


def imported(sent, **options):
    uploads.start(sent, sent.user, options)
    run_jobs()
    return fresh(sent)


def kept_refusals():
    lines = RefusedRecord.objects.exclude(line=b"").values_list("line", flat=True)
    return [json.loads(bytes(line)) for line in lines.order_by("pk")]


def test_an_id_is_not_found_in_other_fields_or_on_other_surfaces(owner, capsys):
    others = [failure(claim="It takes 1 day.", rank=1), failure(request_id="1", surface="bank")]
    upload(owner, *(record | {"support": "banana"} for record in others))
    sent = upload(owner, *others, start=False)
    waiting(owner, b"%PDF-1.7", "report.pdf")
    send(failure(request_id="1"))
    run_jobs()
    assert run(capsys, "erase", "no-such-id").status == 1
    assert "several surfaces: shop, bank" in run(capsys, "erase", "1").err
    assert run(capsys, "erase", "1", "--surface", "shop").out == "Erased 1: 1 record\n"
    assert (len(kept_refusals()), Upload.objects.count(), fresh(sent).size) == (2, 3, sent.size)


def test_a_refused_record_is_known_by_the_column_that_was_mapped_to_the_id(owner):
    sent = waiting(owner, b"Nr,claim,support\n7,It is red.,banana\n8,It has 7 legs.,banana\n")
    imported(sent, columns={"Nr": "request_id"})
    erasure.erase(copies_of("7"), None)
    assert [record["Nr"] for record in kept_refusals()] == ["8"]


@pytest.mark.parametrize("file_format", ["jsonl", "csv", "xlsx"])
def test_a_waiting_file_loses_the_one_row_and_imports_the_rest(owner, file_format):
    records = [failure(claim='=It is "red",\nor so.'), failed(WORD, "row", request_id="gone")]
    records.append(failure(support="banana"))
    data = b"".join(write_rows(records, list(records[0]), file_format))
    sent = waiting(owner, gzip.compress(data), f"list.{file_format}.gz")
    copies = copies_of("gone")
    assert str(copies) == "1 waiting row"
    erasure.erase(copies, None)
    done = imported(sent)
    assert (done.added, done.refused, columns_holding(WORD)) == (1, 1, set())
    assert send(records[0]).duplicates == 1


def test_a_broken_row_is_still_refused_after_its_file_lost_another(owner):
    sent = waiting(owner, b"request_id,claim,support\ngone,A.,no\nb,B.,no,too many\nc,C.,no\n")
    erasure.erase(copies_of("gone"), None)
    done = imported(sent)
    assert (done.added, done.refused) == (1, 1)


def test_two_erasures_in_one_file_do_not_bring_back_each_others_rows(owner):
    upload(owner, *(failure(request_id=name) for name in "abc"), start=False)
    first, second = copies_of("a"), copies_of("b")
    erasure.erase(first, None)
    with pytest.raises(ConflictError, match="changed"):
        erasure.erase(second, None)
    assert [bool(copies_of(name)) for name in "abc"] == [False, True, True]


@pytest.fixture
def doubtful(owner):
    """A broken line, a table that needs mapping, and a file that cannot be read."""
    imported(waiting(owner, lines(failure()) + b'{"request_id": "r-7", "cl\n{"other\n', "a.jsonl"))
    waiting(owner, b"%PDF-1.7", "report.pdf")
    return waiting(owner, b"Nr;Aussage;Urteil\nr-7;It is red.;no\nr-77;It is blue.;no\n")


def test_what_has_no_readable_id_is_listed_and_goes_only_when_ticked(doubtful, client, admin):
    client.force_login(admin)
    page = client.get("/settings/erase/?request_id=r-7").text
    broken, _, row = re.findall(r'name="also" value="(\w+)"', page)
    assert "nothing was ticked" in client.post("/settings/erase/", {"request_id": "r-7"}).text
    ticked = {"request_id": "r-7", "also": [broken, row]}
    done = client.post("/settings/erase/", ticked, follow=True)
    assert "Erased r-7: 1 refused record, 1 waiting row" in done.text
    assert "Nothing was erased" in client.post("/settings/erase/", ticked).text
    assert (len(kept_refusals()), Upload.objects.count()) == (1, 3)
    imported(doubtful, columns={"Nr": "request_id", "Aussage": "claim", "Urteil": "support"})
    assert Answer.objects.latest("pk").request_id == "r-77"
    assert not copies_of("r-7")


def test_the_command_lists_them_too_and_takes_a_key(doubtful, capsys):
    listed = run(capsys, "erase", "r-7")
    _, pdf, _ = re.findall(r"--also\s+(\w+)", listed.err)
    assert (listed.status, Upload.objects.count()) == (1, 3)
    assert run(capsys, "erase", "r-7", "--also", pdf).out == "Erased r-7: 1 file\n"
    assert not Upload.objects.filter(name="report.pdf").exists()


def test_the_page_does_not_erase_more_than_it_showed(client, admin):
    send(*(failure(request_id="gone", surface=name) for name in ("shop", "bank")))
    client.force_login(admin)
    page = client.post("/settings/erase/", {"request_id": "gone", "found": "1 record"})
    assert "has changed" in page.text
    assert Answer.objects.filter(erased_at=None).count() == 2


def test_retention_keeps_to_its_surface(admin):
    make_surface("bank")
    both = [failed(WORD, "row"), failure(surface="bank")]
    upload(admin, *(record | {"support": "banana"} for record in both))
    sent = upload(admin, *both, start=False)
    unplaced = upload(admin, failure(surface=None), start=False)
    run_jobs()
    Upload.objects.update(created_at=LONG_AGO)

    surfaces.set_policy("shop", admin, {"retention_days": 30})
    run_jobs()
    assert columns_holding(WORD) == set()
    assert [record["surface"] for record in kept_refusals()] == ["bank"]
    assert (fresh(sent).size, fresh(unplaced).size) < (sent.size, unplaced.size)

    surfaces.set_policy("bank", admin, {"retention_days": 60})
    run_jobs()
    assert (kept_refusals(), Upload.objects.filter(state="preview").count()) == ([], 0)


def test_saving_a_retention_asks_first_with_what_would_go(client, admin):
    old = {"created_at": LONG_AGO.isoformat()}
    send(*(failure(request_id="a", chunk_id=n, **old) for n in (1, 2)), failure())
    send(failure(surface="bank", **old))
    shop = make_surface()
    client.force_login(admin)
    policy = {"mode": "review", "judged_share": 100, "retention_days": 30}
    asked = client.post(f"/settings/surfaces/{shop.pk}/", policy)
    assert counts_on(asked) == {"Requests": 1, "Their open entries": 2}

    send(failure(**old))
    again = confirm(client, asked)
    assert (counts_on(again)["Requests"], fresh(shop).retention_days) == (2, None)

    assert "erases all its evidence once that is 30 days old" in confirm(client, again).text
    run_jobs()
    assert Entry.objects.filter(state="erased").count() == 3
