"""The fields of a record, and the other names that people and tools give them."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

from citations.formats.errors import RecordError, shown

ERROR_KEY = "_refused"  # Says why a downloaded record was refused. Intake ignores it.
TEXT_KEY = "_text"  # Beside it, a refused line that was not a JSON object.
_LONGEST_HEADER = 200

# Everything a column can be mapped to, with a few words for whoever does the mapping.
FIELDS: dict[str, str] = {
    "claim": "The sentence whose citation failed",
    "reason": "Why it failed, as a code",
    "passage": "The cited text",
    "quote": "The words quoted from the passage",
    "chunk_id": "The id that was cited",
    "source_id": "The document that the chunk is from",
    "provenance": "Was the passage in the prompt? pass, fail or unverified",
    "support": "Does the passage back the claim? yes, partial or no",
    "judge": "Who gave the verdict",
    "judge_answer": "The judge's raw reply",
    "score": "The judge's score",
    "rank": "The chunk's place in the retrieval results",
    "request_id": "The id of the answer",
    "surface": "The product or feature that answered",
    "created_at": "When the answer was given",
    "question": "What the user asked",
    "answer": "The whole answer",
    "prompt": "What the model was sent",
    "prompt_url": "A link to the logged prompt",
    "prompt_truncated": "Did the logger cut the prompt?",
    "context_span": "Where the evidence stands in the prompt",
    "chunks": "Everything retrieved, as a list",
    "chunk_ids": "Ids for the chunks, as a list in the same order",
    "claims": "Structured claims with their citations, as a list",
    "citation_scope": "What a marker cites: its sentence, or its paragraph",
    "markers_from": "The number of the first chunk: 0 or 1",
    "marker_form": "How markers are spelled, such as <<see ID>>",
    "model": "The model that answered",
    "assembly_version": "The version of the prompt assembly",
    "chunking_strategy": "How documents were split",
    "producing_agent": "The agent that wrote the answer",
    "metadata": "Anything else, as an object",
    "request": "The request body of a provider call",
    "response": "The response body of a provider call",
}

# In order of preference. Ragas and DeepEval rows need nothing more than these names.
_OTHER_NAMES = {
    "claim": "claim_text sentence statement",
    "reason": "reason_code failure_reason fail_reason failure_type",
    "passage": "passage_text cited_passage cited_text chunk_text evidence context source_text",
    "quote": "quoted_text quotation",
    "chunk_id": "cited_chunk_id passage_id citation_id cited_id",
    "source_id": "document_id doc_id source",
    "provenance": "provenance_verdict provenance_result",
    "support": "support_verdict support_result supported entailment",
    "judge": "judge_model judge_name",
    "judge_answer": "judge_reply judge_response judge_output raw_judge_answer",
    "score": "judge_score support_score",
    "rank": "retrieval_rank chunk_rank",
    "request_id": "answer_id response_id trace_id req_id",
    "surface": "product_surface product",
    "created_at": "timestamp created datetime date created_on time",
    "question": "user_input query user_query user_question input",
    "answer": "actual_output response answer_text output completion",
    "prompt": "logged_prompt full_prompt prompt_text messages",
    "prompt_url": "prompt_link trace_url",
    "chunks": "retrieved_contexts retrieval_context retrieved_chunks contexts documents passages",
    "chunk_ids": "retrieved_context_ids",
    "model": "model_name llm",
    "assembly_version": "prompt_version",
    "producing_agent": "agent",
}


def squeezed(header: str) -> str:
    """Reduce a header so that `Request ID`, `requestId` and `request_id` are one name."""
    return _squeezed(header[:_LONGEST_HEADER])


@lru_cache(maxsize=512)
def _squeezed(header: str) -> str:
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", header).casefold())


_OWN_NAMES = {squeezed(field): field for field in FIELDS}
_ALL_NAMES = {*_OWN_NAMES, *map(squeezed, " ".join(_OTHER_NAMES.values()).split())}
_OF_FAILURES = ("passage", "quote", "chunk_id", "source_id", "score", "rank")
_VERDICTS = ("reason", "provenance", "support", "judge", "judge_answer")
FAILURE_FIELDS = frozenset(("claim", *_OF_FAILURES, *_VERDICTS))
ANSWER_FIELDS = frozenset(("chunks", "chunk_ids", "claims", "request", "response"))
COMMON_FIELDS = frozenset(FIELDS) - FAILURE_FIELDS - ANSWER_FIELDS
_LIST_OR_NOTHING = re.compile(r"""\s*(\Z|\[\s*[{'"\]])""")
_DURATION = re.compile(r"\d{1,7}([.,]\d+)? ?(m?s)?|\d\d?:\d\d(:\d\d)?")
_PLAIN = frozenset(FIELDS) - {"response"}


def understand(headers: Sequence[str], columns: Mapping[str, str]) -> dict[str, str]:
    """Return the field that each header stands for. Headers that are left out go to metadata."""
    # Only what could matter is passed on, which also keeps the cache small.
    likely = tuple(it for it in headers if it in columns or squeezed(it) in _ALL_NAMES)
    return _understand(likely, tuple(columns.items()))


@lru_cache(maxsize=64)
def _understand(headers: tuple[str, ...], columns: tuple[tuple[str, str], ...]) -> dict[str, str]:
    found = _chosen(headers, dict(columns))
    free = [header for header in headers if header not in dict(columns)]
    spelled = {squeezed(header): header for header in reversed(free)}
    spelled |= {squeezed(header): header for header in free if header in FIELDS}
    for spelling, field in _OWN_NAMES.items():
        if spelling in spelled:
            found.setdefault(field, spelled[spelling])
    if "response" in found and "request" not in found and "response" not in dict(columns).values():
        del found["response"]  # Alone, it is another name for the answer.
    _add_other_names(found, spelled, ("chunks",))
    if "chunks" not in found and "claims" not in found:
        _add_other_names(found, spelled, ("claim",))
    kind = FAILURE_FIELDS if "claim" in found else ANSWER_FIELDS
    _add_other_names(found, spelled, [field for field in FIELDS if field in kind | COMMON_FIELDS])
    if "claim" not in found and "context" in spelled:
        found.setdefault("chunks", spelled["context"])
    return {header: field for field, header in found.items()}


def _chosen(headers: tuple[str, ...], columns: dict[str, str]) -> dict[str, str]:
    chosen: dict[str, str] = {}
    for header in headers:
        field = columns.get(header)
        if not field:
            continue
        if field not in FIELDS:
            raise RecordError(
                "columns", f"{shown(header)} is mapped to {shown(field)}, which is not a field."
            )
        if chosen.setdefault(field, header) != header:
            both = f"{shown(chosen[field])} and {shown(header)}"
            raise RecordError(field, f"Both {both} are mapped to {field}; expected one.")
    return chosen


def _add_other_names(found: dict[str, str], spelled: dict[str, str], fields: Sequence[str]) -> None:
    for field in fields:
        for other in _OTHER_NAMES.get(field, "").split():
            header = spelled.get(other.replace("_", ""))
            if header is not None and header not in found.values():
                found.setdefault(field, header)


def is_plain(record: Mapping[str, Any], columns: Mapping[str, str]) -> bool:
    """Say whether every key is a field's own name, so that none needs to be looked up."""
    return not columns and record.keys() <= _PLAIN


def sort_fields(
    record: Mapping[str, Any], columns: Mapping[str, str]
) -> tuple[dict[str, Any], dict[str, Any]]:
    """Return a record's values under our names, and those we have no name for."""
    if is_plain(record, columns):
        return dict(record), {}
    meanings = understand([key for key in record if isinstance(key, str)], columns)
    meanings = {
        key: field
        for key, field in meanings.items()
        if key in columns or _suits(key, field, record[key])
    }
    known = {meanings[key]: value for key, value in record.items() if key in meanings}
    unknown = {str(key): value for key, value in record.items() if key not in meanings}
    unknown.pop(ERROR_KEY, None)
    context = known.get("chunks")
    if "chunks" not in record and isinstance(context, str) and not _LIST_OR_NOTHING.match(context):
        known["chunks"] = [context]  # A column such as "context" often holds one plain text.
    return known, unknown


def _suits(key: str, field: str, value: Any) -> bool:
    """Say whether a value fits the field that its key is another name for.

    `source` may be an object, and `time` a duration.
    """
    if squeezed(key) == squeezed(field) or field in (
        "prompt",
        "chunks",
        "chunk_ids",
        "judge_answer",
    ):
        return True
    if squeezed(key) == "time":
        return not _DURATION.fullmatch(str(value))
    return squeezed(key) == "response" or not isinstance(value, dict | list)
