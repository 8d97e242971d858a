"""What all commands share: results on standard output, the rest on standard error."""

import os
import sqlite3
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, NoReturn

from django.conf import settings
from django.core.exceptions import PermissionDenied
from django.core.management.base import BaseCommand, CommandError
from django.db import Error as DatabaseError
from rich.console import Console

from citations.formats import FormatError
from judges.base import JudgeError
from reviewqueue import checks
from reviewqueue.actions import surfaces
from reviewqueue.errors import RefusedError
from reviewqueue.management import database
from reviewqueue.models import Surface, User
from reviewqueue.templating import printable

SOMETHING_FAILED, COULD_NOT_RUN, INTERRUPTED = 1, 2, 130
PIPE_CLOSED = 141  # What a shell reports for SIGPIPE.
_CONTROLS = {
    code: f"\\x{code:02x}" for code in (*range(1, 32), *range(127, 160)) if code not in (9, 10)
}


def for_terminal(text: str) -> str:
    """Make users' text safe to print, so that it cannot move the cursor or recolour the screen."""
    return printable(text).translate(_CONTROLS)


class Command(BaseCommand):
    needs_database = True
    requires_system_checks = []
    suppressed_base_arguments = {
        *("--version", "--verbosity", "--settings", "--pythonpath", "--traceback"),
        *("--no-color", "--force-color"),
    }

    @property
    def console(self) -> Console:
        """Return a console for progress, which is silent unless standard error is a terminal."""
        return Console(stderr=True, markup=False, highlight=False, quiet=not sys.stderr.isatty())

    def execute(self, *args: Any, **options: Any) -> None:
        self.get_ready()
        with self._plain_errors():
            super().execute(*args, **options)

    def get_ready(self) -> None:
        with self._plain_errors():
            if problems := checks.in_words():
                raise RefusedError(problems)
            if self.needs_database:
                database.prepare()

    @contextmanager
    def _plain_errors(self) -> Iterator[None]:
        try:
            yield
        except KeyboardInterrupt:
            sys.exit(INTERRUPTED)
        except BrokenPipeError:  # The reader, such as `head`, has seen enough.
            for stream in (sys.stdout, sys.stderr):  # Or flushing at exit would fail again.
                os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
            sys.exit(PIPE_CLOSED)
        except (RefusedError, PermissionDenied, FormatError, JudgeError) as error:
            self.cannot_run(str(error))
        except (DatabaseError, sqlite3.Error) as error:
            self.cannot_run(database.trouble(error))
        except OSError as error:
            place = f"{error.filename}: " if error.filename else ""
            self.cannot_run(f"{place}{error.strerror or error}")

    def cannot_run(self, message: str) -> NoReturn:
        if not getattr(self, "_called_from_command_line", False):
            raise CommandError(message, returncode=COULD_NOT_RUN)
        self.say(message)
        sys.exit(COULD_NOT_RUN)

    def say(self, message: str) -> None:
        self.stderr.write(for_terminal(message), style_func=str)
        self.stderr.flush()

    def write_bytes(self, blocks: Iterable[bytes]) -> None:
        for block in blocks:
            sys.stdout.buffer.write(block)
        sys.stdout.buffer.flush()


def address(path: str) -> str:
    return f"{settings.SITE_URL or 'http://127.0.0.1:8000'}{path}"


def user_named(name: str) -> User:
    if user := User.objects.filter(username=printable(name)).first():
        return user
    raise RefusedError(f"There is no user {name!r}. Add one with `reviewqueue user add`.")


def surfaces_named(names: Iterable[str]) -> list[Surface]:
    """Find or make the named surfaces.

    A token is often made before its surface has sent anything.
    """
    return [surfaces.ensure(name) for name in names]
