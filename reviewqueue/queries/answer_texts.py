"""The ways a caller can show an answer that has failed claims, or ask for a better one."""

import json
from collections.abc import Iterator, Sequence

from django.db.models import prefetch_related_objects

from citations import gates, repairs
from citations.reasons import ReasonCode
from reviewqueue.models import Decision, Entry, Outcome
from reviewqueue.models.own_reasons import describe
from reviewqueue.queries.repairs import Draft
from reviewqueue.queries.statuses import FAILED, AnswerStatus, CitationStatus, ClaimStatus

_FEEDBACK = """\
These claims in your answer did not pass a check against the sources:

{faults}

Write the answer again from the same sources. Keep the other claims and their citations. \
For each claim above, say only what a source states and cite that source, or leave the claim out."""


class AnswerTexts:
    """Each text starts from the repairs that reviewers have made."""

    def __init__(self, status: AnswerStatus) -> None:
        self._claims = status.claims
        self._doubted = [c for c in status.claims if c.status in FAILED or c.holds]
        self._draft = Draft(status.standings)
        self._text = self._draft.text
        self.original = self._draft.original
        self._repairs = self._draft.add_decisions(_repairs_on(status.standings[0].entries)).edits

    @property
    def repaired(self) -> str | None:
        return self._read([]) if self._repairs else None

    @property
    def marked(self) -> str:
        return self._read([repairs.Mark(claim.index) for claim in self._doubted])

    @property
    def stripped(self) -> str:
        drops = [repairs.Drop(claim.index) for claim in self._doubted]
        return self._read([*drops, *(edit for c in self._claims for edit in _failed_markers(c))])

    @property
    def feedback(self) -> str | None:
        faults = "\n".join(filter(None, map(_fault, self._claims)))
        return _FEEDBACK.format(faults=faults) if faults else None

    def _read(self, more: Sequence[repairs.Edit]) -> str:
        draft = self._draft
        draft.text, draft.edits = self._text, [*self._repairs, *more]
        if not draft.edits:
            return self.original
        read = draft.read()
        of_claims = (e for e in draft.edits if not isinstance(e, repairs.Uncite | repairs.Replace))
        if any(edit.claim in read.unplaced for edit in of_claims):
            # The text words that claim some other way, and would show it untouched.
            draft.text = ""
            return draft.read().text
        return read.text


def _repairs_on(entries: Sequence[Entry]) -> list[Decision]:
    """List the repairs from the rows that gave the statuses, so that no undo can come between the
    two.
    """
    made = []
    for entry in entries:
        decision = entry.decision
        if decision and decision.outcome == Outcome.REPAIR and decision.entry_id == entry.pk:
            decision.entry = entry
            made.append(decision)
    prefetch_related_objects([decision for decision in made if decision.new_chunk_id], "new_chunk")
    return sorted(made, key=lambda decision: decision.pk)


def _failed_markers(claim: ClaimStatus) -> Iterator[repairs.Uncite]:
    cited = [(one.cited.citation, one.status) for one in claim.citations if one.cited.citation]
    # Two quotes from one chunk share a marker, which stays if either is sound.
    sound = {citation.resolved_id for citation, status in cited if status not in FAILED}
    for index, (citation, status) in enumerate(cited):
        if status in FAILED and citation.resolved_id not in sound and not claim.rewrite:
            yield repairs.Uncite(claim.index, index)


def _fault(claim: ClaimStatus) -> str:
    if claim.status not in FAILED:
        return ""
    # A judge's error is nothing that the model could mend.
    failed = [
        c for c in claim.citations if c.status in FAILED and c.reason != ReasonCode.JUDGE_ERROR
    ]
    if not failed:
        return ""
    faults = " ".join(dict.fromkeys(map(_citation_fault, failed)))
    return f"- {json.dumps(claim.claim.text, ensure_ascii=False)} {faults}"


def _citation_fault(one: CitationStatus) -> str:
    said = gates.numbers_detail(one.cited.missing_numbers) or describe(one.reason).meaning
    cited_id = one.cited.citation and one.cited.citation.cited_id
    return f"Citation [{cited_id}]: {said}" if cited_id else said
