"""How a model's readings become a score."""

from judges.base import Thresholds

DEFAULT_MODEL = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
VERSION = "entailment-1"
THRESHOLDS = Thresholds(yes=0.5, partial=0.1)
