"""Setting the database up on first use, and after an upgrade."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from django.conf import settings
from django.core.management import call_command
from django.db import Error as DatabaseError
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader

from reviewqueue import environment
from reviewqueue.errors import RefusedError

_MIGRATION_LOCK = 7100


def prepare() -> None:
    with alone():
        if pending_migrations():
            call_command("migrate", verbosity=0, interactive=False, skip_checks=True)


def is_set_up() -> bool:
    """Looks without creating anything."""
    if connection.vendor == "sqlite" and not Path(connection.settings_dict["NAME"]).exists():
        return False
    return "reviewqueue_job" in connection.introspection.table_names()


def describe() -> str:
    """Which database this is, without its password."""
    where = connection.settings_dict
    if connection.vendor == "sqlite":
        return f"SQLite at {where['NAME']}"
    return f"PostgreSQL database {where['NAME']} on {where['HOST'] or 'this machine'}"


def trouble(error: Exception) -> str:
    """For whoever runs a command. Only the first line, since the rest may quote a row."""
    cause = str(error).partition("\n")[0].rstrip(".")
    hint = " Its disk may be full." if cause == "disk I/O error" else ""
    return f"The database cannot be used: {cause}.{hint}"


def pending_migrations() -> int:
    executor = MigrationExecutor(connection)
    require_no_later_release(executor)
    return len(executor.migration_plan(executor.loader.graph.leaf_nodes()))


def known_migrations() -> set[tuple[str, str]]:
    return set(MigrationLoader(None).graph.nodes)


def require_no_later_release(executor: MigrationExecutor) -> None:
    """Old code would write rows that lack what newer tables expect."""
    loader = executor.loader
    replaced = {key for squashed in loader.replacements.values() for key in squashed.replaces}
    unknown = set(loader.applied_migrations) - set(loader.disk_migrations) - replaced
    if any(app == "reviewqueue" for app, _ in unknown):
        raise RefusedError(
            "A later release of reviewqueue has upgraded this database. Install that release, "
            "or restore a backup from before the upgrade into a new database."
        )


@contextmanager
def alone() -> Iterator[None]:
    """Commands that start together must not both migrate."""
    if connection.vendor == "sqlite":
        environment.make_home(settings.HOME)
        # An empty database is a file lock that works on every system and dies with its process.
        with closing(sqlite3.connect(settings.HOME / "setup.lock", timeout=600)) as lock:
            lock.execute("PRAGMA journal_mode=OFF")  # So that it needs no space on a full disk.
            lock.execute("BEGIN EXCLUSIVE")
            yield
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)", [_MIGRATION_LOCK])
        try:
            yield
        finally:
            with suppress(DatabaseError):  # A lost connection has let go of it.
                cursor.execute("SELECT pg_advisory_unlock(%s)", [_MIGRATION_LOCK])
