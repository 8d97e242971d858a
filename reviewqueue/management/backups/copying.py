"""Between the database and the file. Tables are those of the migrations that the data has had."""

from collections.abc import Callable, Iterable, Iterator
from typing import IO

from django.core.management.color import no_style
from django.db import DataError, IntegrityError, connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.models import Model

from reviewqueue.errors import RefusedError
from reviewqueue.management import database
from reviewqueue.management.backups import archive, rows
from reviewqueue.management.backups.archive import Migration, Table
from reviewqueue.models import AccessLink

Progress = Callable[[str], object]  # Told the name of each table.
_LINKS = AccessLink._meta.db_table


def back_up(file: IO[bytes], progress: Progress) -> int:
    """Returns the number of rows. Never migrates, so it can come before an upgrade."""
    with rows.snapshot():
        executor = MigrationExecutor(connection)
        applied = _applied(executor)
        tables = map(rows.read, _models(executor, applied).values())
        return archive.write(file, applied, _announced(tables, progress))


def restore(backup: archive.Reader, progress: Progress) -> None:
    """Load all of it or none, into the tables of its own release, and then upgrade those."""
    with database.alone():
        executor = MigrationExecutor(connection)
        require_known(backup)
        _require_empty(_models(executor, _applied(executor)))
        _migrate_to(executor, backup.migrations)
        models = _models(executor, backup.migrations)
        with transaction.atomic(), connection.cursor() as cursor:
            if connection.vendor == "postgresql":  # A running server must not add to it meanwhile.
                cursor.execute(f"LOCK {', '.join(models)} IN EXCLUSIVE MODE")
            _require_empty(models)
            # All that an unused server has written is its link for creating the admin.
            models[_LINKS]._base_manager.all().delete()
            _load(backup, models, progress)
            for statement in connection.ops.sequence_reset_sql(no_style(), list(models.values())):
                cursor.execute(statement)
    database.prepare()
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute(f"ANALYZE {', '.join(connection.introspection.table_names())}")


def require_known(backup: archive.Reader) -> None:
    if not backup.migrations <= database.known_migrations():
        raise backup.too_new()


def _load(backup: archive.Reader, models: dict[str, type[Model]], progress: Progress) -> None:
    missing, place = dict(models), "its tables"
    try:
        for table in _announced(backup.tables(), progress):
            place, model = table.name, missing.pop(table.name)
            if set(table.columns) != set(rows.kinds_by_column(model)):
                raise archive.DamagedError
            rows.insert(model, table)
        place = "the links between its tables"
        connection.check_constraints()
    except (DataError, IntegrityError) as error:
        backup.require_checksum()  # Damage is the likelier cause.
        cause = str(error).partition("\n")[0]
        raise RefusedError(f"The database refused the backup at {place}: {cause}.") from None
    except (KeyError, TypeError, ValueError):
        raise archive.DamagedError from None
    if missing:
        raise archive.DamagedError


def _applied(executor: MigrationExecutor) -> set[Migration]:
    database.require_no_later_release(executor)
    return set(executor.loader.applied_migrations) & set(executor.loader.graph.nodes)


def _models(executor: MigrationExecutor, migrations: set[Migration]) -> dict[str, type[Model]]:
    return rows.models_by_table(executor.loader.project_state(sorted(migrations)).apps)


def _require_empty(models: dict[str, type[Model]]) -> None:
    for name, model in models.items():
        if name != _LINKS and model._base_manager.exists():
            raise RefusedError(
                f"This install already holds data ({name}). Restore into a new REVIEWQUEUE_HOME "
                "or a new database."
            )


def _migrate_to(executor: MigrationExecutor, wanted: set[Migration]) -> None:
    """Migrate forwards or backwards, since the empty install may have been set up by a later
    release.
    """
    everything = executor.migration_plan(executor.loader.graph.leaf_nodes(), clean_start=True)
    steps = {(step.app_label, step.name): step for step, _ in everything}
    applied = _applied(executor)
    back = [(step, True) for key, step in reversed(steps.items()) if key in applied - wanted]
    forth = [(step, False) for key, step in steps.items() if key in wanted - applied]
    for plan in (back, forth):
        if plan:
            MigrationExecutor(connection).migrate(None, plan)


def _announced(tables: Iterable[Table], progress: Progress) -> Iterator[Table]:
    for table in tables:
        progress(table.name)
        yield table
