"""The rows that tracing services export, as the spans that their SDKs would have sent."""

import re
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any

from citations.traces.spans import Json, TraceSpan
from citations.traces.values import first, flattened, label, loaded, mapping, under

_ENVELOPES = ("data", "items", "runs", "spans", "observations")
_OF_RECORDS = frozenset(("claim", "claims", "chunks", "answer", "passage", "retrieved_contexts"))
_OBSERVATIONS = frozenset(
    "span generation event agent tool chain retriever evaluator embedding guardrail".split()
)
_OF_LANGFUSE_TRACES = ("project_id", "bookmarked", "html_path", "environment")

_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|[ -]+")

Reader = Callable[[Json], Iterator[TraceSpan]]


@lru_cache(1024)
def _spelled(key: object) -> str:
    """Respell a key, so that `traceId`, `Trace ID` and `TRACE_ID` are all `trace_id`."""
    return _WORD_BREAK.sub("_", str(key).strip()).lower()


def reader_for(keys: Collection[str]) -> Reader | None:
    """Choose the reader for a row's keys or a table's headers."""
    has = set(map(_spelled, keys))
    if not has.isdisjoint(_OF_RECORDS):
        return None
    if {"run_type", "id"} <= has:
        return _langsmith
    if "context.trace_id" in has or {"context", "attributes", "name"} <= has:
        return _phoenix
    if {"trace_id", "span_id", "attributes"} <= has:
        return _phoenix
    if {"type", "id", "trace_id"} <= has:
        return _observation
    is_trace = {"id", "timestamp", "name", "tags"} <= has and not has.isdisjoint(
        _OF_LANGFUSE_TRACES
    )
    return _langfuse_trace if is_trace else None


def spans_in(row: Json) -> list[TraceSpan] | None:
    """Return the spans in a row, or None if it is from no known trace export."""
    if read := reader_for(row):
        row = {_spelled(key): value for key, value in row.items()}
        if read is _observation and label(row["type"]).lower() not in _OBSERVATIONS:
            return None
        return [span for span in read(row) if span.trace_id and span.span_id] or None
    for key in _ENVELOPES if _OF_RECORDS.isdisjoint(row) else ():
        if (
            isinstance(rows := row.get(key), list)
            and rows
            and all(isinstance(it, dict) for it in rows)
        ):
            return [span for inner in rows for span in spans_in(inner) or ()] or None
    return None


def _span(row: Json, trace_id: Any, span_id: Any, parent: Any, attributes: Json) -> TraceSpan:
    start = _time(first(row, "start_time", "timestamp", "start_time_unix_nano"))
    return TraceSpan(
        _id(trace_id),
        _id(span_id),
        _id(parent),
        name=label(row.get("name")),
        start=start,
        end=_time(first(row, "end_time", "end_time_unix_nano")) or start,
        attributes={key: value for key, value in attributes.items() if value not in (None, "")},
        resource=mapping(mapping(row.get("resource")).get("attributes")),
        is_root=not _id(parent),
    )


def _id(given: Any) -> str:
    """Spell an id as OTLP does.

    A UUID has the same digits as the trace id that it becomes in OTLP.
    """
    name = label(given).removeprefix("0x")
    if name in ("None", "nan", "null"):
        return ""
    return name.replace("-", "").lower() if len(name) == 36 and name.count("-") == 4 else name


def _time(given: Any) -> int:
    if label(given).isdecimal() and len(label(given)) == 19:
        return int(given)
    with suppress(ValueError):
        moment = given if isinstance(given, datetime) else datetime.fromisoformat(label(given))
        return (
            round((moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp() * 1e6)
            * 1000
        )
    return 0


def _observation(row: Json) -> Iterator[TraceSpan]:
    attributes = _of_langfuse(row) | {
        "langfuse.observation.type": label(row["type"]).lower(),
        "langfuse.observation.model.name": first(row, "model", "provided_model_name"),
    }
    parent = row.get("parent_observation_id")
    yield _span(row, row["trace_id"], row["id"], parent, attributes)


def _langfuse_trace(row: Json) -> Iterator[TraceSpan]:
    attributes = _of_langfuse(row) | {"langfuse.observation.type": "chain"}
    yield _span(row, row["id"], f"trace-{row['id']}", None, attributes)
    for inner in row.get("observations") or ():
        if isinstance(inner, dict):
            yield from spans_in(inner) or ()


def _of_langfuse(row: Json) -> Json:
    return {
        "langfuse.observation.input": row.get("input"),
        "langfuse.observation.output": row.get("output"),
        "langfuse.observation.metadata": mapping(row.get("metadata")),
        "session.id": row.get("session_id"),
        "user.id": row.get("user_id"),
        "deployment.environment.name": row.get("environment"),
        "reviewqueue.assembly_version": first(row, "release", "version"),
        **{
            key: it
            for key, it in mapping(row.get("metadata")).items()
            if key.startswith("reviewqueue.")
        },
    }


def _langsmith(row: Json) -> Iterator[TraceSpan]:
    """Read a LangSmith run and its children.

    A run's own `session_id` is its project, so the session comes from its metadata.
    """
    metadata = mapping(mapping(row.get("extra")).get("metadata")) | mapping(row.get("metadata"))
    attributes = {
        "langsmith.span.kind": row["run_type"],
        "gen_ai.prompt": row.get("inputs"),
        "gen_ai.completion": row.get("outputs"),
        **{
            key if key.startswith("reviewqueue.") else f"langsmith.metadata.{key}": it
            for key, it in metadata.items()
        },
    }
    trace_id = row.get("trace_id") or row["id"]
    parent = first(row, "parent_run_id") or next(
        reversed(loaded(row.get("parent_run_ids")) or [""])
    )
    yield _span(row, trace_id, row["id"], parent, attributes)
    for child in row.get("child_runs") or ():
        if isinstance(child, dict) and reader_for(child) is _langsmith:
            yield from _langsmith({"trace_id": trace_id, "parent_run_id": row["id"]} | child)


def _phoenix(row: Json) -> Iterator[TraceSpan]:
    """Read Phoenix's spans in either form of its API, or the rows of its data frame."""
    context = row | mapping(row.get("context")) | under(row, "context.")
    given = loaded(row.get("attributes"))
    if isinstance(given, list):
        given = {
            pair["key"]: next(filter(lambda it: it is not None, pair["value"].values()), None)
            for pair in given
        }
    columns = {
        key: it if key.endswith(".value") else loaded(it)
        for key, it in under(row, "attributes.").items()
    }
    attributes = dict(flattened(mapping(given) | columns))
    attributes.setdefault("openinference.span.kind", row.get("span_kind"))
    parent = first(row, "parent_id", "parent_span_id")
    yield _span(row, context.get("trace_id"), context.get("span_id"), parent, attributes)
