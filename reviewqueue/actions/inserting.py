"""Adding many rows at once, in a fraction of the time of `bulk_create`."""

from collections.abc import Callable, Sequence
from functools import cache
from itertools import chain, repeat
from operator import itemgetter
from typing import Any, TypeVar

from django.db import DEFAULT_DB_ALIAS, connection, models, transaction

from reviewqueue.models.fields import ExactJSON, ExactText, escape
from reviewqueue.queries.fetching import instance

Row = TypeVar("Row", bound=models.Model)

_MOST_VALUES = 999  # In one statement, for any build of SQLite.


def unsaved(model: type[Row], /, **columns: Any) -> Row:
    """Build a row as `model(**columns)` would, but faster. Relations are given by id."""
    fixed, changing = _defaults(model)
    values = fixed | columns
    if len(values) != len(fixed):
        raise TypeError(f"{model.__name__} has no columns {sorted(values.keys() - fixed.keys())}.")
    for name, make in changing.items():
        if name not in columns:
            values[name] = make()
    return instance(model, values)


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
        vars(row)["id"], row._state.adding, row._state.db = pk, False, DEFAULT_DB_ALIAS
    fields: Sequence[Any] = model._meta.concrete_fields
    by_row = map(itemgetter(*(field.attname for field in fields)), map(vars, rows))
    by_column = zip(fields, zip(*by_row, strict=True), strict=True)
    columns = {field: _prepared(field, values) for field, values in by_column}
    quote = connection.ops.quote_name
    target = f"{quote(model._meta.db_table)} ({', '.join(quote(it.column) for it in fields)})"
    with connection.wrap_database_errors:
        (_copy if connection.vendor == "postgresql" else _insert_values)(target, columns)
    return rows


def _copy(target: str, columns: dict[Any, Sequence[Any]]) -> None:
    count = max(map(len, columns.values()))
    whole = (it if len(it) == count else repeat(it[0], count) for it in columns.values())
    with connection.cursor() as cursor, cursor.copy(f"COPY {target} FROM STDIN BINARY") as copy:
        copy.set_types([field.db_type(connection).partition("(")[0] for field in columns])
        for row in zip(*whole, strict=True):
            copy.write_row(row)


def _insert_values(target: str, columns: dict[Any, Sequence[Any]]) -> None:
    """Bind a value that all rows share only once, since most columns have just one.

    `executemany` would give way to other threads after every row, with the lock held.
    """
    shared, varying, selected = [], [], []
    for field, values in columns.items():
        if len(values) == 1 and not field.primary_key:
            shared.append(values[0])
            selected.append("?")
        else:
            varying.append(values)
            selected.append(f"column{len(varying)}")
    rows = list(zip(*varying, strict=True))
    places = f"({', '.join('?' * len(varying))})"
    at_once = (_MOST_VALUES - len(shared)) // len(varying)
    for start in range(0, len(rows), at_once):
        some = rows[start : start + at_once]
        source = f"SELECT {', '.join(selected)} FROM (VALUES {', '.join([places] * len(some))})"
        # The transaction undoes a failure, so SQLite need keep no journal for the statement.
        statement = f"INSERT OR FAIL INTO {target} {source}"
        # Django's cursor would search all of it for placeholders to rewrite.
        connection.connection.execute(statement, [*shared, *chain(*some)])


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


def _prepared(field: Any, values: Sequence[Any]) -> Sequence[Any]:
    """Put a column's values in the form that is stored. If all are the same, keep only one."""
    # Filled JSON is not compared, because {"a": 1} equals {"a": true}.
    if values.count(values[0]) == len(values) and not (values[0] and type(field) is ExactJSON):
        values = values[:1]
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
