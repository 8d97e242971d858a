"""The two loads that both sides are put under."""

import time
from concurrent.futures import ThreadPoolExecutor

from tests.benchmarks.speed import records
from tests.benchmarks.speed.measuring import timed


def import_rate(sender, path):
    """Send the file one request after another, and return the records added per second."""
    batches = [timed(sender.send_records, body) for body in records.bodies(path)]
    return round(sum(added for _, added in batches) / sum(ms for ms, _ in batches) * 1e3)


def review_together(reviewers, how, reason, seconds):
    started = time.monotonic()

    def work(reviewer):
        decided = []
        while time.monotonic() - started < seconds:
            decided.append(how(reviewer, reason))
        return decided

    with ThreadPoolExecutor(len(reviewers)) as pool:
        decided = [entry for own in pool.map(work, reviewers) for entry in own]
    return {
        "decisions_per_s": round(len(decided) / (time.monotonic() - started), 1),
        "decisions": len(decided),
        "entries": len(set(decided)),
    }
