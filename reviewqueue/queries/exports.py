"""Entries and decisions as rows, for files and for the API."""

import json
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any

from django.utils import timezone

from reviewqueue.models import Answer, Claim, Decision, Entry, Surface, User
from reviewqueue.queries.evidence import Texts, texts_in_turn
from reviewqueue.queries.fetching import fetch
from reviewqueue.queries.filters import EntryFilter
from reviewqueue.queries.paging import pages
from reviewqueue.queries.queue import decisions_for
from reviewqueue.queries.standing import Cited, Standing, standings_of

Row = dict[str, Any]

ENTRY_COLUMNS = (
    *("id", "request_id", "surface", "created_at", "reason", "claim", "chunk_id", "source_id"),
    *("passage", "quote", "provenance", "support", "judge", "judge_answer", "score", "rank"),
    *("question", "answer", "model", "assembly_version", "chunking_strategy"),
    *("prompt", "prompt_url", "producing_agent", "metadata"),
)
DECISION_COLUMNS = (
    *("id", "entry", "request_id", "surface", "reason", "claim", "chunk_id", "outcome", "repair"),
    *("new_claim", "new_chunk_id", "new_passage", "new_source", "recheck", "overruled", "cause"),
    *("cause_title", "note", "reviewer", "made_at", "bulk", "reverses", "stands"),
    *("producing_agent", "metadata", "repeat_of"),
)


def moment(when: datetime | None) -> str | None:
    return timezone.localtime(when).isoformat() if when else None


def queue_rows(user: User, wanted: EntryFilter) -> Iterator[Row]:
    for page in pages(wanted.entries(user)):
        yield from entry_rows(page)


def entry_rows(entries: Sequence[Entry]) -> Iterator[Row]:
    """Yield each entry as a failure record with an `id`."""
    standings = {s.answer.pk: s for s in standings_of({entry.answer_id for entry in entries})}
    cited = {entry.pk: standings[entry.answer_id].cited_of(entry) for entry in entries}
    needed = [_content_of(standings[entry.answer_id], cited[entry.pk]) for entry in entries]
    for entry, texts in zip(entries, texts_in_turn(needed), strict=True):
        row = dict.fromkeys(ENTRY_COLUMNS) | _of_answer(entry, standings[entry.answer_id], texts)
        if one := cited[entry.pk]:
            row |= _of_citation(one, texts)
        yield {name: None if value == "" else value for name, value in row.items()}


def _content_of(standing: Standing, cited: Cited | None) -> list[int | None]:
    if not cited:
        return [standing.answer.prompt_id]
    verdict = cited.support_verdict
    return [standing.answer.prompt_id, cited.passage_id, verdict.reply_id if verdict else None]


def _of_answer(entry: Entry, standing: Standing, texts: Texts) -> Row:
    answer = standing.answer
    prompt = texts[answer.prompt_id]
    return {
        "id": entry.pk,
        "request_id": answer.request_id,
        "surface": answer.surface.name,
        "created_at": moment(answer.given_at) if answer.dated else None,
        "reason": entry.reason,
        "claim": entry.excerpt,
        "chunk_id": entry.chunk_id,
        "source_id": entry.source_id,
        "question": answer.question,
        "answer": answer.text,
        "model": answer.model,
        "assembly_version": answer.assembly_version,
        "chunking_strategy": answer.chunking_strategy,
        "prompt": json.loads(prompt) if prompt and answer.prompt_is_chat else prompt,
        "prompt_url": answer.prompt_url,
        **labels_of(answer),
    }


def labels_of(answer: Answer) -> Row:
    return {"producing_agent": answer.producing_agent or None, "metadata": answer.metadata or None}


def _of_citation(cited: Cited, texts: Texts) -> Row:
    citation, verdict = cited.citation, cited.support_verdict
    return {
        "claim": cited.claim.text,
        "passage": texts[cited.passage_id],
        "quote": cited.quote,
        "rank": citation and citation.chunk and citation.chunk.rank,
        "provenance": cited.provenance.value,
        "support": cited.support.value,
        "judge": verdict and verdict.judge,
        "judge_answer": verdict and texts[verdict.reply_id],
        "score": verdict and verdict.score,
    }


def decision_rows(user: User) -> Iterator[Row]:
    """Return the whole history, reversals included."""
    related = (
        "entry__claim",
        "surface",
        "reviewer",
        "cause",
        "reversal",
        "new_chunk",
        "new_passage",
    )
    for page in pages(decisions_for(user).select_related(*related), 500):
        labelled = Answer.objects.only("producing_agent", "metadata")
        answers = labelled.in_bulk({decision.entry.answer_id for decision in page})
        yield from (decision_row(it) | labels_of(answers[it.entry.answer_id]) for it in page)


def new_decision_row(decision: Decision) -> Row:
    """Describe a decision that was just made, so has no reversal and nothing loaded with it."""
    entry = decision.entry
    [decision.surface] = fetch(Surface, "id", [decision.surface_id])
    if entry.claim_id:
        [entry.claim] = fetch(Claim, "id", [entry.claim_id])
    return _decision_row(decision, stands=True)


def decision_row(decision: Decision) -> Row:
    return _decision_row(decision, decision.stands)


def _decision_row(decision: Decision, stands: bool) -> Row:
    entry = decision.entry
    row = {
        "id": decision.pk,
        "entry": entry.pk,
        "request_id": entry.request_id,
        "surface": decision.surface.name,
        "reason": decision.reason,
        "claim": entry.claim and entry.claim.text,
        "chunk_id": entry.chunk_id,
        "outcome": str(decision.outcome),
        "repair": str(decision.repair),
        "new_claim": decision.new_claim,
        "new_chunk_id": decision.new_chunk and str(decision.new_chunk),
        "new_passage": decision.new_passage and decision.new_passage.text,
        "new_source": decision.new_source,
        "recheck": decision.recheck,
        "overruled": decision.overruled,
        "cause": decision.cause_id,
        "cause_title": decision.cause and decision.cause.title,
        "note": decision.note,
        "reviewer": decision.reviewer.username,
        "made_at": moment(decision.made_at),
        "bulk": decision.bulk and str(decision.bulk),
        "reverses": decision.reverses_id,
        "stands": stands,
        "repeat_of": decision.repeat_of_id,
    }
    return {name: None if value == "" else value for name, value in row.items()}
