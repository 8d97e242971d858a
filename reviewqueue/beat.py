"""Celery's beat, without a traceback every five seconds while the broker is away."""

import logging
from typing import Any

from celery import beat

logger = logging.getLogger(__name__)


class Scheduler(beat.Scheduler):
    """It keeps no file."""

    _is_away = False

    def apply_entry(self, entry: beat.ScheduleEntry, producer: Any = None) -> None:
        try:
            self.apply_async(entry, producer=producer, advance=False)
        except beat.SchedulingError as error:
            if not self._is_away:
                cause = type(error.__context__).__name__
                logger.warning("The broker did not take a sweep (%s); beat keeps trying", cause)
            self._is_away = True
        else:
            if self._is_away:
                logger.warning("The broker is back")
            self._is_away = False
