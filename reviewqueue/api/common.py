"""Errors and paging, the same on every route."""

from collections.abc import Callable, Iterable, Sequence
from typing import Annotated, Any, Generic, TypeVar

from django.db.models import QuerySet
from ninja import Path
from pydantic import BaseModel, Field

from reviewqueue.queries.filters import Id
from reviewqueue.queries.paging import Row, page_after

Item = TypeVar("Item")
PathId = Annotated[Id, Path()]


class Problem(BaseModel):
    detail: str


def problems(*more: int) -> dict[frozenset[int], type[Problem]]:
    """Return the error responses of a route, for its `response`."""
    return {frozenset({400, 401, 403, 422, 503, *more}): Problem}


class Cursor(BaseModel):
    cursor: Id = Field(0, description="The `next` of the page before")
    limit: int = Field(100, ge=1, le=1000)


class Page(BaseModel, Generic[Item]):
    items: list[Item]
    next: int | None = Field(description="The cursor of the next page, or null on the last")


def page_of(
    rows: QuerySet[Row], at: Cursor, show: Callable[[Sequence[Row]], Iterable[Any]]
) -> dict[str, Any]:
    found = page_after(rows, at.cursor, at.limit + 1)
    page = found[: at.limit]
    return {"items": list(show(page)), "next": page[-1].pk if len(found) > at.limit else None}
