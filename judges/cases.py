"""Regression cases, read from the file that `export regressions` writes."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

from citations.formats import parse_record, values
from citations.formats.errors import FormatError, RecordError, expected, missing
from citations.formats.items import Item, Layout
from citations.formats.options import DEFAULTS, Options
from citations.formats.sniffing import items_of
from citations.formats.streams import Readable
from citations.records import Answer, Citation

CASE_COLUMNS = (
    *("id", "expect", "known_failure", "reason", "outcome", "claim", "chunk_id", "request_id"),
    *("surface", "cause", "decided_at", "claim_number", "citation_number", "record"),
)
PASS, FAIL = "pass", "fail"


@dataclass(frozen=True)
class Case:
    name: str
    must_pass: bool
    is_known_failure: bool
    reason: str
    claim: str
    claim_index: int  # Tells apart claims with the same text.
    citation_index: int | None  # None for an uncited claim.
    answer: Answer
    row: dict[str, Any]


class BadCase(NamedTuple):
    place: str
    message: str


def read_cases(
    stream: Readable, name: str = "", options: Options = DEFAULTS
) -> Iterator[Case | BadCase]:
    """Return every row, in order. `FormatError` means that the file cannot be read any further."""
    for number, item in enumerate(items_of(stream, name, Layout(), options)):
        if not number and isinstance(item.raw, Mapping) and not {"expect", "record"} & {*item.raw}:
            raise FormatError(
                "The file holds no regression cases, which have the fields expect and record. "
                "Make one with `reviewqueue export regressions`."
            )
        try:
            yield _case(item, options)
        except RecordError as error:
            yield BadCase(item.place, error.message)


def _case(item: Item, options: Options) -> Case:
    if item.error:
        raise item.error
    if not isinstance(row := item.raw, Mapping):
        raise expected("case", "an object with expect, reason, claim and record", row)
    expect = values.folded(values.name(row.get("expect"), "expect"))
    if expect not in (PASS, FAIL):
        raise expected("expect", "pass or fail", row.get("expect"))
    record = values.unpacked(row.get("record"))
    if not isinstance(record, Mapping):
        raise expected("record", "an answer or failure record, as a JSON object", record)
    identity = values.name(row.get("id"), "id")
    return Case(
        name=f"entry {identity}" if identity else item.place,
        must_pass=expect == PASS,
        is_known_failure=values.boolean(row.get("known_failure"), "known_failure"),
        reason=_required(row, "reason", "the reason that the entry was queued for"),
        claim=_required(row, "claim", "the text of the claim to test"),
        claim_index=_index(row, "claim_number") or 0,
        citation_index=_index(row, "citation_number"),
        answer=_with_claims_as_read(parse_record(record, options), record.get("claims")),
        row={**row, "record": record},
    )


def _required(row: Mapping[str, Any], field: str, meaning: str) -> str:
    if not (text := values.name(row.get(field), field)):
        raise missing(field, meaning)
    return text


def _index(row: Mapping[str, Any], field: str) -> int | None:
    number = values.integer(row.get(field), field)
    if number is not None and number < 1:
        raise expected(field, "1 or more", number)
    return None if number is None else number - 1


def _with_claims_as_read(answer: Answer, written: Any) -> Answer:
    """Restore what a case knows of its citations.

    A case carries what only reading could tell of a citation, such as a field's fault.
    """
    if not isinstance(written, list) or len(written) != len(answer.claims):
        return answer
    claims = []
    for claim, source in zip(answer.claims, written, strict=True):
        cited = source.get("citations") if isinstance(source, Mapping) else None
        if isinstance(cited, list) and len(cited) == len(claim.citations):
            as_read = map(partial(_as_read, answer), claim.citations, cited)
            claim = replace(claim, citations=tuple(as_read))
        claims.append(claim)
    return replace(answer, claims=tuple(claims))


def _as_read(answer: Answer, citation: Citation, written: Any) -> Citation:
    if not isinstance(written, Mapping):
        return citation
    malformed = values.name(written.get("malformed"), "malformed") or citation.malformed
    named, places = written.get("named_chunks"), range(len(answer.chunks))
    if named is not None and not (
        isinstance(named, list) and all(type(at) is int and at in places for at in named)
    ):
        raise expected("named_chunks", "a list of places in the record's chunks, from 0", named)
    return replace(
        citation,
        malformed=malformed,
        named_chunks=None if named is None else tuple(named),
        doubled=written.get("doubled") is True,
        by_paragraph=written.get("by_paragraph") is True,
        excerpt_only=written.get("excerpt_only") is True,
    )
