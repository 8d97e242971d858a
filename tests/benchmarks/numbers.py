"""How often the number check fires on labelled pairs, and what it costs.

Run with `python -m tests.benchmarks.numbers`.
"""

import json
import sys
import time
import timeit
from typing import NamedTuple

from citations.numbers import missing_numbers
from tests.needs import PUBLIC_DATA

SOURCES = ("expertqa", "factcheck", "wice")


class Count(NamedTuple):
    fired: int
    pairs: int

    def __str__(self):
        return f"{self.fired}/{self.pairs} ({self.fired / self.pairs:.1%})"


def firing(rows):
    """The counts among supported pairs, and among the others."""
    fired = {True: [], False: []}
    for row in rows:
        fired[row["label"] == "yes"].append(bool(missing_numbers(row["claim"], [row["passage"]])))
    return tuple(Count(sum(fired[label]), len(fired[label])) for label in (True, False))


def cost(rows):
    """The check's time as a multiple of collapsing each passage's white space and searching it."""

    def bare():
        return [row["claim"] in " ".join(row["passage"].split()) for row in rows]

    def check():
        return [missing_numbers(row["claim"], [row["passage"]]) for row in rows]

    times = [(timeit.timeit(check, number=1), timeit.timeit(bare, number=1)) for _ in range(5)]
    return min(ours for ours, _ in times) / min(theirs for _, theirs in times)


def growth():
    """The CPU for ten times the claim and the passage, in which every amount differs."""

    def seconds(count):
        claim = " ".join(f"Site {n} makes {7 * n + 13} kg a day," for n in range(count))
        passage = " ".join(f"It made {7 * n + 14} kg a day." for n in range(count))
        started = time.process_time()
        missing_numbers(claim, [passage])
        return time.process_time() - started

    seconds(10)  # Loads the units.
    small, large = seconds(1500), seconds(15000)
    print(f"45 KB {small:.2f} s, 480 KB {large:.2f} s: {large / small:.1f} times\n")


def main():
    growth()
    if not (PUBLIC_DATA / "pairs").is_dir():
        sys.exit("Skipped: needs the public data sets; set REVIEWQUEUE_TEST_DATA.")
    sources = {}
    for name in SOURCES:
        with (PUBLIC_DATA / "pairs" / f"{name}.jsonl").open(encoding="utf-8") as lines:
            sources[name] = [json.loads(line) for line in lines]
    sources["all"] = [row for rows in sources.values() for row in rows]
    print(f"{'source':<12}{'supported':<20}{'others':<20}time / bare search")
    for name, rows in sources.items():
        supported, others = firing(rows)
        print(f"{name:<12}{supported!s:<20}{others!s:<20}{cost(rows):.1f}")


if __name__ == "__main__":
    main()
