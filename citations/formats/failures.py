"""A failure record: one citation, with the verdicts of an outside checker."""

from collections.abc import Mapping
from typing import Any, TypeVar

from citations.formats import values
from citations.formats.errors import RecordError, expected, missing
from citations.formats.fields import squeezed
from citations.reasons import REASONS, ReasonCode
from citations.records import Chunk, Citation, Claim, Imported
from citations.verdicts import Provenance, Support

Verdict = TypeVar("Verdict", Provenance, Support)

LONGEST_REASON = 100

_PROVENANCE = {
    **dict.fromkeys(("pass", "passed", "present", *values.TRUE_WORDS), Provenance.PASS),
    **dict.fromkeys(("fail", "failed", "absent", *values.FALSE_WORDS), Provenance.FAIL),
    **dict.fromkeys(("unverified", "unknown"), Provenance.UNVERIFIED),
}
_SUPPORT = {
    **dict.fromkeys(("supported", "pass", *values.TRUE_WORDS), Support.YES),
    **dict.fromkeys(("partial", "partially", "partially supported"), Support.PARTIAL),
    **dict.fromkeys(("unsupported", "not supported", "fail", *values.FALSE_WORDS), Support.NO),
    "error": Support.ERROR,
    # An exported entry may say "pending", but no judging is owed to an imported verdict.
    **dict.fromkeys(("skipped", "pending"), Support.SKIPPED),
}
_REASON_OF_SUPPORT = {
    Support.PARTIAL: ReasonCode.PARTIAL_SUPPORT,
    Support.NO: ReasonCode.NO_SUPPORT,
    Support.ERROR: ReasonCode.JUDGE_ERROR,
}
_REASON_SPELLINGS = {
    squeezed(spelling): code for code, known in REASONS.items() for spelling in (code, known.title)
}


def read_failure(fields: values.Fields) -> tuple[Claim, tuple[Chunk, ...], Imported]:
    text = values.text(fields.get("claim"), "claim")
    if values.is_blank(text):
        raise missing("claim", "the sentence whose citation failed")
    imported = _imported(fields)
    chunk_id = values.name(fields.get("chunk_id"), "chunk_id")
    source_id = values.name(fields.get("source_id"), "source_id")
    quote = values.text(fields.get("quote"), "quote")
    passage = values.text(fields.get("passage"), "passage")
    rank = values.integer(fields.get("rank"), "rank")
    chunks = (Chunk(passage, chunk_id, source_id=source_id, rank=rank),) if passage else ()
    if imported.reason == ReasonCode.UNCITED_CLAIM and not (
        chunk_id or source_id or quote or passage
    ):
        return Claim(text), chunks, imported
    return Claim(text, (Citation(chunk_id, quote or None, source_id),)), chunks, imported


def _imported(fields: values.Fields) -> Imported:
    provenance = _verdict(fields, "provenance", _PROVENANCE, "pass, fail or unverified")
    support = _verdict(fields, "support", _SUPPORT, "yes, partial, no, error or skipped")
    provenance, support = provenance or Provenance.UNVERIFIED, support or Support.SKIPPED
    return Imported(
        reason=_named_reason(fields.get("reason")) or _implied_reason(provenance, support),
        provenance=provenance,
        support=support,
        judge=values.name(fields.get("judge"), "judge"),
        judge_answer=_reply(fields.get("judge_answer")),
        score=values.number(fields.get("score"), "score"),
    )


def _verdict(
    fields: values.Fields, field: str, words: Mapping[str, Verdict], choices: str
) -> Verdict | None:
    word = values.folded(values.name(fields.get(field), field)).rstrip(".").replace("_", " ")
    if word not in words and word not in values.NO_VALUE:
        raise expected(field, choices, fields[field])
    return words.get(word)


def _named_reason(value: Any) -> str:
    code = values.name(value, "reason", LONGEST_REASON)
    if code in REASONS:
        return code
    return "" if values.is_unset(code) else _REASON_SPELLINGS.get(squeezed(code), code)


def _implied_reason(provenance: Provenance, support: Support) -> str:
    if provenance is Provenance.FAIL:
        return ReasonCode.PROVENANCE_FAILED
    if support in _REASON_OF_SUPPORT:
        return _REASON_OF_SUPPORT[support]
    if provenance is Provenance.PASS and support is Support.YES:
        return ""
    raise RecordError(
        "reason",
        f"The field reason is missing, and none follows from provenance {provenance} with "
        f"support {support}; expected a reason code, a failed gate, or two passed gates.",
    )


def _reply(value: Any) -> str:
    if isinstance(value, Mapping | list):
        return values.to_json(value)
    return values.text(value, "judge_answer")
