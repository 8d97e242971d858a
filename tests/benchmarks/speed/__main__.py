"""Speed and memory at scale, beside Label Studio. docs/performance.md has the method."""

import argparse
import json
import os
from functools import cached_property
from pathlib import Path
from urllib.parse import urlsplit

import django

os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
django.setup()

from tests.benchmarks.speed import busy, comparison, growth, records, targets  # noqa: E402
from tests.benchmarks.speed.peer import Peer  # noqa: E402
from tests.benchmarks.speed.sites import Databases  # noqa: E402

_PEER_FLAGS = {
    "url": "its address, on 127.0.0.1",
    "database": "the URL of its PostgreSQL database",
    "token": "its API token",
    "login": "EMAIL:PASSWORD, for the browser",
    "pid": "the process id of its web server, to measure memory",
}


class Bench:
    def __init__(self, options, peer):
        self.folder, self.count, self.seconds = (
            options.folder.resolve(),
            options.count,
            options.seconds,
        )
        self.databases, self.peer = Databases(options.database), peer
        self.folder.mkdir(parents=True, exist_ok=True)

    @cached_property
    def records(self):
        return self._file(range(self.count))

    @cached_property
    def more_records(self):
        return self._file(range(self.count, 2 * self.count))

    def _file(self, numbers):
        path = self.folder / f"records-{numbers.start}-{numbers.stop}.jsonl"
        return records.write(path, records.invented, numbers)


STEPS = {
    "prepare": growth.prepare,
    "compare": comparison.measure,
    "growth": growth.measure,
    "busy": busy.measure,
    "memory": growth.memory,
}


def read_arguments():
    parser = argparse.ArgumentParser("python -m tests.benchmarks.speed", description=__doc__)
    parser.add_argument("--database", required=True, help="a PostgreSQL superuser's URL")
    parser.add_argument("--folder", required=True, type=Path, help="for records and results.json")
    parser.add_argument("--steps", nargs="+", choices=STEPS, default=list(STEPS))
    parser.add_argument("--count", type=int, default=100_000, help="of entries")
    parser.add_argument("--seconds", type=int, default=30, help="of reviewing together")
    for name, about in _PEER_FLAGS.items():
        parser.add_argument(f"--peer-{name}", help=about)
    options = parser.parse_args()
    given = {name: value for name in _PEER_FLAGS if (value := getattr(options, f"peer_{name}"))}
    if not given:
        return options, None
    if missing := [f"--peer-{name}" for name in _PEER_FLAGS if name not in given]:
        parser.error(f"the peer also needs {', '.join(missing)}")
    if urlsplit(given["url"]).hostname != "127.0.0.1":
        parser.error("--peer-url must be a throwaway server on 127.0.0.1")
    return options, Peer(**given)


def main():
    options, peer = read_arguments()
    bench = Bench(options, peer)
    kept = bench.folder / "results.json"
    results = json.loads(kept.read_text()) if kept.exists() else {}
    for step in options.steps:
        load = os.getloadavg()[0]
        results[step] = STEPS[step](bench) | {"load_before": round(load, 1)}
        kept.write_text(json.dumps(results, indent=1))
        print(step, json.dumps(results[step]), flush=True)
    print(*targets.verdicts(results), sep="\n")


main()
