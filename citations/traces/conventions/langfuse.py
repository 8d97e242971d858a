"""Langfuse's observations."""

from citations.traces.conventions.shapes import agent_in, chain_or_tool, step_from
from citations.traces.spans import Kind, Step, TraceSpan
from citations.traces.values import first, label, mapping, under

NAME = "Langfuse"
_KINDS = {"generation": Kind.CALL, "retriever": Kind.RETRIEVER, "tool": Kind.TOOL}
_KINDS |= {"chain": Kind.CHAIN, "agent": Kind.CHAIN}


def read(span: TraceSpan) -> Step | None:
    own = under(span.attributes, "langfuse.")
    kind = label(own.get("observation.type")).lower()
    if kind in ("", "embedding"):
        return None
    given = first(own, "observation.input", "trace.input")
    result = first(own, "observation.output", "trace.output")
    if kind in _KINDS:
        step = step_from(_KINDS[kind], NAME, given, result)
    else:
        step = chain_or_tool(NAME, given, result) if kind == "span" else Step(Kind.CHAIN, NAME)
    for level in ("observation.metadata", "trace.metadata"):
        step.metadata |= mapping(own.get(level)) | under(own, f"{level}.")
    step.model = label(first(own, "observation.model.name", "observation.model"))
    step.agent = agent_in(step.metadata) or (span.name if kind == "agent" else "")
    step.is_root = own.get("internal.is_app_root") is True
    return step
