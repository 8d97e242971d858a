"""What a caller is told about each claim, and whether to hold the answer. Reads no table."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

from citations.reasons import Gate, ReasonCode, describe
from citations.verdicts import Provenance, Support
from reviewqueue.models import Claim, Decision, Entry, Repair
from reviewqueue.queries import answer_audits
from reviewqueue.queries.standing import Check, Cited, ClaimStanding, Standing


class Status(StrEnum):
    """From best to worst: a claim is as good as its best citation."""

    SUPPORTED = "supported"
    REPAIRED = "repaired"
    ACCEPTED = "accepted"
    PENDING = "pending"
    UNVERIFIED = "unverified"
    UNCHECKED = "unchecked"
    UNSUPPORTED = "unsupported"
    INSUFFICIENT_EVIDENCE = "insufficient_evidence"
    VALIDATION_ERROR = "validation_error"


CLEARED = (Status.SUPPORTED, Status.REPAIRED, Status.ACCEPTED)
FAILED = (Status.UNSUPPORTED, Status.INSUFFICIENT_EVIDENCE, Status.VALIDATION_ERROR)

_FLAG = ReasonCode.AUDIT_FLAG
_UNRESOLVED = (*Entry.UNDECIDED, Entry.State.ESCALATED)
# Accepting one of these says nothing about whether the passage supports the claim.
_NOT_ABOUT_SUPPORT = (Gate.PROVENANCE, Gate.AUDIT)


class CitationStatus:
    def __init__(self, cited: Cited) -> None:
        self.cited = cited
        self.unresolved = [entry for entry in cited.entries if entry.state in _UNRESOLVED]
        self._accepted = [entry for entry in cited.entries if entry.state == Entry.State.ACCEPTED]
        self._repairs = {entry.decision.repair for entry in cited.entries if entry.decision} - {""}

    @property
    def entry(self) -> Entry | None:
        """Return the entry that a person is working on, or last decided."""
        decided = [entry for entry in self.cited.entries if entry.decision_id]
        return next(reversed(self.unresolved or decided), None)

    @cached_property
    def reason(self) -> str:
        """Return the gates' reason, or else the one that an audit, an outside checker or the hold
        queued.
        """
        queued = (
            entry.reason
            for entry in self.unresolved
            if entry.twin_id or entry.reason in (_FLAG, ReasonCode.UNVERIFIABLE)
        )
        return self.cited.reason or next(queued, "")

    @cached_property
    def status(self) -> Status:
        if self._repairs:
            return Status.REPAIRED
        checked = self._as_checked()
        if checked == Status.SUPPORTED or self.unresolved or not self._accepted:
            return checked
        return Status.ACCEPTED if self._is_vouched_for or checked != Status.PENDING else checked

    @property
    def leaves_it_to_others(self) -> bool:
        """Say whether it was decided in a way that leaves the claim resting on its other
        citations.
        """
        if self.status == Status.ACCEPTED:
            return not self._is_vouched_for and self.cited.support != Support.YES
        return self.status == Status.REPAIRED and self._repairs == {Repair.UNCITE}

    @property
    def is_outstanding(self) -> bool:
        return bool(self.unresolved) or self.status in (Status.PENDING, *FAILED)

    @property
    def _is_vouched_for(self) -> bool:
        return any(entry.about.gate not in _NOT_ABOUT_SUPPORT for entry in self._accepted)

    def _as_checked(self) -> Status:
        cited = self.cited
        if self.reason == ReasonCode.UNCITED_CLAIM:
            return Status.INSUFFICIENT_EVIDENCE
        if self.reason and self.reason != ReasonCode.UNVERIFIABLE:
            is_misplaced = cited.is_stopped or describe(self.reason).gate == Gate.PROVENANCE
            is_invalid = is_misplaced or self.reason == ReasonCode.JUDGE_ERROR
            return Status.VALIDATION_ERROR if is_invalid else Status.UNSUPPORTED
        if cited.support == Support.YES:
            passed = cited.provenance == Provenance.PASS and not self.reason
            return Status.SUPPORTED if passed else Status.UNVERIFIED
        return Status.PENDING if cited.support == Support.PENDING else Status.UNCHECKED

    @property
    def has_no_better_chunk(self) -> bool:
        others, own = self.cited.latest(Check.OTHER_CHUNKS), self.cited.support_verdict
        is_short = own is not None and own.result in (Support.NO, Support.PARTIAL)
        return is_short and others is not None and others.result == Support.NO


@dataclass(frozen=True)
class ClaimStatus:
    index: int
    claim: Claim
    citations: list[CitationStatus]  # An uncited claim has one, with no `citation`.
    rewrite: Decision | None
    status: Status
    reason: str
    holds: bool

    def is_verified(self, citation: CitationStatus) -> bool:
        return self.status == citation.status == Status.SUPPORTED


class AnswerStatus:
    """One request: its logged answer, or the failure rows that stand in for it."""

    def __init__(self, standings: Sequence[Standing]) -> None:
        first = standings[0]
        self.standings = standings
        self.answer = first.answer
        self._awaits_audit = self.answer.may_be_held and answer_audits.is_owed(first)
        self._audit_fault = next(
            (e.reason for e in first.entries if e.claim_id is None and e.state in _UNRESOLVED), ""
        )
        self.claims = [self._claim(*numbered) for numbered in enumerate(_by_claim(standings))]

    @property
    def hold(self) -> bool:
        lacks_audit = self._awaits_audit or bool(self._audit_fault)
        return self.answer.may_be_held and (lacks_audit or any(c.holds for c in self.claims))

    @property
    def pending(self) -> bool:
        return self._awaits_audit or any(
            citation.cited.support == Support.PENDING
            and citation.status not in CLEARED
            and not claim.rewrite
            for claim in self.claims
            for citation in claim.citations
        )

    def _claim(self, index: int, records: list[ClaimStanding]) -> ClaimStatus:
        citations = [CitationStatus(cited) for record in records for cited in record.cited]
        rewrite = records[0].rewrite
        status, reason = (Status.REPAIRED, "") if rewrite else self._after_audit(citations)
        is_let_through = not any(one.cited.citation or one.unresolved for one in citations)
        holds = self.answer.may_be_held and status not in CLEARED and not is_let_through
        return ClaimStatus(index, records[0].claim, citations, rewrite, status, reason, holds)

    def _after_audit(self, citations: list[CitationStatus]) -> tuple[Status, str]:
        status, reason = _best_of(citations)
        is_flagged = any(entry.reason == _FLAG for one in citations for entry in one.unresolved)
        if is_flagged and status not in FAILED:
            return Status.UNSUPPORTED, _FLAG
        if status == Status.SUPPORTED and self._audit_fault:
            is_finding = self._audit_fault == _FLAG
            return Status.UNSUPPORTED if is_finding else Status.VALIDATION_ERROR, self._audit_fault
        if status == Status.SUPPORTED and self._awaits_audit:
            return Status.PENDING, ""
        return status, reason


def _best_of(citations: list[CitationStatus]) -> tuple[Status, str]:
    kept = [one for one in citations if not one.leaves_it_to_others]
    outstanding = any(one.is_outstanding for one in kept)
    best = min(kept if outstanding else citations, key=lambda one: list(Status).index(one.status))
    if best.status == Status.UNSUPPORTED and any(one.has_no_better_chunk for one in kept):
        return Status.INSUFFICIENT_EVIDENCE, best.reason
    return best.status, "" if best.status in CLEARED else best.reason


def _by_claim(standings: Sequence[Standing]) -> list[list[ClaimStanding]]:
    """Group claims in the order of a `Draft`'s, where failure rows about one claim are one
    claim.
    """
    groups: dict[int, list[ClaimStanding]] = {}
    for standing in standings:
        for claim in standing.claims:
            key = claim.key if standing.answer.is_failure else claim.claim.pk
            groups.setdefault(key, []).append(claim)
    return list(groups.values())
