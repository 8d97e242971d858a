"""OTLP's requests, in protobuf or JSON, as spans."""

import base64
import re
from collections.abc import Iterator
from typing import Any, NamedTuple, cast

from google.protobuf import json_format
from google.protobuf.message import DecodeError, Message
from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import (
    ExportLogsServiceRequest,
    ExportLogsServiceResponse,
)
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import (
    ExportTraceServiceRequest,
    ExportTraceServiceResponse,
)
from opentelemetry.proto.trace.v1.trace_pb2 import SPAN_FLAGS_CONTEXT_IS_REMOTE_MASK

from citations.traces.spans import BadBodyError, Json, TraceSpan
from citations.traces.values import first

TRACES, LOGS = "traces", "logs"

_REQUESTS: dict[str, Any] = {TRACES: ExportTraceServiceRequest, LOGS: ExportLogsServiceRequest}
_LEVELS = {  # The lists that nest in a request, each by its name in JSON and in protobuf.
    TRACES: (
        ("resourceSpans", "resource_spans"),
        ("scopeSpans", "scope_spans"),
        ("spans", "spans"),
    ),
    LOGS: (
        ("resourceLogs", "resource_logs"),
        ("scopeLogs", "scope_logs"),
        ("logRecords", "log_records"),
    ),
}
_IDS = ("traceId", "spanId", "parentSpanId", "trace_id", "span_id", "parent_span_id")
_HEX = re.compile(r"(?:[0-9a-fA-F]{2})+")
_VECTORS = ("embedding.", "gen_ai.embeddings.")


class Decoded(NamedTuple):
    spans: list[TraceSpan]
    rejected: int = 0  # Those with no valid ids, or with a value of the wrong type.


def from_protobuf(body: bytes, signal: str) -> Decoded:
    try:
        return _decoded(_REQUESTS[signal].FromString(body), signal)
    except DecodeError:
        raise BadBodyError(f"The body is not an OTLP request for {signal}, in protobuf.") from None


def response_to(signal: str, rejected: int, why: str) -> Message:
    response: Any = (
        ExportTraceServiceResponse() if signal == TRACES else ExportLogsServiceResponse()
    )
    if rejected:
        count = "rejected_spans" if signal == TRACES else "rejected_log_records"
        setattr(response.partial_success, count, rejected)
        response.partial_success.error_message = why
    return cast(Message, response)


def signal_of(given: Json) -> str:
    """Name the signal that an OTLP request carries, or return blank if the JSON is no request."""
    return next(
        (name for name, levels in _LEVELS.items() if not given.keys().isdisjoint(levels[0])), ""
    )


def from_json(given: Any, signal: str) -> Decoded:
    """Decode OTLP's JSON item by item, so that an odd one costs no other."""
    if not isinstance(given, dict) or signal_of(given) not in ("", signal):
        raise BadBodyError(f"The body is not an OTLP request for {signal}, in JSON.")
    request, rejected = _REQUESTS[signal](), 0
    resources, scopes, items = _LEVELS[signal]
    for resource in _listed(given, resources):
        ours = getattr(request, resources[1]).add()
        _parse(resource.get("resource") or {}, ours.resource)
        parsed = getattr(getattr(ours, scopes[1]).add(), items[1])
        for item in (it for scope in _listed(resource, scopes) for it in _listed(scope, items)):
            if not _parse(_with_base64_ids(item), parsed.add()):
                del parsed[-1]
                rejected += 1
    decoded = _decoded(request, signal)
    return Decoded(decoded.spans, decoded.rejected + rejected)


def _listed(given: Json, names: tuple[str, str]) -> list[Json]:
    items = first(given, *names) or []
    if not isinstance(items, list) or not all(isinstance(item, dict) for item in items):
        raise BadBodyError(f"The field {names[0]} must be a list of objects.")
    return items


def _parse(given: Any, message: Message) -> bool:
    try:
        json_format.ParseDict(given, message, ignore_unknown_fields=True)
    except (json_format.ParseError, TypeError, ValueError, RecursionError):
        return False
    return True


def _with_base64_ids(item: Json) -> Json:
    """Turn an item's ids into base64. OTLP writes ids in hex, which protobuf's parser would take
    for base64 without a word.
    """
    ids = {
        key: item[key]
        for key in _IDS
        if isinstance(item.get(key), str) and _HEX.fullmatch(item[key])
    }
    return (
        item
        | {key: base64.b64encode(bytes.fromhex(it)).decode() for key, it in ids.items()}
        | {"links": []}
    )


def _decoded(request: Any, signal: str) -> Decoded:
    spans: list[TraceSpan] = []
    rejected = 0
    resources, scopes, items = (names[1] for names in _LEVELS[signal])
    for group in getattr(request, resources):
        resource = _attributes(group.resource.attributes)
        for item in (it for scope in getattr(group, scopes) for it in getattr(scope, items)):
            if len(item.trace_id) == 16 and len(item.span_id) == 8 and any(item.trace_id):
                spans += _span(item, resource) if signal == TRACES else _log(item, resource)
            else:  # A log line outside any span is no fault, and no use.
                rejected += signal == TRACES or bool(any(item.trace_id))
    return Decoded(spans, rejected)


def _span(span: Any, resource: Json) -> Iterator[TraceSpan]:
    trace_id, span_id = span.trace_id.hex(), span.span_id.hex()
    has_parent = any(span.parent_span_id)
    yield TraceSpan(
        trace_id,
        span_id,
        span.parent_span_id.hex() if has_parent else "",
        span.name,
        span.start_time_unix_nano,
        span.end_time_unix_nano,
        _attributes(span.attributes),
        resource,
        is_root=not has_parent or bool(span.flags & SPAN_FLAGS_CONTEXT_IS_REMOTE_MASK),
        lost_attributes=span.dropped_attributes_count > 0,
    )
    for event in span.events:
        if event.name.startswith("gen_ai."):
            at, given = event.time_unix_nano, _attributes(event.attributes)
            lost = bool(span.dropped_events_count or event.dropped_attributes_count)
            yield TraceSpan(
                trace_id,
                span_id,
                "",
                event.name,
                at,
                at,
                given,
                resource,
                is_event=True,
                lost_attributes=lost,
            )


def _log(record: Any, resource: Json) -> Iterator[TraceSpan]:
    at = record.time_unix_nano or record.observed_time_unix_nano
    given = _attributes(record.attributes) | {"body": _value(record.body)}
    ids = record.trace_id.hex(), record.span_id.hex(), ""
    lost = record.dropped_attributes_count > 0
    yield TraceSpan(
        *ids, record.event_name, at, at, given, resource, is_event=True, lost_attributes=lost
    )


def _attributes(pairs: Any) -> Json:
    return {key: _value(pair.value) for pair in pairs if not (key := pair.key).startswith(_VECTORS)}


def _value(value: Any) -> Any:
    if text := value.string_value:
        return text
    match kind := value.WhichOneof("value"):
        case "array_value":
            return [_value(item) for item in value.array_value.values]
        case "kvlist_value":
            return _attributes(value.kvlist_value.values)
        case "bytes_value":
            return value.bytes_value.decode(errors="replace")
    return getattr(value, kind) if kind else None
