import hashlib
import io
import json

import pytest
from django.core.exceptions import PermissionDenied

from citations.formats import read_records
from reviewqueue.actions import evidence, intake
from reviewqueue.actions.exports import export
from reviewqueue.models import Answer, Content, Entry, Job, Surface
from reviewqueue.queries.evidence import record_of
from reviewqueue.queries.intake import read_options
from reviewqueue.queries.standing import standing_of
from tests.making import (
    REFUNDS,
    accept,
    answer,
    at_once,
    failure,
    fresh,
    lines,
    make_surface,
    make_user,
    queued,
    repair,
    run_jobs,
    send,
)
from tests.needs import public_file

pytestmark = pytest.mark.django_db

ODD = 'a\0b \ud83d \ufdd00041 退款, "30天"\r\nnext =1+1'


def import_bytes(data, name=""):
    total = intake.Tally()
    for tally in intake.take_in(read_records(io.BytesIO(data), name, read_options()), None):
        total.include(tally)
    return total.counts


def exported(what, file_format="jsonl"):
    return b"".join(export(what, file_format, None))


def test_the_public_failures_are_132_entries_in_either_format():
    first = import_bytes(public_file("failures.jsonl").read_bytes())
    second = import_bytes(public_file("failures.csv").read_bytes())
    assert first == {"added": 132, "duplicates": 0, "refused": 0}
    assert second == {"added": 0, "duplicates": 132, "refused": 0}
    assert Entry.objects.filter(state="open").count() == 132


def test_one_bad_row_in_a_hundred_is_named_and_the_rest_are_kept():
    records = [failure() for _ in range(100)]
    records[41]["support"] = "banana"
    total = send(*records)
    assert (total.added, Entry.objects.count()) == (99, 99)
    [refusal] = total.refusals
    assert (refusal.place, refusal.field) == ("line 42", "support")


def test_a_record_that_breaks_the_checks_is_refused_alone(monkeypatch):
    check = evidence.gates.check_answer
    monkeypatch.setattr(
        evidence.gates, "check_answer", lambda one: 1 / 0 if one.model == "odd" else check(one)
    )
    total = send(answer(), answer(model="odd"), answer())
    assert (total.added, [refusal.place for refusal in total.refusals]) == (2, ["line 2"])


def test_a_repeat_within_a_file_or_in_a_later_one_is_a_duplicate():
    record = failure()
    assert send(record, record).counts == {"added": 1, "duplicates": 1, "refused": 0}
    assert send(record | {"judge": "another"}).duplicates == 1
    assert send(record | {"chunk_id": "kb-2"}, record | {"surface": "other"}).added == 2


def test_an_answer_sent_again_with_other_content_is_a_conflict():
    record = answer()
    total = send(record, record, record | {"answer": "Refunds take a year [1]."})
    assert total.counts == {"added": 1, "duplicates": 1, "refused": 1}
    assert "Conflict" in total.refusals[0].message
    assert Answer.objects.get().text == record["answer"]


@pytest.mark.django_db(transaction=True)
def test_the_same_records_sent_at_once_are_stored_once():
    records = [failure(surface=f"surface-{n % 3}") for n in range(30)]
    totals = at_once(lambda order: send(*records[::order]), [1, -1, 1, -1])
    assert sum(total.added for total in totals) == Entry.objects.count() == 30


def test_a_row_that_passed_both_gates_is_stored_without_an_entry():
    assert queued(failure(support="yes")) == []
    assert Answer.objects.count() == 1


def test_a_teams_own_reason_is_its_own_group_and_is_reported():
    assert send(failure(reason="tone_policy")).own_reasons == {"tone_policy"}
    assert Entry.objects.get().about.title == "tone_policy"


def test_a_prompt_is_stored_once_per_surface_compressed_and_hashed():
    prompt = "Use the sources. " * 1000
    send(failure(prompt=prompt), failure(prompt=prompt), failure(prompt=prompt, surface="other"))
    stored = Content.objects.filter(sha256=hashlib.sha256(prompt.encode()).hexdigest())
    assert [len(content.data) < 1000 for content in stored] == [True, True]
    assert len({one.normalised_sha256 for one in Answer.objects.all()} - {""}) == 1


def test_a_stored_answer_reads_back_as_the_record_it_came_from():
    chat = [{"role": "user", "content": [{"type": "text", "text": f"[1] {REFUNDS} {ODD}"}]}]
    citation = {"chunk_id": "1", "quote": "paid", "evidence_span": {"start": 12, "end": 16}}
    structured = answer(None, claims=[{"claim_text": ODD, "citations": [citation, {}]}])
    for record in (answer(prompt=chat, created_at="2026-01-02", team=ODD), structured):
        [read] = read_records(io.BytesIO(lines(record)))
        send(record)
        assert record_of(standing_of(Answer.objects.latest("pk").pk)) == read.answer


ODD_FIELDS = (
    *("claim", "passage", "quote", "prompt", "question", "answer", "judge", "judge_answer"),
    *("chunk_id", "source_id", "request_id", "surface", "model", "reason"),
)


def test_nul_and_lone_surrogates_are_stored_shown_and_exported(client, admin, api):
    [entry] = queued(failure(**dict.fromkeys(ODD_FIELDS, ODD)))
    for row in (json.loads(exported("queue")), api(admin).get(f"/entries/{entry.pk}").json()):
        assert {row[name] for name in ODD_FIELDS} == {ODD}
    client.force_login(admin)
    for path in ("/queue/", "/entries/", f"/entries/{entry.pk}/", f"/entries/{entry.pk}/prompt/"):
        assert "a\\u0000b \\ud83d" in client.get(path).text
    download = client.get(f"/entries/{entry.pk}/prompt.txt").getvalue()
    assert download.decode("utf-8", "surrogatepass") == ODD
    assert entry.get_absolute_url() in client.get("/entries/", {"q": "a\0b"}).text
    accept(entry, admin, note=ODD)
    assert (
        json.loads(exported("decisions"))["note"] == json.loads(exported("samples"))["claim"] == ODD
    )


def test_a_group_with_any_code_can_be_opened_from_the_queue_page(client, admin):
    [entry] = queued(failure(reason=ODD))
    client.force_login(admin)
    page = client.get("/queue/")
    query = page.context["families"][0].groups[0].wanted.query
    assert client.post(f"/review/?{query}", follow=True).context["entry"] == entry


@pytest.mark.parametrize("file_format", ["jsonl", "csv", "xlsx"])
def test_the_exported_queue_imports_again_with_the_same_text(file_format):
    claims = ['退款, "30天"\nsecond line', "=1+1", "<script>alert(1)</script>", "-5 degrees"]
    send(*(failure(claim=claim, created_at="2026-03-04T05:06:07Z", rank=2) for claim in claims))
    data = exported("queue", file_format)
    assert import_bytes(data) == {"added": 0, "duplicates": 4, "refused": 0}

    rows = map(json.loads, exported("queue").splitlines())
    before = [row | {"id": 0, "metadata": str(row["id"])} for row in rows]
    Surface.objects.update(name="moved")
    assert import_bytes(data)["added"] == 4
    rows = list(map(json.loads, exported("queue").splitlines()))[4:]
    assert [row | {"id": 0, "metadata": str(row["metadata"]["id"])} for row in rows] == before


def test_a_limited_sender_cannot_reach_or_create_other_surfaces():
    sender = make_user("owner", limited_to=["shop"])
    total = send(failure(), failure(surface="bank"), user=sender)
    assert (total.added, total.refusals[0].field) == (1, "surface")
    assert not Surface.objects.filter(name="bank").exists()


def test_a_reviewer_cannot_import(reviewer):
    with pytest.raises(PermissionDenied):
        send(failure(), user=reviewer)


def test_intake_costs_the_same_queries_for_any_number_of_records(django_assert_max_num_queries):
    make_surface()
    with django_assert_max_num_queries(45):
        send(*(failure(prompt=f"prompt {n}") for n in range(50)), *(answer() for _ in range(10)))


class TestFailureRowsAboutALoggedAnswer:
    @pytest.fixture
    def records(self):
        row = failure(request_id="r", claim="Refunds are paid within 30 days [1].", chunk_id="kb-1")
        return [row, answer(request_id="r")]

    @pytest.mark.parametrize("verdict", ["yes", "no"])
    @pytest.mark.parametrize("order", ["row first", "answer first", "one file"])
    def test_they_share_one_entry_showing_both_verdicts(
        self, records, judge, client, admin, order, verdict
    ):
        judge.script = [verdict]
        for batch in {"row first": zip(records), "answer first": zip(records[::-1])}.get(
            order, [records]
        ):
            queued(*batch)
        entry = Entry.objects.get()
        assert (entry.state, entry.reason) == (
            "open",
            {"yes": "partial_support", "no": "no_support"}[verdict],
        )
        client.force_login(admin)
        page = client.get(entry.get_absolute_url()).text
        assert "outside-judge" in page
        assert "openai:scripted" in page

    def test_a_decided_row_is_not_opened_again_by_its_answer(self, records, judge, reviewer):
        judge.script = ["no"]
        [entry] = queued(records[0])
        repair(entry, reviewer, "narrow", claim="Refunds are paid.")
        assert queued(records[1]) == []
        assert json.loads(exported("repairs"))["repaired_answer"] == "Refunds are paid [1]."

    def test_a_row_about_another_chunk_keeps_its_own_entry(self, records, judge):
        judge.script = ["no"]
        queued(records[0] | {"chunk_id": "kb-2"}, records[1])
        assert Entry.objects.filter(state="open").count() == 2


def test_a_judge_job_delivered_twice_moves_nothing(judge):
    judge.script = ["no"]
    send(answer())
    job = Job.objects.get()
    run_jobs()
    entry, asked = Entry.objects.get(), len(judge.requests)
    job.save()
    run_jobs()
    assert (Entry.objects.get(), fresh(entry).state, len(judge.requests)) == (entry, "open", asked)
    assert Answer.objects.get().verdicts.filter(gate="support").count() == 1
