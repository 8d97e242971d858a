"""Traces through real servers: from the real SDK, and with SIGKILL on the way."""

import json
import subprocess
import sys
from pathlib import Path

import httpx

from tests.faults import tripwires
from tests.processes import Install, kill, wait_for
from tests.tracing import SOUND, rag


def export(scene, request):
    reply = scene.client.post(f"{scene.server.url}/v1/traces", json=request)
    assert reply.status_code == 200, reply.text


def settle(scene, ids):
    wait_for(lambda: scene.count("entry") >= len(ids) and not scene.count("tracepart"))
    scene.wait_until_idle()
    assert scene.stored() == scene.stored("entry") == sorted(ids)
    assert scene.count("chunk") == 2 * len(ids)


def test_an_app_with_only_the_two_variables_fills_the_queue(either):
    either.environ["REVIEWQUEUE_TRACE_WAIT"] = "1"
    either.start_all()
    variables = {
        "OTEL_EXPORTER_OTLP_ENDPOINT": either.server.url,
        "OTEL_EXPORTER_OTLP_HEADERS": f"Authorization=Bearer%20{either.secret}",
    }
    app = [sys.executable, Path(__file__).with_name("traced_app.py")]
    trace_id = subprocess.check_output(app, env=variables, text=True, timeout=120).strip()
    [entry] = wait_for(lambda: either.client.get("/entries").json()["items"])
    assert (entry["request_id"], entry["reason"]) == (trace_id, "fabricated_source")


def test_a_kill_between_a_traces_requests_loses_nothing(either):
    either.environ["REVIEWQUEUE_TRACE_WAIT"] = "1"
    either.start_all()
    trace = rag(SOUND)
    root, search, call = trace.spans
    export(either, trace.request([search]))
    kill(either.server)
    either.open()
    body = json.dumps(trace.request([call, root])).encode()
    for _ in range(2):  # In chunks, as Node's exporter sends it.
        headers = {"Content-Type": "application/json"}
        reply = either.client.post(
            f"{either.server.url}/v1/traces", content=iter([body[:99], body[99:]]), headers=headers
        )
        assert reply.status_code == httpx.codes.OK
    settle(either, [trace.id])


def test_a_kill_during_the_job_loses_and_doubles_nothing(either):
    either.environ["REVIEWQUEUE_TRACE_WAIT"] = "1"
    working = either.start_all()
    traces = [rag(SOUND), rag(SOUND, root={"reviewqueue.request_id": tripwires.STALL})]
    groups = [it for trace in traces for it in trace.request()["resourceSpans"]]
    export(either, {"resourceSpans": groups})
    either.wait_until_stalled()
    kill(working)
    assert (either.count("answer"), either.count("tracepart")) == (0, 2)
    either.worker() if either.is_team else either.open()
    settle(either, [traces[0].id, tripwires.STALL])


def test_a_backup_has_the_spans_that_wait(either, tmp_path):
    either.environ["REVIEWQUEUE_TRACE_WAIT"] = "600"
    either.open()
    trace = rag()
    export(either, trace.request())
    either.run("backup", "waiting.backup")
    install = either.enter_context(Install(tmp_path / "restored", migrated=True))
    install.run("restore", either.folder / "waiting.backup")
    install.rows("UPDATE reviewqueue_job SET due_at = created_at")
    install.run("work", "--until-idle")
    assert install.rows("SELECT request_id FROM reviewqueue_entry") == [(trace.id,)]
