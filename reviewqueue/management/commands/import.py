import json
import sys
from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from django.conf import settings

from citations.formats import FormatError, Read, Refusal, Traces, read_traces, refused_line
from citations.formats.unparsed import self_contained
from citations.records import Reading
from reviewqueue.actions import intake
from reviewqueue.errors import RefusedError
from reviewqueue.management import base, files, reading
from reviewqueue.queries.intake import in_shadow_mode, lacks_a_judge, waiting_for_judge
from reviewqueue.queries.surfaces import differing_in_case


class Command(base.Command):
    help = "Store records, run the deterministic checks, and leave judging to jobs."

    def add_arguments(self, parser: ArgumentParser) -> None:
        files.add_arguments(parser)
        parser.add_argument("--json", action="store_true", help="print the counts as JSON")
        parser.add_argument(
            "--refused", metavar="FILE", type=Path, help="write refused records here, to mend"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        names, refused_path = options["files"], options["refused"]
        files.require_all(names)
        if refused_path and refused_path.resolve() in [Path(name).resolve() for name in names]:
            raise RefusedError("--refused names a file that is being imported. Choose another.")
        total, held = intake.Tally(), Traces(settings.LIMITS)
        self._total, self._read_with = total, files.options_of(options)
        with ExitStack() as stack:
            self._refused = stack.enter_context(refused_path.open("wb")) if refused_path else None
            all_read = all([self._import(name, options, held) for name in names])  # noqa: C419
            self._store(read_traces(held, self._read_with), "")
        for line in held.unanswered_lines():
            self.say(line)
        all_read = all_read and any(total.counts.values())
        if not all_read and not any(total.counts.values()):
            sys.exit(base.COULD_NOT_RUN)
        self._report_reading(total, reading.chosen(options))
        self._report(total, options["json"])
        if total.refused or not all_read:
            sys.exit(base.SOMETHING_FAILED)

    def _import(self, name: str, options: dict[str, Any], held: Traces) -> bool:
        before = sum(self._total.counts.values()), held.spans
        try:
            with files.records_in(name, options, self.console, False, held) as records:
                self._store(records, f"{name}, ")
        except FormatError as error:
            self.say(f"{name}: {error}")
            return False
        if (sum(self._total.counts.values()), held.spans) == before:
            self.say(f"{name}: The file has no records.")
            return False
        return True

    def _store(self, records: Iterator[Read | Refusal], file: str) -> None:
        for tally in intake.take_in(records, None, self._read_with.columns):
            self._total.include(tally)
            for bad in tally.refusals:
                self.say(f"{file}{bad.place}: {bad.message}")
                if self._refused:
                    record = self_contained(bad.raw, self._read_with)
                    self._refused.write(refused_line(bad.place, bad.field, bad.message, record))

    def _report_reading(self, total: intake.Tally, flags: Reading) -> None:
        for line in reading.sign_lines(total.signs):
            self.say(line)
        if total.signs.hints():
            self.say(
                "Stored answers keep their reading. Try the flag with `check`, then give it to "
                "later imports, or save it in the surface's settings."
            )
        if total.duplicates and flags != Reading():
            self.say("Duplicates keep the reading that they were stored with.")

    def _report(self, total: intake.Tally, as_json: bool) -> None:
        if total.own_reasons:
            codes = ", ".join(sorted(total.own_reasons))
            self.say(f"Kept your own reason codes, each as a group: {codes}")
        if total.added and (owed := waiting_for_judge(total.surfaces)):
            advice = "`serve` or `work` will judge them."
            if lacks_a_judge(total.surfaces):
                advice = "To add one, install the `local` extra or set REVIEWQUEUE_JUDGE."
            self.say(f"Answers waiting for a judge: {owed:,}. {advice}")
        for name in in_shadow_mode(total.surfaces) if total.added else ():
            self.say(f"{name} is in shadow mode, so its failures are counted and none is queued.")
        for names in differing_in_case(None, total.surfaces):
            self.say(f"The surfaces {' and '.join(names)} differ only in letter case.")
        words = ", ".join(f"{count:,} {name}" for name, count in total.counts.items())
        if total.duplicates == 1:
            words = words.replace("duplicates", "duplicate")
        self.stdout.write(json.dumps(total.counts) if as_json else words)
