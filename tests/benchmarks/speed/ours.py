"""Our half of the comparison."""

from functools import partial

from tests.benchmarks.speed import browser, records
from tests.benchmarks.speed.clients import Person
from tests.benchmarks.speed.loads import import_rate, review_together
from tests.benchmarks.speed.measuring import in_turns, peak_memory, timed
from tests.benchmarks.speed.sites import Site, megabytes, settle


def measure(bench):
    figures = {}
    with Site(bench.folder / "ours", bench.databases.create("ours")) as site:
        site.open()
        with peak_memory(site.server.pid, figures, "web_mb"):
            figures["records_per_s"] = import_rate(site.admin, bench.records)
            settle(site.database)
            figures |= in_turns(single_steps(site), rounds=40)
            for how in (Person.review_by_api, Person.review_on_screen):
                figures[how.__name__] = _review_together(site, how, bench.seconds)
        figures |= browser.ours(site)
    return figures | {"database_mb": megabytes(site.database)}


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
    before = site.count("decision")
    figures = review_together(site.reviewers, how, records.REVIEWED, seconds)
    assert site.count("decision") - before == figures["decisions"]
    return figures
