from collections.abc import Sequence

from reviewqueue.models import Cause, Decision
from reviewqueue.queries.standing import Standing


def announce_claims(standings: Sequence[Standing]) -> None:
    """Called whenever answers arrive or gain verdicts."""


def announce_decisions(decisions: Sequence[Decision]) -> None:
    """Called with new decisions, and with reversals."""


def announce_cause(cause: Cause, event: str) -> None:
    """`event` is "assigned" or "regressed"."""
