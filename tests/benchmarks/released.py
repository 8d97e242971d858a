"""Import, next entry and decision beside an earlier release, and the upgrade of its database.

    python -m tests.benchmarks.released CHECKOUT [--records N] [--upgrade-at CITATIONS...]

CHECKOUT is a clone at that release. Both sides run on SQLite, with this environment's packages.
"""

import argparse
import json
import os
import resource
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path
from statistics import median

from tests.benchmarks.speed import records

ROOT = Path(__file__).parents[2]
REVIEWER = Path(__file__).with_name("timed_reviewer.py")
ROUNDS = 4
_COPIED = ("answer", "chunk", "claim", "citation", "verdict", "entry")
_STEP = 1_000_000  # Between the ids of one copy and the next.


def run(checkout, home, *arguments):
    """The output and the CPU seconds of one Python process."""
    environ = os.environ | {"REVIEWQUEUE_HOME": str(home), "REVIEWQUEUE_JUDGE": "none"}
    environ |= {"PYTHONPATH": str(checkout), "DATABASE_URL": ""}
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    said = subprocess.check_output(
        [sys.executable, *map(str, arguments)], cwd=checkout, env=environ
    )
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return said, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def load(checkout, home, path):
    run(checkout, home, "-m", "reviewqueue", "user", "list")  # It sets the database up.
    return run(checkout, home, "-m", "reviewqueue", "import", path)[1]


def review(sides):
    """Median milliseconds of each step, for sides that take turns."""
    timings = {name: [] for name in sides}
    for _ in range(ROUNDS):
        for name, (checkout, home, order) in sides.items():
            timings[name].append(json.loads(run(checkout, home, "-P", REVIEWER, order)[0]))
    return {
        name: {step: round(median(one[step] for one in found), 2) for step in found[0]}
        for name, found in timings.items()
    }


def multiply(home, copies):
    """Each copy has ids, keys and claims of its own. Nine in ten of their entries are closed."""
    with closing(sqlite3.connect(home / "reviewqueue.sqlite3")) as database, database:
        for table in (f"reviewqueue_{name}" for name in _COPIED):
            columns = [row[1] for row in database.execute(f"PRAGMA table_info({table})")]
            values = ", ".join(_copied(table, column) for column in columns)
            for n in range(1, copies):
                statement = f"INSERT INTO {table} SELECT {values} FROM {table} WHERE id < {_STEP}"
                database.execute(statement, {"n": n})


def _copied(table, column):
    if column == "id" or (column.removesuffix("_id") in _COPIED and column != "chunk_id"):
        return f"{column} + :n * {_STEP}"
    if column.endswith("_key"):
        return f"{column} / 2 + :n"
    if (table, column) == ("reviewqueue_claim", "text"):
        return "text || :n"
    if (table, column) == ("reviewqueue_citation", "chunk_id"):
        return f"chunk_id + :n * {_STEP}"
    return "IIF(:n % 10, 'superseded', state)" if column == "state" else f'"{column}"'


def upgrade(folder, released_home, count, sizes):
    sides = {}
    for size in sizes:
        home = shutil.copytree(released_home, folder / str(size))
        multiply(home, size // count)
        started = time.monotonic()
        run(ROOT, home, "-m", "reviewqueue", "user", "list")
        print(f"Upgrading {size:,} citations took {time.monotonic() - started:.0f} s.", flush=True)
        sides[size] = (ROOT, home, "priority")
    print(review(sides))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path)
    parser.add_argument("--records", type=int, default=20_000)
    parser.add_argument("--upgrade-at", type=int, nargs="*", default=[])
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        path = records.write(folder / "records.jsonl", records.invented, range(given.records))
        # Ours runs before and after, so that a drift in the machine's speed cancels out.
        before = load(ROOT, folder / "ours", path)
        theirs = load(given.checkout, folder / "released", path)
        ours = (before + load(ROOT, folder / "again", path)) / 2
        print(f"Import: {ours:.1f} s of CPU against {theirs:.1f} s, {ours / theirs:.2f} times.")
        sides = {
            "released": (given.checkout, folder / "released", ""),
            "oldest": (ROOT, folder / "ours", ""),
            "priority": (ROOT, folder / "ours", "priority"),
        }
        print(review(sides), flush=True)
        upgrade(folder, folder / "released", given.records, given.upgrade_at)


if __name__ == "__main__":
    main()
