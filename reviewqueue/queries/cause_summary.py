"""A cause in Markdown, to paste into a ticket. It links to the evidence and quotes none."""

import re
from collections.abc import Iterator

from django.utils import timezone

from reviewqueue.models.causes import Rule
from reviewqueue.models.own_reasons import describe
from reviewqueue.queries.cause_page import Overview
from reviewqueue.queries.fixes import Effect, Period
from reviewqueue.templating import printable

_MARKUP = re.compile(r"[\\`*_\[\]<>#|~&!$]|:(?=//)")
_EXAMPLES = 5


def markdown(about: Overview, site: str) -> str:
    """Summarise a cause for a ticket. `site` is this server's address, with no closing slash."""
    return "\n".join(_lines(about, site)) + "\n"


def _lines(about: Overview, site: str) -> Iterator[str]:
    cause = about.cause
    yield f"## {_text(cause.title)}\n"
    yield f"- State: {cause.get_state_display()}"
    yield f"- Kind: {cause.get_kind_display()}"
    yield f"- Owner: {_text(cause.owner.username)}"
    days = f", from {about.span['first']} to {about.span['last']}" if about.span["last"] else ""
    yield f"- Entries: {about.linked:,}{days}"
    for code, count in about.reasons:
        yield f"  - {_text(describe(code).title)}: {count:,}"
    for rule in about.rules:
        parts = (f"{Rule.FIELDS[n].lower()} {_text(v)}" for n, v in rule.conditions.items())
        yield f"- Rule: {', '.join(parts)}"
    if cause.fixed_at:
        version = f", in {_text(cause.fixed_version)}" if cause.fixed_version else ""
        yield f"- Fixed: {timezone.localtime(cause.fixed_at):%Y-%m-%d %H:%M %Z}{version}"
    if about.effect:
        yield from _effect(about.effect)
    if about.latest:
        links = (f"[{e.pk}]({site}{e.get_absolute_url()})" for e in about.latest[:_EXAMPLES])
        yield f"- Latest entries: {', '.join(links)}"
    if cause.notes:
        yield ""
        yield from (f"> {_text(line)}  " for line in cause.notes.splitlines())
    yield f"\n<{site}{cause.get_absolute_url()}>"


def _effect(effect: Effect) -> Iterator[str]:
    yield f"  - Before: {_period(effect.before)}"
    after = _period(effect.after) if effect.has_traffic_since else "no dated records yet"
    yield f"  - After: {after}"
    yield f"  - Seen again: {effect.seen_again:,}"


def _period(period: Period) -> str:
    if not (rate := period.rate):
        return f"{period.failures:,} matching failures; rate not measured"
    interval = f"95% interval {rate.low:.1%} to {rate.high:.1%}"
    return f"{rate.value:.1%} ({period.hits:,} of {rate.n:,} citations, {interval})"


def _text(text: str) -> str:
    """Escape text so that it never becomes markup, a link or a mention."""
    escaped = _MARKUP.sub(lambda found: f"\\{found[0]}", " ".join(printable(text).split()))
    return escaped.replace("@", "@\N{WORD JOINER}")
