"""The OTLP routes, and what becomes of the spans that they acknowledge."""

import base64
import gzip
import json
import random
import zlib
from dataclasses import replace

import pytest
from django.db import OperationalError
from django.test import Client
from google.rpc.status_pb2 import Status

from reviewqueue.actions import spans, surfaces
from reviewqueue.models import Answer, Entry, Surface, Trace, TracePart
from tests import tracing
from tests.app.exporting import Exporter
from tests.making import at_once, make_user, run_jobs
from tests.needs import public_file
from tests.tracing import PROTOBUF, WRONG, as_protobuf, rag, together

pytestmark = pytest.mark.django_db


@pytest.fixture
def app(admin, clock):
    return Exporter(admin, clock)


def reasons():
    return list(Entry.objects.values_list("request_id", "reason"))


@pytest.mark.parametrize("encoding", ["", "gzip", "deflate"])
@pytest.mark.parametrize("kind", [PROTOBUF, "application/json"])
def test_a_bad_citation_reaches_the_queue(app, kind, encoding):
    trace = rag()
    body = (
        as_protobuf(trace.request()) if kind == PROTOBUF else json.dumps(trace.request()).encode()
    )
    packed = {"": bytes, "gzip": gzip.compress, "deflate": zlib.compress}[encoding](body)
    reply = app.post(packed, kind, encoding=encoding)
    assert (reply.status_code, reply["Content-Type"]) == (200, kind)
    app.wait()
    assert reasons() == [(trace.id, "number_mismatch")]
    assert not TracePart.objects.exists()


def test_a_trace_is_read_once_it_has_been_quiet_for_the_wait(app):
    trace = rag()
    root, search, call = trace.spans
    app.send(trace.request([root, call]))
    app.wait(19)
    app.send(trace.request([search]))
    app.wait(19)
    assert not Answer.objects.exists()
    app.wait(2)
    assert Answer.objects.get().chunks.count() == 2


def test_a_trace_with_no_root_is_read_after_ten_minutes(app):
    trace = rag()
    app.send(trace.request(trace.spans[1:]))
    app.wait(599)
    assert not Answer.objects.exists()
    app.wait(1)
    assert reasons() == [(trace.id, "number_mismatch")]


def test_a_late_span_gives_another_try(app):
    trace = rag()
    app.send(trace.request(trace.spans[:2]))
    app.wait()
    assert Trace.objects.get().cause == "no_call"
    app.send(trace.request(trace.spans[2:]))
    app.wait()
    assert reasons() == [(trace.id, "number_mismatch")]


def test_a_batch_that_comes_again_counts_once_even_after_the_trace_is_forgotten(app):
    trace = rag()
    app.send(trace.request())
    app.send(trace.request())
    assert Trace.objects.get().spans == 3
    for seconds in (21, 4 * 24 * 3600):
        app.wait(seconds)
        app.send(trace.request())
    app.wait()
    assert (Answer.objects.count(), len(reasons())) == (1, 1)
    assert Trace.objects.get().state == "answered"


@pytest.mark.django_db(transaction=True)
def test_parts_of_one_trace_may_come_at_the_same_moment(app):
    trace = rag()
    at_once(app.send, [trace.request([span]) for span in trace.spans * 2])
    assert Trace.objects.get().spans == 3
    app.wait()
    assert reasons() == [(trace.id, "number_mismatch")]


def test_spans_that_play_no_part_are_not_kept(app):
    trace = rag()
    trace.add({"db.system": "postgresql", "db.statement": "SELECT 1"})
    trace.add({"http.request.method": "GET"})
    trace.add({"openinference.span.kind": "EMBEDDING"})
    app.send(trace.request())
    assert Trace.objects.get().spans == 3


def test_the_spans_of_a_trace_with_no_answer_go_after_three_days(app):
    app.send(tracing.Trace().request())
    app.wait()
    app.wait(3 * 24 * 3600 - 60)
    assert TracePart.objects.exists()
    app.wait(700)
    assert not Trace.objects.exists()
    assert not TracePart.objects.exists()
    assert not Surface.objects.exists()


class TestBadInput:
    @pytest.mark.parametrize(
        ("body", "kind", "encoding", "status", "cause"),
        [
            (b"\xff\xff\xff", PROTOBUF, "", 400, "not an OTLP request for traces, in protobuf"),
            (b"{", "application/json", "", 400, "not valid JSON"),
            (b"[]", "application/json", "", 400, "not an OTLP request"),
            (b'{"resourceLogs": []}', "application/json", "", 400, "request for traces"),
            (b'{"resourceSpans": 4}', "application/json", "", 400, "must be a list"),
            (b"plain", PROTOBUF, "gzip", 400, "not valid gzip"),
            (gzip.compress(b"x" * 99, mtime=0)[:-9], PROTOBUF, "gzip", 400, "cut short"),
            (b"", PROTOBUF, "br", 415, "gzip or deflate"),
            (b"x", "text/plain", "", 415, "Content-Type"),
            (gzip.compress(b" " * 9_000, mtime=0), PROTOBUF, "gzip", 413, "once unpacked"),
        ],
    )
    def test_gets_its_status_and_cause(self, app, settings, body, kind, encoding, status, cause):
        settings.LIMITS = replace(settings.LIMITS, body_bytes=5_000)
        reply = app.post(body, kind, encoding=encoding)
        said = Status.FromString(reply.content).message if kind == PROTOBUF else reply.text
        assert reply.status_code == status
        assert cause in said

    def test_one_odd_span_is_reported_and_costs_no_other(self, app):
        odd, sound = rag(), rag()
        odd.spans[1]["spanId"] = "12"
        odd.spans[2]["startTimeUnixNano"] = "noon"
        assert app.send(together(odd, sound)).json()["partialSuccess"]["rejectedSpans"] == "2"
        app.wait()
        assert reasons() == [(sound.id, "number_mismatch")]

    def test_a_field_that_cannot_be_read_is_the_cause(self, app):
        app.send(rag(root={"reviewqueue.created_at": "teatime"}).request())
        app.wait()
        assert Trace.objects.get().cause == "refused"
        assert "teatime" in Trace.objects.get().detail

    def test_a_trace_past_its_limit_is_let_go(self, app, settings):
        settings.LIMITS = replace(settings.LIMITS, trace_spans=2)
        trace = rag()
        app.send(trace.request(trace.spans[:2]))
        assert "trace_spans" in app.send(trace.request(trace.spans[2:])).text
        assert (Trace.objects.get().cause, TracePart.objects.count()) == ("too_large", 0)

    def test_a_busy_database_asks_the_exporter_to_try_again(self, app, monkeypatch):
        def locked(*_):
            raise OperationalError("database is locked")

        monkeypatch.setattr(spans, "insert", locked)
        reply = app.post(as_protobuf(rag().request()))
        assert (reply.status_code, reply["Retry-After"]) == (503, "1")

    def test_any_text_survives(self, app):
        trace = rag(f"{WRONG} \0 <b>📉</b>", service="a\0b", root={"session.id": "\0"})
        app.send(trace.request())
        app.wait()
        assert Answer.objects.get().text.endswith("\0 <b>📉</b>")


class TestSenders:
    def test_need_a_token_that_may_send_records(self, reviewer, clock):
        assert Client().post("/v1/traces", b"", PROTOBUF).status_code == 401
        assert Exporter(reviewer, clock).post(b"").status_code == 403

    def test_langfuses_sdk_signs_in_its_own_way(self, app):
        secret = base64.b64encode(f"any:{app.token}".encode()).decode()
        client = Client(headers={"Authorization": f"Basic {secret}"})
        client.post("/api/public/otel/v1/traces", as_protobuf(rag().request()), PROTOBUF)
        assert Trace.objects.count() == 1

    def test_metrics_are_taken_and_dropped(self, app):
        assert app.post(b"anything", path="/v1/metrics").status_code == 200

    def test_a_tokens_only_surface_outranks_the_service(self, admin, clock):
        app = Exporter(admin, clock, surfaces=[surfaces.ensure("kiosk")])
        app.send(rag().request())
        app.wait()
        assert [surface.name for surface in Surface.objects.all()] == ["kiosk"]
        assert Answer.objects.get().surface.name == "kiosk"

    def test_a_token_for_another_surface_is_refused(self, clock):
        app = Exporter(make_user("owner", limited_to=["kiosk"]), clock)
        foreign, own = rag(**{"reviewqueue.surface": "bank"}), rag()
        reply = app.post(json.dumps(foreign.request()), "application/json")
        assert reply.status_code == 403
        assert "'bank'" in reply.json()["message"]
        assert app.send(together(foreign, own)).json()["partialSuccess"]["rejectedSpans"] == "3"
        app.wait()
        assert reasons() == [(own.id, "number_mismatch")]

    def test_a_token_cannot_add_to_the_trace_of_another_surface(self, app, clock):
        trace = rag()
        app.send(trace.request(trace.spans[:2]))
        other = Exporter(make_user("owner", limited_to=["kiosk"]), clock)
        other.send(trace.request(trace.spans[2:]))
        app.wait(600)
        assert not Answer.objects.filter(surface__name="harbour").exists()
        assert Answer.objects.get().question == tracing.QUESTION


@pytest.mark.slow
def test_what_real_stacks_sent_gives_just_its_failures_shuffled_and_sent_twice(app):
    index = public_file("../cases/traces/expected.json")
    stacks = json.loads(index.read_text()).values()
    requests = [it for stack in stacks for it in stack["requests"] if "/v1/" in it["path"]] * 2
    random.Random(1).shuffle(requests)
    for it in requests:
        body = (index.parent / it["file"]).read_bytes()
        reply = app.post(body, it["content_type"], it["path"], it["content_encoding"] or "")
        assert (reply.status_code, reply.content) == (200, b"")
        run_jobs()
    app.wait()
    traces = {key: it for stack in stacks for key, it in stack["traces"].items()}
    assert sorted(Answer.objects.values_list("request_id", flat=True)) == sorted(traces)
    expected = [(key, it["reason"]) for key, trace in traces.items() for it in trace["failures"]]
    assert sorted(reasons()) == sorted(expected)
