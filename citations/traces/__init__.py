"""From a traced app's spans to answer records."""

from citations.traces.answers import NoAnswer, TraceReading, read_trace
from citations.traces.conventions import steps_of
from citations.traces.spans import Step, TraceSpan

__all__ = ["NoAnswer", "Step", "TraceReading", "TraceSpan", "read_trace", "steps_of"]
