"""Rows by key, for the paths that every decision takes.

Building and compiling a queryset takes several times as long as one of these lookups does.
"""

from collections.abc import Callable, Collection
from functools import cache
from typing import Any, TypeVar

from django.db import connection, models

Row = TypeVar("Row", bound=models.Model)


def fetch(model: type[Row], column: str, keys: Collection[int | str]) -> list[Row]:
    """Do `filter(column__in=keys).order_by("pk")` in plain SQL. The keys are not converted."""
    if not keys:
        return []
    start, build = _reading(model, column)
    with connection.cursor() as cursor:
        cursor.execute(f"{start} IN ({places(keys)}) ORDER BY id", list(keys))
        return [build(list(values)) for values in cursor.fetchall()]


def select(statement: str, *parameters: Any) -> list[tuple[Any, ...]]:
    """The rows of a statement that both databases take."""
    with connection.cursor() as cursor:
        cursor.execute(statement, parameters)
        return list(cursor.fetchall())


def places(values: Collection[Any]) -> str:
    """The placeholders for an IN list."""
    return ", ".join(["%s"] * len(values))


def fetch_by_id(model: type[Row], ids: Collection[int]) -> dict[int, Row]:
    return {row.pk: row for row in fetch(model, "id", ids)}


def attach(row: models.Model, **related: models.Model | None) -> None:
    """Set foreign keys to saved rows, as assignment would, without its checks."""
    row._state.fields_cache.update(related)
    vars(row).update({f"{name}_id": other and vars(other)["id"] for name, other in related.items()})


@cache
def _reading(model: type[Row], column: str) -> tuple[str, Callable[[list[Any]], Row]]:
    table, quote = model._meta.db_table, connection.ops.quote_name
    columns: list[Any] = [field.get_col(table) for field in model._meta.concrete_fields]
    names = [col.target.attname for col in columns]
    converters = [
        (place, convert, col)
        for place, col in enumerate(columns)
        for convert in connection.ops.get_db_converters(col) + col.get_db_converters(connection)
    ]

    def build(values: list[Any]) -> Row:
        for place, convert, col in converters:
            values[place] = convert(values[place], col, connection)
        return model.from_db(connection.alias, names, values)

    listed = ", ".join(quote(col.target.column) for col in columns)
    return f"SELECT {listed} FROM {quote(table)} WHERE {quote(column)}", build
