"""Stored evidence, read back as text and as the record it came from."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import repeat
from typing import Any

from citations import records
from citations.formats import prompt_from_sent
from reviewqueue.models import Answer, Chunk, Citation, Content, Entry
from reviewqueue.models.evidence import text_of
from reviewqueue.queries.fetching import fetch
from reviewqueue.queries.standing import Standing, standing_of

CHUNK_FIELDS = (
    *("chunk_id", "marker", "source_id", "title", "url", "document_version", "locator"),
    *("sha256", "position", "rank", "score", "retrieved_at"),
)
_BYTES_AT_ONCE = 8_000_000
_MOST_IDS = 10_000  # SQLite limits the parameters of a query.


class Texts(dict[int | None, str]):
    """Content by id, read in one query. No content is empty text."""

    def __init__(self, ids: Iterable[int | None]) -> None:
        found = fetch(Content, "id", {pk for pk in ids if pk})
        super().__init__((content.pk, content.text) for content in found)
        self[None] = ""


def texts_in_turn(rows: Sequence[Collection[int | None]]) -> Iterator[Texts]:
    """Yield the texts that each row refers to. Rows share a query, up to a few megabytes."""
    ids = list({pk for row in rows for pk in row if pk}) if len(rows) > 1 else []
    sizes: dict[int | None, int] = {}
    for at in range(0, len(ids), _MOST_IDS):
        some = Content.objects.filter(pk__in=ids[at : at + _MOST_IDS])
        sizes.update(some.values_list("pk", "size"))
    shared: set[int | None] = set()
    count = size = 0
    for number, row in enumerate(rows, 1):
        size += sum(sizes.get(pk, 0) for pk in set(row) - shared)
        shared.update(row)
        count += 1
        if size >= _BYTES_AT_ONCE or len(shared) >= _MOST_IDS or number == len(rows):
            yield from repeat(Texts(shared), count)
            shared, count, size = set(), 0, 0


def prompt_of(
    answer: Answer, texts: Mapping[int | None, str] | None = None
) -> records.Prompt | None:
    sent = (
        texts[answer.prompt_id] if texts and answer.prompt_id in texts else text_of(answer.prompt)
    )
    if not sent:
        return None
    return prompt_from_sent(
        sent,
        answer.prompt_is_chat,
        answer.prompt_truncated,
        _span(answer.context_span),
    )


def chunks_of(
    standing: Standing, texts: Mapping[int | None, str] | None = None
) -> tuple[records.Chunk, ...]:
    texts = texts or Texts(chunk.content_id for chunk in standing.chunks)
    return tuple(_chunk(chunk, texts[chunk.content_id]) for chunk in standing.chunks)


def claims_of(standing: Standing) -> tuple[records.Claim, ...]:
    return tuple(
        records.Claim(
            text=claim.claim.text,
            citations=tuple(_citation(cited.citation) for cited in claim.cited if cited.citation),
            span=_span(claim.claim.span),
            claim_id=claim.claim.label,
            confidence=claim.claim.confidence,
            verification_status=claim.claim.verification_status,
        )
        for claim in standing.claims
    )


def record_of(standing: Standing, texts: Mapping[int | None, str] | None = None) -> records.Answer:
    """Reads the prompt and the chunks, unless their `texts` are given."""
    answer = standing.answer
    return records.Answer(
        request_id=answer.request_id,
        surface=answer.surface.name,
        fingerprint=answer.fingerprint,
        claims=claims_of(standing),
        chunks=chunks_of(standing, texts),
        prompt=prompt_of(answer, texts),
        prompt_url=answer.prompt_url,
        created_at=answer.given_at if answer.dated else None,
        question=answer.question,
        text=answer.text,
        model=answer.model,
        assembly_version=answer.assembly_version,
        chunking_strategy=answer.chunking_strategy,
        producing_agent=answer.producing_agent,
        metadata=answer.metadata,
        imported=records.Imported(answer.imported_reason) if answer.is_failure else None,
        reading=answer.reading,
    )


def _chunk(chunk: Chunk, text: str) -> records.Chunk:
    return records.Chunk(text, **{name: getattr(chunk, name) for name in CHUNK_FIELDS})


def _citation(citation: Citation) -> records.Citation:
    written = dict(citation.written)
    written["evidence_span"] = _span(written.get("evidence_span"))
    written["marker_spans"] = tuple(records.Span(*span) for span in written.get("marker_spans", ()))
    if "named_chunks" in written:
        written["named_chunks"] = tuple(written["named_chunks"])
    return records.Citation(
        citation.cited_id, citation.quote, excerpt_only=citation.excerpt_only, **written
    )


def _span(stored: Any) -> records.Span | None:
    return records.Span(*stored) if stored else None


def whole_text(entry: Entry, name: str) -> Content | None:
    """Return the entry's prompt or passage, or what its judge was sent, or its reply."""
    standing = standing_of(entry.answer_id)
    if standing.answer.erased_at:  # Its verdicts may share a judgement with answers that are not.
        return None
    ids = {"prompt": standing.answer.prompt_id}
    if cited := standing.cited_of(entry):
        ids["passage"] = cited.passage_id
        if verdict := cited.support_verdict:
            ids["reply"] = verdict.reply_id
            ids["sent"] = verdict.judgement.sent_id if verdict.judgement else None
    return Content.objects.filter(pk=ids.get(name) or 0, size__gt=0).first()
