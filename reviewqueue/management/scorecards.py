"""What `evaluate` prints of a scorecard, and the limits that make it a gate."""

import math
from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from judges.base import Version
from judges.statistics.comparison import PRECISION_TARGET, RECALL_TARGET, Scorecard
from judges.statistics.intervals import Rate
from reviewqueue.management.offline import counted, one_line

USUAL_MAX_ERRORS = 0.05
LEGEND = (
    "Partial counts as a failure, as a label and as a verdict. Brackets are 95% Wilson intervals."
)


class Limit(NamedTuple):
    flag: str
    figure: str  # Of a `Scorecard`.
    title: str
    usual: float | None = None  # For the flag without a number.

    @property
    def option(self) -> str:
        return self.flag.removeprefix("--").replace("-", "_")

    def allows(self, value: float, limit: float) -> bool:
        return value <= limit if self.flag.startswith("--max") else value >= limit


_ERRORS = Limit("--max-errors", "error_share", "share of pairs with no usable verdict")
LIMITS = (
    Limit("--max-false-pass", "false_pass_rate", "false-pass rate"),
    Limit("--max-false-fail", "false_fail_rate", "false-fail rate"),
    Limit("--min-precision", "failure_precision", "precision of failures", PRECISION_TARGET),
    Limit("--min-recall", "failure_recall", "recall of failures", RECALL_TARGET),
    Limit("--min-balanced-accuracy", "balanced_accuracy", "balanced accuracy"),
    Limit("--min-auc", "auc", "AUC"),
    _ERRORS,
)


def add_arguments(parser: ArgumentParser) -> None:
    gate = parser.add_argument_group(
        "limits, each from 0 to 1",
        "Exit with 1 if a judge misses one, or if its figure is not measured. "
        f"With any limit, --max-errors is {USUAL_MAX_ERRORS} unless it is given.",
    )
    for limit in LIMITS:
        gate.add_argument(
            limit.flag,
            type=share,
            metavar="X",
            nargs="?" if limit.usual else None,
            const=limit.usual,
            help=f"the {limit.title}" + (f"; {limit.usual} with no X" if limit.usual else ""),
        )


def share(text: str) -> float:
    try:
        number = float(text)
    except ValueError:
        number = math.nan
    if not 0 <= number <= 1:
        raise ArgumentTypeError(f"write a number from 0 to 1, not {text!r}")
    return number


def limits_in(options: Mapping[str, Any]) -> dict[Limit, float]:
    """Return the limits that the flags set, and with them one on errors.

    Errors are in no rate, so a judge that hardly answers could meet every other limit.
    """
    given = {limit: options[limit.option] for limit in LIMITS if options[limit.option] is not None}
    return {_ERRORS: USUAL_MAX_ERRORS} | given if given else {}


def misses(card: Scorecard, limits: Mapping[Limit, float]) -> Iterator[str]:
    for limit, bound in limits.items():
        figure = getattr(card, limit.figure)
        value = figure.value if isinstance(figure, Rate) else figure
        if value is None or not limit.allows(value, bound):
            found = "not measured" if value is None else f"{value:.4g}"
            yield f"The {limit.title} is {found}, which misses {limit.flag} {bound:g}."


def as_object(version: Version, card: Scorecard, missed: list[str]) -> dict[str, Any]:
    return {
        "judge": version.name,
        **{name: it._asdict() if isinstance(it, Rate) else it for name, it in vars(card).items()},
        "model": version.model,
        "prompt_version": version.prompt_version,
        "threshold": version.thresholds and version.thresholds.yes,
        "missed": missed,
    }


def as_lines(version: Version, card: Scorecard) -> Iterator[str]:
    passing = f", passing scores from {version.thresholds.yes:g}" if version.thresholds else ""
    yield f"{one_line(version.name)}{passing}"
    yield f"  {counted(card.n, 'pair')}, {card.errors:,} with no usable verdict"
    rows = {
        "False-pass rate": _rate(card.false_pass_rate, "unsupported pairs passed"),
        "  labelled partial": _rate(card.passed_partial, "passed"),
        "  labelled no": _rate(card.passed_no, "passed"),
        "False-fail rate": _rate(card.false_fail_rate, "supported pairs failed"),
        "Precision": _rate(card.failure_precision, "failures are real"),
        "Recall": _rate(card.failure_recall, "unsupported pairs failed"),
        "Balanced accuracy": _number(card.balanced_accuracy, ".1%"),
        "AUC": _number(card.auc, ".3f")
        if version.thresholds or card.auc is not None
        else "none: it gives no score",
        "Kappa": _number(card.kappa, ".2f"),
        "Seconds a pair": _number(card.seconds_per_pair, ".2f"),
        "Tokens a pair": _number(card.tokens_per_pair, ",.0f"),
    }
    yield from (f"  {title:<20}{text}" for title, text in rows.items())


def _rate(rate: Rate | None, meaning: str) -> str:
    if not rate:
        return "not measured"
    counts = f"{round(rate.value * rate.n):,} of {rate.n:,} {meaning}"
    return f"{rate.value:.1%} ({rate.low:.1%} to {rate.high:.1%}), {counts}"


def _number(value: float | None, spec: str) -> str:
    return "not measured" if value is None else format(value, spec)
