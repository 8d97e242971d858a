"""Logs that can be shipped anywhere: what failed and where, without evidence text or secrets."""

import copy
import logging
import os
import re
import traceback
from collections.abc import Iterator, Mapping
from typing import Any

FORMAT = "%(asctime)s %(levelname)s %(name)s: %(message)s"
HIDDEN = "[hidden]"

_SECRETS = (
    re.compile(r"(?<=://)[^/\s]*(?=@)"),  # The user and password of an address.
    re.compile(r"(?<=[\w/]\?)[^\s\"']+"),  # A query, which may be a search for evidence.
    re.compile(r"(?<=/)[\w-]{32,}"),  # A one-time link.
    re.compile(r"\brq_[\w-]{16,}"),  # A token.
)
_SECRET_VARIABLE = re.compile(r"REVIEWQUEUE_\w*(KEY|PASSWORD|SECRET)")
_SHORTEST_SECRET = 8
_QUOTING_FIELDS = ("exc", "traceback")  # Celery passes an exception on as text, under these names.


class PrivateFormatter(logging.Formatter):
    """An exception's message may quote whatever it failed on, so only its type is written."""

    def __init__(self, fmt: str = FORMAT, *args: Any, **kwargs: Any) -> None:
        super().__init__(fmt, *args, **kwargs)

    def format(self, record: logging.LogRecord) -> str:
        safe = copy.copy(record)  # Other handlers get the same record.
        safe.msg, safe.args, safe.exc_text = _message(record), None, None
        return super().format(safe)

    def formatException(self, ei: Any) -> str:  # noqa: N802
        parts = [
            "".join(["Traceback:\n", *traceback.format_tb(error.__traceback__), describe(error)])
            for error in _with_causes(ei[1], set())
        ]
        return "\nwhich led to\n".join(reversed(parts))


def keep_private(logger: logging.Logger) -> None:
    """Keep evidence out of the log handlers that Celery and gunicorn make for themselves."""
    for handler in logger.handlers:
        handler.setFormatter(PrivateFormatter())


def describe(error: BaseException) -> str:
    """Return the type, with the system's or the database's code for the cause."""
    source = error.__cause__ or error  # Django wraps the errors of database drivers.
    code = getattr(source, "sqlstate", None) or getattr(source, "sqlite_errorname", None)
    if isinstance(source, OSError) and isinstance(source.errno, int) and source.errno > 0:
        code = os.strerror(source.errno) if type(source).__module__ == "builtins" else None
    return f"{type(error).__name__} ({code})" if code else type(error).__name__


def _with_causes(error: BaseException | None, seen: set[int]) -> Iterator[BaseException]:
    if error is None or id(error) in seen:
        return
    seen.add(id(error))
    yield error
    for member in error.exceptions if isinstance(error, BaseExceptionGroup) else ():
        yield from _with_causes(member, seen)
    context = None if error.__suppress_context__ else error.__context__
    yield from _with_causes(error.__cause__ or context, seen)


def _message(record: logging.LogRecord) -> str:
    text = str(_unquoted(record.msg))
    try:
        text = text % _arguments(record) if record.args else text
    except (TypeError, ValueError, KeyError):  # Left to logging, this would print the arguments.
        text += " (its arguments did not fit)"
    for error in _with_causes(record.exc_info[1] if record.exc_info else None, set()):
        if len(said := str(error)) >= _SHORTEST_SECRET:
            text = text.replace(said, describe(error))
    for pattern in _SECRETS:
        text = pattern.sub(HIDDEN, text)
    for name, value in list(os.environ.items()):
        if _SECRET_VARIABLE.fullmatch(name) and len(value.strip()) >= _SHORTEST_SECRET:
            text = text.replace(value.strip(), HIDDEN)
    return text


def _arguments(record: logging.LogRecord) -> Any:
    if isinstance(record.args, Mapping):
        named: Any = copy.copy(record.args)
        for name, value in record.args.items():
            named[name] = HIDDEN if name in _QUOTING_FIELDS else _unquoted(value)
        return named
    request = getattr(record, "request", None)
    path = getattr(request, "path", None)
    # Django escapes the path before it logs it.
    paths = (path, path.encode("unicode_escape").decode()) if isinstance(path, str) else ()
    return tuple(_route(request) if one in paths else _unquoted(one) for one in record.args or ())


def _route(request: Any) -> str:
    """Return the pattern, such as `/welcome/<str:secret>/`, in place of what filled it."""
    match = getattr(request, "resolver_match", None)
    return f"/{match.route}" if match else HIDDEN


def _unquoted(value: object) -> object:
    return describe(value) if isinstance(value, BaseException) else value
