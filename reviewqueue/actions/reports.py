from collections.abc import Sequence

from reviewqueue.queries.standing import Standing


def recount(standings: Sequence[Standing]) -> None:
    """Called whenever answers arrive or gain verdicts."""
