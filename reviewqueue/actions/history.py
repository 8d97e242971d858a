from collections.abc import Sequence

from reviewqueue.changes import Change, told
from reviewqueue.models import Cause, Event, Surface, User


def log(
    topic: Event.Topic,
    summary: str,
    actor: User | None,
    *,
    surface: Surface | None = None,
    cause: Cause | None = None,
) -> Event:
    """Call inside the transaction that made the change. The summary holds no evidence text."""
    return Event.objects.create(
        topic=topic, summary=summary, actor=actor, surface=surface, cause=cause
    )


def log_changes(
    topic: Event.Topic,
    subject: str,
    changes: Sequence[Change],
    actor: User | None,
    *,
    surface: Surface | None = None,
    cause: Cause | None = None,
) -> None:
    """Says from what to what. Saving a thing as it was leaves no line."""
    if changes:
        log(topic, told(subject, changes), actor, surface=surface, cause=cause)


def log_download(what: str, user: User | None, surface: Surface | None = None) -> None:
    """Call before the first byte of any file leaves."""
    log(Event.Topic.EXPORTS, f"Downloaded {what}", user, surface=surface)
