"""Lines of the audit log that name only a new value, told with the old one too.

Version 1 wrote changes that way, and no line can be rewritten. But the log is complete, so the
lines before one say what it replaced.
"""

import re
from ast import literal_eval
from collections import defaultdict
from collections.abc import Callable, Collection
from typing import Any

from django.db.models import Q

from reviewqueue import changes
from reviewqueue.changes import Change, Description
from reviewqueue.models import Event, Surface

_LIMIT = r"(?:, limited to (?P<surfaces>.*))?"
_SETTING = re.compile(
    r"""new reference notes|([a-z ]+?) to ('(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|[\w.+-]+)"""
)
_STARTS = ("Set ", "Added the ", "Made ", "Gave the ", "Changed the webhook ", "Turned off the ")
_STARTS_ON_THRESHOLDS = ("Moved the threshold ", "Rolled back the ")
_NEW_SURFACE = changes.policy_of(Surface())


def retold(shown: Collection[Event]) -> dict[int, str]:
    """Map the ids of log lines that can be worded better to that wording."""
    starts = Q()
    for start in (*_STARTS, *_STARTS_ON_THRESHOLDS):
        starts |= Q(summary__startswith=start)
    on_settings = starts & Q(topic__in=(Event.Topic.SETTINGS, Event.Topic.ACCOUNTS))
    on_causes = Q(cause__in={event.cause_id for event in shown if event.cause_id})
    last = max((event.pk for event in shown), default=0)
    earlier = Event.objects.filter(on_settings | on_causes, pk__lte=last).order_by("pk")
    replay = _Replay()
    return {event.pk: line for event in earlier if (line := replay.tell(event))}


class _Replay:
    """Takes the lines oldest first, and keeps what each thing was last set to."""

    def __init__(self) -> None:
        self.known: dict[object, dict[str, str]] = defaultdict(dict)
        self.thresholds: dict[str, str] = {}  # By judge and threshold: the one that it replaced.

    def tell(self, event: Event) -> str | None:
        for pattern, read in _READERS:
            if found := re.fullmatch(pattern, event.summary, re.DOTALL):
                return read(self, event, **found.groupdict())
        return None

    def _set(self, subject: str, values: Description, key: object = None) -> str | None:
        known = self.known[key or subject]
        made = changes.between(known, values)
        known.update(values)
        return changes.told(subject, made) if made else None

    def policy(self, event: Event, settings: str) -> str | None:
        known = self.known["surface", event.surface_id]
        known.update(_NEW_SURFACE | known)
        values = {}
        for name, value in _SETTING.findall(settings):
            field = name.strip().replace(" ", "_") or "reference_notes"
            if field not in changes.POLICY:
                return None
            label, say = changes.POLICY[field]
            values[label] = say(_value(value) if name else event.pk)
        return self._set(f"the surface {event.surface}", values, ("surface", event.surface_id))

    def new_user(self, event: Event, role: str, name: str, surfaces: str | None) -> None:
        self.user(event, name, "active", role, surfaces)

    def user(self, _: Event, name: str, state: str, role: str, surfaces: str | None) -> str:
        values = {"role": role, "state": state, "surfaces": surfaces or "all"}
        same = f"Saved the user {name} with the same role and surfaces"
        return self._set(f"the user {name}", values) or same

    def address(self, _: Event, name: str, address: str) -> str | None:
        return self._set(f"the user {name}", {"mail address": address})

    def reason(self, _: Event, reason: str, owner: str) -> str | None:
        self.known["the owners of reasons"].setdefault(reason, "the first admin")
        return self._set("the owners of reasons", {reason: owner})

    def webhook(self, event: Event, name: str, moved: str = "", state: str = "off") -> str | None:
        self.known[f"the webhook {name}"].setdefault("state", "on")
        address = {"address": changes.Unsaid(event.pk)} if moved else {}
        return self._set(f"the webhook {name}", {"state": state, **address})

    def gone_webhook(self, event: Event, name: str) -> None:
        self.webhook(event, name)

    def new_threshold(self, _: Event, judge: str, before: str, after: str) -> None:
        self.thresholds[f"{judge} {after}"] = before

    def rollback(self, _: Event, judge: str, undone: str) -> str | None:
        before = self.thresholds.get(f"{judge} {undone}")
        return before and f"Rolled back the threshold of {judge} from {undone} to {before}"

    def new_cause(self, event: Event, owner: str) -> None:
        self._set("it", {"owner": owner, "state": "open"}, event.cause_id)

    def cause_owner(self, event: Event, owner: str) -> str | None:
        return self._set("it", {"owner": owner}, event.cause_id)

    def cause_state(self, event: Event, state: str, since: str | None) -> str | None:
        before = self.known[event.cause_id].get("state")
        self.known[event.cause_id]["state"] = state
        return changes.told("it", [Change("state", before, state + (since or ""))])

    def regression(self, event: Event) -> None:
        self.known[event.cause_id]["state"] = "regressed"


def _value(written: str) -> Any:
    """Read a value that `repr` wrote.

    A choice may be there by its name, such as `Surface.Mode.ENFORCE`.
    """
    try:
        return literal_eval(written)
    except (ValueError, SyntaxError):
        return written.rpartition(".")[2].lower()


_READERS: list[tuple[str, Callable[..., str | None]]] = [
    (r"Set the mail address of (?P<name>\S+) to (?P<address>\S+)", _Replay.address),
    (r"Set (?!the )(?P<settings>.*) on .*", _Replay.policy),
    (
        rf"Added the (?P<role>reviewer|owner|manager|admin) (?P<name>[^ ,]+){_LIMIT}",
        _Replay.new_user,
    ),
    (rf"Made (?P<name>\S+) an? (?P<state>active|disabled) (?P<role>\w+){_LIMIT}", _Replay.user),
    (r"Gave the reason (?P<reason>.*) to (?P<owner>the first admin|\S+)", _Replay.reason),
    (
        r"Changed the webhook (?P<name>.*?)(?P<moved>, with a new address)?; it is (?P<state>\w+)",
        _Replay.webhook,
    ),
    (r"Turned off the webhook (?P<name>.*): it is gone", _Replay.gone_webhook),
    (
        r"Moved the threshold of (?P<judge>.*) from (?P<before>\S+) to (?P<after>\S+), fitted .*",
        _Replay.new_threshold,
    ),
    (r"Rolled back the threshold (?P<undone>\S+) of (?P<judge>.*)", _Replay.rollback),
    (r"Opened the cause, owned by (?P<owner>\S+)", _Replay.new_cause),
    (r"Assigned it to (?P<owner>\S+)", _Replay.cause_owner),
    (r"Marked it (?P<state>[a-z' ’]+?)(?P<since> as of .*)?", _Replay.cause_state),
    (r"REGRESSION.*", _Replay.regression),
]
