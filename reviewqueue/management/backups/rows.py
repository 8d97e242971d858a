"""Rows as the database holds them. No model code runs, so nothing is reinterpreted on the way."""

from base64 import b64decode
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import Any

from django.apps.registry import Apps
from django.db import connection, transaction
from django.db.models import Model

from reviewqueue.management.backups.archive import Table

# Sign-ins and their receipts, and Django's own lists of models and permissions, which each
# install makes itself.
_LEFT_OUT = {
    "django_session",
    "reviewqueue_receipt",
    "django_content_type",
    "auth_permission",
    "auth_group_permissions",
    "reviewqueue_user_user_permissions",
}
_ROWS_AT_ONCE, _FILE_PARTS_AT_ONCE = 500, 25
_DECODERS: dict[str, Callable[[Any], Any]] = {
    "BinaryField": lambda text: b64decode(text, validate=True),
    "DateTimeField": lambda text: connection.ops.adapt_datetimefield_value(
        datetime.fromisoformat(text)
    ),
}
_quote = connection.ops.quote_name


def models_by_table(apps: Apps) -> dict[str, type[Model]]:
    return {
        model._meta.db_table: model
        for model in apps.get_models(include_auto_created=True)
        if model._meta.managed and not model._meta.proxy and model._meta.db_table not in _LEFT_OUT
    }


def kinds_by_column(model: type[Model]) -> dict[str, str]:
    fields: Any = model._meta.local_concrete_fields
    return {field.column: field.get_internal_type() for field in fields if not field.generated}


@contextmanager
def snapshot() -> Iterator[None]:
    """Let every read inside see one moment, without making any writer wait."""
    if connection.vendor == "postgresql":
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
            yield
        return
    with connection.cursor() as cursor:
        cursor.execute("BEGIN DEFERRED")  # `atomic` would take the write lock.
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")


def read(model: type[Model]) -> Table:
    name, kinds = model._meta.db_table, kinds_by_column(model)
    at_once = _FILE_PARTS_AT_ONCE if "BinaryField" in kinds.values() else _ROWS_AT_ONCE

    def rows() -> Iterator[tuple[Any, ...]]:
        with connection.chunked_cursor() as cursor:
            cursor.execute(f"SELECT {', '.join(map(_quote, kinds))} FROM {_quote(name)}")
            while batch := cursor.fetchmany(at_once):
                yield from batch

    return Table(name, list(kinds), rows())


def insert(model: type[Model], table: Table) -> None:
    kinds = kinds_by_column(model)
    decoders = [_DECODERS.get(kinds[column]) for column in table.columns]
    rows = (
        [
            decode(value) if decode and value is not None else value
            for decode, value in zip(decoders, row, strict=True)
        ]
        for row in table.rows
    )
    target = f"{_quote(table.name)} ({', '.join(map(_quote, table.columns))})"
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            with connection.wrap_database_errors, cursor.copy(f"COPY {target} FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row)
        else:
            places = ", ".join(["%s"] * len(table.columns))
            cursor.executemany(f"INSERT INTO {target} VALUES ({places})", rows)  # type: ignore[arg-type]
