"""The one registry of reason codes. Pages, the API and the docs all read it."""

from dataclasses import dataclass
from enum import StrEnum, auto


class Gate(StrEnum):
    PROVENANCE = "provenance"
    NUMBERS = "numbers"
    SUPPORT = "support"
    COVERAGE = "coverage"
    AUDIT = "audit"
    OTHER = "other"


class Family(StrEnum):
    FABRICATED = "Fabricated"
    NEVER_IN_CONTEXT = "Never in context"
    DOES_NOT_SUPPORT = "Does not support"
    OTHER = "Other"


class ReasonCode(StrEnum):
    """The built-in codes. A team's own codes are plain strings."""

    FABRICATED_SOURCE = auto()
    QUOTE_MISMATCH = auto()
    NOT_IN_PROMPT = auto()
    SPAN_NOT_IN_PROMPT = auto()
    SPAN_OUTSIDE_CONTEXT = auto()
    PARTIAL_SUPPORT = auto()
    NO_SUPPORT = auto()
    NUMBER_MISMATCH = auto()
    WRONG_CHUNK = auto()
    STALE_VERSION = auto()
    WRONG_LOCATOR = auto()
    DUPLICATE_CITATION = auto()
    MALFORMED_CITATION = auto()
    PROVENANCE_FAILED = auto()
    UNCITED_CLAIM = auto()
    JUDGE_ERROR = auto()
    UNVERIFIABLE = auto()
    AUDIT_FLAG = auto()

    def __repr__(self) -> str:
        return repr(self.value)  # A result prints the same whichever kind of code it has.


@dataclass(frozen=True, slots=True)
class Reason:
    code: str
    gate: Gate
    family: Family
    title: str
    meaning: str
    usual_fix: str
    accepting: str  # What a reviewer asserts by accepting.


_ALL = (
    Reason(
        ReasonCode.FABRICATED_SOURCE,
        Gate.PROVENANCE,
        Family.FABRICATED,
        "Fabricated source",
        "The cited id names no chunk that was retrieved.",
        "Constrain the model to the ids it was given.",
        "the source is real",
    ),
    Reason(
        ReasonCode.QUOTE_MISMATCH,
        Gate.PROVENANCE,
        Family.FABRICATED,
        "Quote mismatch",
        "The quote is in no chunk: it was altered or invented.",
        "Have the model copy quotes exactly, or point at spans instead.",
        "the quote is faithful",
    ),
    Reason(
        ReasonCode.NOT_IN_PROMPT,
        Gate.PROVENANCE,
        Family.NEVER_IN_CONTEXT,
        "Not in the prompt",
        "The chunk was retrieved, but neither its label nor its text reached the model.",
        "Make prompt assembly fail loudly when it drops a chunk.",
        "the model did see this chunk",
    ),
    Reason(
        ReasonCode.SPAN_NOT_IN_PROMPT,
        Gate.PROVENANCE,
        Family.NEVER_IN_CONTEXT,
        "Span not in the prompt",
        "Part of the chunk reached the model, but the cited text was cut off or rewritten.",
        "Make prompt assembly fail loudly when it cuts a chunk.",
        "the model did see this text",
    ),
    Reason(
        ReasonCode.SPAN_OUTSIDE_CONTEXT,
        Gate.PROVENANCE,
        Family.NEVER_IN_CONTEXT,
        "Span outside the context",
        "The quote comes from elsewhere in the prompt, such as the question.",
        "Set the evidence apart from the question and the instructions.",
        "the quote is evidence",
    ),
    Reason(
        ReasonCode.PARTIAL_SUPPORT,
        Gate.SUPPORT,
        Family.DOES_NOT_SUPPORT,
        "Partial support",
        "The passage backs part of the claim, and the rest goes beyond it.",
        "Ask for narrower claims, or keep related sentences in one chunk.",
        "the passage supports all of it",
    ),
    Reason(
        ReasonCode.NO_SUPPORT,
        Gate.SUPPORT,
        Family.DOES_NOT_SUPPORT,
        "No support",
        "The passage does not say what the claim says, or says the opposite.",
        "Improve ranking, and let the model say that it does not know.",
        "the passage supports it",
    ),
    Reason(
        ReasonCode.NUMBER_MISMATCH,
        Gate.NUMBERS,
        Family.DOES_NOT_SUPPORT,
        "Number mismatch",
        "A number in the claim is in none of the passages it cites.",
        "Have the model copy figures, and keep tables whole when chunking.",
        "the numbers are right",
    ),
    Reason(
        ReasonCode.WRONG_CHUNK,
        Gate.PROVENANCE,
        Family.DOES_NOT_SUPPORT,
        "Wrong chunk",
        "The quote is real, but stands in another chunk than the one cited.",
        "Give chunks labels that are easy to tell apart.",
        "the right chunk is cited",
    ),
    Reason(
        ReasonCode.STALE_VERSION,
        Gate.PROVENANCE,
        Family.OTHER,
        "Stale version",
        "The cited version, or the pinned hash, differs from the chunk.",
        "Rebuild the index when a document changes.",
        "the version is right",
    ),
    Reason(
        ReasonCode.WRONG_LOCATOR,
        Gate.PROVENANCE,
        Family.OTHER,
        "Wrong locator",
        "The page, section or offsets point somewhere else than the quote.",
        "Fill in locators from the chunk instead of asking the model.",
        "the locator is right",
    ),
    Reason(
        ReasonCode.DUPLICATE_CITATION,
        Gate.PROVENANCE,
        Family.OTHER,
        "Duplicate citation",
        "The claim cites the same chunk and quote twice.",
        "Remove repeats before showing the answer.",
        "the repeat is harmless",
    ),
    Reason(
        ReasonCode.MALFORMED_CITATION,
        Gate.PROVENANCE,
        Family.OTHER,
        "Malformed citation",
        "The citation has no id, a blank quote, or a field that does not parse.",
        "Hold the model's output to a schema.",
        "the citation is usable",
    ),
    Reason(
        ReasonCode.PROVENANCE_FAILED,
        Gate.PROVENANCE,
        Family.OTHER,
        "Provenance failed",
        "The cited id is not in the prompt: it was invented or dropped.",
        "Log the retrieved chunks too, which tells the two apart.",
        "the model did see this source",
    ),
    Reason(
        ReasonCode.UNCITED_CLAIM,
        Gate.COVERAGE,
        Family.OTHER,
        "Uncited claim",
        "A checkable statement has no citation.",
        "Require a citation after every statement of fact.",
        "no citation was needed",
    ),
    Reason(
        ReasonCode.JUDGE_ERROR,
        Gate.SUPPORT,
        Family.OTHER,
        "Judge error",
        "The judge gave no readable verdict, so support is unknown.",
        "Judge again; if it keeps happening, try another judge model.",
        "the passage supports it",
    ),
    Reason(
        ReasonCode.UNVERIFIABLE,
        Gate.OTHER,
        Family.OTHER,
        "Unverifiable",
        "The gates could neither pass nor fail this claim, and its answer is being held.",
        "Log the whole prompt and the text of every chunk.",
        "the claim may be shown",
    ),
    Reason(
        ReasonCode.AUDIT_FLAG,
        Gate.AUDIT,
        Family.OTHER,
        "Audit flag",
        "An audit found a fault that both gates missed.",
        "Read the finding, then tighten the gate that missed it.",
        "the finding is wrong",
    ),
)

REASONS: dict[str, Reason] = {reason.code: reason for reason in _ALL}


def describe(code: str) -> Reason:
    """Look a code up. A team's own code gets a description too, so it forms its own group."""
    return REASONS.get(code) or Reason(
        code,
        Gate.OTHER,
        Family.OTHER,
        code,
        "A reason code of your own, kept as it was imported.",
        "Ask the owner of the checker that reports it.",
        "the citation is sound",
    )
