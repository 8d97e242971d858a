"""Decided entries as cases for `reviewqueue regress`, each with all that its gates need."""

import json
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from django.db.models import F

from citations import records
from citations.claims import split_claims
from citations.reasons import ReasonCode
from judges.cases import CASE_COLUMNS, FAIL, PASS
from reviewqueue.models import Decision, Outcome, User
from reviewqueue.queries.evidence import Texts, record_of, texts_in_turn
from reviewqueue.queries.exports import Row, moment
from reviewqueue.queries.paging import pages
from reviewqueue.queries.queue import decisions_for
from reviewqueue.queries.standing import Cited, Standing, standings_of

REGRESSION_COLUMNS = CASE_COLUMNS

_NEVER_CAUGHT = (ReasonCode.AUDIT_FLAG, ReasonCode.JUDGE_ERROR)


def regression_rows(user: User) -> Iterator[Row]:
    """Return a row for each entry that a single decision closed, while its evidence lasts."""
    decisions = decisions_for(user).filter(
        entry__decision=F("pk"),
        bulk=None,
        repeat_of=None,
        entry__claim__isnull=False,
        entry__answer__erased_at=None,
    )
    for page in pages(decisions.select_related("entry", "cause")):
        standings = {s.answer.pk: s for s in standings_of({one.entry.answer_id for one in page})}
        needed = [_content_of(standings[decision.entry.answer_id]) for decision in page]
        for decision, texts in zip(page, texts_in_turn(needed), strict=True):
            standing = standings[decision.entry.answer_id]
            if cited := standing.cited_of(decision.entry):
                yield _row(decision, standing, cited, texts)


def _content_of(standing: Standing) -> list[int | None]:
    return [standing.answer.prompt_id, *(chunk.content_id for chunk in standing.chunks)]


def _row(decision: Decision, standing: Standing, cited: Cited, texts: Texts) -> Row:
    entry, is_accept = decision.entry, decision.outcome == Outcome.ACCEPT
    only_theirs = entry.twin_id is not None and cited.reason != decision.reason
    return {
        "id": entry.pk,
        "expect": PASS if is_accept else FAIL,
        # The gates got these wrong when they were decided, and deciding does not change a gate.
        "known_failure": is_accept or only_theirs or decision.reason in _NEVER_CAUGHT,
        "reason": decision.reason,
        "outcome": str(decision.outcome),
        "claim": cited.claim.text,
        "chunk_id": entry.chunk_id or None,
        "request_id": entry.request_id,
        "surface": standing.answer.surface.name,
        "cause": decision.cause and decision.cause.title,
        "decided_at": moment(decision.made_at),
        "claim_number": cited.claim.index + 1,
        "citation_number": cited.citation and cited.citation.index + 1,
        "record": _record(record_of(standing, texts), cited),
    }


def _record(answer: records.Answer, cited: Cited) -> Row:
    """Describe a record as one JSON value, so that no spreadsheet can trim or respell the
    evidence.
    """
    record: Row = {
        "request_id": answer.request_id,
        "surface": answer.surface,
        "question": answer.question,
        "answer": answer.text,
        "model": answer.model,
        "producing_agent": answer.producing_agent,
        "metadata": answer.metadata or None,
        **(_failure(answer, cited) if answer.imported else _logged(answer)),
    }
    if prompt := answer.prompt:
        record["prompt"] = json.loads(prompt.as_sent) if prompt.is_chat else prompt.as_sent
        record["prompt_truncated"] = prompt.truncated or None
        record["context_span"] = prompt.context_span
    return _given(record)


def _failure(answer: records.Answer, cited: Cited) -> Row:
    citation = next(iter(answer.claims[0].citations), records.Citation(""))
    imported = {verdict.gate: verdict.result for verdict in cited.verdicts if verdict.imported}
    return {
        "claim": cited.claim.text,
        "chunk_id": citation.chunk_id,
        "source_id": citation.source_id,
        "quote": citation.quote,
        "passage": answer.chunks[0].text if answer.chunks else None,
        "reason": cited.answer.imported_reason,
        **imported,
    }


def _logged(answer: records.Answer) -> Row:
    """Describe a logged answer.

    Claims that came from markers are left out, so that a replay splits the answer again.
    """
    chunks = [_given(asdict(chunk)) | {"text": chunk.text} for chunk in answer.chunks]
    split = split_claims(answer.text, answer.chunks, answer.question, answer.prompt, answer.reading)
    claims = [
        {"claim_text": claim.text, "citations": list(map(_citation, claim.citations))}
        for claim in (() if split == answer.claims else answer.claims)
    ]
    return {"chunks": chunks or None, "claims": claims or None, **asdict(answer.reading)}


def _citation(citation: records.Citation) -> Row:
    fields = {name: value for name, value in asdict(citation).items() if value is not False}
    del fields["marker_spans"]
    return _given(fields) | ({} if citation.quote is None else {"quote": citation.quote})


def _given(fields: dict[str, Any]) -> Row:
    return {name: value for name, value in fields.items() if value not in (None, "")}
