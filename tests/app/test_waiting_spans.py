"""Spans are evidence from the moment that they are acknowledged."""

import io

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from reviewqueue.actions import erasure, retention
from reviewqueue.models import Answer, Entry, Trace, TracePart, Upload
from reviewqueue.queries.erasure import copies_of
from tests.app.exporting import Exporter
from tests.app.lived_in import columns_holding
from tests.app.offline import run
from tests.making import answer, lines, make_surface, make_user, run_jobs
from tests.tracing import FARES, SUMMER, OpenInference, as_protobuf, prompt_with, rag

pytestmark = pytest.mark.django_db


@pytest.fixture
def app(admin, clock):
    return Exporter(admin, clock)


@pytest.mark.parametrize("seconds", [0, 21])
def test_erasure_takes_a_trace_before_or_after_it_is_read_and_it_stays_erased(app, admin, seconds):
    trace, other = rag("Zanzibar is 25 minutes away [1].", root={"user.id": "zanzibar"}), rag()
    app.send(trace.request())
    app.send(other.request())
    app.wait(seconds)
    assert columns_holding("zanzibar")
    erasure.erase(copies_of(trace.id), admin)
    app.send(trace.request())
    app.wait()
    assert columns_holding("zanzibar") == set()
    assert Entry.objects.get(state="open").request_id == other.id


def test_erasure_takes_the_answers_of_earlier_agents_too(app, admin):
    trace = rag()
    agent = trace.add({"openinference.span.kind": "AGENT"}, name="fares")
    trace.add(OpenInference.call(prompt_with([FARES]), "Zanzibar costs 12 euros [1]."), agent)
    app.send(trace.request())
    app.wait()
    assert Answer.objects.count() == 2
    erasure.erase(copies_of(trace.id), admin)
    assert columns_holding("zanzibar", SUMMER.lower()) == set()


def test_retention_takes_only_its_own_surfaces_spans(app):
    for service in ("harbour", "bank"):
        trace = rag(service=service)
        app.send(trace.request(trace.spans[:2]))
    app.wait(49 * 3600)
    retention.erase_expired(make_surface("harbour", retention_days=1))
    assert TracePart.objects.get().trace.surface_name == "bank"


def test_a_limited_user_sees_only_their_surfaces_traces(app, client):
    client.force_login(make_user("owner", limited_to=["kiosk"]))
    for service in ("harbour", "kiosk"):
        app.send(rag(service=service).request())
    for seconds in (0, 21):
        app.wait(seconds)
        page = client.get("/connect/")
        assert page.context["arrivals"].total == 1
        assert "harbour" not in page.text


class TestFiles:
    @pytest.fixture
    def files(self, tmp_path):
        trace, silent = rag(), rag()
        requests = [trace.request([span]) for span in trace.spans]
        bodies = [as_protobuf(requests[0]), lines(*requests[1:], silent.request([silent.root]))]
        for index, body in enumerate(bodies):
            (tmp_path / f"part-{index}").write_bytes(body)
        return sorted(tmp_path.iterdir())

    def test_check_joins_them(self, capsys, files):
        done = run(capsys, "check_records", *files, "--judge", "none")
        assert done.status == 1
        assert "number_mismatch" in done.out
        assert "Traces with no answer: 1. No model call" in done.err

    def test_import_joins_them_and_knows_them_again(self, capsys, files):
        assert run(capsys, "import", *files).out.startswith("1 added")
        assert run(capsys, "import", *reversed(files)).out.startswith("0 added, 1 duplicate")
        assert not Trace.objects.exists()

    def test_the_import_page_joins_them(self, client, admin, files):
        client.force_login(admin)
        chosen = [SimpleUploadedFile(it.name, it.read_bytes()) for it in files]
        assert "25 minutes" in client.post("/import/", {"file": chosen}, follow=True).text
        address = Upload.objects.get().get_absolute_url()
        client.post(address, {"start": ""})
        run_jobs()
        assert Entry.objects.get().reason == "number_mismatch"
        assert "Traces with no answer: 1" in client.get(address).text

    def test_records_cannot_be_uploaded_among_them(self, client, admin, files):
        client.force_login(admin)
        chosen = [io.BytesIO(files[0].read_bytes()), SimpleUploadedFile("own", lines(answer()))]
        assert "Upload it alone" in client.post("/import/", {"file": chosen}).text
        assert not Upload.objects.exists()

    def test_a_trace_that_came_over_http_is_a_duplicate_in_a_file(self, app, capsys, tmp_path):
        request = rag().request()
        app.send(request)
        app.wait()
        (tmp_path / "spans").write_bytes(lines(request))
        assert run(capsys, "import", tmp_path / "spans").out.startswith("0 added, 1 duplicate")
