"""Replaying regression cases. Each is put to the one check that its reason comes from."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from citations import gates
from citations.numbers import missing_numbers
from citations.reasons import Gate, ReasonCode, describe
from citations.records import Answer
from citations.results import CheckedCitation, ProvenanceResult
from citations.verdicts import Provenance, Support
from judges import support
from judges.base import Pair
from judges.cases import Case
from judges.checking import Verdicts

_NEED_A_PROMPT = (
    ReasonCode.NOT_IN_PROMPT,
    ReasonCode.SPAN_NOT_IN_PROMPT,
    ReasonCode.SPAN_OUTSIDE_CONTEXT,
)
_NEED_A_QUOTE = (ReasonCode.QUOTE_MISMATCH, ReasonCode.SPAN_OUTSIDE_CONTEXT)
# A failure row has one passage and one citation, which is enough to test these.
_SEEN_IN_A_FAILURE_ROW = (*_NEED_A_PROMPT, *_NEED_A_QUOTE)


class Status(StrEnum):
    PASSED = "passed"
    FIXED = "fixed"  # A known failure that now meets its expectation.
    KNOWN = "known"
    FAILED = "failed"
    ERROR = "error"
    SKIPPED = "skipped"


@dataclass(frozen=True)
class Result:
    case: Case
    status: Status
    message: str


class Seen(NamedTuple):
    """What a check made of a case."""

    detail: str
    reason: str = ""  # Blank when it passed.
    is_told: bool = True


class _Question(NamedTuple):
    pair: Pair
    excerpt_only: bool


def _untold(why: str) -> Seen:
    return Seen(why, is_told=False)


def replay(cases: Sequence[Case], verdicts: Verdicts) -> list[Result]:
    steps = [_without_judge(case) for case in cases]
    verdicts.ask(step.pair for step in steps if isinstance(step, _Question))
    return [
        _result(case, _judged(step, verdicts) if isinstance(step, _Question) else step)
        for case, step in zip(cases, steps, strict=True)
    ]


def _result(case: Case, seen: Seen) -> Result:
    if not seen.is_told:
        return Result(case, Status.SKIPPED, seen.detail)
    if seen.reason == ReasonCode.JUDGE_ERROR:
        is_old = case.is_known_failure and case.reason == seen.reason
        return Result(case, Status.KNOWN if is_old else Status.ERROR, seen.detail)
    found = f"fails as {seen.reason}" if seen.reason else "passes"
    if case.must_pass != bool(seen.reason):
        status = Status.FIXED if case.is_known_failure else Status.PASSED
        return Result(case, status, f"It {found}, as expected.")
    wanted = "pass" if case.must_pass else "be caught"
    status = Status.KNOWN if case.is_known_failure else Status.FAILED
    return Result(case, status, f"It should {wanted}, but {found}. {seen.detail}".strip())


def _judged(question: _Question, verdicts: Verdicts) -> Seen:
    verdict, detail = verdicts[question.pair]
    if gates.is_inconclusive(verdict, question.excerpt_only):
        return _untold(gates.INCOMPLETE)
    if verdict is Support.PENDING:
        return _untold("The judge stopped." if verdicts.judge else "It needs a judge.")
    said = (
        "The judge gave no verdict." if verdict is Support.ERROR else f"The judge says {verdict}."
    )
    return Seen(f"{said} {detail}".strip(), gates.reason_for("", (), verdict))


def _without_judge(case: Case) -> Seen | _Question:
    """Return the result, or the pair that only a judge can settle."""
    answer, index = case.answer, _find_claim(case)
    if case.reason == ReasonCode.JUDGE_ERROR and case.row.get("outcome") == "escalate":
        return _untold("The judge's error was escalated, which says nothing about the citation.")
    if case.citation_index is None and case.reason in (
        ReasonCode.UNCITED_CLAIM,
        ReasonCode.AUDIT_FLAG,
    ):
        return _coverage(answer, index)
    if (gate := _gate(case)) is Gate.OTHER:
        return _untold(f"No gate can reproduce the reason {case.reason}.")
    checked = [one for one in gates.check_answer(answer) if one.claim_index == index]
    if index is None or (position := case.citation_index or 0) >= len(checked):
        return _untold("The record does not have this claim and citation any more.")
    claim, found = answer.claims[index], checked[position].provenance
    if gate is Gate.PROVENANCE:
        return _provenance(case, found, claim.citations[position].quote)
    if not (passage := _passage(answer, found)):
        return _untold("The record has no passage text.")
    if gate is Gate.NUMBERS:
        return _numbers(answer, checked, position)
    citation = claim.citations[position]
    pair = support.alone(claim.text, support.Passage(passage, citation.quote).under(found.heading))
    return _Question(pair, citation.excerpt_only)


def _find_claim(case: Case) -> int | None:
    if case.answer.imported:
        return 0
    words = case.claim.split()
    alike = [at for at, claim in enumerate(case.answer.claims) if claim.text.split() == words]
    return min(alike, key=lambda at: abs(at - case.claim_index), default=None)


def _gate(case: Case) -> Gate:
    gate, imported = describe(case.reason).gate, case.answer.imported
    if gate is Gate.OTHER and imported:  # A team's own code: its verdicts say what it is about.
        if imported.provenance is Provenance.FAIL:
            return Gate.PROVENANCE
        if imported.support in (Support.NO, Support.PARTIAL):
            return Gate.SUPPORT
    return Gate.OTHER if gate is Gate.COVERAGE else gate


def _coverage(answer: Answer, index: int | None) -> Seen:
    if answer.imported:
        return _untold("A failure row cannot show whether its claim needs a citation.")
    if index is None:
        return Seen("The sentence is not read as a claim.")
    if answer.claims[index].citations:
        return Seen("The claim has a citation.")
    return Seen("The claim has no citation.", ReasonCode.UNCITED_CLAIM)


def _provenance(case: Case, found: ProvenanceResult, quote: str | None) -> Seen:
    answer = case.answer
    # A row with neither an id nor a passage is malformed only in how it was exported.
    is_bare = answer.imported and found.reason == ReasonCode.MALFORMED_CITATION != case.reason
    if found.verdict is Provenance.FAIL and not is_bare:
        return Seen(found.detail, found.reason)
    if found.verdict is not Provenance.PASS and case.reason in (
        *_NEED_A_PROMPT,
        ReasonCode.PROVENANCE_FAILED,
    ):
        return _untold(found.detail)
    if answer.imported:
        if not answer.chunks or case.reason not in _SEEN_IN_A_FAILURE_ROW:
            return _untold("Reproducing the imported verdict needs the answer's retrieved chunks.")
        if quote is None and case.reason in _NEED_A_QUOTE:
            return _untold("Reproducing the imported verdict needs the quote.")
    if found.verdict is Provenance.UNVERIFIED and not found.passage:
        return _untold(found.detail)
    return Seen("Provenance finds no fault.")


def _passage(answer: Answer, found: ProvenanceResult) -> str:
    """Return the passage to judge: as on the server, the retrieved chunk where provenance
    failed.
    """
    if answer.imported:
        return answer.chunks[0].text if answer.chunks else ""
    if found.verdict is Provenance.FAIL and found.chunk_index is not None:
        return answer.chunks[found.chunk_index].text
    return found.passage


def _numbers(answer: Answer, checked: Sequence[CheckedCitation], position: int) -> Seen:
    missing = checked[position].missing_numbers
    if not gates.goes_on_to_support(checked[position].provenance):
        found = [one.provenance for one in checked]
        texts = (text for it in found for text in (_passage(answer, it), *it.siblings_seen))
        passages = list(filter(None, texts))
        missing = missing_numbers(
            answer.claims[checked[0].claim_index].text, passages, answer.question
        )
    if missing:
        return Seen(gates.numbers_detail(missing), ReasonCode.NUMBER_MISMATCH)
    return Seen("The number check misses no number.")
