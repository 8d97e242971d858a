"""How the report spells its figures."""

from datetime import timedelta

from django import template
from django.utils.html import format_html

from judges.statistics.intervals import Rate
from judges.statistics.trends import Change

register = template.Library()

NOT_MEASURED = "not measured"
_UNITS = (("days", 86_400), ("hours", 3_600), ("minutes", 60))


@register.filter
def percent(share: float) -> str:
    """Format a share so that only none reads as 0%, and only all as 100%."""
    if 0 < share < 0.001:
        return "<0.1%"
    return ">99.9%" if 0.999 < share < 1 else f"{share:.1%}".replace("100.0", "100")


@register.filter
def interval(rate: Rate) -> str:
    return f"{percent(rate.low).removesuffix('%')}–{percent(rate.high)}"


@register.filter
def movement(change: Change) -> str:
    points = f"{abs(change.value) * 100:.1f}"
    return "level" if points == "0.0" else f"{'up' if change.value > 0 else 'down'} {points} points"


@register.filter
def duration(length: float | timedelta | None) -> str:
    if length is None:
        return NOT_MEASURED
    seconds = length.total_seconds() if isinstance(length, timedelta) else length
    unit, size = next((one for one in _UNITS if seconds >= 2 * one[1]), ("seconds", 1))
    count = seconds / size
    return f"{count:,.{0 if count >= 10 else 1 if count >= 0.1 else 2}f} {unit}"


@register.simple_tag
def counted(count: int, address: str, narrowed: str = "") -> str:
    """Return a count that leads to what it counts. Zero leads nowhere."""
    if not count:
        return "0"
    address += f"&{narrowed}" if narrowed else ""
    return format_html('<a class="plain" href="{}">{}</a>', address, f"{count:,}")
