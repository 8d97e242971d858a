"""The CPU time of an import and an export at ten times the size. It fails above 15 times.

Run with `python -m tests.benchmarks.growth`. All the rows share one request id.
"""

import os
import sys
import time

import django

MOST = 15
_SIZES = (10, 400, 4_000)  # The first warms up.


def seconds_of(work):
    started = time.process_time()
    work()
    return time.process_time() - started


def measure(size):
    from reviewqueue.actions.exports import export
    from reviewqueue.models import Entry
    from tests.making import failure, make_user, send

    name = f"surface-{size}"
    rows = [failure(request_id="r", surface=name, claim=f"It takes {n} days.") for n in range(size)]
    owner = make_user("owner", name, limited_to=[name])
    figures = {
        "import": seconds_of(lambda: send(*rows)),
        "export queue": seconds_of(lambda: list(export("queue", "jsonl", owner))),
    }
    assert Entry.objects.filter(surface__name=name).count() == size
    return figures


def main():
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()
    from django.test.utils import setup_databases, teardown_databases

    databases = setup_databases(verbosity=0, interactive=False)
    try:
        _, small, large = map(measure, _SIZES)
    finally:
        teardown_databases(databases, verbosity=0)
    ratios = {name: large[name] / small[name] for name in small}
    for name, ratio in ratios.items():
        print(f"{name:14}{small[name]:6.2f} s {large[name]:6.2f} s {ratio:5.1f} times")
    sys.exit("It grew too fast." if max(ratios.values()) > MOST else 0)


if __name__ == "__main__":
    main()
