import json
import sys
from argparse import ArgumentParser
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any, BinaryIO

from django.core.management.base import CommandParser

import judges
from citations.formats.writing import json_line
from citations.verdicts import Support
from judges.base import Judge, Judgement, Pair, Version
from judges.checking import Verdicts
from judges.pairs import Labelled, about_the_judge
from judges.statistics.comparison import Tried, scorecard
from judges.statistics.fitting import with_yes_at
from reviewqueue.errors import RefusedError
from reviewqueue.management import audit_scores, base, offline, pair_files, scorecards

_PAIRS_AT_ONCE = 64

Results = dict[Version, list[Tried]]


class Noting:
    """A judge that keeps each whole judgement, of which `Verdicts` keeps only the verdict."""

    def __init__(self, judge: Judge) -> None:
        self._judge = judge
        self.version = judge.version
        self.said: dict[Pair, Judgement] = {}

    def judge(self, pairs: Sequence[Pair]) -> Iterator[tuple[Pair, Judgement]]:
        for pair, judgement in self._judge.judge(pairs):
            self.said[pair] = judgement
            yield pair, judgement


class Command(offline.Command):
    help = "Measure judges on labelled pairs, with no database."

    def create_parser(self, prog_name: str, subcommand: str, **kwargs: Any) -> CommandParser:
        """Let a repeatable `--judge` replace the flag that other commands have."""
        return super().create_parser(prog_name, subcommand, conflict_handler="resolve", **kwargs)

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "pairs",
            nargs="+",
            metavar="PAIRS",
            help="JSON Lines, JSON, CSV or xlsx with claim, passage and label; - is standard input",
        )
        super().add_arguments(parser)
        parser.add_argument(
            "--judge",
            action="append",
            metavar="NAME",
            help="openai:MODEL, anthropic:MODEL or local; repeat it to compare judges",
        )
        parser.add_argument("--json", action="store_true", help="print an object per judge")
        parser.add_argument(
            "--scores", metavar="FILE", help="write each pair's label, verdict and score here"
        )
        parser.add_argument(
            "--pass-from",
            type=scorecards.share,
            metavar="SCORE",
            help="the lowest score that passes, in place of a scoring judge's default",
        )
        audit_scores.add_arguments(parser)
        scorecards.add_arguments(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        limits = scorecards.limits_in(options)
        if options["audit"]:
            if limits or options["scores"] or options["pass_from"] is not None:
                raise RefusedError("--audit takes no limits, --scores or --pass-from.")
            audit_scores.run(self, options)
            return
        chosen = _load(options["judge"] or [judges.default_name()], options["pass_from"])
        rows, refused = pair_files.read(options["pairs"], self.say)
        pairs = self._usable(rows)
        results: Results = {}
        with _scores_file(options["scores"], options["pairs"]) or nullcontext() as file:
            try:
                for judge in chosen:
                    results[judge.version] = tried = self._try(judge, pairs, options["wait"])
                    if file:
                        file.writelines(_score_lines(judge.version, pairs, tried))
            finally:  # One judge's outage does not cost the figures of those before it.
                has_missed = bool(results) and self._report(results, limits, options["json"])
        if refused or has_missed:
            sys.exit(base.SOMETHING_FAILED)

    def _usable(self, rows: list[Labelled]) -> list[Labelled]:
        pairs = about_the_judge(rows)
        if left_out := len(rows) - len(pairs):
            self.say(
                f"Left out {offline.counted(left_out, 'exported sample')}: about another check, "
                "decided in bulk, or a further label of an audited pair."
            )
        if not pairs:
            raise RefusedError("There is no labelled pair to measure a judge on.")
        return pairs

    def _try(self, judge: Judge, pairs: list[Labelled], patience: float) -> list[Tried]:
        noting = Noting(judge)
        verdicts = Verdicts(noting, patience, self.say)
        for start in range(0, len(pairs), _PAIRS_AT_ONCE):
            with self.working(f"{judge.version.name} has judged {start:,} of {len(pairs):,}"):
                verdicts.ask(row.pair for row in pairs[start : start + _PAIRS_AT_ONCE])
            if verdicts.error:
                raise verdicts.error
        return [Tried.of(row.label, noting.said[row.pair]) for row in pairs]

    def _report(
        self, results: Results, limits: dict[scorecards.Limit, float], as_json: bool
    ) -> bool:
        """Say whether any judge missed a limit."""
        cards = {version: scorecard(tried) for version, tried in results.items()}
        missed = {version: list(scorecards.misses(card, limits)) for version, card in cards.items()}
        if as_json:
            objects = [scorecards.as_object(it, card, missed[it]) for it, card in cards.items()]
            self.show([json.dumps(objects)])
        else:
            for version, card in cards.items():
                self.show([*scorecards.as_lines(version, card), ""])
            self.show([*_differences(results), scorecards.LEGEND])
        for version, messages in missed.items():
            for message in messages:
                self.say(f"{version.name}: {message}")
        return any(missed.values())


def _load(names: Sequence[str], pass_from: float | None) -> list[Judge]:
    chosen = {}
    for name in names:
        if not (judge := judges.load(name)):
            raise RefusedError(
                "There is no judge to measure. Name one with --judge: "
                "local, openai:MODEL or anthropic:MODEL."
            )
        if pass_from is not None and (usual := judge.version.thresholds):
            judge = judges.load(name, thresholds=with_yes_at(pass_from, usual)) or judge
        chosen[judge.version] = judge
    if pass_from is not None and not any(version.thresholds for version in chosen):
        raise RefusedError("--pass-from needs a judge that gives a score, such as local.")
    return list(chosen.values())


def _scores_file(name: str | None, inputs: Sequence[str]) -> BinaryIO | None:
    """Open the file for scores, before any judge is paid for."""
    if name is None:
        return None
    path = Path(name)
    if path.is_file() and any(Path(it).exists() and path.samefile(it) for it in inputs):
        raise RefusedError(f"--scores would overwrite the pairs in {name}. Name another file.")
    return path.open("wb")


def _score_lines(version: Version, pairs: list[Labelled], tried: list[Tried]) -> Iterator[bytes]:
    for row, it in zip(pairs, tried, strict=True):
        said = {"label": it.label, "verdict": it.verdict, "score": it.score}
        yield json_line({"judge": version.name, "place": row.place, **said})


def _differences(results: Results) -> Iterator[str]:
    if len(results) > 1:
        by_pair = zip(*results.values(), strict=True)
        differing = sum(len({it.verdict == Support.YES for it in said}) > 1 for said in by_pair)
        yield f"The judges differ on {offline.counted(differing, 'pair')}; --scores lists them all."
