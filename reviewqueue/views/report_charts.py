"""Where the marks of the report's charts go. The templates draw them."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from math import ceil, floor, log10
from typing import NamedTuple

from judges.statistics.intervals import Rate
from reviewqueue.queries.reports.weekly import Line

_LEFT, _TOP, _BOTTOM = 36, 16, 106  # In a drawing that is 126 high.
_RATE_WIDTH, _BARS_WIDTH = 280, 380
_STEPS = (1, 2, 5, 10, 20, 25, 50)  # Between grid lines, in percentage points.
_MOST_STEPS = 4
_MOST_LABELS = 6


class Tick(NamedTuple):
    at: float
    label: str


class Point(NamedTuple):
    line: Line
    x: float
    rate: Rate | None
    y: float = 0
    low: float = 0
    high: float = 0


class Bar(NamedTuple):
    line: Line
    name: str
    value: int
    x: float
    y: float
    width: float
    height: float


@dataclass
class Chart:
    width: int
    weeks: list[Tick]
    levels: list[Tick]
    points: Sequence[Point] = ()
    bars: Sequence[Bar] = ()
    judge_changes: Sequence[float] = ()

    @property
    def strokes(self) -> list[str]:
        """Draw a stroke for each run of measured weeks, so that an unmeasured one leaves a gap."""
        runs = groupby(self.points, key=lambda point: point.rate is not None)
        return [" ".join(f"{p.x},{p.y}" for p in run) for measured, run in runs if measured]


def rate_chart(lines: Sequence[Line], key: str, marks_judge: bool) -> Chart | None:
    rates = [line.figures.rate(key) for line in lines]
    if not (known := [rate for rate in rates if rate]):
        return None
    levels = _levels(min(r.low for r in known) * 100, max(r.high for r in known) * 100)
    places = _places(len(lines), _RATE_WIDTH)

    def height(share: float) -> float:
        return _height(share * 100, levels)

    return Chart(
        _RATE_WIDTH,
        _week_labels(lines, places),
        [Tick(_height(level, levels), f"{level}%") for level in levels],
        points=[
            Point(line, x, rate, *(map(height, rate[:3]) if rate else ()))
            for line, x, rate in zip(lines, places, rates, strict=True)
        ],
        judge_changes=[
            x for line, x in zip(lines, places, strict=True) if marks_judge and line.judge_changed
        ],
    )


def bar_chart(lines: Sequence[Line], *names: str) -> Chart | None:
    """Draw the named counts of each week as stacked bars."""
    if not (most := max(sum(line.figures.counts[name] for name in names) for line in lines)):
        return None
    unit = 10 ** max(0, floor(log10(most / _MOST_STEPS)))
    step = next(unit * n for n in (1, 2, 5, 10) if unit * n * _MOST_STEPS >= most)
    levels = range(0, most + step, step)
    places = _places(len(lines), _BARS_WIDTH)
    width = round(0.6 * (_BARS_WIDTH - _LEFT) / len(lines), 1)
    bars = []
    for line, x in zip(lines, places, strict=True):
        below = 0
        for name in names:
            if count := line.figures.counts[name]:
                top, base = _height(below + count, levels), _height(below, levels)
                left, height = round(x - width / 2, 1), round(base - top, 1)
                bars.append(Bar(line, name, count, left, top, width, height))
                below += count
    ticks = [Tick(_height(level, levels), _short(level)) for level in levels]
    return Chart(_BARS_WIDTH, _week_labels(lines, places), ticks, bars=bars)


def _levels(low: float, high: float) -> range:
    """Choose round percentages that hold every interval."""
    spans = (range(floor(low / s) * s, ceil(high / s) * s + 1, s) for s in _STEPS)
    return next(span for span in spans if len(span) <= _MOST_STEPS + 1)


def _height(value: float, levels: range) -> float:
    share = (value - levels[0]) / (levels[-1] - levels[0])
    return round(_BOTTOM - share * (_BOTTOM - _TOP), 1)


def _places(count: int, width: int) -> list[float]:
    return [round(_LEFT + (n + 0.5) * (width - _LEFT - 4) / count, 1) for n in range(count)]


def _week_labels(lines: Sequence[Line], places: Sequence[float]) -> list[Tick]:
    ticks = [Tick(x, f"W{line.week.number}") for line, x in zip(lines, places, strict=True)]
    return ticks[:: -ceil(len(ticks) / _MOST_LABELS)]


def _short(count: int) -> str:
    size, suffix = next(
        one for one in ((10**6, "M"), (1000, "k"), (1, "")) if (count or 1) >= one[0]
    )
    return f"{count / size:g}{suffix}"
