"""The three settings for reading citations: as flags, on a surface, and on trial."""

import json

import pytest
from django.urls import reverse

from citations.records import Reading
from reviewqueue.actions import erasure
from reviewqueue.models import Answer, Event, Surface
from reviewqueue.queries.erasure import copies_of
from reviewqueue.queries.evidence import record_of
from reviewqueue.queries.standing import standing_of
from tests.app.lived_in import upload
from tests.app.offline import run
from tests.making import answer, lines, make_surface, run_jobs, send

pytestmark = pytest.mark.django_db


@pytest.fixture
def command(capsys, tmp_path):
    def command(name, records, *flags):
        path = tmp_path / "answers.jsonl"
        path.write_bytes(records if isinstance(records, bytes) else lines(*records))
        return run(capsys, name, path, *flags)

    return command


def stored_reading(request_id):
    return record_of(standing_of(Answer.objects.get(request_id=request_id).pk)).reading


def test_a_field_outranks_a_flag_which_outranks_the_surface(command):
    make_surface(citation_scope="paragraph", markers_from=1, marker_form="<<see ID>>")
    record = answer(request_id="r", marker_form="~ID~")
    assert command("import", [record], "--markers-from", "0", "--marker-form", "@ID@").status == 0
    assert stored_reading("r") == Reading("paragraph", 0, "~ID~")
    assert Answer.objects.get().own_reading == Reading(marker_form="~ID~")


def test_a_mapped_column_is_the_records_own_setting(command):
    command("import", [answer(base="0")], "--column", "base=markers_from")
    assert Answer.objects.get().own_reading == Reading(markers_from=0)


def test_uploads_and_the_api_follow_the_surface(owner, api):
    make_surface(markers_from=0)
    upload(owner, answer(request_id="uploaded"))
    run_jobs()
    api(owner).post("/records", answer(request_id="posted"))
    assert stored_reading("uploaded") == stored_reading("posted") == Reading(markers_from=0)


def test_an_upload_takes_settings_from_its_preview(owner, client):
    client.force_login(owner)
    page = upload(owner, answer(request_id="r"), start=False).get_absolute_url()
    assert "with ID in place" in client.post(page, {"start": "", "marker_form": "see"}).text
    client.post(page, {"start": "", "markers_from": "0"})
    run_jobs()
    assert stored_reading("r") == Reading(markers_from=0)


def test_check_never_asks_the_database(command, django_assert_num_queries):
    with django_assert_num_queries(0):
        assert command("check_records", [answer()], "--judge", "none").status == 0


@pytest.mark.parametrize("name", ["check_records", "import", "regress"])
@pytest.mark.parametrize(
    ("flag", "value", "told"),
    [
        ("--citation-scope", "page", "sentence or paragraph"),
        ("--markers-from", "2", "0 or 1"),
        ("--marker-form", "<<see>>", "ID in place of"),
    ],
)
def test_a_bad_flag_says_what_is_wanted(command, name, flag, value, told):
    with pytest.raises(Exception, match=f"argument {flag}: must be .*{told}"):
        command(name, [answer()], flag, value)


def test_an_answer_sent_again_under_other_settings_keeps_its_reading(command):
    record = answer(request_id="r")
    send(record)
    done = command("import", [record], "--citation-scope", "paragraph")
    assert (done.out, stored_reading("r")) == ("0 added, 1 duplicate, 0 refused\n", Reading())
    assert "keep the reading" in done.err
    assert send(record | {"markers_from": 0}).duplicates == 1


@pytest.mark.parametrize("request_id", ["r", None])
def test_a_record_whose_setting_was_once_metadata_is_known_again(request_id):
    plain = answer(request_id=request_id)
    send(plain | {"metadata": {"citation_scope": "paragraph"}})  # As format version 1 stored it.
    again = plain | {"citation_scope": "paragraph"}
    assert send(again).counts == {"added": 0, "duplicates": 1, "refused": 0}
    erasure.erase(copies_of(Answer.objects.get().request_id), None)
    assert "has been erased" in send(again).refusals[0].message


@pytest.mark.parametrize("nothing", [b"", b"\n\n", b"[]", b"request_id,answer\n"])
def test_check_cannot_run_on_no_record(command, nothing):
    done = command("check_records", nothing, "--judge", "none")
    assert (done.status, done.out) == (2, "")
    assert done.err.strip()


def test_every_way_in_counts_answers_with_no_citation(command, owner, admin, api, client):
    def records():
        return [answer(), answer(), answer("The shop was founded in Ghent in 1998.")]

    told = "1 of 3 answers had no citation."
    assert told in command("check_records", records(), "--judge", "none").out
    as_json = command("check_records", records(), "--judge", "none", "--json")
    assert told in as_json.err
    assert all(json.loads(line) for line in as_json.out.splitlines())
    assert told in command("import", records()).err
    assert api(owner).post("/records", records()).json()["without_citation"] == 1
    client.force_login(admin)
    sent = upload(admin, *records())
    run_jobs()
    assert "no citation</dt><dd>1<" in client.get(sent.get_absolute_url()).text
    page = client.get(reverse("surface", args=[Surface.objects.get().pk]))
    assert "3 of the last 9 answers had no citation" in page.text


class TestTrial:
    @pytest.fixture(autouse=True)
    def _signed_in(self, admin, client):
        client.force_login(admin)
        self.address = reverse("reading-trial", args=[make_surface().pk])

    def test_a_surface_with_no_answers_can_still_be_set_and_twice_is_once(self, client):
        tried = f"{self.address}?markers_from=0"
        assert "no logged answers" in client.get(tried).text
        assert Surface.objects.get().reading == Reading()
        for said in ("Saved.", "this way already"):
            assert said in client.post(tried, {"markers_from": "0", "save": ""}, follow=True).text
        assert Surface.objects.get().reading == Reading(markers_from=0)
        assert Event.objects.filter(summary__contains="first marker number").count() == 1

    def test_settings_that_were_not_tried_are_tried_instead_of_saved(self, client):
        typed = {"citation_scope": "paragraph", "save": ""}
        page = client.post(f"{self.address}?markers_from=0", typed, follow=True)
        assert "Not saved yet" in page.text
        assert "citation_scope=paragraph" in page.redirect_chain[-1][0]
        assert Surface.objects.get().reading == Reading()

    @pytest.mark.parametrize("query", ["marker_form=see", "markers_from=7", "citation_scope=%00"])
    def test_a_bad_value_is_shown_on_its_field(self, client, query):
        page = client.get(f"{self.address}?{query}")
        assert list(page.context["form"].errors) == [query.partition("=")[0]]
        assert "Save for new answers" not in page.text

    def test_erased_answers_are_left_out_and_given_claims_are_not_read_again(self, client):
        claims = [{"claim_text": "Refunds are paid.", "citations": [{"chunk_id": "kb-2"}]}]
        send(answer(request_id="gone"), answer(claims=claims), answer(markers_from=1))
        erasure.erase(copies_of("gone"), None)
        trial = client.get(self.address, {"markers_from": "0"}).context["trial"]
        assert (trial.answers, trial.structured, trial.self_set, trial.changed) == (2, 1, 1, 0)
