"""Refusals. The message is written for the person who asked."""


class RefusedError(Exception):
    status = 422


class ConflictError(RefusedError):
    """Somebody else got there first."""

    status = 409


class SignOnError(RefusedError):
    """Single sign-on lets this person in nowhere. The message says what to do."""

    status = 403


class ProviderDownError(SignOnError):
    status = 503


def storage_trouble(error: Exception) -> str:
    """Names the cause without repeating the database's message, which may quote evidence."""
    said = str(error).lower()
    if "is full" in said or "no space left" in said or "disk i/o" in said:
        return "The database's disk is full or failing. Nothing was half saved; free some space."
    return "The database is unavailable or busy. Nothing was half saved; try again shortly."
