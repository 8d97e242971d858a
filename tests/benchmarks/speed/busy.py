"""What a reviewer waits for while the install does heavy work, on a team install and embedded."""

import json
import shutil
import threading
import time
from contextlib import contextmanager
from importlib.util import find_spec
from itertools import islice

from tests.benchmarks.speed import records
from tests.benchmarks.speed.measuring import spread, timed
from tests.benchmarks.speed.sites import Site, settle
from tests.processes import kill, wait_for

_READING_SECONDS = 0.1
_ANSWERS_TO_JUDGE = 1_000


def measure(bench):
    loads = {"idle": _idle, "import_command": _import_command, "import_api": _import_api}
    has_judge = all(map(find_spec, ("torch", "transformers")))
    if has_judge:
        loads["local_judge"] = _local_judge
    else:
        print("Skipped the local judge: it needs the extra `local`.")
    figures = {}
    for name, database in (("team", bench.databases.create("busy")), ("embedded", "")):
        shutil.rmtree(bench.folder / name, ignore_errors=True)
        judge = "local" if has_judge else "none"
        with Site(bench.folder / name, database, REVIEWQUEUE_JUDGE=judge) as site:
            site.open()
            bodies = records.bodies(bench.records)
            for body in islice(bodies, bench.count // 10_000):
                site.admin.send_records(body)
            if database:
                settle(database)
            figures[name] = {}
            for label, load in loads.items():
                with load(site, bench, bodies) as progress:
                    figures[name][label] = _review(site, bench.seconds / 2, progress)
    return figures


def _review(site, seconds, progress):
    reviewer, times = site.reviewers[0], []
    reviewer.review_on_screen(records.LISTED)
    before, started = progress(), time.monotonic()
    while time.monotonic() - started < seconds:
        times.append(timed(reviewer.review_on_screen, records.LISTED)[0])
        time.sleep(_READING_SECONDS)
    rate = (progress() - before) / (time.monotonic() - started)
    return spread(times) | {"other_work_per_s": round(rate, 1)}


@contextmanager
def _idle(site, bench, bodies):
    yield lambda: 0


@contextmanager
def _import_command(site, bench, bodies):
    before = site.count("answer")
    command = site.start("import", bench.more_records)
    wait_for(lambda: site.count("answer") > before)
    yield lambda: site.count("answer")
    assert command.poll() is None, "the import ended too soon; raise --count"
    kill(command)


@contextmanager
def _import_api(site, bench, bodies):
    stop = threading.Event()

    def send():
        for body in bodies:
            if stop.is_set():
                return
            site.admin.send_records(body)

    sender = threading.Thread(target=send)
    sender.start()
    try:
        yield lambda: site.count("answer")
        assert sender.is_alive(), "the import ended too soon; raise --count"
    finally:
        stop.set()
        sender.join()


@contextmanager
def _local_judge(site, bench, bodies):
    if site.database:
        site.start("work")  # An embedded server has its own job threads.
    logged = [records.as_logged(records.invented(n)) for n in range(_ANSWERS_TO_JUDGE)]
    site.admin.send_records(json.dumps(logged))
    wait_for(lambda: site.count("judgement"), seconds=300)
    yield lambda: site.count("judgement")
    assert site.count("job", "kind = 'judge'"), "the judge ran out of work"
