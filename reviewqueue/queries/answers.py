"""An answer's results, as its sender reads them."""

from typing import Any

from django.db.models import Count, Max
from django.http import Http404

from citations import gates
from reviewqueue import keys
from reviewqueue.errors import RefusedError
from reviewqueue.models import Answer, Entry, User, Verdict
from reviewqueue.queries.accounts import surfaces_of
from reviewqueue.queries.answer_page import trace_address
from reviewqueue.queries.answer_texts import AnswerTexts
from reviewqueue.queries.repairs import records_of
from reviewqueue.queries.standing import Check
from reviewqueue.queries.statuses import AnswerStatus, CitationStatus, ClaimStatus


class ErasedError(RefusedError):
    status = 410


def find_request(user: User, request_id: str, surface: str = "") -> int:
    """Return the request's key.

    With no `surface`, the id must be on just one that the user sees.
    """
    surfaces = surfaces_of(user, surface)
    names = {
        keys.request_key(pk, request_id): name for pk, name in surfaces.values_list("pk", "name")
    }
    stored = Answer.objects.filter(request_key__in=names).values_list("request_key", flat=True)
    found = list(stored.distinct())
    if not found:
        raise Http404
    if len(found) > 1:
        listed = ", ".join(sorted(repr(names[key]) for key in found))
        raise RefusedError(f"That request id is on several surfaces: {listed}. Add `surface`.")
    return found[0]


def status_of(request_key: int) -> AnswerStatus:
    while True:
        standings = [one for one in records_of(request_key) if not one.answer.erased_at]
        if not standings:
            raise ErasedError("This answer has been erased.")
        status = AnswerStatus(standings)
        if not _may_be_torn(status):
            return status


def _may_be_torn(status: AnswerStatus) -> bool:
    """Say whether a status has to be read again.

    An audit that ended during the read would show as no longer owed, without its flags.
    """
    answer = status.answer
    is_audited = answer.may_be_held and answer.surface.audit_answers
    return is_audited and answer.verdicts.count() != len(status.standings[0].verdicts)


def progress_of(request_key: int) -> tuple[Any, ...]:
    """Changes with every verdict, entry and decision, and is much cheaper than the status."""
    verdicts = Verdict.objects.filter(answer__request_key=request_key).aggregate(Count("pk"))
    entries = Entry.objects.filter(request_key=request_key).aggregate(Count("pk"), Max("decisions"))
    return *verdicts.values(), *entries.values()


def answer_row(status: AnswerStatus) -> dict[str, Any]:
    texts = AnswerTexts(status)
    return {
        "request_id": status.answer.request_id,
        "surface": status.answer.surface.name,
        "question": status.answer.question or None,
        "producing_agent": status.answer.producing_agent or None,
        "session_id": status.answer.session_id or None,
        "user_id": status.answer.user_id or None,
        "trace_url": trace_address(status.answer) or None,
        "metadata": status.answer.metadata,
        "hold": status.hold,
        "pending": status.pending,
        "claims": [_claim_row(claim) for claim in status.claims],
        "answer": texts.original,
        "repaired_answer": texts.repaired,
        "marked_answer": texts.marked,
        "stripped_answer": texts.stripped,
        "feedback": texts.feedback,
    }


def _claim_row(claim: ClaimStatus) -> dict[str, Any]:
    span = claim.claim.span
    return {
        "index": claim.index,
        "claim_id": claim.claim.label or None,
        "claim": claim.claim.text,
        "span": {"start": span[0], "end": span[1]} if span else None,
        "status": claim.status,
        "reason": claim.reason or None,
        "holds": claim.holds,
        "supported_together": any(one.cited.supported_together for one in claim.citations),
        "entries": [entry.pk for one in claim.citations for entry in one.unresolved],
        "citations": [_citation_row(claim, one) for one in claim.citations if one.cited.citation],
    }


def _citation_row(claim: ClaimStatus, one: CitationStatus) -> dict[str, Any]:
    cited, entry = one.cited, one.entry
    verdicts = filter(None, (cited.support_verdict, cited.latest(Check.PROVENANCE)))
    details = gates.numbers_detail(cited.missing_numbers), *(verdict.detail for verdict in verdicts)
    return {
        "chunk_id": (cited.citation and cited.citation.resolved_id) or None,
        "cited_as": (cited.citation and cited.citation.cited_id) or None,
        "chunk_indexes": cited.chunk_indexes,
        "by_paragraph": cited.by_paragraph,
        "excerpt_only": cited.excerpt_only,
        "quote": cited.quote,
        "provenance": cited.provenance,
        "support": cited.support,
        "reason": one.reason or None,
        "detail": " ".join(filter(None, details)) or None,
        "verified": claim.is_verified(one),
        "entry": entry and entry.pk,
        "entry_state": entry and entry.state,
    }
