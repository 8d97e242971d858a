"""The support question, put to an entailment model."""

import time
from collections.abc import Iterator, Sequence

from citations.verdicts import Support
from judges.base import Judgement, Pair, Thresholds, Version
from judges.local import recipes
from judges.local.model import EntailmentModel
from judges.local.windows import pieces, windows
from judges.text import blank_part, sendable
from judges.thresholds import verdict_for


class LocalJudge:
    def __init__(self, name: str, model: EntailmentModel, thresholds: Thresholds | None) -> None:
        self._model = model
        self._thresholds = thresholds or recipes.THRESHOLDS
        self.version = Version(name, model.name, recipes.VERSION, self._thresholds)

    def judge(self, pairs: Sequence[Pair]) -> Iterator[tuple[Pair, Judgement]]:
        for pair in pairs:
            if blank := blank_part(pair):
                yield pair, Judgement(Support.ERROR, reply="", detail=blank)
            else:
                yield pair, self._judge_one(sendable(pair.claim), sendable(pair.passage))

    def _judge_one(self, claim: str, passage: str) -> Judgement:
        room, count = self._model.room(), self._model.count
        started = time.monotonic()
        parts = [
            [Pair(part, window) for window in windows(passage, room - count(part), count)]
            for part in pieces(claim, room // 3, count)
        ]
        readings = self._model.read([pair for part in parts for pair in part])
        weakest = min(max(readings[pair] for pair in part) for part in parts)
        return Judgement(
            verdict_for(weakest.entailment, self._thresholds),
            reply=f"entailment {weakest.entailment:.2f}, contradiction {weakest.contradiction:.2f}",
            sent=f"Passage: {passage}\n\nClaim: {claim}",
            detail="The passage may contradict the claim." if weakest.contradiction > 0.5 else "",
            score=weakest.entailment,
            seconds=time.monotonic() - started,
            input_tokens=sum(reading.tokens for reading in readings.values()),
        )
