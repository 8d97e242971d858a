"""The two reasons for which a job waits without having failed."""

from django.db import InterfaceError, OperationalError

# Connection, rollback, resources, operator and system errors. None says anything about the job.
_POSTGRESQL_OUTAGES = ("08", "40", "53", "57", "58")
_SQLITE_OUTAGES = ("SQLITE_BUSY", "SQLITE_CANTOPEN", "SQLITE_FULL", "SQLITE_IOERR")


class WaitError(Exception):
    """Raised by a handler to be run again later. With no `seconds`, once somebody releases it."""

    def __init__(self, seconds: float | None) -> None:
        super().__init__(seconds)
        self.seconds = seconds


def is_outage(error: Exception) -> bool:
    """Say whether the database was away, busy or full, so that any job would have failed."""
    if not isinstance(error, OperationalError | InterfaceError):
        return False
    driver = error.__cause__
    code = getattr(driver, "sqlstate", None) or getattr(driver, "sqlite_errorname", None)
    # A lost connection has no code.
    return code is None or code.startswith(_POSTGRESQL_OUTAGES + _SQLITE_OUTAGES)
