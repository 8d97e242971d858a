"""`evaluate --audit`: the precision and recall of the answer audit's flags."""

import json
import sys
from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Iterator, Mapping, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import judges
from citations.formats import FormatError
from citations.reasons import Gate
from judges.audit import DEFAULT_THRESHOLD, chat_judge
from judges.audit.scoring import AuditAsJudge
from judges.checking import Verdicts
from judges.pairs import Labelled, read_pairs
from judges.statistics.comparison import Tried, scorecard
from reviewqueue.errors import RefusedError
from reviewqueue.management import base, files
from reviewqueue.management.offline import counted
from reviewqueue.queries.intake import read_options

_PAIRS_AT_ONCE = 32


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--audit", action="store_true", help="score the answer audit's flags, not the verdicts"
    )
    parser.add_argument(
        "--audit-threshold",
        type=_confidence,
        default=DEFAULT_THRESHOLD,
        metavar="CONFIDENCE",
        help="with --audit, flag findings above this (default: %(default)s)",
    )


def _confidence(text: str) -> float:
    if not text.replace(".", "", 1).isdecimal() or float(text) > 1:
        raise ArgumentTypeError("write a number from 0 to 1")
    return float(text)


def run(command: base.Command, options: Mapping[str, Any]) -> None:
    threshold = options["audit_threshold"]
    names = dict.fromkeys(options["judge"] or [judges.default_name()])
    auditors = [AuditAsJudge(chat_judge(judges.load(name)), threshold) for name in names]
    pairs, refused = _read(command, options["pairs"])
    scores = []
    try:
        for auditor in auditors:
            scores.append({**_score(command, auditor, pairs), "threshold": threshold})
    finally:
        if scores:  # One judge's outage does not cost the figures of those before it.
            lines = [json.dumps(scores)] if options["json"] else _lines(scores)
            command.stdout.write("\n".join(lines))
    if refused:
        sys.exit(base.SOMETHING_FAILED)


def _read(command: base.Command, names: Sequence[str]) -> tuple[list[Labelled], int]:
    files.require_all(names)
    pairs, refused = [], 0
    for name in names:
        with (
            nullcontext(sys.stdin.buffer) if name == files.STDIN else Path(name).open("rb") as file
        ):
            try:
                rows = list(read_pairs(file, name, read_options(total="none")))
            except FormatError as error:
                raise RefusedError(f"{name}: {error}") from None
        for row in rows:
            if isinstance(row, Labelled):
                pairs.append(row)
            elif not row.harmless:
                refused += 1
                command.say(f"{name}, {row.place}: {row.message}")
    # A decision about provenance, or one made in bulk, is no label of a pair.
    if not (pairs := [one for one in pairs if one.gate != Gate.PROVENANCE and not one.bulk]):
        raise RefusedError("There is no labelled pair to score the audit on.")
    return pairs, refused


def _score(command: base.Command, auditor: AuditAsJudge, pairs: list[Labelled]) -> dict[str, Any]:
    verdicts, version = Verdicts(auditor, say=command.say), auditor.version
    with command.console.status("Auditing") as status:
        for start in range(0, len(pairs), _PAIRS_AT_ONCE):
            status.update(f"Auditing with {version.name}: {start:,} of {len(pairs):,}")
            verdicts.ask(one.pair for one in pairs[start : start + _PAIRS_AT_ONCE])
    if verdicts.error:
        raise verdicts.error
    card = scorecard([Tried(one.label, verdicts[one.pair].support) for one in pairs])
    rates = {"precision": card.failure_precision, "recall": card.failure_recall}
    return {
        "judge": version.name,
        "model": version.model,
        "prompt_version": version.prompt_version,
        "n": card.n,
        "errors": card.errors,
        **{name: rate and rate._asdict() for name, rate in rates.items()},
    }


def _lines(scores: list[dict[str, Any]]) -> Iterator[str]:
    for score in scores:
        yield f"{score['judge']}, prompt {score['prompt_version']}, above {score['threshold']:g}"
        yield f"  {counted(score['n'], 'pair')}, {score['errors']:,} with no usable reply"
        yield f"  Precision  {_rate(score['precision'], 'flags are right', 'nothing was flagged')}"
        yield f"  Recall     {_rate(score['recall'], 'faults are flagged', 'no fault was audited')}"
    yield "A fault is a pair labelled partial or no. Intervals are 95% (Wilson)."


def _rate(rate: dict[str, Any] | None, meaning: str, why_not: str) -> str:
    if not rate:
        return f"not measured: {why_not}"
    counts = f"{round(rate['value'] * rate['n']):,} of {rate['n']:,} {meaning}"
    return f"{rate['value']:.1%} ({rate['low']:.1%} to {rate['high']:.1%}), {counts}"
