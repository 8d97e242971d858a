"""Rows by key, for the paths that every decision takes.

Building and compiling a queryset takes several times as long as one of these lookups does.
"""

from collections.abc import Callable, Collection
from functools import cache
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

from django.db import DEFAULT_DB_ALIAS, connection, connections, models
from django.db.models.base import ModelState

Row = TypeVar("Row", bound=models.Model)

_MOST_PREPARED = 4  # Parameters. A long list of keys is seldom of the same length twice.
_unpooled: WeakKeyDictionary[Any, bool] = WeakKeyDictionary()


def fetch(model: type[Row], column: str, keys: Collection[int | str]) -> list[Row]:
    """Do `filter(column__in=keys).order_by("pk")` in plain SQL. The keys are not converted."""
    if not keys:
        return []
    start, build = _reading(model, column)
    return list(map(build, select(f"{start} IN ({places(keys)}) ORDER BY id", *keys)))


def select(statement: str, *parameters: Any) -> list[tuple[Any, ...]]:
    """Run a statement and return its rows. PostgreSQL keeps the plan of one that recurs."""
    database = connections[DEFAULT_DB_ALIAS]
    with database.cursor() as cursor, database.wrap_database_errors:
        # Django's query log would show a prepared statement as None.
        may_prepare = database.vendor == "postgresql" and not database.queries_logged
        if may_prepare and len(parameters) <= _MOST_PREPARED:
            cursor.cursor = _preparing_cursor(database.connection) or cursor.cursor
        cursor.execute(statement, parameters)
        return list(cursor.fetchall())


def _preparing_cursor(link: Any) -> Any:
    """Return a cursor that prepares statements, unless a pooler such as PgBouncer may lose them."""
    from psycopg import Cursor  # Slow to import, and not needed with SQLite.

    if link not in _unpooled:
        # A pooler makes up the process id that it gives to its clients.
        [process_id] = link.execute("SELECT pg_backend_pid()").fetchone()
        _unpooled[link] = process_id == link.info.backend_pid
        link.prepare_threshold = 2 if _unpooled[link] else None  # Django's cursors ignore it.
    return Cursor(link) if _unpooled[link] else None


def places(values: Collection[Any]) -> str:
    """Return the placeholders for an IN list."""
    return ", ".join(["%s"] * len(values))


def fetch_by_id(model: type[Row], ids: Collection[int]) -> dict[int, Row]:
    return {row.pk: row for row in fetch(model, "id", ids)}


def instance(model: type[Row], columns: dict[str, Any]) -> Row:
    """Make an object of all its columns, as unpickling does. `__init__` is many times slower."""
    row = model.__new__(model)
    row.__dict__ = columns
    row._state = ModelState()
    return row


def attach(row: models.Model, **related: models.Model | None) -> None:
    """Set foreign keys to saved rows, as assignment would, without its checks."""
    row._state.fields_cache.update(related)
    vars(row).update({f"{name}_id": other and vars(other)["id"] for name, other in related.items()})


@cache
def _reading(model: type[Row], column: str) -> tuple[str, Callable[[tuple[Any, ...]], Row]]:
    table, quote = model._meta.db_table, connection.ops.quote_name
    columns: dict[str, Any] = {it.attname: it.get_col(table) for it in model._meta.concrete_fields}
    converters = [
        (name, convert, col)
        for name, col in columns.items()
        for convert in connection.ops.get_db_converters(col) + col.get_db_converters(connection)
    ]

    def build(stored: tuple[Any, ...]) -> Row:
        values = dict(zip(columns, stored, strict=True))
        for name, convert, col in converters:
            values[name] = convert(values[name], col, connection)
        row = instance(model, values)
        row._state.adding, row._state.db = False, DEFAULT_DB_ALIAS
        return row

    listed = ", ".join(quote(col.target.column) for col in columns.values())
    return f"SELECT {listed} FROM {quote(table)} WHERE {quote(column)}", build
