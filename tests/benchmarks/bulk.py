"""What a reviewer waits for on SQLite while a colleague decides very many entries, and undoes it.

Run with `python -m tests.benchmarks.bulk [ENTRIES]`. It fails if a decision takes over a second.
"""

import json
import re
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from tests.benchmarks.speed import records
from tests.benchmarks.speed.measuring import spread, timed
from tests.benchmarks.speed.sites import Site

LONGEST_WAIT_MS = 1_000
_IN_BULK, BY_HAND = "no_support", "partial_support"


def fill(site, reason, count):
    for first in range(0, count, 1_000):
        numbers = range(first, min(count, first + 1_000))
        batch = [
            records.invented(f"{reason}-{n}") | {"reason": reason, "prompt": None} for n in numbers
        ]
        judged = {"provenance": "pass", "support": "no", "judge_answer": "no"}
        site.admin.send_records(json.dumps([record | judged for record in batch]))


def decide_all(site, action):
    address = f"/entries/bulk/?scope=all&reason={_IN_BULK}"
    form = dict(
        re.findall(r'name="(ids|listed|key)" value="([^"]*)"', site.admin.get(address).text)
    )
    _send(site, address, form | {"action": action})
    assert not site.count("entry", f"reason = '{_IN_BULK}' AND state = 'open'")


def undo_all(site, count):
    _send(site, re.search(r"/decisions/\d+/undo/", site.admin.get("/decisions/").text)[0], {})
    assert site.count("entry", f"reason = '{_IN_BULK}' AND state = 'open'") == count


def _send(site, address, form):
    assert site.admin.post(address, data=form).status_code == 302
    while site.count("bulkrun", "ended_at IS NULL"):
        time.sleep(0.5)


def waits_during(work, reviewer, reading_seconds=0.1):
    times = []
    with ThreadPoolExecutor(1) as pool:
        done = pool.submit(timed, work)
        while not done.done():
            times.append(timed(reviewer.review_on_screen, BY_HAND)[0])
            time.sleep(reading_seconds)
    return spread(times) | {"took_s": round(done.result()[0] / 1e3, 1)}


def main(count=20_000):
    worst = 0
    with tempfile.TemporaryDirectory() as folder, Site(folder, REVIEWQUEUE_JUDGE="none") as site:
        site.open().admin.event_hooks = {}  # Its forms answer with redirects.
        fill(site, _IN_BULK, count)
        fill(site, BY_HAND, max(1_000, count // 5))
        site.reviewers[0].review_on_screen(BY_HAND)
        for name, work in {
            "nothing": partial(time.sleep, 5),
            "accept": partial(decide_all, site, "accept"),
            "undo of accept": partial(undo_all, site, count),
            "drop": partial(decide_all, site, "drop"),
            "undo of drop": partial(undo_all, site, count),
        }.items():
            figures = waits_during(work, site.reviewers[0])
            worst = max(worst, figures["worst_ms"])
            print(f"{name:16}{figures}", flush=True)
    if worst > LONGEST_WAIT_MS:
        sys.exit(f"A decision took {worst:,.0f} ms.")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
