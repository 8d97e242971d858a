import os
import sys
from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import mkstemp
from typing import IO, Any

from django.db import Error as DatabaseError

from reviewqueue.actions import history
from reviewqueue.errors import RefusedError
from reviewqueue.management import base, database
from reviewqueue.management.backups import copying
from reviewqueue.models import Event


class Command(base.Command):
    help = "Write everything to one file, as of one moment. The server may keep running."
    needs_database = False  # It must not be set up or upgraded on the way.

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", metavar="FILE", help="a new file; - is standard output")

    def handle(self, *args: Any, file: str, **options: Any) -> None:
        if not database.is_set_up():
            raise RefusedError(
                f"There is nothing to back up in {database.describe()}. "
                "Check REVIEWQUEUE_HOME and DATABASE_URL."
            )
        output = _standard_output() if file == "-" else _new_file(Path(file))
        try:
            with output as stream, self.console.status("Backing up") as status:
                count = copying.back_up(stream, status.update)
        except BrokenPipeError:
            raise RefusedError("The pipe closed early, so the backup is incomplete.") from None
        self.say(f"Backed up {count:,} rows of {database.describe()}.")
        try:
            history.log(Event.Topic.EXPORTS, "Made a backup of everything", None)
        except DatabaseError:
            self.say("The backup is complete, but the audit log could not record it.")


@contextmanager
def _standard_output() -> Iterator[IO[bytes]]:
    if sys.stdout.isatty():
        raise RefusedError("A backup is not text. Name a file, or redirect standard output.")
    with open(sys.stdout.fileno(), "wb", closefd=False) as stream:
        yield stream


@contextmanager
def _new_file(path: Path) -> Iterator[IO[bytes]]:
    """Open a file that only its owner can read, and that gets its name only once it is whole."""
    if path.exists():
        raise RefusedError(f"{path} exists. Name a new file.")
    try:
        descriptor, draft = mkstemp(".partial", f"{path.name}.", path.parent)
        try:
            with open(descriptor, "wb") as stream:  # noqa: PTH123
                yield stream
                stream.flush()
                os.fsync(descriptor)
            Path(draft).replace(path)
        finally:
            Path(draft).unlink(missing_ok=True)
    except OSError as error:
        raise RefusedError(f"Cannot write {path}: {error.strerror}.") from None
