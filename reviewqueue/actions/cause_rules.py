from collections.abc import Sequence

from reviewqueue.models import Entry


def apply(entries: Sequence[Entry]) -> None:
    """Called with saved entries that are new, or whose reason or suspect has changed."""
