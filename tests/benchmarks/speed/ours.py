"""Our side of the comparison."""

from contextlib import contextmanager
from functools import partial
from itertools import count

from tests.benchmarks.speed import browser, records
from tests.benchmarks.speed.measuring import in_turns, timed
from tests.benchmarks.speed.sites import Site


class Ours:
    def __init__(self, site):
        self.site, self.sender = site, site.admin
        self.database, self.pid = site.database, site.server.pid

    def pages(self):
        return single_steps(self.site)

    def teams(self):
        people = self.site.reviewers
        return {
            "by_api": [partial(one.review_by_api, records.REVIEWED) for one in people],
            "on_screen": [partial(one.review_on_screen, records.REVIEWED) for one in people],
        }

    def the_rest(self):
        return browser.ours(self.site) | in_turns(counting_afresh(self.site), rounds=20)


@contextmanager
def opened(bench):
    with Site(bench.folder / "ours", bench.databases.create("ours")) as site:
        yield Ours(site.open())


def counting_afresh(site):
    """The queue page with no count to reuse, which is what a change of a setting leaves."""
    days = count(1_000)

    def load():
        site.admin.patch("/api/v1/surfaces/docs", json={"set_aside_after_days": next(days)})
        return timed(site.admin.get, "/queue/")[0]

    return {"queue_page_afresh": load}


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
