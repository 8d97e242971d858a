"""How fast an embedded install stores and checks traces, beside Arize Phoenix.

Run with `python -m tests.benchmarks.traces`. Each side is timed from the first request until its
database has every trace. With `--phoenix`, it fails unless ours is ten times as fast in a quarter
of the memory. It always fails if a reviewer's decision takes 200 ms at the 95th percentile.
"""

import argparse
import os
import re
import socket
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing, suppress
from functools import partial
from pathlib import Path

import httpx

from tests import tracing
from tests.benchmarks import bulk
from tests.benchmarks.speed.measuring import peak_memory
from tests.benchmarks.speed.sites import Site
from tests.processes import kill, wait_for

RATE, MEMORY, DECISION_MS = 10, 4, 200
_A_BATCH = 120


def send(arguments, url, token):
    """Returns the time of the first request."""
    if arguments.load:
        command = [sys.executable, arguments.load, url, str(arguments.traces), token]
        return float(
            re.search(r"began at ([\d.]+)", subprocess.check_output(command, text=True))[1]
        )
    replies = (tracing.SOUND, tracing.WRONG, tracing.INVENTED) * (_A_BATCH // 3)
    bodies = [
        tracing.as_protobuf(tracing.together(*map(tracing.rag, replies)))
        for _ in range(arguments.traces // _A_BATCH)
    ]
    headers, began = (
        {"Content-Type": tracing.PROTOBUF, "Authorization": f"Bearer {token}"},
        time.time(),
    )
    with httpx.Client(base_url=url, headers=headers, timeout=60, trust_env=False) as client:
        for body in bodies:
            while client.post("/v1/traces", content=body).status_code in (429, 503):
                time.sleep(1)
    return began


def measure(arguments, process, url, token, is_done, figures):
    with peak_memory(process.pid, figures, "memory_mb"):
        began = send(arguments, url, token)
        figures["acknowledged_s"] = round(time.time() - began, 1)
        while not is_done():
            time.sleep(0.25)
    figures["stored_s"] = round(time.time() - began, 1)
    figures["a_second"] = round(arguments.traces / figures["stored_s"], 1)


def ours(arguments, folder, reviewing):
    figures = {}
    with Site(folder, REVIEWQUEUE_JUDGE="none", REVIEWQUEUE_TRACE_WAIT=arguments.wait) as site:
        site.open()
        if reviewing:
            bulk.fill(site, bulk.BY_HAND, max(1_000, arguments.traces // 6))
            site.reviewers[0].review_on_screen(bulk.BY_HAND)
        token = site.token("sender")

        def is_done():
            return not site.count("trace", "due_at IS NOT NULL")

        work = partial(measure, arguments, site.server, site.server.url, token, is_done, figures)
        if reviewing:
            figures["decision"] = bulk.waits_during(work, site.reviewers[0], reading_seconds=0.5)
        else:
            work()
        assert site.count("answer", "kind = 'answer'") == arguments.traces
    return figures


def phoenix(arguments, folder):
    ports = [socket.create_server(("127.0.0.1", 0)) for _ in range(2)]
    web, grpc = (str(port.getsockname()[1]) for port in ports)
    for port in ports:
        port.close()
    own = {"HOST": "127.0.0.1", "PORT": web, "GRPC_PORT": grpc, "WORKING_DIR": str(folder)}
    own |= {"TELEMETRY_ENABLED": "false", "ALLOW_EXTERNAL_RESOURCES": "false"}
    process = subprocess.Popen(
        [arguments.phoenix, "serve"],
        env=os.environ | {f"PHOENIX_{name}": value for name, value in own.items()},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
    url, figures = f"http://127.0.0.1:{web}", {}

    def is_up():
        with suppress(httpx.TransportError):
            return httpx.get(f"{url}/healthz", trust_env=False).is_success

    def is_done():
        with closing(sqlite3.connect(folder / "phoenix.db", timeout=60)) as database:
            return database.execute("SELECT count(*) FROM traces").fetchone()[0] >= arguments.traces

    try:
        wait_for(is_up, 300)
        measure(arguments, process, url, "unused", is_done, figures)
    finally:
        kill(process)
    return figures


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--traces", type=int, default=6_000, help=f"a multiple of {_A_BATCH}")
    parser.add_argument("--wait", default="0", help="REVIEWQUEUE_TRACE_WAIT")
    parser.add_argument("--phoenix", help="its program, from an environment of its own")
    parser.add_argument("--load", help="a script that takes URL TRACES TOKEN and prints `began at`")
    parser.add_argument("--alone", action="store_true", help="leave out the run with a reviewer")
    arguments, missed = parser.parse_args(), []
    with tempfile.TemporaryDirectory() as folder:
        print("ours", alone := ours(arguments, Path(folder, "alone"), False), flush=True)
        if not arguments.alone:
            print(
                "with a reviewer", busy := ours(arguments, Path(folder, "busy"), True), flush=True
            )
            missed += ["decision"] * (busy["decision"]["p95_ms"] >= DECISION_MS)
        if arguments.phoenix:
            print("phoenix", peer := phoenix(arguments, Path(folder)))
            rate = alone["a_second"] / peer["a_second"]
            memory = peer["memory_mb"] / alone["memory_mb"]
            print(f"{rate:.1f} times the rate, in 1/{memory:.1f} of the memory")
            missed += ["rate"] * (rate < RATE) + ["memory"] * (memory < MEMORY)
    sys.exit(f"Missed: {', '.join(missed)}" if missed else 0)


if __name__ == "__main__":
    main()
