"""Asking a surface's judge from a job: through the cache, and waiting when it is away."""

from collections.abc import Iterable
from typing import NoReturn

from judges import base
from reviewqueue.actions import jobs, judges, judging
from reviewqueue.jobs.waiting import WaitError
from reviewqueue.models import Answer, Judgement, JudgeState
from reviewqueue.queries.judges import cached, jobs_of, load_judge


class Asker:
    """Raises `WaitError` whenever the judge cannot be asked, so that verdicts stay pending."""

    def __init__(self, name: str) -> None:
        self.name = name
        try:
            judge = load_judge(name)
        except base.JudgeError as error:
            self.wait_out(error)
        paused = JudgeState.objects.filter(name=name, status=JudgeState.Status.PAUSED)
        if judge is None or paused.exists():
            jobs.postpone_all(jobs_of(name), None)
            raise WaitError(None)
        self.judge = judge

    def ask(self, pairs: Iterable[base.Pair], answer: Answer | None) -> dict[base.Pair, Judgement]:
        wanted = list(dict.fromkeys(pairs))
        known = cached(self.judge.version, wanted)
        if not (missing := [pair for pair in wanted if pair not in known]):
            return known
        said: dict[base.Pair, base.Judgement] = {}
        try:
            said.update(self.judge.judge(missing))
        except base.JudgeError as error:
            self.wait_out(error)
        finally:
            if said:  # Even before an outage: finished work is not paid for twice.
                version = judges.version_row(self.judge.version)
                known |= judging.keep_judgements(version, answer, said)
        judges.note_working(self.name)
        if len(known) < len(wanted):
            raise WaitError(0)  # The answer has been erased, as the job's next run will find.
        return known

    def wait_out(self, error: base.JudgeError) -> NoReturn:
        raise WaitError(judges.note_trouble(self.name, error)) from None
