"""A clock that can be set back, so that the product's own actions write weeks of history."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta, tzinfo
from unittest.mock import patch

from django.utils import timezone

_TIME_FOR_A_DAYS_WORK = timedelta(hours=1)


class Clock:
    def __init__(self, today: datetime) -> None:
        self._today = today
        self._behind = timedelta()

    def now(self, tz: tzinfo | None = UTC) -> datetime:
        return datetime.now(tz) - self._behind

    def start_of(self, day: int) -> datetime:
        """Return when work began, that many days ago."""
        return self._today - timedelta(days=day) - _TIME_FOR_A_DAYS_WORK

    @property
    def last_monday(self) -> int:
        """Return the day on which the last full week began."""
        return 7 + timezone.localtime(self.start_of(0)).weekday()

    def go_to(self, day: int) -> None:
        self._behind = datetime.now(UTC) - self.start_of(day)

    def spend(self, seconds: float) -> None:
        self._behind = max(timedelta(), self._behind - timedelta(seconds=seconds))


@contextmanager
def shifted(today: datetime) -> Iterator[Clock]:
    """Shift the whole process's clock, so nothing may be serving meanwhile."""
    clock = Clock(today)
    # Field defaults hold `timezone.now` itself, so it is the clock behind it that is replaced.
    with patch("django.utils.timezone.datetime", clock):
        yield clock
