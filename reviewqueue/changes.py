"""What changed, from what to what, in the same words for a result and for the audit log."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

from reviewqueue import keys

Description = Mapping[str, str]  # A thing's settings, each by its label.


class Unsaid(str):
    """A value that may hold a secret or evidence. It is compared, and never told."""


class Change(NamedTuple):
    what: str
    before: str | None  # None where that was not recorded.
    after: str

    def __str__(self) -> str:
        if isinstance(self.after, Unsaid):
            return f"new {self.what}"
        start = "" if self.before is None else f" from {self.before}"
        return keys.fold(f"{self.what}{start} to {self.after}")


def between(before: Description, after: Description) -> list[Change]:
    return [
        Change(what, before.get(what), value)
        for what, value in after.items()
        if before.get(what) != value
    ]


def told(subject: str, changes: Iterable[Change]) -> str:
    """Describe each change on a line. It still reads well where line breaks are dropped."""
    return f"Changed {keys.fold(subject)}:\n" + ";\n".join(map(str, changes))


def on_or_off(value: object) -> str:
    return "on" if value else "off"


def listed(surfaces: Iterable[object]) -> str:
    return ", ".join(sorted(map(str, surfaces))) or "all"


def _percent(share: float) -> str:
    return f"{share * 100:.10g}%"


def _or(blank: str) -> Callable[[Any], str]:
    return lambda value: blank if value in ("", None) else str(value)


# By the field of a surface: its label, and how to say a value.
POLICY: dict[str, tuple[str, Callable[[Any], str]]] = {
    "mode": ("mode", str),
    "high_stakes": ("high stakes", on_or_off),
    "judged_share": ("answers to judge", _percent),
    "judge": ("judge", _or("the default")),
    "queue_uncited": ("queueing uncited claims", on_or_off),
    "queue_supported_together": ("queueing claims only supported together", on_or_off),
    "false_pass_limit": ("false-pass limit", _percent),
    "audit_answers": ("answer audit", on_or_off),
    "audit_judge": ("the audit's judge", _or("the surface's own")),
    "audit_threshold": ("the audit's confidence threshold", "{:g}".format),
    "reference_notes": ("reference notes", Unsaid),
    "retention_days": ("days to keep evidence", _or("no limit")),
    "remember_accepts": ("remembering accepts", on_or_off),
    "set_aside_after_days": ("days until unread entries are set aside", _or("never")),
    "review_within_hours": ("hours to review an entry", _or("no limit")),
    "second_look_share": ("decisions that get a second look", _percent),
    "trace_url": ("link to a trace", _or("none")),
    "citation_scope": ("citation scope", _or("the default")),
    "markers_from": ("first marker number", _or("the default")),
    "marker_form": ("marker form", _or("the default")),
}


def policy_of(surface: object) -> dict[str, str]:
    return {label: say(getattr(surface, field)) for field, (label, say) in POLICY.items()}
