"""Which function does each kind of job. Every handler is safe to run twice."""

from collections.abc import Callable

from reviewqueue.jobs import (
    accounts,
    answer_audits,
    bulk,
    calibration,
    causes,
    erasure,
    intake,
    judging,
    notices,
    queue,
    reports,
    traces,
    webhooks,
)

HANDLERS: dict[str, Callable[..., None]] = {
    "upload": intake.import_upload,
    "judge": judging.judge_answer,
    "suspect": judging.find_suspects,
    "recheck": judging.recheck,
    "test_judge": judging.try_judge,
    **accounts.HANDLERS,
    **answer_audits.HANDLERS,
    **bulk.HANDLERS,
    **calibration.HANDLERS,
    **causes.HANDLERS,
    **erasure.HANDLERS,
    **notices.HANDLERS,
    **queue.HANDLERS,
    **reports.HANDLERS,
    **traces.HANDLERS,
    **webhooks.HANDLERS,
}

# Called with the job's arguments when it has failed too often.
ON_GIVING_UP: dict[str, Callable[..., None]] = {
    "upload": intake.abandon_upload,
    **bulk.ON_GIVING_UP,
}
