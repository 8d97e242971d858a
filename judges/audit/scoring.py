"""The audit's flags against labelled pairs, each put to it as an answer of one sentence."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from citations.verdicts import Support
from judges.audit.auditor import audit
from judges.audit.prompt import PROMPT_VERSION, Brief
from judges.base import JudgeError, Judgement, Pair
from judges.chat import ChatJudge

_THREADS = 8  # The connection has its own limit on calls in flight.


class AuditAsJudge:
    """Says `no` where the audit would flag the pair's citation, and `yes` where it would not."""

    def __init__(self, judge: ChatJudge, threshold: float) -> None:
        self._judge = judge
        self._threshold = threshold
        self.version = replace(judge.version, prompt_version=PROMPT_VERSION)

    def judge(self, pairs: Sequence[Pair]) -> Iterator[tuple[Pair, Judgement]]:
        """Judge the pairs. After a `JudgeError` no call starts, but those under way are yielded."""
        errors: list[JudgeError] = []

        def attempt(pair: Pair) -> Judgement | None:
            try:
                return None if errors else self._judge_one(pair)
            except JudgeError as error:
                errors.append(error)
                return None

        pool = ThreadPoolExecutor(_THREADS, thread_name_prefix="audit")
        try:
            for pair, judgement in zip(pairs, pool.map(attempt, pairs), strict=True):
                if judgement:
                    yield pair, judgement
        finally:
            pool.shutdown(cancel_futures=True)
        if errors:
            raise errors[0]

    def _judge_one(self, pair: Pair) -> Judgement:
        result = audit(self._judge, Brief.of_pair(pair))
        if not result.report:
            return Judgement(Support.ERROR, result.raw, detail=result.problem)
        (finding,) = result.report.citations
        verdict = Support.NO if finding.is_flag(self._threshold) else Support.YES
        return Judgement(verdict, result.raw, detail=finding.reason)
