"""The support question, put to an entailment model."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import replace

from citations.verdicts import Support
from judges.base import Judgement, Pair, Thresholds, Version
from judges.local.evidence import MOST_WINDOWS, Evidence, Plan, claim_parts
from judges.local.model import EntailmentModel, Reading
from judges.local.recipes import recipe_for
from judges.text import blank_part, sendable
from judges.thresholds import verdict_for

PAIRS_AT_ONCE = 16  # Enough to fill batches, and few enough that verdicts keep coming.
MOST_CLAIM_PARTS = 8


class LocalJudge:
    def __init__(self, name: str, model: EntailmentModel, thresholds: Thresholds | None) -> None:
        self._model = model
        self._recipe = recipe_for(model.name)
        self._thresholds = thresholds or self._recipe.thresholds
        self.version = Version(name, model.name, self._recipe.version, self._thresholds)

    def judge(self, pairs: Sequence[Pair]) -> Iterator[tuple[Pair, Judgement]]:
        readable = []
        for pair in sorted(pairs, key=lambda pair: len(pair.claim) + len(pair.passage)):
            if problem := blank_part(pair) or self._overlong(pair.claim):
                yield pair, Judgement(Support.ERROR, reply="", detail=problem)
            else:
                readable.append(pair)
        for start in range(0, len(readable), PAIRS_AT_ONCE):
            yield from self._judge_together(readable[start : start + PAIRS_AT_ONCE])

    def _overlong(self, claim: str) -> str:
        if len(claim_parts(sendable(claim), self._model)) <= MOST_CLAIM_PARTS:
            return ""
        return f"The claim has {len(claim):,} characters, too many for the local judge. Split it."

    def _judge_together(self, pairs: list[Pair]) -> list[tuple[Pair, Judgement]]:
        started = time.monotonic()
        plans = {pair: self._plans(pair) for pair in pairs}
        inputs = [text for parts in plans.values() for plan in parts for text in plan.inputs]
        readings = self._model.read(inputs)
        seconds = (time.monotonic() - started) / len(pairs)
        return [
            (pair, replace(self._judgement(pair, plans[pair], readings), seconds=seconds))
            for pair in pairs
        ]

    def _plans(self, pair: Pair) -> list[Plan]:
        parts = claim_parts(sendable(pair.claim), self._model)
        return [Plan.make(part, sendable(pair.passage), self._model) for part in parts]

    def _judgement(self, pair: Pair, plans: list[Plan], readings: dict[Pair, Reading]) -> Judgement:
        found = [plan.evidence(readings) for plan in plans]
        score = min(map(self._recipe.score, found))  # A claim is as sound as its weakest part.
        verdict = verdict_for(score, self._thresholds)
        lines = [f"Score {score:.3f}"]
        for number, (plan, evidence) in enumerate(zip(plans, found, strict=True), start=1):
            if len(plans) > 1:
                lines.append(f"\nPart {number} of the claim: {plan.close.claim.strip()}")
            lines += _describe(plan, evidence)
        notes = []
        if verdict is not Support.YES and any(part.contradiction > 0.5 for part in found):
            notes.append("The passage may contradict the claim.")
        if any(plan.unread_windows for plan in plans):
            notes.append(f"Only the {MOST_WINDOWS} windows closest to the claim were read.")
        inputs = {text for plan in plans for text in plan.inputs}
        return Judgement(
            verdict,
            reply="\n".join(lines),
            sent=sendable(f"Passage: {pair.passage}\n\nClaim: {pair.claim}"),
            detail=" ".join(notes),
            score=score,
            input_tokens=sum(readings[text].tokens for text in inputs),
        )


def _describe(plan: Plan, evidence: Evidence) -> list[str]:
    read = len(plan.windows)
    windows = f" ({read} of {read + plan.unread_windows} windows read)" if read > 1 else ""
    lines = [
        f"Passage{windows}: {_probabilities(evidence.whole)}",
        f"Closest sentences: {_probabilities(evidence.close)}",
        f"Words of the claim found: {evidence.coverage:.0%}",
    ]
    if evidence.missing_numbers:
        lines.append(f"Numbers not found: {'; '.join(evidence.missing_numbers)}")
    return lines


def _probabilities(reading: Reading) -> str:
    contradiction = f", contradiction {reading.contradiction:.2f}" if reading.contradiction else ""
    return f"entailment {reading.entailment:.2f}{contradiction}"
