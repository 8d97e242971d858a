"""How evidence becomes a score. Any change to how it is gathered or scored needs a new version."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from judges.base import Thresholds
from judges.local.evidence import Evidence
from judges.local.model import Reading

DEFAULT_MODEL = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"

# Labelled citations hold few paraphrases and few look-alikes, so a fit on them trusts shared words
# too far. This much of the score stays with the model's own opinion, which gets those right.
MODEL_SHARE = 0.25


@dataclass(frozen=True, slots=True)
class Recipe:
    version: str
    thresholds: Thresholds
    weights: Sequence[float] | None = None  # Of a logistic regression on `features`.

    def score(self, evidence: Evidence) -> float:
        if self.weights is None:
            return evidence.whole.entailment
        total = sum(w * x for w, x in zip(self.weights, features(evidence), strict=True))
        fitted = 1 / (1 + math.exp(-total))
        blended = (1 - MODEL_SHARE) * fitted + MODEL_SHARE * evidence.entailment
        # A denial shares nearly every word with the claim, so a clear one overrules the rest.
        return blended * (1 - evidence.contradiction**2)


def features(evidence: Evidence) -> list[float]:
    """Return a constant, the model's leaning, word coverage, and whether a number is missing."""
    leaning = (_leaning(evidence.whole) + _leaning(evidence.close)) / 2
    return [1.0, leaning, evidence.coverage, float(bool(evidence.missing_numbers))]


def _leaning(reading: Reading) -> float:
    """Weigh entailment against contradiction. "Neutral" is left out: many sound citations get
    it.
    """
    return math.log(max(reading.entailment, 1e-6) / max(reading.contradiction, 1e-6))


# Printed by `python -m tests.benchmarks.local_judge`. They hold for the default model only.
FITTED = Recipe("fitted-1", Thresholds(yes=0.58, partial=0.24), (-1.629, 0.191, 2.301, -1.504))
PLAIN = Recipe("entailment-1", Thresholds(yes=0.5, partial=0.1))


def recipe_for(model: str) -> Recipe:
    return FITTED if model == DEFAULT_MODEL else PLAIN
