from datetime import UTC, datetime, timedelta

import pytest


class Clock:
    """Stands still until it is moved. It starts on a Wednesday in 2026-W52."""

    time = datetime(2026, 12, 23, 12, tzinfo=UTC)

    def now(self, tz=None):
        return self.time

    def skip(self, **length):
        self.time += timedelta(**length)


@pytest.fixture
def clock(monkeypatch):
    # Field defaults hold `timezone.now` itself, so it is the clock behind it that is replaced.
    monkeypatch.setattr("django.utils.timezone.datetime", stopped := Clock())
    return stopped
