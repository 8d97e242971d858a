"""Choosing the cause to escalate to, for one entry or for many."""

from typing import Any

from django.http import QueryDict

from reviewqueue.choices import NewCause
from reviewqueue.forms.decisions import NEW_CAUSE
from reviewqueue.models import Cause, Entry, User
from reviewqueue.queries import causes

_LISTED = 5


def picker(user: User, entry: Entry | None, typed: QueryDict | None) -> dict[str, Any]:
    """Return the context of `review/picker.html`. The suggestion for `entry` starts out chosen."""
    suggested = causes.suggestion_for(entry, user) if entry else NewCause("", Cause.Kind.OTHER)
    listed = causes.search(user, "", _LISTED)
    if isinstance(suggested, NewCause):
        chosen, new = NEW_CAUSE, suggested
    else:
        chosen, new = str(suggested.pk), NewCause("", (entry and entry.suspect) or Cause.Kind.OTHER)
        listed = [suggested, *(cause for cause in listed if cause != suggested)]
    if typed and "cause" in typed:
        chosen = typed.get("cause", "")
        new = NewCause(typed.get("title", ""), typed.get("kind", ""))
    return {
        "suggested": suggested,
        "causes": listed,
        "chosen_cause": chosen,
        "new_cause": new,
        "kinds": Cause.Kind.choices,
    }
