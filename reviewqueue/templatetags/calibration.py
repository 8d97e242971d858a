"""Shares and rates, as the calibration pages spell them."""

from django import template

from judges.statistics.intervals import Rate

register = template.Library()

NOT_MEASURED = "not measured"


@register.filter
def share(value: float | None) -> str:
    """Format a share so that rounding never makes it look like none, or all."""
    if value is None:
        return NOT_MEASURED
    if 0 < value < 0.0005:
        return "<0.1%"
    if 0.9995 <= value < 1 - 1e-9:
        return ">99.9%"
    return f"{value * 100:.1f}".removesuffix(".0") + "%"


@register.filter
def interval(rate: Rate) -> str:
    return f"{share(rate.low)} to {share(rate.high)}"


@register.filter
def two_places(value: float | None) -> str:
    return NOT_MEASURED if value is None else f"{value:.2f}"
