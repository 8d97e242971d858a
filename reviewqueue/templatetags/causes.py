from datetime import date
from typing import Any

from django import template
from django.utils import timezone

from reviewqueue.models import Cause, Suspect
from reviewqueue.models.causes import Conditions, Rule
from reviewqueue.models.own_reasons import describe

register = template.Library()

_HEIGHT = 100
_STEP = 10


@register.filter
def share(value: float) -> str:
    """Format a share, so that one too small to show does not read as zero."""
    return "<0.1%" if 0 < value < 0.0005 else f"{value:.1%}"


@register.inclusion_tag("causes/conditions.html")
def conditions(fields: Conditions) -> dict[str, Any]:
    shown = dict(fields)
    if "reason" in shown:
        shown["reason"] = describe(shown["reason"]).title
    if "suspect" in shown:
        shown["suspect"] = Suspect(shown["suspect"]).label
    return {"parts": [(label, shown[name]) for name, label in Rule.FIELDS.items() if name in shown]}


@register.inclusion_tag("causes/trend.html")
def trend(counts: dict[date, int], cause: Cause) -> dict[str, Any]:
    days, most = list(counts), max(counts.values())
    bars = []
    for index, (day, count) in enumerate(counts.items()):
        height = count and max(2, round(_HEIGHT * count / most))
        bars.append(
            {
                "day": day,
                "count": count,
                "x": index * _STEP + 1,
                "y": _HEIGHT - height,
                "height": height,
            }
        )
    fixed = cause.fixed_at and timezone.localtime(cause.fixed_at)
    fixed_x = None
    if fixed and fixed.date() in counts:
        fixed_x = days.index(fixed.date()) * _STEP + max(1, fixed.hour * _STEP // 24)
    size = {"width": len(days) * _STEP, "height": _HEIGHT}
    return {
        "bars": bars,
        "most": most,
        "first": days[0],
        "last": days[-1],
        "fixed": fixed,
        "fixed_x": fixed_x,
        **size,
    }
