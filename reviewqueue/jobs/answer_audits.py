"""The answer audit, which runs once the gates have spoken."""

from collections.abc import Callable

from django.utils import timezone

from citations.verdicts import Support
from judges.audit import audit
from judges.base import JudgeError
from judges.chat import ChatJudge
from reviewqueue.actions import answer_audits, judges
from reviewqueue.jobs.asking import Asker
from reviewqueue.jobs.waiting import WaitError
from reviewqueue.queries.answer_audits import auditor_name, brief_of, is_owed, obstacle
from reviewqueue.queries.judges import judge_name
from reviewqueue.queries.standing import Standing, standing_of

_SHORTEST_WAIT, _LONGEST_WAIT = 0.5, 60.0


def audit_answer(answer_id: int) -> None:
    standing = standing_of(answer_id)
    answer = standing.answer
    if not is_owed(standing):
        answer_audits.withdraw(answer)
        return
    if obstacle(answer.surface):
        raise WaitError(None)  # The settings page says what to mend.
    _wait_for_gates(standing)
    asker, brief = Asker(auditor_name(answer.surface)), brief_of(standing)
    assert isinstance(asker.judge, ChatJudge)  # Any other is an obstacle.
    try:
        result = audit(asker.judge, brief)
    except JudgeError as error:
        asker.wait_out(error)
    judges.note_working(asker.name)
    answer_audits.record(answer, asker.name, brief, result)


def _wait_for_gates(standing: Standing) -> None:
    """Put the job off until the gates have their verdicts, which tell what they missed."""
    if all(cited.support != Support.PENDING for cited in standing):
        return
    Asker(judge_name(standing.answer.surface))  # Parks this job along with a paused judge's.
    waited = (timezone.now() - standing.answer.received_at).total_seconds()
    raise WaitError(min(max(waited / 10, _SHORTEST_WAIT), _LONGEST_WAIT))


HANDLERS: dict[str, Callable[..., None]] = {answer_audits.KIND: audit_answer}
