"""Walking a large table by id, in flat memory and with no long transaction."""

from collections.abc import Iterator
from typing import TypeVar

from django.db.models import Model, QuerySet

Row = TypeVar("Row", bound=Model)


def page_after(rows: QuerySet[Row], cursor: int, size: int) -> list[Row]:
    return list(rows.filter(pk__gt=cursor).order_by("pk")[:size])


def pages(rows: QuerySet[Row], size: int = 100) -> Iterator[list[Row]]:
    cursor = 0
    while page := page_after(rows, cursor, size):
        yield page
        cursor = page[-1].pk
