import sys
import time
from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any

from citations.formats import FormatError, Options
from citations.formats.writing import json_line
from judges import checking
from judges.cases import BadCase, Case, read_cases
from judges.replay import Result, Status, replay
from reviewqueue.errors import RefusedError
from reviewqueue.management import base, files, offline, reading
from reviewqueue.management.regress_report import Report
from reviewqueue.queries.intake import read_options


class Command(offline.Command):
    help = "Replay exported incidents against their expected results, with no database."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "file", metavar="FILE", help="from `export regressions`; - is standard input"
        )
        super().add_arguments(parser)
        parser.add_argument("--junit", metavar="FILE", type=Path, help="write JUnit XML here")
        parser.add_argument("--strict", action="store_true", help="known failures count too")
        parser.add_argument("--all", action="store_true", help="also list what did not fail")
        parser.add_argument(
            "--save",
            metavar="FILE",
            type=Path,
            help="write the cases here as JSON Lines, with this run's failures as the known ones",
        )
        reading.add_arguments(parser)

    def handle(self, *args: Any, file: str, **options: Any) -> None:
        started, verdicts = time.monotonic(), self.verdicts(options)
        outputs = options["junit"], options["save"]
        paths = [path.resolve() for path in (Path(file), *outputs) if path]
        if len(set(paths)) < len(paths):
            raise RefusedError("The cases, --junit and --save each need a file of their own.")
        report = Report(self.style, options["strict"], options["all"])
        with ExitStack() as stack:
            is_piped = file == files.STDIN
            stream = sys.stdin.buffer if is_piped else stack.enter_context(Path(file).open("rb"))
            chosen = read_options(
                total="none",
                reading=reading.chosen(options),
                reading_of_surface=None,
                first_name_of_surface=str,
            )
            cases = self._cases(stream, file, chosen, report)
            first = list(islice(cases, 1))  # A wrong file is refused before any is overwritten.
            junit, saved = (path and stack.enter_context(path.open("wb")) for path in outputs)
            for batch in checking.batches(chain(first, cases), lambda case: case.answer):
                self._replay(batch, verdicts, report, saved)
            if verdicts.error:
                report.suite.add("judge", "The judge answers", "error", str(verdicts.error))
            if junit:
                report.suite.write(junit, time.monotonic() - started)
        self.show(report.summary_lines())
        if verdicts.error:
            raise verdicts.error
        if report.has_failed:
            sys.exit(base.SOMETHING_FAILED)

    def _cases(
        self, stream: IO[bytes], name: str, options: Options, report: Report
    ) -> Iterator[Case]:
        has_read = False
        try:
            for case in read_cases(stream, name, options):
                has_read = True
                if isinstance(case, BadCase):
                    report.add_unread(*case)
                    self.say(f"{name}, {case.place}: {case.message}")
                else:
                    yield case
        except FormatError as error:
            if not has_read:
                raise RefusedError(f"{name}: {error}") from None
            report.add_unread("the rest of the file", str(error))
            self.say(f"{name}: {error}")

    def _replay(
        self,
        cases: list[Case],
        verdicts: checking.Verdicts,
        report: Report,
        saved: IO[bytes] | None,
    ) -> None:
        with self.working(f"Replaying, with {report.statuses.total():,} done"):
            results = replay(cases, verdicts)
        for result in results:
            report.add(result)
            self.show(report.case_lines(result))
            if saved:
                saved.write(json_line(result.case.row | {"known_failure": _is_known(result)}))


def _is_known(result: Result) -> bool:
    """Say whether a case is to be marked as a known failure.

    A case that this run could not tell keeps its mark.
    """
    if result.status in (Status.SKIPPED, Status.ERROR):
        return result.case.is_known_failure
    return result.status in (Status.KNOWN, Status.FAILED)
