import sys
from argparse import ArgumentParser
from typing import Any

from citations.formats import CONTENT_TYPES
from reviewqueue.actions.exports import export
from reviewqueue.errors import RefusedError
from reviewqueue.exports import EXPORTS
from reviewqueue.management import base


class Command(base.Command):
    help = "Write an export to standard output."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("what", choices=EXPORTS)
        parser.add_argument("--format", choices=CONTENT_TYPES, default="jsonl")

    def handle(self, *args: Any, what: str, **options: Any) -> None:
        if options["format"] == "xlsx" and sys.stdout.isatty():
            raise RefusedError(f"A workbook is not text. Send it to a file: > {what}.xlsx")
        self.write_bytes(export(what, options["format"], None))
