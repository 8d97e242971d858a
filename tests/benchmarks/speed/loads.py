"""The two loads that both sides are put under. They take turns, so that drift moves both alike."""

import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor

from tests.benchmarks.speed import records
from tests.benchmarks.speed.measuring import timed

_TURN_SECONDS = 10


def import_rates(senders, path):
    """Send the file one request after another, and return the records that each added a second."""
    added, spent = Counter(), Counter()
    for body in records.bodies(path):
        for side, sender in senders.items():
            ms, count = timed(sender.send_records, body)
            added[side] += count
            spent[side] += ms / 1e3
    return {side: round(added[side] / spent[side]) for side in senders}


def decision_rates(teams, seconds):
    """Each team is a list of functions, one per reviewer, that decide an entry and give its id."""
    decided, spent = defaultdict(list), Counter()
    for _ in range(max(1, seconds // _TURN_SECONDS)):
        for name, team in teams.items():
            ms, entries = timed(_work_together, team)
            decided[name] += entries
            spent[name] += ms / 1e3
    return {
        name: {
            "decisions_per_s": round(len(entries) / spent[name], 1),
            "decisions": len(entries),
            "entries": len(set(entries)),
        }
        for name, entries in decided.items()
    }


def _work_together(team):
    until = time.monotonic() + _TURN_SECONDS

    def work(review):
        decided = []
        while time.monotonic() < until:
            decided.append(review())
        return decided

    with ThreadPoolExecutor(len(team)) as pool:
        return [entry for own in pool.map(work, team) for entry in own]
