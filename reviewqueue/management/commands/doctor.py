import json
import sys
from argparse import ArgumentParser
from typing import Any

from reviewqueue.management import base, diagnosis


class Command(base.Command):
    help = "Check the settings, database, disk, jobs, judges and workers. Changes nothing."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--json", action="store_true", help="print the findings as JSON")

    def get_ready(self) -> None:
        """Check nothing in advance, since what would stop another command is a finding here."""

    def handle(self, *args: Any, **options: Any) -> None:
        findings = list(diagnosis.examine())
        if options["json"]:
            self.stdout.write(json.dumps([finding._asdict() for finding in findings]))
        else:
            for level, topic, message in findings:
                self.stdout.write(base.for_terminal(f"{level:<8} {topic:<9} {message}"))
        if any(finding.level == diagnosis.Level.FAILED for finding in findings):
            sys.exit(base.SOMETHING_FAILED)
