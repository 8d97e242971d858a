from datetime import UTC, datetime, timedelta

import pytest


class Clock:
    """Stands still until it is moved. It starts on a Wednesday in 2026-W52."""

    def __init__(self, time_machine):
        self._machine = time_machine
        self.time = datetime(2026, 12, 23, 12, tzinfo=UTC)

    @property
    def time(self):
        return datetime.now(UTC)

    @time.setter
    def time(self, moment):
        self._machine.move_to(moment.timestamp(), tick=False)

    def skip(self, **length):
        self.time += timedelta(**length)


@pytest.fixture
def clock(time_machine):
    return Clock(time_machine)
