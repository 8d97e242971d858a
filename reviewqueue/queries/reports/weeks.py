"""ISO weeks in the configured time zone, in Python and in SQL."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from typing import Any

from django.db.models import Case, Expression, FloatField, Func, Q, QuerySet, Value, When
from django.db.models.functions import Floor
from django.utils import timezone

from reviewqueue.errors import RefusedError
from reviewqueue.queries.filters import start_of

DAY_SECONDS = 86_400
_YEARS = range(1899, 9999)  # Those in which a record may be dated, in any zone.


@dataclass(frozen=True, order=True)
class Week:
    monday: date

    @classmethod
    def of(cls, moment: datetime) -> "Week":
        day = moment.astimezone(timezone.get_default_timezone()).date()
        return cls(day - timedelta(day.weekday()))

    @classmethod
    def current(cls) -> "Week":
        return cls.of(timezone.now())

    @classmethod
    def read(cls, text: str) -> "Week":
        parts = re.fullmatch("([0-9]{4})-?W([0-9]{1,2})", text.strip().upper())
        if not parts or int(parts[1]) not in _YEARS:
            raise RefusedError(f"A week is written like 2026-W52, not {text[:40]!r}.")
        try:
            return cls(date.fromisocalendar(int(parts[1]), int(parts[2]), 1))
        except ValueError:
            raise RefusedError(f"The year {parts[1]} has no week {parts[2]}.") from None

    def __str__(self) -> str:
        year, number, _ = self.monday.isocalendar()
        return f"{year}-W{number:02}"

    def __add__(self, weeks: int) -> "Week":
        return Week(self.monday + timedelta(weeks=weeks))

    def __sub__(self, weeks: int) -> "Week":
        return self + -weeks

    def and_before(self, count: int) -> list["Week"]:
        """List `count` weeks that end with this one."""
        return [self - back for back in reversed(range(count))]

    @property
    def number(self) -> int:
        return self.monday.isocalendar().week

    @property
    def sunday(self) -> date:
        return self.monday + timedelta(6)

    @property
    def start(self) -> datetime:
        return start_of(self.monday)

    @property
    def end(self) -> datetime:
        return (self + 1).start

    @property
    def is_partial(self) -> bool:
        return self.end > timezone.now()


class Seconds(Func):
    """Since 1970. Django's own date arithmetic calls into Python for each row on SQLite."""

    template = "date_part('epoch', %(expressions)s)"
    output_field = FloatField()

    def as_sqlite(self, compiler: Any, connection: Any, **extra: Any) -> Any:
        template = "((julianday(%(expressions)s) - 2440587.5) * 86400)"
        return self.as_sql(compiler, connection, template=template, **extra)


def within(field: str, weeks: Sequence[Week]) -> Q:
    return Q(**{f"{field}__gte": weeks[0].start, f"{field}__lt": weeks[-1].end})


def index_among(field: str, starts: Sequence[datetime], first: int = 0) -> Expression:
    """Return the index of the last of the sorted `starts` that is not after the field, or else 0.

    A binary search by plain comparisons, which needs no time zone from the database.
    """
    if len(starts) == 1:
        return Value(first)
    half = len(starts) // 2
    earlier = index_among(field, starts[:half], first)
    later = index_among(field, starts[half:], first + half)
    return Case(When(Q(**{f"{field}__lt": starts[half]}), then=earlier), default=later)


def week_index(field: str, weeks: Sequence[Week]) -> Expression:
    return index_among(field, [week.start for week in weeks])


def weeks_near(rows: QuerySet[Any], field: str) -> set[Week]:
    """Return every week in which these rows fall, and maybe some next to those."""
    days = rows.annotate(day=Floor(Seconds(field) / DAY_SECONDS)).values_list("day", flat=True)
    epoch = datetime(1970, 1, 1, tzinfo=UTC)
    return {
        Week.of(epoch + timedelta(days=day + edge))
        for day in days.distinct()
        for edge in (-0.01, 1.01)  # SQLite rounds to milliseconds.
    }
