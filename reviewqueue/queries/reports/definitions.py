"""What each rate means. A change to any of these raises VERSION, and is listed in the manual."""

from typing import NamedTuple

VERSION = 1
BASELINE_WEEKS = 4

WARNING = (
    "The judge or the review may have gone soft: more citations pass while fewer decisions are "
    "repairs, and both changes are beyond chance against the four weeks before."
)


class Definition(NamedTuple):
    key: str
    title: str
    meaning: str
    to_measure: str  # What would make it known.


_SEND_ANSWERS = "Send logged answers with their prompts. Failure records alone have no denominator."
_JUDGE = "It needs logged answers, and a judge that has been through them."
_DECIDE = "It needs entries decided one at a time."

PROVENANCE = Definition(
    "provenance_pass_rate",
    "Provenance pass rate",
    "Of the citations checked against the prompt, the share whose text the model saw.",
    _SEND_ANSWERS,
)
SUPPORT = Definition(
    "support_pass_rate",
    "Support pass rate",
    "Of the judged citations, the share with a yes and no number missing, weighted for sampling.",
    _JUDGE,
)
END_TO_END = Definition(
    "end_to_end_pass_rate",
    "End-to-end pass rate",
    "The provenance pass rate times the support pass rate of the citations that passed provenance.",
    "It needs logged answers with their prompts, and a judge that has been through them.",
)
REPAIR = Definition(
    "repair_rate",
    "Repair rate",
    "Of the decisions made one at a time and not undone, the share that are repairs.",
    _DECIDE,
)
HEADLINE = (END_TO_END, PROVENANCE, SUPPORT, REPAIR)
OTHERS = (
    Definition("accept_rate", "Accept rate", "Of the same decisions, the accepts.", _DECIDE),
    Definition(
        "escalation_rate", "Escalation rate", "Of the same decisions, the escalations.", _DECIDE
    ),
    Definition(
        "citation_coverage",
        "Citation coverage",
        "Of the claims in logged answers, the share with a citation.",
        "It needs logged answers that make claims.",
    ),
    Definition(
        "unsupported_claim_rate",
        "Unsupported claim rate",
        "Of the claims with a judged citation, the share where none passed support, weighted "
        "for sampling.",
        _JUDGE,
    ),
)
ESTIMATED = Definition(
    "estimated_repair_rate",
    "Estimated repair rate",
    "Of all the failures that entered the queue in the week, read or not, the share that would be "
    "repaired.",
    "It needs entries reviewed in priority order, which draws one in ten at random.",
)
RATES = (PROVENANCE, SUPPORT, END_TO_END, REPAIR, *OTHERS)
