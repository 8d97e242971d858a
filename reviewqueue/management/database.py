"""Setting the database up on first use, and after an upgrade."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from pathlib import Path

from django.conf import settings
from django.core.management import call_command
from django.db import Error as DatabaseError
from django.db import connection, connections
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader

from reviewqueue import environment
from reviewqueue.errors import RefusedError

_MIGRATION_LOCK = 7100
_LOCK_POLL_SECONDS = 0.2
_OLDEST_SQLITE = (3, 35)


def prepare() -> None:
    if connection.vendor == "postgresql" and not pending_migrations():
        return  # The usual start needs no second connection for the lock.
    with alone():
        if pending_migrations():
            call_command("migrate", verbosity=0, interactive=False, skip_checks=True)


def is_set_up() -> bool:
    """Looks without creating anything."""
    if connection.vendor == "sqlite" and not Path(connection.settings_dict["NAME"]).exists():
        return False
    return "reviewqueue_job" in connection.introspection.table_names()


def describe() -> str:
    """Say which database this is, without its password."""
    where = connection.settings_dict
    if connection.vendor == "sqlite":
        return f"SQLite at {where['NAME']}"
    return f"PostgreSQL database {where['NAME']} on {where['HOST'] or 'this machine'}"


def trouble(error: Exception) -> str:
    """Explain a database error by its first line only, since the rest may quote a row."""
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
    """Refuse a database that a later release has upgraded.

    Old code would write rows that lack what newer tables expect.
    """
    loader = executor.loader
    replaced = {key for squashed in loader.replacements.values() for key in squashed.replaces}
    unknown = set(loader.applied_migrations) - set(loader.disk_migrations) - replaced
    if any(app == "reviewqueue" for app, _ in unknown):
        raise RefusedError(
            "A later release of reviewqueue has upgraded this database. Install that release, "
            "or restore a backup from before the upgrade into a new database."
        )


def require_recent_sqlite() -> None:
    """Refuse an SQLite that is too old.

    An older one does not return the ids of rows that are added together.
    """
    if connection.vendor == "sqlite" and sqlite3.sqlite_version_info < _OLDEST_SQLITE:
        found, oldest = sqlite3.sqlite_version, ".".join(map(str, _OLDEST_SQLITE))
        raise RefusedError(
            f"This Python has SQLite {found}, and {oldest} or later is needed. Use a Python with "
            "a newer one, or set DATABASE_URL to use PostgreSQL."
        )


def alone() -> AbstractContextManager[None]:
    """Lock the database, so that commands that start together do not both migrate."""
    return _alone_on_sqlite() if connection.vendor == "sqlite" else _alone_on_postgresql()


@contextmanager
def _alone_on_sqlite() -> Iterator[None]:
    require_recent_sqlite()
    environment.make_home(settings.HOME)
    # An empty database is a file lock that works on every system and dies with its process.
    with closing(sqlite3.connect(settings.HOME / "setup.lock", timeout=600)) as lock:
        lock.execute("PRAGMA journal_mode=OFF")  # So that it needs no space on a full disk.
        lock.execute("BEGIN EXCLUSIVE")
        yield


@contextmanager
def _alone_on_postgresql() -> Iterator[None]:
    """Hold the lock in a transaction of its own, since a pooler keeps a session for no longer."""
    with closing(connections.create_connection(connection.alias)) as holder:
        holder.set_autocommit(False)
        with holder.cursor() as cursor:
            # Waiting inside the query could take every connection of the pool from the holder.
            while True:
                cursor.execute("SELECT pg_try_advisory_xact_lock(%s)", [_MIGRATION_LOCK])
                if cursor.fetchone()[0]:
                    break
                holder.rollback()
                time.sleep(_LOCK_POLL_SECONDS)
            cursor.execute("SET LOCAL idle_in_transaction_session_timeout = 0")
        try:
            yield
        finally:
            with suppress(DatabaseError):  # A lost connection has let go of it.
                holder.rollback()
