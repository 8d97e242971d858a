"""One record of any kind, as a mapping, becomes an `Answer`."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from operator import attrgetter
from typing import Any

from citations.formats import (
    answers,
    credentials,
    dates,
    deepeval,
    fingerprints,
    providers,
    values,
)
from citations.formats.errors import RecordError, missing, shown, too_many
from citations.formats.failures import read_failure
from citations.formats.feedback import read_feedback
from citations.formats.fields import ANSWER_FIELDS, FAILURE_FIELDS, sort_fields, understand
from citations.formats.options import DEFAULTS, Options
from citations.formats.prompts import read_prompt
from citations.formats.settings import SETTINGS, read_settings
from citations.records import Answer, Chunk, Claim, Imported, Reading

LONGEST_SURFACE = 100
LONGEST_REQUEST_ID = 200

_LABELS = ("prompt_url", "model", "assembly_version", "chunking_strategy", "producing_agent")
_NESTED = ("chunks", "chunk_ids", "claims", "metadata", "request", "response")
_SIGNS_OF_FAILURE = ("reason", "provenance", "support", "passage", "chunk_id", "quote")
_CHECKED_SINCE_VERSION_1 = ("answer", "claims", "feedback.rating", "feedback.comment")

# Stored fingerprints depend on these lists: changing one turns duplicates into conflicts.
_of_chunk = attrgetter(
    *("text", "chunk_id", "marker", "source_id", "title", "url", "document_version", "locator"),
    *("sha256", "position", "rank", "score", "retrieved_at"),
)
_of_claim = attrgetter("text", "claim_id", "confidence", "verification_status")
_of_citation = attrgetter(
    "chunk_id", "quote", "source_id", "document_version", "locator", "retrieval_score"
)
_of_imported = attrgetter("reason", "provenance", "support", "judge", "judge_answer", "score")


def parse_record(data: Mapping[str, Any], options: Options = DEFAULTS) -> Answer:
    """Read a failure record, an answer record or a provider call, or raise `RecordError`."""
    fields, unknown = _sorted(data, options)
    contexts = None if "chunks" in data else deepeval.chunks_of(data, options)
    formerly = None
    if contexts is not None or not fields.keys().isdisjoint(("response", *SETTINGS)):
        formerly = _read_formerly(data, fields, unknown, options)
    if contexts is not None:
        fields["chunks"] = contexts
    if all(values.is_blank(fields.get(key)) for key in ("answer", "claim", "claims", "request")):
        fields = providers.taken_from_batch_row(unknown) | fields
    try:
        # It stays among the metadata too, where stored fingerprints have it.
        feedback = read_feedback(unknown) if unknown else None
        answer = _read(fields, unknown, options)
    except RecordError as error:
        if not formerly and error.field in _CHECKED_SINCE_VERSION_1:
            formerly = _read_formerly(data, fields, unknown, options)
        error.formerly = formerly
        raise
    if feedback:
        answer = replace(answer, feedback=feedback)
    if formerly and formerly.fingerprint != answer.fingerprint:
        return replace(answer, former_identity=(formerly.request_id, formerly.fingerprint))
    return answer


def _sorted(data: Mapping[str, Any], options: Options) -> tuple[dict[str, Any], dict[str, Any]]:
    """Return a record's values under our names, and the rest, once it is known to be within the
    limits.
    """
    if not isinstance(data, Mapping):
        raise RecordError("record", f"A record must be an object, but this is {shown(data)}.")
    if isinstance(data.get("chunks"), list) and len(data["chunks"]) > options.limits.chunks:
        raise too_many("chunks", options.limits.chunks)  # Before time is spent measuring them.
    values.check_bounds(data, options.limits)
    fields, unknown = sort_fields(data, options.columns)
    if "request" in fields:
        data = credentials.dropped_from_record(dict(data), options.columns)
        fields, unknown = sort_fields(data, options.columns)
    elif isinstance(fields.get("answer"), Mapping) and "answer" not in data:
        fields["response"] = fields.pop("answer")  # A response logged without its request.
    if cells := {key: values.unpacked(fields[key]) for key in _NESTED if key in fields}:
        values.check_bounds(cells, options.limits)
        fields |= cells
    return fields, unknown


def _read_formerly(
    data: values.Fields, fields: values.Fields, unknown: dict[str, Any], options: Options
) -> Answer | None:
    """Return the record as format version 1 read it, to be recognised by.

    It is not split into claims.
    """
    # That version did not know the settings, and kept them as metadata under their own headers.
    meanings = understand([key for key in data if isinstance(key, str)], options.columns)
    settings = {header: data[header] for header, field in meanings.items() if field in SETTINGS}
    known = {field: value for field, value in fields.items() if field not in SETTINGS}
    try:
        return _read(known, unknown | settings, options, formerly=True)
    except RecordError:
        return None


def _read(
    fields: dict[str, Any], unknown: dict[str, Any], options: Options, formerly: bool = False
) -> Answer:
    if _is_failure(fields):
        return _failure(fields, unknown, options)
    if isinstance(fields.get("response"), Mapping) and values.is_unset(fields.get("claims")):
        return _call(fields, unknown, options, formerly)
    for logged, field in (("request", "question"), ("response", "answer")):
        if isinstance(fields.get(logged), str) and values.is_blank(fields.get(field)):
            fields[field] = fields.pop(logged)
    answer = _answer(fields, unknown, options)
    if formerly:
        return answer
    answers.check_length(answer.text, options.limits)
    return answer if answer.claims else _split(answer, options)


def _is_failure(fields: values.Fields) -> bool:
    if not values.is_blank(fields.get("claim")):
        return True
    if any(not values.is_blank(fields.get(key)) for key in ANSWER_FIELDS):
        return False
    # A row that lost its claim must be refused, not read as an answer without citations.
    return any(not values.is_blank(fields.get(key)) for key in _SIGNS_OF_FAILURE)


def _failure(fields: values.Fields, unknown: dict[str, Any], options: Options) -> Answer:
    claim, chunks, imported = read_failure(fields)
    unknown |= {key: fields[key] for key in ANSWER_FIELDS if key in fields}
    if not chunks:
        unknown["rank"] = values.integer(fields.get("rank"), "rank")
    return _assemble(fields, unknown, options, (claim,), chunks, imported)


def _answer(fields: values.Fields, unknown: dict[str, Any], options: Options) -> Answer:
    text = values.text(fields.get("answer"), "answer")
    if values.is_blank(text) and values.is_unset(fields.get("claims")):
        field = "claim" if "claim" in fields else "answer"
        raise providers.failure(unknown) or missing(
            field, "claim in a failure record, or answer or claims in an answer record"
        )
    chunks = answers.read_chunks(fields, options.limits)
    claims = answers.read_claims(fields, text, options.limits)
    unknown |= {
        key: fields[key] for key in (*FAILURE_FIELDS, "request", "response") if key in fields
    }
    unknown |= answers.unknown_inner_fields(fields)
    return _assemble(fields, unknown, options, claims, chunks)


def _split(answer: Answer, options: Options) -> Answer:
    claims = answers.split_answer(
        answer.text, answer.chunks, answer.question, answer.prompt, options.limits, answer.reading
    )
    return replace(answer, claims=claims)


def _call(
    fields: values.Fields, unknown: dict[str, Any], options: Options, formerly: bool
) -> Answer:
    call, fields = providers.read_call(fields, options.limits, formerly)
    chunks = (*answers.read_chunks(fields, options.limits), *call.chunks.values())
    unknown |= {key: fields[key] for key in FAILURE_FIELDS if key in fields}
    unknown |= answers.unknown_inner_fields(fields)
    # The fingerprint takes the citations as they were attached, not as sentences.
    attached = tuple(Claim(str(tuple(span)), (citation,)) for span, citation in call.pointers)
    answer = _assemble(fields, unknown, options, attached, chunks)
    if formerly:
        return answer
    answers.check_length(answer.text, options.limits)
    if call.unverified_because:
        answer.metadata["unverified_because"] = call.unverified_because
    if call.no_passage_because and not all(chunk.text for chunk in chunks):
        answer.metadata["no_passage_because"] = call.no_passage_because
    if call.pointers:
        if len(claims := providers.claims_of(call)) > options.limits.claims:
            raise too_many("claims", options.limits.claims)
        return replace(answer, claims=claims)
    return _split(answer, options)


def _assemble(
    fields: values.Fields,
    unknown: dict[str, Any],
    options: Options,
    claims: tuple[Claim, ...],
    chunks: tuple[Chunk, ...],
    imported: Imported | None = None,
) -> Answer:
    request_id = values.name(fields.get("request_id"), "request_id", LONGEST_REQUEST_ID)
    surface = (
        values.name(fields.get("surface"), "surface", LONGEST_SURFACE)
        or values.name(options.surface, "surface", LONGEST_SURFACE)
        or "default"
    )
    plain: dict[str, Any] = {
        "surface": surface,
        "created_at": dates.moment(fields.get("created_at"), "created_at", options),
        "question": values.text(fields.get("question"), "question"),
        "text": values.text(fields.get("answer"), "answer"),
    }
    for key in _LABELS:
        plain[key] = values.name(fields[key], key) if key in fields else ""
    prompt = read_prompt(fields, options.limits)
    metadata = _metadata(fields.get("metadata"), unknown)
    hashed = metadata
    if imported and request_id and "id" in hashed:
        hashed = hashed | {"id": None}  # An exported entry's id says only where it was stored.
    content = fingerprints.digest(
        (
            *(plain | {"surface": options.first_name_of_surface(surface)}).values(),
            *fingerprints.of_prompt(prompt),
            fingerprints.of_metadata(hashed),
            *_evidence(claims, chunks),
            *(_of_imported(imported) if imported else ()),
        )
    )
    own_id, fingerprint = fingerprints.identify(content, request_id)
    # Settings say how to read an answer, so they are no part of its fingerprint.
    settings = {key: fields[key] for key in SETTINGS if not values.is_blank(fields.get(key))}
    return Answer(
        request_id=own_id,
        fingerprint=fingerprint,
        claims=claims,
        chunks=chunks,
        prompt=prompt,
        metadata=metadata,
        imported=imported,
        reading=_reading(settings, surface, options),
        **plain,
    )


def _reading(settings: values.Fields, surface: str, options: Options) -> Reading:
    reading = read_settings(settings).over(options.reading) if settings else options.reading
    if options.reading_of_surface:
        return reading.over(options.reading_of_surface(surface))
    return reading


def _evidence(claims: tuple[Claim, ...], chunks: tuple[Chunk, ...]) -> Iterator[object]:
    yield len(chunks)
    for chunk in chunks:
        yield from _of_chunk(chunk)
    for claim in claims:
        yield from _of_claim(claim)
        yield len(claim.citations)
        for citation in claim.citations:
            yield from _of_citation(citation)
            yield citation.evidence_span and tuple(citation.evidence_span)
            yield bool(citation.malformed)


def _metadata(given: Any, unknown: dict[str, Any]) -> dict[str, Any]:
    if not isinstance(given, Mapping):
        given = {} if values.is_blank(given) else {"metadata": given}
    metadata: dict[str, Any] = values.strict(given) if given else {}
    for key in sorted(unknown):
        value = values.strict(unknown[key])
        if values.is_blank(value):
            continue
        while metadata.setdefault(key, value) != value:  # Keep both when a name is taken.
            key += "_"
    return metadata
