"""Setting the database up on first use, and after an upgrade."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager

from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from reviewqueue import environment

_MIGRATION_LOCK = 7100


def prepare() -> None:
    with _alone():
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", verbosity=0, interactive=False, skip_checks=True)


@contextmanager
def _alone() -> Iterator[None]:
    """Commands that start together must not both migrate."""
    if connection.vendor == "sqlite":
        environment.make_home(settings.HOME)
        # An empty database is a file lock that works on every system and dies with its process.
        with closing(sqlite3.connect(settings.HOME / "setup.lock", timeout=600)) as lock:
            lock.execute("BEGIN EXCLUSIVE")
            yield
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)", [_MIGRATION_LOCK])
        try:
            yield
        finally:
            cursor.execute("SELECT pg_advisory_unlock(%s)", [_MIGRATION_LOCK])
