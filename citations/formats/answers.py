"""The chunks and claims of an answer record."""

import re
from collections.abc import Mapping
from dataclasses import fields as fields_of
from dataclasses import replace
from itertools import islice
from typing import Any

from citations.claims.splitting import each_claim
from citations.formats import values
from citations.formats.errors import RecordError, expected, missing, too_many
from citations.formats.options import Limits
from citations.markers import Handles
from citations.records import Chunk, Citation, Claim, Prompt, Reading, Span

_CHUNK_TEXT = ("text", "content", "page_content", "context")
_CHUNK_KEYS = frozenset((*(field.name for field in fields_of(Chunk)), *_CHUNK_TEXT))
_CLAIM_KEYS = frozenset(
    ("claim_id", "claim_text", "text", "claim", "confidence", "citations", "verification_status")
)
_PLAIN_MARKER = re.compile(r"\[\d{1,3}\]")
_SENTENCE_END = re.compile(r"[.!?] (?=\S)|[。！？]|\S *+\r?\n")


def read_chunks(fields: values.Fields, limits: Limits) -> tuple[Chunk, ...]:
    items = values.listed(fields.get("chunks"), "chunks")
    if len(items) > limits.chunks:
        raise too_many("chunks", limits.chunks)
    chunks = [_chunk(item, f"chunks[{index}]") for index, item in enumerate(items)]
    if ids := values.listed(fields.get("chunk_ids"), "chunk_ids"):
        if len(ids) != len(chunks) and chunks:
            raise expected("chunk_ids", f"{len(chunks)} ids, one for each chunk", len(ids))
        if len(ids) > limits.chunks:
            raise too_many("chunks", limits.chunks)
        chunks = [
            replace(chunk, chunk_id=values.name(chunk_id, "chunk_ids"))
            for chunk, chunk_id in zip(chunks or [Chunk("")] * len(ids), ids, strict=True)
        ]
    return tuple(chunks)


def _chunk(item: Any, field: str) -> Chunk:
    if item is None or isinstance(item, str):
        return Chunk(item or "")
    if not isinstance(item, Mapping):
        raise expected(field, "a string, or an object with text", item)
    text = _first(item, _CHUNK_TEXT)
    # A chunk may have no text, but a field that we do not know may be where its text is.
    if text is None and item.keys().isdisjoint(_CHUNK_TEXT) and _may_hold_text(item):
        raise missing(f"{field}.text", "the text of the chunk")

    def name(*keys: str) -> str:
        return values.name(_first(item, keys), f"{field}.{keys[0]}")

    source = item.get("source")
    return Chunk(
        text=values.text(text, f"{field}.text"),
        chunk_id=name("chunk_id", "id"),
        marker=name("marker"),
        source_id=name("source_id") or (source.strip() if isinstance(source, str) else ""),
        title=name("title"),
        url=name("url"),
        document_version=name("document_version"),
        locator=name("locator"),
        sha256=name("sha256").lower(),
        position=values.integer(item.get("position"), f"{field}.position"),
        rank=values.integer(item.get("rank"), f"{field}.rank"),
        score=values.number(item.get("score"), f"{field}.score"),
        retrieved_at=name("retrieved_at"),
    )


def _may_hold_text(item: values.Fields) -> bool:
    unknown = (item[key] for key in item.keys() - _CHUNK_KEYS - {"id", "source"})
    return any(isinstance(value, str | list | Mapping) and value for value in unknown)


def _first(item: values.Fields, keys: tuple[str, ...]) -> Any:
    for key in keys:
        if (value := item.get(key)) is not None:
            return value
    return None


def read_claims(fields: values.Fields, answer: str, limits: Limits) -> tuple[Claim, ...]:
    """Read structured claims, each with its place in the answer if it stands there word for
    word.
    """
    items = values.listed(fields.get("claims"), "claims")
    if len(items) > limits.claims:
        raise too_many("claims", limits.claims)
    claims = []
    room, position = limits.citations, 0
    for index, item in enumerate(items):
        claim = _claim(item, f"claims[{index}]", room, limits)
        room -= len(claim.citations)
        if index < limits.citations and (start := answer.find(claim.text, position)) >= 0:
            position = start + len(claim.text)
            claim = replace(claim, span=Span(start, position))
        claims.append(claim)
    return tuple(claims)


def _claim(item: Any, field: str, room: int, limits: Limits) -> Claim:
    if isinstance(item, str):
        item = {"claim_text": item}
    if not isinstance(item, Mapping):
        raise expected(field, "an object with claim_text and citations", item)
    text = values.text(_first(item, ("claim_text", "text", "claim")), f"{field}.claim_text")
    if values.is_blank(text):
        raise missing(f"{field}.claim_text", "the sentence")
    cited = item.get("citations")
    if not isinstance(cited, list | tuple):
        cited = [] if values.is_blank(cited) else [cited]
    if len(cited) > room:
        raise too_many("citations", limits.citations)
    status = item.get("verification_status")
    return Claim(
        text=text,
        citations=tuple(map(_citation, cited)),
        claim_id=values.name(item.get("claim_id"), f"{field}.claim_id"),
        confidence=values.number(item.get("confidence"), f"{field}.confidence"),
        verification_status=values.name(status, f"{field}.verification_status"),
    )


_CITATION_READERS: dict[str, Any] = {
    "chunk_id": values.name,
    "quote": values.text,
    "source_id": values.name,
    "document_version": values.name,
    "locator": values.name,
    "retrieval_score": values.number,
    "evidence_span": values.span,
}


def _citation(item: Any) -> Citation:
    """Read one citation.

    The model wrote this, so a fault is a finding for the queue. What parses is kept.
    """
    if not isinstance(item, Mapping):
        item = {"chunk_id": None if isinstance(item, bool) else item}
    found: dict[str, Any] = {"chunk_id": ""}
    faults = []
    for key, read in _CITATION_READERS.items():
        if item.get(key) is not None:
            try:
                found[key] = read(item[key], key)
            except RecordError as error:
                faults.append(error.message)
    if not faults and not found["chunk_id"]:
        faults.append("The citation has no chunk_id.")
    if "quote" in found and values.is_blank(found["quote"]):
        faults.append("The quote is blank.")
    return Citation(**found, malformed=" ".join(faults))


def split_answer(
    answer: str,
    chunks: tuple[Chunk, ...],
    question: str,
    prompt: Prompt | None,
    limits: Limits,
    reading: Reading | None = None,
) -> tuple[Claim, ...]:
    claims, room = [], limits.citations
    for claim in each_claim(answer, Handles(chunks, prompt, reading, question), question):
        claims.append(claim)
        if (room := room - len(claim.citations)) < 0:
            raise too_many("citations", limits.citations)
        if len(claims) > limits.claims:
            raise too_many("claims", limits.claims)
    return tuple(claims)


def check_length(answer: str, limits: Limits) -> None:
    """Refuse an answer that is far too long, before time is spent on finding its sentences."""
    # Repeats and code make some markers no citation, but not nine in ten.
    if next(islice(_PLAIN_MARKER.finditer(answer), 10 * limits.citations + 100, None), None):
        raise too_many("citations", limits.citations)
    if len(answer) > limits.answer_characters:
        limit = f"{limits.answer_characters:,} characters (answer_characters)"
        raise RecordError("answer", f"The answer is longer than the limit of {limit}.")
    most = 2 * limits.claims  # Not every sentence or line is a claim.
    if next(islice(_SENTENCE_END.finditer(answer), most, None), None):
        raise RecordError(
            "claims",
            f"The answer has more than {most:,} sentences and lines, "
            f"which is twice the limit of {limits.claims:,} claims.",
        )


def unknown_inner_fields(fields: values.Fields) -> dict[str, Any]:
    """Return what chunks and claims carry beyond our fields, by place, to be kept as metadata."""
    unknown = {}
    for field, known in (("chunks", _CHUNK_KEYS), ("claims", _CLAIM_KEYS)):
        for index, item in enumerate(values.listed(fields.get(field), field)):
            if isinstance(item, Mapping) and not item.keys() <= known:
                unknown[f"{field}[{index}]"] = {key: item[key] for key in item if key not in known}
    return unknown
