"""Our half of the comparison, step for step as the peer's script takes them."""

import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from tests.benchmarks.speed import browser, records
from tests.benchmarks.speed.clients import Person
from tests.benchmarks.speed.measuring import in_turns, peak_memory, timed
from tests.benchmarks.speed.sites import Site, settle


def measure(bench):
    figures = {}
    with Site(bench.folder / "ours", bench.databases.create("ours")) as site:
        site.open()
        with peak_memory(site.server.pid, figures, "web_mb"):
            figures["records_per_s"] = _import(site.admin, bench.records)
            settle(site.database)
            figures |= in_turns(single_steps(site), rounds=40)
            for how in (Person.review_by_api, Person.review_on_screen):
                figures[how.__name__] = _review_together(site, how, bench.seconds)
        figures |= browser.ours(site)
        [(size,)] = site.rows("SELECT pg_database_size(current_database())")
    return figures | {"database_mb": round(size / 1e6)}


def _import(admin, path):
    batches = [timed(admin.send_records, body) for body in records.bodies(path)]
    return round(sum(added for _, added in batches) / sum(ms for ms, _ in batches) * 1e3)


def single_steps(site):
    """What one reviewer waits for. Each step returns its milliseconds."""
    reviewer, other = site.reviewers[:2]
    taken = []

    def take_next():
        ms, entry = timed(reviewer.take_next, records.LISTED)
        taken.append(entry)
        return ms

    def load(address):
        return timed(reviewer.get, address)[0]

    return {
        "queue_page": partial(load, "/queue/"),
        "list": partial(load, f"/entries/?reason={records.LISTED}"),
        "next": take_next,
        "decision": lambda: timed(reviewer.decide, taken.pop())[0],
        "screen": lambda: timed(other.review_on_screen, records.REVIEWED)[0],
    }


def _review_together(site, how, seconds):
    before, started = site.count("decision"), time.monotonic()

    def work(reviewer):
        decided = []
        while time.monotonic() - started < seconds:
            decided.append(how(reviewer, records.REVIEWED))
        return decided

    with ThreadPoolExecutor(len(site.reviewers)) as pool:
        decided = [entry for own in pool.map(work, site.reviewers) for entry in own]
    took = time.monotonic() - started
    assert site.count("decision") - before == len(decided)
    return {
        "decisions_per_s": round(len(decided) / took, 1),
        "decisions": len(decided),
        "entries": len(set(decided)),
    }
