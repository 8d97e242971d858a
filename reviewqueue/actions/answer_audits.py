from collections.abc import Sequence

from reviewqueue.queries.standing import Standing


def owe(standings: Sequence[Standing]) -> None:
    """Called when answers arrive."""
