"""Tags and filters that every template has."""

from datetime import datetime
from urllib.parse import urlsplit

from django import template
from django.utils import timezone
from django.utils.html import format_html
from django.utils.safestring import SafeString

from reviewqueue.models import User
from reviewqueue.models.own_reasons import describe
from reviewqueue.queries import team

register = template.Library()

_UNITS = (
    ("year", 365 * 86_400),
    ("week", 7 * 86_400),
    ("day", 86_400),
    ("hour", 3_600),
    ("minute", 60),
)
# Each verdict has a sign as well as a colour.
_LOOKS = {
    **dict.fromkeys(("pass", "yes"), ("good", "✓")),
    **dict.fromkeys(("fail", "no"), ("bad", "✗")),
    "partial": ("warn", "◐"),
    "error": ("warn", "!"),
    "pending": ("plain", "…"),
    "skipped": ("plain", "–"),
}


@register.filter
def age(moment: datetime) -> str:
    seconds = abs((timezone.now() - moment).total_seconds())
    for unit, length in _UNITS:
        if (count := int(seconds // length)) >= (2 if unit in ("year", "week") else 1):
            return f"{count} {unit}{'' if count == 1 else 's'}"
    return "a moment"


@register.filter
def ago(moment: datetime | None) -> str:
    if moment is None:
        return "never"
    local = timezone.localtime(moment)
    words = f"{age(moment)} ago" if moment <= timezone.now() else f"in {age(moment)}"
    exact = f"{local:%Y-%m-%d %H:%M %Z}"
    return format_html('<time datetime="{}" title="{}">{}</time>', local.isoformat(), exact, words)


@register.filter
def verdict(result: str) -> SafeString:
    look, sign = _LOOKS.get(result, ("plain", "?"))
    return format_html(
        '<span class="badge {}"><span aria-hidden="true">{}</span> {}</span>', look, sign, result
    )


@register.filter
def reason_title(code: str) -> str:
    return describe(code).title


@register.filter
def web_link(url: str, label: str = "") -> str:
    """Return a link for an http(s) address. Anything else, such as `javascript:`, stays text."""
    try:
        parts = urlsplit(url)
    except ValueError:
        return url
    if parts.scheme not in ("http", "https") or not parts.netloc or not url.isprintable():
        return url
    return format_html('<a href="{}" rel="noreferrer" target="_blank">{}</a>', url, label or url)


@register.filter
def host(url: str) -> str:
    """Return a short label for a link to a source."""
    try:
        name = urlsplit(url).hostname or "source"
    except ValueError:
        name = "source"
    return clip(name.removeprefix("www."), 40)


@register.simple_tag(takes_context=True)
def current(context: template.RequestContext, *prefixes: str) -> SafeString:
    """Marks a navigation link when the page's path starts with one of the prefixes."""
    is_here = context.request.path.startswith(prefixes)
    return SafeString('aria-current="page"' if is_here else "")


@register.filter
def clip(text: str, length: int) -> str:
    """Shorten a text. `truncatechars` is slower, as it normalises all of a long one first."""
    return text if len(text) <= length else f"{text[: length - 1].rstrip()}…"


@register.filter
def spaced(code: str) -> str:
    return code.replace("_", " ")


@register.filter
def waiting_for(user: User) -> int:
    return team.waiting_count(user)


@register.filter
def to_hundreds(count: int) -> int:
    return round(count, -2)
