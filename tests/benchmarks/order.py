"""What the priority order finds, and whether the estimate of what nobody read can be trusted.

python -m tests.benchmarks.order coverage [--seeds N]
python -m tests.benchmarks.order pairs PAIRS.jsonl... --cache FOLDER
"""

import argparse
import os
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path
from random import Random
from statistics import mean

import django
import time_machine

os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
django.setup()

from django.core.management import call_command  # noqa: E402
from django.db import transaction  # noqa: E402

from reviewqueue.actions import ordering  # noqa: E402
from reviewqueue.models import Entry, Surface  # noqa: E402
from reviewqueue.queries.reports import weekly  # noqa: E402
from reviewqueue.queries.reports.weeks import Week  # noqa: E402
from tests.making import failure, make_user, send  # noqa: E402
from tests.volume.traffic import arrive, read  # noqa: E402

MONDAY = datetime(2026, 12, 7, 9, tzinfo=UTC)
SHUFFLES = 10


@contextmanager
def empty_install():
    with transaction.atomic():
        yield make_user("reviewer")
        transaction.set_rollback(True)


def one_week(seed):
    """Even seeds have one day of 1,000 failures. Odd ones spread them over days and reasons."""
    chance, days = Random(seed), 1 + 3 * (seed % 2)
    with empty_install() as reviewer, time_machine.travel(MONDAY) as clock:
        real = 0
        for _ in range(days):
            clock.shift(timedelta(days=1))
            if days == 1:
                real += arrive(chance, 1_000, 0.3)
            else:
                real += arrive(chance, 150, 0.2) + arrive(chance, 100, 0.45, support="no")
            read(reviewer, 100 // days, "priority")
        line = weekly.build(list(Surface.objects.all()), [Week.current()]).by_surface[0][0]
        return real / 1_000, line.estimate, line.figures.rate("repair_rate").value


def coverage(seeds):
    weeks = [one_week(seed) for seed in range(seeds)]
    covered = sum(rate.low <= truth <= rate.high for truth, rate, _ in weeks)
    print(f"The interval covers the truth in {covered} of {seeds} weeks.")
    print(f"Mean truth {mean(truth for truth, *_ in weeks):.3f}", end=", ")
    print(f"estimate {mean(rate.value for _, rate, _ in weeks):.3f}", end=", ")
    print(f"plain repair rate {mean(plain for *_, plain in weeks):.3f}.")
    return covered / seeds >= 0.93


def first_fifth(failed, seed):
    """How many real faults the first fifth of the queue holds, in priority order."""
    rows = Random(seed).sample(failed, len(failed))
    with empty_install() as reviewer:
        send(
            *(
                failure(
                    **{name: row[name] for name in ("claim", "passage", "support", "score")},
                    model="sound" if row["label"] == "yes" else "real",
                    request_id=f"{seed}-{number}",
                )
                for number, row in enumerate(rows)
            )
        )
        # The scores are the local judge's own, so they count as they would had it run here.
        Entry.objects.update(scorer="local")
        stored = list(Entry.objects.select_related("surface"))
        ordering.weigh(stored)
        Entry.objects.bulk_update(stored, ["expected_faults"])
        return sum(read(reviewer, len(rows) // 5, "priority"))


def pairs(paths, cache):
    from tests.benchmarks.scored_pairs import scored

    totals = [0.0, 0.0]
    for path in paths:
        failed = [row for row in scored(path, cache) if row["support"] != "yes"]
        real = sum(row["label"] != "yes" for row in failed)
        found = mean(first_fifth(failed, seed) for seed in range(SHUFFLES))
        by_age = real * (len(failed) // 5) / len(failed)
        totals = [totals[0] + found, totals[1] + by_age]
        print(
            f"{path.stem}: {len(failed)} failures, {real} real. The first fifth finds {found:.1f}, "
            f"against {by_age:.1f} by age: {found / by_age:.2f} times."
        )
    print(f"Together: {totals[0] / totals[1]:.2f} times.")
    return totals[0] / totals[1] >= 1.7


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["coverage", "pairs"])
    parser.add_argument("paths", nargs="*", type=Path)
    parser.add_argument("--seeds", type=int, default=200)
    parser.add_argument("--cache", type=Path, default=Path(".pytest_cache/scored"))
    given = parser.parse_args()
    call_command("migrate", verbosity=0)
    is_met = coverage(given.seeds) if given.what == "coverage" else pairs(given.paths, given.cache)
    raise SystemExit(not is_met)


if __name__ == "__main__":
    main()
