"""Adding many rows at once, in a fraction of the time of `bulk_create`."""

from collections.abc import Callable, Sequence
from functools import cache
from itertools import chain
from typing import Any, TypeVar

from django.db import DEFAULT_DB_ALIAS, connection, models, transaction

from reviewqueue.models.fields import ExactText, escape

Row = TypeVar("Row", bound=models.Model)

_MOST_VALUES = 999  # In one statement, for any build of SQLite.


def unsaved(model: type[Row], /, **columns: Any) -> Row:
    """Build a row as `model(**columns)` would, but faster. Relations are given by id."""
    fixed, changing = _defaults(model)
    values = fixed | columns
    for name, make in changing.items():
        if name not in columns:
            values[name] = make()
    return model(*values.values())


@cache
def _defaults(model: type[models.Model]) -> tuple[dict[str, Any], dict[str, Callable[[], Any]]]:
    fields = model._meta.concrete_fields
    changing = {f.attname: f.get_default for f in fields if f.has_default() and callable(f.default)}
    return {field.attname: field.get_default() for field in fields}, changing


@transaction.atomic(savepoint=False)
def insert(rows: list[Row]) -> list[Row]:
    """Save new rows of one model and give them their ids. What they refer to is saved already."""
    if not rows:
        return rows
    model = type(rows[0])
    for row, pk in zip(rows, _new_ids(model, len(rows)), strict=True):
        row.pk, row._state.adding, row._state.db = pk, False, DEFAULT_DB_ALIAS
    fields: Sequence[Any] = model._meta.concrete_fields
    quote = connection.ops.quote_name
    target = f"{quote(model._meta.db_table)} ({', '.join(quote(it.column) for it in fields)})"
    values = list(zip(*(_column(field, rows) for field in fields), strict=True))
    with connection.cursor() as cursor, connection.wrap_database_errors:
        if connection.vendor == "postgresql":
            with cursor.copy(f"COPY {target} FROM STDIN (FORMAT BINARY)") as copy:
                copy.set_types([field.db_type(connection).partition("(")[0] for field in fields])
                for row_values in values:
                    copy.write_row(row_values)
            return rows
        # Not `executemany`, which gives way to other threads after every row, with the lock held.
        places, at_once = f"({', '.join(['%s'] * len(fields))})", _MOST_VALUES // len(fields)
        for start in range(0, len(values), at_once):
            some = values[start : start + at_once]
            statement = f"INSERT INTO {target} VALUES {', '.join([places] * len(some))}"
            cursor.execute(statement, list(chain.from_iterable(some)))
    return rows


def _new_ids(model: type[models.Model], count: int) -> list[int]:
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":  # The transaction keeps other writers out.
            cursor.execute(
                "SELECT seq FROM sqlite_sequence WHERE name = %s", [model._meta.db_table]
            )
            [last] = cursor.fetchone() or [0]
            return list(range(last + 1, last + 1 + count))
        cursor.execute(
            "SELECT nextval((SELECT pg_get_serial_sequence(%s, 'id')::regclass))"
            " FROM generate_series(1, %s)",
            [model._meta.db_table, count],
        )
        return [pk for (pk,) in cursor.fetchall()]


def _column(field: Any, rows: Sequence[models.Model]) -> list[Any]:
    name = field.attname
    values = [row.__dict__[name] for row in rows]
    if isinstance(field, models.DateField | models.UUIDField) and connection.vendor == "sqlite":
        as_text = {value: field.get_db_prep_save(value, connection) for value in set(values)}
        return [as_text[value] for value in values]
    # Of the rest, only our text and JSON fields store a value in another form.
    if isinstance(field, ExactText):
        whole = "".join(filter(None, values))
        if escape(whole) == whole:
            return values
    return (
        list(map(field.get_prep_value, values)) if isinstance(field, models.TextField) else values
    )
