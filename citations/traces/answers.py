"""The answer records of one trace, or the reason why it has none."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from enum import StrEnum
from typing import NamedTuple

from citations.traces import evidence
from citations.traces.calls import Call, Trace
from citations.traces.conventions import genai, langfuse, langsmith, openinference, openllmetry
from citations.traces.spans import Json, Kind, Step
from citations.traces.values import label, loaded


class NoAnswer(StrEnum):
    NO_CALL = "no_call"
    NO_CONTENT = "no_content"
    NO_EVIDENCE = "no_evidence"
    CUT = "cut"
    TOO_LARGE = "too_large"
    REFUSED = "refused"


TITLES: dict[str, str] = {
    NoAnswer.NO_CALL: "No model call",
    NoAnswer.NO_CONTENT: "No content captured",
    NoAnswer.NO_EVIDENCE: "No evidence",
    NoAnswer.CUT: "Cut short",
    NoAnswer.TOO_LARGE: "Too large",
    NoAnswer.REFUSED: "Refused",
}
_TO_CAPTURE = {
    genai.NAME: "Set OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT=true and export logs too; "
    "or set it to span_only, with OTEL_SEMCONV_STABILITY_OPT_IN=gen_ai_latest_experimental.",
    openinference.NAME: "Unset the variables whose names start with OPENINFERENCE_HIDE_.",
    openllmetry.NAME: "Set TRACELOOP_TRACE_CONTENT=true.",
    langfuse.NAME: "Set LANGFUSE_OBSERVE_DECORATOR_IO_CAPTURE_ENABLED=true, "
    "and include inputs and outputs in an export.",
    langsmith.NAME: "Unset LANGSMITH_HIDE_INPUTS and LANGSMITH_HIDE_OUTPUTS.",
}
_TO_KEEP_WHOLE = "Raise OTEL_ATTRIBUTE_VALUE_LENGTH_LIMIT and OTEL_SPAN_ATTRIBUTE_COUNT_LIMIT."
_QUESTION_LINE = re.compile(
    r"^(?:Question|Query|User question):[ \t]*(.+)", re.MULTILINE | re.IGNORECASE
)
_WHOLE_SENTENCES = re.compile(r".*(?:\][.!?。]|[.!?。] ?(?:\[[^\[\]]+\])+)(?=\s|\Z)", re.DOTALL)
_IN_METADATA = ("session_id", "user_id")
_EPOCH = datetime.fromtimestamp(0, UTC)


class TraceReading(NamedTuple):
    records: list[Json]
    convention: str = ""
    cause: str = ""  # Why there is no record, with a sentence in `detail`.
    detail: str = ""


def surface_named(steps: Sequence[Step]) -> tuple[str, str]:
    """Return the surface that the app set, and the name of the service that called the model."""
    ranked = sorted(steps, key=lambda it: (it.kind not in (Kind.CALL, Kind.MESSAGE), it.start))
    named = (label(step.fields.get("surface")) for step in ranked)
    return next(filter(None, named), ""), next((it.service for it in ranked if it.service), "")


def read_trace(steps: Sequence[Step], surface: str = "") -> TraceReading:
    """Make records of a trace's answers.

    `surface` is for a trace that sets none, and outranks the name of its service.
    """
    trace = Trace(steps)
    if not trace.calls:
        convention = next((step.convention for step in trace.steps if step.convention), "")
        detail = "No span is a model call. If there was one, instrument its client or framework."
        return TraceReading([], convention, NoAnswer.NO_CALL, detail)
    convention, answers = trace.calls[-1].step.convention, trace.answers()
    is_cut = any(call.is_cut and not call.step.output for call in trace.calls)
    if is_cut and not (answers and answers[-1].cites):
        return _cut(convention, "model's reply")
    if not answers:
        detail = f"No model call has both its prompt and a text in reply. {_TO_CAPTURE[convention]}"
        return TraceReading([], convention, NoAnswer.NO_CONTENT, detail)
    own, service = surface_named(trace.steps)
    records = [_record(call, call is answers[-1]) for call in answers]
    final = answers[-1]
    if not records[-1]["answer"]:
        return _cut(convention, "model's reply")
    if not (records[-1]["chunks"] or final.has_own_evidence or (final.is_cut and final.cites)):
        if final.is_cut:
            return _cut(convention, "prompt")
        detail = "No retriever, tool result or labelled source came before the model's reply."
        return TraceReading([], convention, NoAnswer.NO_EVIDENCE, detail)
    named = {"surface": own or surface or service}
    return TraceReading([record | named for record in records if record["answer"]], convention)


def _cut(convention: str, what: str) -> TraceReading:
    return TraceReading([], convention, NoAnswer.CUT, f"The {what} was cut. {_TO_KEEP_WHOLE}")


def _record(call: Call, is_final: bool) -> Json:
    trace, step = call.trace, call.step
    chunks = _chunks(call)
    record: Json = {
        "request_id": step.trace_id,
        "created_at": (_EPOCH + timedelta(microseconds=step.start // 1000)).isoformat()
        if step.start
        else None,
        "question": _question(call, chunks),
        "prompt": step.prompt,
        "prompt_truncated": call.is_cut,
        "chunks": chunks,
        "answer": step.output,
        "model": step.model,
        "producing_agent": call.agent,
    }
    if len(step.output) == trace.length_limit:
        whole = _WHOLE_SENTENCES.match(step.output)
        record["answer"] = whole[0] if whole else ""
    # The nearest span has the last word.
    around = [step, *trace.above(step)]
    metadata: Json = {"trace_id": step.trace_id}
    fields: Json = {}
    for other in (*reversed(trace.steps), *reversed(around)):
        fields |= other.fields
        metadata |= {key: other.metadata[key] for key in _IN_METADATA if key in other.metadata}
    tops = [it for it in trace.steps if it.is_root] or trace.outermost or [step]
    metadata = {key: value for top in tops for key, value in top.metadata.items()} | metadata
    record["assembly_version"] = fields.pop("service.version", "")
    for name, value in fields.items():
        if name in _IN_METADATA or name.startswith("metadata."):
            metadata[name.removeprefix("metadata.")] = value
        elif name == "metadata" and isinstance(given := loaded(value), dict):
            metadata |= given
        elif is_final or name not in ("answer", "claims", "chunks", "prompt"):
            record[name] = value
    if not is_final:
        record["request_id"] = f"{record['request_id']}-{step.span_id}"
    return record | {"metadata": metadata}


def _chunks(call: Call) -> list[Json]:
    """List the chunks, as far as the trace has them whole.

    A list that lost documents, or their ends, would make sound citations fail.
    """
    if any(search.is_cut for search in call.searches):
        return []
    # With none of them in the prompt, that they were left out is the very finding.
    chunks = call.own_chunks or (
        [] if call.has_own_evidence and not call.is_cut else evidence.retrieved(call.searches)
    )
    limit = call.trace.length_limit
    has_cut_result = any(
        it["role"] == "tool" and len(it["content"]) == limit for it in call.step.prompt
    )
    if has_cut_result or (call.step.is_cut and not evidence.retrieved(call.searches)):
        return evidence.retrieved(call.searches)
    return [chunk | {"text": ""} if len(chunk["text"]) == limit else chunk for chunk in chunks]


def _question(call: Call, chunks: list[Json]) -> str:
    """Find the user's question.

    It is never a text that holds the evidence, which would then count as the user's own words.
    """
    trace = call.trace
    prompts = (it.step.prompt for it in (*trace.calls[:1], call))
    asked = [
        next((m["content"] for m in reversed(it) if m["role"] == "user"), "") for it in prompts
    ]
    for text in filter(None, (*(step.question for step in trace.outermost), *asked)):
        is_mixed = evidence.has_labelled_sources([{"role": "user", "content": text}])
        if not (
            is_mixed
            or evidence.Shown(text).has_any(it for it in chunks if len(it["text"]) > len(text) / 50)
        ):
            return "" if text.startswith('{"') else text
        if lines := _QUESTION_LINE.findall(text):
            return str(lines[-1]).strip()
    return ""
