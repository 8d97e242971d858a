import sys
from argparse import ArgumentParser
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from reviewqueue.actions import history
from reviewqueue.errors import RefusedError
from reviewqueue.management import base, database
from reviewqueue.management.backups import archive, copying
from reviewqueue.models import Event


class Command(base.Command):
    help = "Load a backup into an empty install, on either database."
    needs_database = False  # It is first set up as the backup's release had it.

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", metavar="FILE", help="from `backup`; - is standard input")
        parser.add_argument(
            "--check", action="store_true", help="only read it, and say whether it is sound"
        )

    def handle(self, *args: Any, file: str, check: bool, **options: Any) -> None:
        with (
            nullcontext(sys.stdin.buffer) if file == "-" else Path(file).open("rb") as stream,
            self.console.status("Reading") as status,
        ):
            try:
                backup = archive.Reader(stream)
                if check:
                    copying.require_known(backup)
                    for table in backup.tables():
                        status.update(table.name)
                else:
                    copying.restore(backup, status.update)
            except RefusedError as error:
                raise RefusedError(f"{error} Nothing was loaded.") from None
        about = f"{backup.rows:,} rows from {backup.made_at:%Y-%m-%d %H:%M} UTC"
        if check:
            self.stdout.write(f"The backup is sound: {about}.")
        else:
            history.log(Event.Topic.IMPORTS, f"Restored a backup: {about}", None)
            self.stdout.write(f"Restored {about} into {database.describe()}.")
