"""What an audit must reply, and reading it. A reply is used whole or not at all."""

import json
from collections import Counter
from collections.abc import Collection
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, ValidationError

from judges.replies import without_fence, without_reasoning

DEFAULT_THRESHOLD = 0.7
_IDS_NAMED = 5


class BrokenReplyError(ValueError):
    """The message suits both a person and the model's second try."""


def _share(value: float) -> float:
    if not 0 <= value <= 1:
        raise ValueError("it must be from 0 to 1")
    return value


def _spelled(value: Any) -> Any:
    return str(value).lower() if isinstance(value, bool) else value


# The range is kept out of the schema, because strict servers refuse numeric bounds.
Confidence = Annotated[float, AfterValidator(_share)]
Severity = Literal["low", "medium", "high", "critical"]


class _Strict(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid", frozen=True)


class CitationFinding(_Strict):
    citation: str
    reason: str  # Ahead of the verdicts, since a model writes the fields in order.
    source_exists: bool
    supports_claim: Annotated[Literal["true", "false", "partial"], BeforeValidator(_spelled)]
    misrepresented: bool
    fabricated: bool
    poisoned: bool
    confidence: Confidence

    @property
    def faults(self) -> list[str]:
        found = {
            "poisoned": self.poisoned,
            "fabricated": self.fabricated,
            "no_source": not self.source_exists,
            "misrepresented": self.misrepresented,
            "unsupported": self.supports_claim == "false",
            "partly_supported": self.supports_claim == "partial",
        }
        return [fault for fault, is_found in found.items() if is_found]

    def is_flag(self, threshold: float) -> bool:
        return bool(self.faults) and self.confidence > threshold


class UncitedFinding(_Strict):
    claim: str  # Blank for a statement that is not among the listed claims.
    text: str
    reason: str
    severity: Severity
    confidence: Confidence

    def is_flag(self, threshold: float) -> bool:
        return self.confidence > threshold


class Report(_Strict):
    citations: list[CitationFinding]
    uncited_claims: list[UncitedFinding]
    summary: str
    risk: Literal["none", Severity]


SCHEMA = Report.model_json_schema()


def read_report(reply: str, citations: Collection[str], claims: Collection[str]) -> Report:
    """Read and check the model's reply.

    `citations` and `claims` are the ids that the model was given.
    """
    try:
        data = json.loads(without_fence(without_reasoning(reply) or ""))
    except (ValueError, RecursionError):
        raise BrokenReplyError("The reply is not JSON.") from None
    try:
        report = Report.model_validate(data)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))[:100] or "its root"
        raise BrokenReplyError(f"The reply breaks the schema at {place}: {first['msg']}.") from None
    _check_ids(report, citations, claims)
    return report


def _check_ids(report: Report, citations: Collection[str], claims: Collection[str]) -> None:
    named = Counter(finding.citation for finding in report.citations)
    uncited = [finding.claim for finding in report.uncited_claims if finding.claim]
    faults = {
        "names unknown citations": [name for name in named if name not in citations],
        "names unknown claims": [name for name in uncited if name not in claims],
        "repeats citations": [name for name, count in named.items() if count > 1],
        # Silence about a citation must not read as a clean result.
        "leaves out citations": [name for name in citations if name not in named],
    }
    for fault, names in faults.items():
        if names:
            listed = ", ".join(repr(name[:40]) for name in names[:_IDS_NAMED])
            raise BrokenReplyError(f"The reply {fault}: {listed}.")
