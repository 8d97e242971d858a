"""The rest of a large bulk decision, or of its undo, a round at a time."""

from collections.abc import Callable
from typing import Any

from django.core.exceptions import PermissionDenied

from reviewqueue.actions import bulk_runs, stepwise
from reviewqueue.choices import Choice, NewCause
from reviewqueue.errors import RefusedError
from reviewqueue.jobs.waiting import WaitError
from reviewqueue.models import BulkRun, Decision
from reviewqueue.roles import Right


def decide(run_id: int, ids: list[int], choice: dict[str, Any]) -> None:
    if isinstance(choice["cause"], list):  # JSON has no tuples.
        choice = choice | {"cause": NewCause(*choice["cause"])}
    _round(run_id, lambda run: bulk_runs.decide_more(run, ids, Choice(**choice)))


def take_back(run_id: int, decision_id: int) -> None:
    part = Decision.objects.get(pk=decision_id)
    _round(run_id, lambda run: bulk_runs.take_back_more(run, part))


def _round(run_id: int, work: Callable[[BulkRun], None]) -> None:
    if not (run := BulkRun.objects.filter(pk=run_id, ended_at=None).first()):
        return
    stepwise.give_way()
    try:
        run.user.require(Right.DECIDE)
        work(run)
    except (RefusedError, PermissionDenied) as error:
        bulk_runs.end(run_id, str(error))
    else:
        if not run.ended_at:
            raise WaitError(0)


def abandon(run_id: int, **_: Any) -> None:
    bulk_runs.end(run_id, "It failed several times. The server's log has the cause.")


HANDLERS: dict[str, Callable[..., None]] = {
    bulk_runs.DECIDE_JOB: decide,
    bulk_runs.UNDO_JOB: take_back,
}
ON_GIVING_UP: dict[str, Callable[..., None]] = dict.fromkeys(HANDLERS, abandon)
