"""Asking a surface's judge from a job: through the cache, and waiting when it is away."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from datetime import timedelta
from typing import NoReturn

from judges import base
from reviewqueue.actions import jobs, judges, judging
from reviewqueue.jobs.waiting import WaitError
from reviewqueue.models import Answer, Judgement, JudgeState
from reviewqueue.queries.failed_pairs import failures_of, has_judged_since
from reviewqueue.queries.judges import cached, jobs_of, load_judge

_RETRY_SECONDS = (5, 15)  # For a text that the endpoint fails on. Then the error stands.
_LATELY = timedelta(minutes=1)


class _BadTextError(WaitError):
    """The judge is up, so a job with other texts may go on with those first."""


class Asker:
    """Raises `WaitError` whenever the judge cannot be asked, so that verdicts stay pending."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._put_off: _BadTextError | None = None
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
            # Even before an outage: finished work is not paid for twice.
            known |= self._keep({p: j for p, j in said.items() if not j.may_recover}, answer)
        if failed := {pair: judgement for pair, judgement in said.items() if judgement.may_recover}:
            known |= self._settle(failed, answer)
        judges.note_working(self.name)
        if len(known) < len(wanted):
            raise WaitError(0)  # The answer has been erased, as the job's next run will find.
        return known

    @contextmanager
    def one_of_many(self) -> Iterator[None]:
        """Let a bad text end only this block. Call `wait_for_bad_texts` after the last one."""
        try:
            yield
        except _BadTextError as wait:
            self._put_off = wait

    def wait_for_bad_texts(self) -> None:
        if self._put_off:
            raise self._put_off

    def _keep(
        self, said: Mapping[base.Pair, base.Judgement], answer: Answer | None
    ) -> dict[base.Pair, Judgement]:
        if not said:
            return {}
        return judging.keep_judgements(judges.version_row(self.judge.version), answer, said)

    def _settle(
        self, failed: Mapping[base.Pair, base.Judgement], answer: Answer | None
    ) -> dict[base.Pair, Judgement]:
        """Deal with texts that the endpoint failed on while it was up.

        Only this job waits for them.
        """
        tries, first_at = failures_of(self.judge.version, failed)
        if tries < len(_RETRY_SECONDS):
            self._keep(failed, answer)
            raise _BadTextError(_RETRY_SECONDS[tries])
        if not has_judged_since(self.judge.version, first_at - _LATELY):
            # One that is too slow for any real text would otherwise fill the queue with errors.
            reply = next(iter(failed.values())).reply
            message = f"It answers a greeting, but has lately failed on every real text. {reply}"
            self.wait_out(base.JudgeUnavailableError(message))
        return self._keep(failed, answer)

    def wait_out(self, error: base.JudgeError) -> NoReturn:
        raise WaitError(judges.note_trouble(self.name, error)) from None
