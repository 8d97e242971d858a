"""The report for scripts and spreadsheets: one object, or one row, per surface and week."""

from collections.abc import Iterator
from datetime import date
from typing import Any

from django.conf import settings
from pydantic import BaseModel, Field

from citations.formats import write_rows
from judges.statistics import intervals
from judges.statistics.clustered import clustered
from reviewqueue.queries.reports import breakdowns, definitions
from reviewqueue.queries.reports.weekly import Line, Report
from reviewqueue.queries.reports.weeks import Week

ALL_SURFACES = "(all surfaces)"


class Rate(BaseModel):
    """With its 95% interval. `n` is the unweighted size of the denominator."""

    value: float
    low: float
    high: float
    n: int


class ReasonCounts(BaseModel):
    entries: int = Field(0, description="From answers given in the week, less the superseded")
    accepts: int = 0
    repairs: int = 0
    escalations: int = 0
    bulk_accepts: int = 0
    bulk_repairs: int = 0
    bulk_escalations: int = 0
    set_aside: int = 0


class WeekFigures(BaseModel):
    """Whatever is not measured is null."""

    surface: str | None = Field(description="Null for all surfaces together")
    week: str
    partial: bool = Field(description="The week has not ended")
    provenance_pass_rate: Rate | None
    support_pass_rate: Rate | None
    end_to_end_pass_rate: Rate | None
    repair_rate: Rate | None
    accept_rate: Rate | None
    escalation_rate: Rate | None
    citation_coverage: Rate | None
    unsupported_claim_rate: Rate | None
    warning: str | None
    answers: int
    provenance_passes: int
    support_passes: int
    unverified: int
    pending: int
    errors: int = Field(description="Citations for which the judge has given only errors")
    entries: int
    accepts: int
    repairs: int
    escalations: int
    bulk_decisions: int
    backlog: int = Field(description="Entries open at the end of the week")
    backlog_age_seconds: float | None
    mean_seconds_to_decision: float | None
    mean_check_seconds: float | None
    judge_calls: int
    judge_errors: int
    input_tokens: int | None
    output_tokens: int | None
    judges: list[str]
    judge_changed: bool
    first_day: date
    time_zone: str
    definitions_version: int
    estimated_repair_rate: Rate | None = Field(description=definitions.ESTIMATED.meaning)
    set_aside: int = Field(description="Of `entries`, those that are set aside now")
    order: str | None = Field(description="`priority` or `age`, as most decisions were made")
    order_changed: bool
    by_reason: dict[str, ReasonCounts]
    support_by: dict[str, dict[str, Rate | None]] | None = Field(
        None, description="The breakdowns, when asked for. The key '' is a value not recorded"
    )


_AS_COUNTED = (
    *("answers", "unverified", "pending", "errors", "entries", "accepts", "repairs"),
    *("escalations", "backlog", "judge_calls", "judge_errors", "set_aside"),
)
_RATE_KEYS = [definition.key for definition in (*definitions.RATES, definitions.ESTIMATED)]
_SUFFIXES = {"value": "", "low": "_low", "high": "_high", "n": "_n"}
COLUMNS = [
    f"{name}{suffix}"
    for name in WeekFigures.model_fields
    if name not in ("by_reason", "support_by")
    for suffix in (_SUFFIXES.values() if name in _RATE_KEYS else [""])
]


def objects(
    report: Report, overall: bool = False, broken_down: bool = False
) -> list[dict[str, Any]]:
    """Turn the report into the objects that `WeekFigures` describes."""
    found = breakdowns.support_by(report.surfaces, report.weeks) if broken_down else None
    return [
        _object(line, None if found is None else found[_place(line)])
        for line in report.lines(overall)
    ]


def _place(line: Line) -> tuple[int | None, Week]:
    return line.surface.pk if line.surface else None, line.week


def _rates_by(support_by: breakdowns.Breakdowns) -> dict[str, Any]:
    return {
        name: {value: _rate(clustered(sums)) for value, sums in breakdowns.in_order(name, found)}
        for name, found in support_by.items()
    }


def _object(line: Line, support_by: breakdowns.Breakdowns | None) -> dict[str, Any]:
    figures, age = line.figures, line.backlog_age
    values = {
        "surface": line.surface and line.surface.name,
        "week": str(line.week),
        "partial": line.week.is_partial,
        **{key: _rate(figures.rate(key)) for key in _RATE_KEYS},
        **{name: figures.counts[name] for name in _AS_COUNTED},
        "warning": definitions.WARNING if line.has_gone_soft else None,
        "provenance_passes": figures.counts["verified"],
        "support_passes": figures.counts["supported"],
        "bulk_decisions": figures.bulk_decisions,
        "backlog_age_seconds": _rounded(None if age is None else age.total_seconds()),
        "mean_seconds_to_decision": _rounded(figures.seconds_to_decision),
        "mean_check_seconds": _rounded(figures.check_seconds),
        "input_tokens": figures.tokens("input"),
        "output_tokens": figures.tokens("output"),
        "judges": line.judges,
        "judge_changed": line.judge_changed,
        "order": figures.order,
        "order_changed": line.order_changed,
        "first_day": line.week.monday.isoformat(),
        "time_zone": settings.TIME_ZONE,
        "definitions_version": definitions.VERSION,
        "by_reason": {
            reason: {name: counts[name] for name in ReasonCounts.model_fields}
            for reason, counts in sorted(figures.reasons.items())
        },
        "support_by": None if support_by is None else _rates_by(support_by),
    }
    return {name: values[name] for name in WeekFigures.model_fields}


def _rate(rate: intervals.Rate | None) -> dict[str, Any] | None:
    return rate._asdict() if rate else None


def _rounded(seconds: float | None) -> float | None:
    return None if seconds is None else round(seconds, 2)


def table(report: Report, file_format: str, overall: bool = False) -> Iterator[bytes]:
    """Write the report as a file. A rate that is not measured has empty cells."""
    return write_rows([_flat(one) for one in objects(report, overall)], COLUMNS, file_format)


def _flat(one: dict[str, Any]) -> dict[str, Any]:
    cells = {
        f"{key}{suffix}": one[key] and one[key][part]
        for key in _RATE_KEYS
        for part, suffix in _SUFFIXES.items()
    }
    names = {"surface": one["surface"] or ALL_SURFACES, "judges": ", ".join(one["judges"])}
    return one | cells | names
