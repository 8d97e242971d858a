"""What proposing causes costs on a large database, beside loading the queue page.

python -m tests.benchmarks.proposals_at_scale
"""

import os
import random
import time

import django
from django.core.cache import cache
from django.db import connection
from django.test import Client, utils

COPIES = 91
ANSWERS = 2_700  # Imported once, with about 11,000 citations, and then copied.
_STRIDE = 100_000
_PER_COPY = ("id", "answer_id", "claim_id", "citation_id")


def fill():
    from reviewqueue.models import Answer, Chunk, Citation, Claim, Entry, Verdict
    from tests.app.planted import answers
    from tests.making import send

    rng = random.Random(0)
    send(*answers(rng, ANSWERS * 5 // 6, "v40", (60, 10)))
    send(*answers(rng, ANSWERS // 6, "v41", (10, 0), cuts_on="shop"))
    with connection.cursor() as cursor:
        for copy in range(1, COPIES):
            for model in (Answer, Chunk, Claim, Citation, Verdict, Entry):
                cursor.execute(_copying(model, copy))
        if connection.vendor == "postgresql":  # It does this by itself, in time.
            cursor.execute("ANALYZE")
    print(f"{Entry.objects.count():,} open entries, {Citation.objects.count():,} citations")


def _copying(model, copy):
    def value(field):
        if field.column in _PER_COPY or field.name == "chunk":
            return f"{field.column} + {copy * _STRIDE}"
        if field.name == "request_key":  # Spread as evenly as the hashes are.
            return f"(request_key / 2 + {copy * 2**62 // COPIES}) % {2**62} * 2"
        return f'"{field.column}"'

    fields, table = model._meta.concrete_fields, model._meta.db_table
    columns = ", ".join(f'"{field.column}"' for field in fields)
    values = ", ".join(map(value, fields))
    return f"INSERT INTO {table} ({columns}) SELECT {values} FROM {table} WHERE id < {_STRIDE}"


def measure():
    from tests.making import make_user

    client = Client()
    client.force_login(make_user("owner"))

    def seconds(path, before=lambda: None):
        times = []
        for _ in range(3):
            before()
            started = time.perf_counter()
            assert client.get(path).status_code == 200
            times.append(time.perf_counter() - started)
        return min(times)

    queue = seconds("/queue/")
    for name, took in {
        "queue page": queue,
        "proposals, compared anew": seconds("/causes/proposed/", cache.clear),
        "proposals, comparison reused": seconds("/causes/proposed/"),
        "owner's home": seconds("/owner/"),
    }.items():
        print(f"{name:30}{took:6.2f} s{took / queue:6.1f} × the queue page")


if __name__ == "__main__":
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()
    utils.setup_test_environment()
    databases = utils.setup_databases(verbosity=0, interactive=False)
    try:
        fill()
        measure()
    finally:
        utils.teardown_databases(databases, verbosity=0)
