"""The interface that every judge offers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from citations.verdicts import Support


class Pair(NamedTuple):
    """All that a judge is ever shown."""

    claim: str
    passage: str


class Thresholds(NamedTuple):
    """The lowest scores that count as `yes` and as `partial`."""

    yes: float
    partial: float | None  # None where the judge's own word tells `partial` from `no`.


@dataclass(frozen=True, slots=True)
class Version:
    """Everything that can change a verdict. The same pair is judged once per version."""

    name: str  # As configured, such as `openai:gpt-4o-mini` or `local`.
    model: str
    prompt_version: str
    thresholds: Thresholds | None = None  # A chat judge has none until one is applied.


@dataclass(frozen=True, slots=True)
class Judgement:
    support: Support  # yes, partial, no or error
    reply: str  # Raw, even when it could not be read.
    sent: str = ""  # The text that the judge got.
    detail: str = ""  # Why it is an error, or that the passage contradicts the claim.
    score: float | None = None
    seconds: float = 0.0
    input_tokens: int | None = None
    output_tokens: int | None = None
    may_recover: bool = False  # An error that asking again later might mend.


class JudgeError(Exception):
    """The judge could not be asked. Pairs without a judgement stay pending."""


class JudgeUnavailableError(JudgeError):
    """An outage or a rate limit, which waiting will mend."""

    def __init__(self, message: str, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class JudgeSetupError(JudgeError):
    """A bad name, key or model, or a spent quota, which a person must mend."""


class Judge(Protocol):
    @property
    def version(self) -> Version:
        """Return the version, without loading a model or calling an endpoint."""

    def judge(self, pairs: Sequence[Pair]) -> Iterator[tuple[Pair, Judgement]]:
        """Yield each pair as it is done, in any order, so a `JudgeError` loses no finished work."""
