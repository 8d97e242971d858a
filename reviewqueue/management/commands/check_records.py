import sys
from argparse import ArgumentParser
from collections.abc import Iterator
from typing import Any, NamedTuple

from django.conf import settings

from citations.formats import FormatError, Read, Refusal, Traces, read_traces
from citations.formats.writing import json_line
from citations.records import Answer
from judges import checking
from judges.base import Judge
from reviewqueue.management import base, files, offline, reading
from reviewqueue.management.check_report import Report
from reviewqueue.misreadings import SurfaceSigns


class Placed(NamedTuple):
    place: str
    answer: Answer


class Command(offline.Command):
    help = "Run both gates on files, with no database."

    def add_arguments(self, parser: ArgumentParser) -> None:
        files.add_arguments(parser)
        super().add_arguments(parser)
        parser.add_argument(
            "--json", action="store_true", help="print a line per citation and per uncited claim"
        )
        parser.add_argument(
            "--require-citations", action="store_true", help="an uncited claim is a failure"
        )
        parser.add_argument("--all", action="store_true", help="also list what did not fail")

    def handle(self, *args: Any, **options: Any) -> None:
        files.require_all(options["files"])
        verdicts = self.verdicts(options)
        self._report = report = Report(self.style, options["require_citations"], options["all"])
        self._all_read = True
        self._signs = SurfaceSigns()
        self._warnings: set[str] = set()
        for batch in checking.batches(self._records(options), lambda placed: placed.answer):
            self._check(batch, verdicts, options["json"])
        if not (report.records or report.refused):
            if self._all_read:
                self.cannot_run("The input holds no record, so nothing was checked.")
            sys.exit(base.COULD_NOT_RUN)
        ending = [*reading.sign_lines(self._signs), report.summary()]
        if options["json"]:
            self.say("\n".join(ending))
        else:
            self.show([*report.reason_lines(), *ending])
        self._finish(verdicts)

    def _records(self, options: dict[str, Any]) -> Iterator[Placed]:
        held = Traces(settings.LIMITS)
        for name in options["files"]:
            shown = "standard input" if name == files.STDIN else name
            try:
                with files.records_in(name, options, None, held=held) as records:
                    yield from self._placed(records, f"{shown}, ")
            except FormatError as error:
                self._all_read = False
                self.say(f"{shown}: {error}")
        yield from self._placed(read_traces(held, files.options_of(options, stateless=True)), "")
        for line in held.unanswered_lines():
            self.say(line)

    def _placed(self, records: Iterator[Read | Refusal], file: str) -> Iterator[Placed]:
        for item in records:
            if isinstance(item, Refusal):
                self._report.refused += 1
                self.say(f"{file}{item.place}: {item.message}")
            else:
                yield Placed(f"{file}{item.place}", item.answer)

    def _check(self, batch: list[Placed], verdicts: checking.Verdicts, as_json: bool) -> None:
        answers, done = [placed.answer for placed in batch], self._report.records
        self._warn(answers, verdicts.judge)
        with self.working(f"Checking records {done + 1:,} to {done + len(batch):,}"):
            results = checking.check(answers, verdicts)
        for placed, rows in zip(batch, results, strict=True):
            self._report.add(rows)
            self._signs.add(placed.answer)
            if as_json:
                self.write_bytes(map(json_line, rows))
            else:
                self.show(self._report.record_lines(placed.place, rows))

    def _warn(self, answers: list[Answer], judge: Judge | None) -> None:
        if judge and any(checking.is_own_model(judge, answer.model) for answer in answers):
            self._say_once(
                f"Warning: the judge {judge.version.name} is the answers' own model. "
                "Models tend to pass their own work, so prefer another."
            )
        if any(answer.imported for answer in answers):
            self._say_once("Failure records are checked afresh: their own verdicts are not used.")

    def _say_once(self, warning: str) -> None:
        if warning not in self._warnings:
            self._warnings.add(warning)
            self.say(warning)

    def _finish(self, verdicts: checking.Verdicts) -> None:
        unjudged = offline.counted(self._report.unjudged, "citation")
        if verdicts.error:
            self.cannot_run(f"{verdicts.error}\nThe judge stopped, with {unjudged} still pending.")
        if self._report.unjudged:
            self.say(
                f"No judge ran, so support is pending for {unjudged}. That alone is not a failure. "
                "Name one with --judge."
            )
        if self._report.reasons or self._report.refused or not self._all_read:
            sys.exit(base.SOMETHING_FAILED)
