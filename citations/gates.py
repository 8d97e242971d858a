"""The checks that need no model, run on a whole answer, and the rows that report them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from citations.numbers import missing_numbers
from citations.provenance import ProvenanceGate
from citations.reasons import ReasonCode
from citations.records import Answer, Claim
from citations.results import CheckedCitation, ProvenanceResult
from citations.verdicts import Provenance, Support

INCOMPLETE = (
    "The passage is incomplete: the provider returned only its start, "
    "so what it lacks proves nothing."
)
_NO_PASSAGE = "There is no passage to judge."
_SUPPORT_REASONS = {
    Support.PARTIAL: ReasonCode.PARTIAL_SUPPORT,
    Support.NO: ReasonCode.NO_SUPPORT,
    Support.ERROR: ReasonCode.JUDGE_ERROR,
}


class Judged(NamedTuple):
    """A judge's verdict on one citation, with a sentence about it."""

    support: Support
    detail: str = ""


def check_answer(answer: Answer) -> list[CheckedCitation]:
    """Check provenance for every citation, then numbers for those that go on to support."""
    gate = ProvenanceGate(answer)
    checked = []
    for claim_index, claim in enumerate(answer.claims):
        results = gate.check_claim(claim)
        missing: tuple[str, ...] = ()
        # What a cut excerpt lacks may stand in the rest of its page.
        is_whole = not any(citation.excerpt_only for citation in claim.citations)
        if is_whole and any(map(goes_on_to_support, results)):
            results, missing = _check_numbers(claim.text, results, gate, answer.question)
        for index, result in enumerate(results):
            numbers = missing if goes_on_to_support(result) else ()
            checked.append(CheckedCitation(claim_index, index, result, numbers))
    return checked


def _check_numbers(
    claim: str, results: list[ProvenanceResult], gate: ProvenanceGate, question: str
) -> tuple[list[ProvenanceResult], tuple[str, ...]]:
    """Return the numbers in no cited chunk.

    Results gain their headings where those hold a number.
    """
    texts = (text for it in results for text in (it.passage, *it.siblings_seen) if text)
    passages = list(dict.fromkeys(texts))
    if not (missing := missing_numbers(claim, passages, question)):
        return results, ()
    if not gate.may_be_in_headings(missing):
        return results, missing
    headings = [gate.headings(result) for result in results]
    if not any(headings):
        return results, missing
    still_missing = missing_numbers(claim, [*passages, *filter(None, headings)], question)
    if still_missing != missing:
        results = [replace(it, heading=text) for it, text in zip(results, headings, strict=True)]
    return results, still_missing


def goes_on_to_support(provenance: ProvenanceResult) -> bool:
    """Say whether the number check and the judge have anything to do."""
    return provenance.verdict is not Provenance.FAIL and bool(provenance.passage)


def is_inconclusive(said: str, excerpt_only: bool) -> bool:
    """Say whether a failing verdict proves nothing.

    A cut excerpt can confirm a claim, but the rest of it may hold what the judge missed.
    """
    return excerpt_only and said in (Support.PARTIAL, Support.NO)


def counted(said: Judged, excerpt_only: bool) -> Judged:
    """Return what a judge's verdict, or the lack of one, counts for."""
    if is_inconclusive(said.support, excerpt_only):
        return Judged(Support.SKIPPED, INCOMPLETE)
    if excerpt_only and said.support is Support.PENDING:
        return Judged(said.support, INCOMPLETE)
    return said


def reason_for(provenance_reason: str, missing: Sequence[str], support: Support) -> str:
    """Return a citation's one reason, from the first check that it failed; "" if it failed none."""
    if provenance_reason:
        return provenance_reason
    return ReasonCode.NUMBER_MISMATCH if missing else _SUPPORT_REASONS.get(support, "")


def numbers_detail(missing: Sequence[str]) -> str:
    if not missing:
        return ""
    if len(missing) == 1:
        return f"{missing[0]} is in no passage that the claim cites."
    return f"{', '.join(missing[:-1])} and {missing[-1]} are in no passage that the claim cites."


def result_rows(
    answer: Answer,
    checked: Sequence[CheckedCitation],
    judged: Mapping[tuple[int, int], Judged] | None = None,
) -> list[dict[str, Any]]:
    """Return a row for each citation and each uncited claim, in the answer's order.

    `judged` is keyed by claim index and citation index. A citation that it lacks is `pending`.
    """
    by_claim: dict[int, list[CheckedCitation]] = {}
    for one in checked:
        by_claim.setdefault(one.claim_index, []).append(one)
    rows = []
    for claim_index, claim in enumerate(answer.claims):
        if not claim.citations:
            rows.append(_uncited_row(answer, claim))
        for one in by_claim.get(claim_index, ()):
            verdict = (judged or {}).get((claim_index, one.citation_index))
            rows.append(_cited_row(answer, claim, one, verdict or Judged(Support.PENDING)))
    return rows


def _cited_row(
    answer: Answer, claim: Claim, checked: CheckedCitation, judged: Judged
) -> dict[str, Any]:
    provenance = checked.provenance
    citation, why_skipped = claim.citations[checked.citation_index], ""
    judged = counted(judged, citation.excerpt_only)
    if not goes_on_to_support(provenance):
        judged = Judged(Support.SKIPPED)
        if provenance.verdict is not Provenance.FAIL:
            why_skipped = str(answer.metadata.get("no_passage_because") or _NO_PASSAGE)
    chunk_id = citation.chunk_id
    if provenance.chunk_index is not None:
        chunk_id = answer.chunks[provenance.chunk_index].chunk_id or chunk_id
    details = numbers_detail(checked.missing_numbers), judged.detail, provenance.detail, why_skipped
    return {
        "request_id": answer.request_id,
        "claim": claim.text,
        "chunk_id": chunk_id,
        "provenance": provenance.verdict.value,
        "support": judged.support.value,
        "reason": reason_for(provenance.reason, checked.missing_numbers, judged.support) or None,
        "detail": " ".join(filter(None, details)),
    }


def _uncited_row(answer: Answer, claim: Claim) -> dict[str, Any]:
    return {
        "request_id": answer.request_id,
        "claim": claim.text,
        "chunk_id": None,
        "provenance": None,
        "support": Support.SKIPPED.value,
        "reason": ReasonCode.UNCITED_CLAIM,
        "detail": "The claim has no citation.",
    }
