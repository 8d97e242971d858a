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


def log_download(what: str, user: User | None, surface: Surface | None = None) -> None:
    """Call before the first byte of any file leaves."""
    log(Event.Topic.EXPORTS, f"Downloaded {what}", user, surface=surface)
