import json
import sys
from argparse import ArgumentParser
from collections.abc import Sequence
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table

from judges.statistics.intervals import Rate
from reviewqueue.actions import reports
from reviewqueue.errors import RefusedError
from reviewqueue.management import base
from reviewqueue.queries.accounts import operator
from reviewqueue.queries.reports import definitions, rows, weekly
from reviewqueue.templatetags.report_figures import NOT_MEASURED, interval, percent

_UNCUT = 1_000  # Columns, when the output is no terminal.


class Command(base.Command):
    help = "Print the weekly numbers for each surface: by default, every week that has data."

    def add_arguments(self, parser: ArgumentParser) -> None:
        shape = parser.add_mutually_exclusive_group()
        shape.add_argument("--json", action="store_true", help="an object per surface and week")
        shape.add_argument("--format", choices=("csv", "xlsx"), help="a row per surface and week")
        parser.add_argument("--surface", default="", help="only this surface")
        parser.add_argument("--week", default="", help="the last week, such as 2026-W52")
        parser.add_argument("--weeks", type=int, help="how many weeks, up to --week or this one")
        parser.add_argument("--overall", action="store_true", help="add all surfaces together")
        parser.add_argument(
            "--breakdowns", action="store_true", help="with --json, break the support rate down"
        )
        parser.add_argument(
            "--rebuild", action="store_true", help="first count every answer's verdicts anew"
        )

    def handle(self, *args: Any, overall: bool, **options: Any) -> None:
        if options["format"] == "xlsx" and sys.stdout.isatty():
            raise RefusedError("A workbook is not text. Send it to a file: > report.xlsx")
        if options["breakdowns"] and not options["json"]:
            raise RefusedError("The breakdowns do not fit a table. Add --json.")
        if options["rebuild"]:
            with self.console.status("Counting"):
                self.say(f"Answers counted anew: {sum(reports.rebuild()):,}.")
        surfaces = weekly.chosen_surfaces(operator(), options["surface"])
        weeks = weekly.chosen_weeks(surfaces, options["week"], options["weeks"])
        report = weekly.build(surfaces, weeks)
        if options["json"]:
            found = rows.objects(report, overall, options["breakdowns"])
            self.stdout.write(json.dumps(found, indent=2))
        elif options["format"]:
            self.write_bytes(rows.table(report, options["format"], overall))
        elif lines := list(report.lines(overall)):
            self._print(lines)
        else:
            self.say("No week has data. Import records with `reviewqueue import`.")

    def _print(self, lines: Sequence[weekly.Line]) -> None:
        table = Table("Surface", "Week", box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
        for about in definitions.HEADLINE:
            table.add_column(about.title)
        for title in ("Unverified", "Pending", "Errors", "Backlog"):
            table.add_column(title, justify="right")
        for line in lines:
            counts = line.figures.counts
            table.add_row(
                _name(line),
                f"{line.week}{' (partial)' if line.week.is_partial else ''}",
                *(_cell(line.figures.rate(about.key)) for about in definitions.HEADLINE),
                *(f"{counts[name]:,}" for name in ("unverified", "pending", "errors", "backlog")),
            )
        width = None if sys.stdout.isatty() else _UNCUT
        console = Console(width=width, markup=False, emoji=False, highlight=False)
        with console.capture() as captured:
            console.print(table)
        self.stdout.write(captured.get())
        for line in lines:
            if line.has_gone_soft:
                self.stdout.write(f"{_name(line)}, {line.week}: {definitions.WARNING}")


def _name(line: weekly.Line) -> str:
    return base.for_terminal(line.surface.name) if line.surface else rows.ALL_SURFACES


def _cell(rate: Rate | None) -> str:
    return f"{percent(rate.value)} ({interval(rate)}, n={rate.n:,})" if rate else NOT_MEASURED
