"""Spans in files. They are held until every file is read, since one trace may be in several."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

from citations.formats.errors import FormatError, RecordError, size
from citations.formats.items import Item, Layout
from citations.formats.options import Limits, Options
from citations.formats.writing import json_line
from citations.traces import NoAnswer, Step, TraceReading, TraceSpan, exports, read_trace, steps_of
from citations.traces.answers import TITLES
from citations.traces.spans import BadBodyError, as_json, pack, unpack

FORMAT = "traces"

STEPS_KEY = "_steps"  # Spans that were read already, as when several uploaded files became one.
_OTLP_KEYS = frozenset(("resourceSpans", "resourceLogs", "resource_spans", "resource_logs"))
# A request's first field, its length, and the first field within that.
_PROTOBUF = re.compile(rb"\n[\x80-\xff]{0,4}[\x00-\x7f][\n\x12][\s\S]{0,300}?[\x00-\x08\x0e-\x1f]")


def over_limit(spans: int, weight: int, limits: Limits) -> str:
    """Say why a trace of this many kept spans and bytes is refused, or return "" if it is not."""
    if spans > limits.trace_spans:
        return f"The trace has more than the limit of {limits.trace_spans:,} spans (trace_spans)."
    if weight > limits.trace_bytes:
        return f"The trace is over the limit of {size(limits.trace_bytes)} (trace_bytes)."
    return ""


def may_be_protobuf(head: bytes) -> bool:
    return bool(_PROTOBUF.match(head))


class Traces:
    """Give one to `read_records` for each file of a run, and then read its `items`."""

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._parts: dict[str, dict[bytes, tuple[int, int]]] = defaultdict(dict)
        self.spans = 0
        self.unanswered: Counter[tuple[str, str]] = Counter()  # By cause and detail.

    def hold_back(self, items: Iterator[Item], layout: Layout) -> Iterator[Item]:
        """Return the items that are no spans."""
        for item in items:
            if item.error or not isinstance(item.raw, dict):
                yield item
                continue
            try:
                unreadable = self._take(item.raw)
            except (ValueError, TypeError, KeyError, AttributeError, RecursionError) as error:
                why = error if isinstance(error, BadBodyError) else "A value is of the wrong kind."
                refused = RecordError("record", f"Its spans cannot be read. {why}")
                yield Item(item.place, {}, error=refused)
                continue
            if unreadable is None:
                yield item
            else:
                layout.format, layout.headers = FORMAT, []
                yield from _lost(item.place, unreadable)

    def _take(self, row: dict[str, Any]) -> int | None:
        """Say how many of its spans could not be read; None if it is not about spans."""
        if not _OTLP_KEYS.isdisjoint(row):
            from citations.traces import otlp  # Protobuf is slow to import.

            spans, rejected = otlp.from_json(row, otlp.signal_of(row))
            return rejected + self._add(spans)
        if STEPS_KEY in row:
            self._keep([Step(**given) for given in row[STEPS_KEY]])
            self.spans += len(row[STEPS_KEY])
            return 0
        found = exports.spans_in(row)
        return None if found is None else self._add(found)

    def take_protobuf(self, blocks: Iterator[bytes]) -> Iterator[Item]:
        from citations.traces import otlp

        body = bytearray()
        for block in blocks:
            body += block
            if len(body) > self._limits.body_bytes:
                limit = size(self._limits.body_bytes)
                raise FormatError(f"A protobuf file is over the limit of {limit} (body_bytes).")
        for signal in (otlp.TRACES, otlp.LOGS):
            try:
                spans, rejected = otlp.from_protobuf(bytes(body), signal)
            except BadBodyError:
                continue
            if spans:
                return _lost("the request", rejected + self._add(spans))
        raise FormatError("The file is binary, and is no whole OTLP request for traces or logs.")

    def _add(self, spans: list[TraceSpan]) -> int:
        steps, unreadable = steps_of(spans)
        self.spans += len(spans)
        self._keep(steps)
        return unreadable

    def _keep(self, steps: list[Step]) -> None:
        by_trace = defaultdict(list)
        for step in steps:
            by_trace[step.trace_id].append(step)
        for trace_id, own in by_trace.items():
            packed, weight = pack(own)
            self._parts[trace_id][packed] = len(own), weight

    def lines(self) -> Iterator[bytes]:
        """Write all the waiting spans as the lines of one file."""
        for parts in self._parts.values():
            yield from (json_line({STEPS_KEY: as_json(unpack([part]))}) for part in parts)

    def items(self, options: Options, refusing: bool = False) -> Iterator[Item]:
        """Yield the answers of the traces.

        A trace with none is counted, and if `refusing` is an item with an error.
        """
        while self._parts:
            trace_id = next(iter(self._parts))
            place, read = f"trace {trace_id}", self._read(self._parts.pop(trace_id), options)
            yield from (Item(place, record, len(record["answer"])) for record in read.records)
            if read.cause in (NoAnswer.TOO_LARGE, NoAnswer.REFUSED) or (read.cause and refusing):
                error = RecordError("trace", f"It gave no answer. {read.detail}")
                yield Item(place, {"request_id": trace_id}, error=error)
            elif read.cause:
                self.unanswered[read.cause, read.detail] += 1

    def _read(self, parts: dict[bytes, tuple[int, int]], options: Options) -> TraceReading:
        spans, weight = (sum(sizes[at] for sizes in parts.values()) for at in (0, 1))
        if why := over_limit(spans, weight, self._limits):
            return TraceReading([], cause=NoAnswer.TOO_LARGE, detail=why)
        return read_safely(unpack(parts), options.surface)

    def unanswered_lines(self) -> list[str]:
        return [
            f"Traces with no answer: {count:,}. {TITLES[cause]}: {detail}"
            for (cause, detail), count in self.unanswered.most_common()
        ]


def read_safely(steps: list[Step], surface: str) -> TraceReading:
    try:
        return read_trace(steps, surface)
    except Exception as error:  # A fault of ours on one trace must not cost the others.
        detail = f"Reading it failed with {type(error).__name__}. Please report it."
        return TraceReading([], cause=NoAnswer.REFUSED, detail=detail)


def _lost(place: str, count: int) -> Iterator[Item]:
    if count:
        message = (
            f"Spans with no valid ids, or a value of the wrong kind, were left out: {count:,}."
        )
        yield Item(place, {}, error=RecordError("record", message))
