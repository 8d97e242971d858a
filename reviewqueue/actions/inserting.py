"""Adding many rows at once. PostgreSQL's COPY takes a fraction of the time of `bulk_create`."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, TypeVar

from django.db import connection, models

from reviewqueue.models.fields import ExactText, escape

Row = TypeVar("Row", bound=models.Model)


def unsaved(model: type[Row], /, **columns: Any) -> Row:
    """As `model(**columns)` with relations given by id, but a model is far quicker by position."""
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


def insert(rows: list[Row]) -> list[Row]:
    """Save new rows of one model and give them their ids. What they refer to is saved already."""
    if not rows:
        return rows
    model = type(rows[0])
    if connection.vendor != "postgresql":
        return model._default_manager.bulk_create(rows)
    for row, pk in zip(rows, _new_ids(model, len(rows)), strict=True):
        row.pk, row._state.adding, row._state.db = pk, False, connection.alias
    fields: Sequence[Any] = model._meta.concrete_fields
    quote = connection.ops.quote_name
    names = ", ".join(quote(field.column) for field in fields)
    statement = f"COPY {quote(model._meta.db_table)} ({names}) FROM STDIN (FORMAT BINARY)"
    with (
        connection.cursor() as cursor,
        connection.wrap_database_errors,
        cursor.copy(statement) as copy,
    ):
        copy.set_types([field.db_type(connection).partition("(")[0] for field in fields])
        for values in zip(*(_column(field, rows) for field in fields), strict=True):
            copy.write_row(values)
    return rows


def _new_ids(model: type[models.Model], count: int) -> list[int]:
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT nextval((SELECT pg_get_serial_sequence(%s, 'id')::regclass))"
            " FROM generate_series(1, %s)",
            [model._meta.db_table, count],
        )
        return [pk for (pk,) in cursor.fetchall()]


def _column(field: Any, rows: Sequence[models.Model]) -> list[Any]:
    name = field.attname
    values = [row.__dict__[name] for row in rows]
    # Only our own text and JSON fields store a value in another form than they are given it.
    if isinstance(field, ExactText):
        whole = "".join(filter(None, values))
        if escape(whole) == whole:
            return values
    return (
        list(map(field.get_prep_value, values)) if isinstance(field, models.TextField) else values
    )
