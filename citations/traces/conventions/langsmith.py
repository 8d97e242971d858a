"""LangSmith's runs. Its `gen_ai.operation.name` misleads, so only its own kind counts."""

from citations.traces.conventions.genai import flat_messages, model_of
from citations.traces.conventions.shapes import agent_in, step_from
from citations.traces.spans import Kind, Step, TraceSpan
from citations.traces.values import label, under

NAME = "LangSmith"
_KINDS = {"llm": Kind.CALL, "retriever": Kind.RETRIEVER, "tool": Kind.TOOL, "chain": Kind.CHAIN}


def read(span: TraceSpan) -> Step | None:
    attributes = span.attributes
    kind = label(attributes.get("langsmith.span.kind")).lower()
    if not kind:
        return None
    given, result = (
        attributes.get(name) or flat_messages(attributes, name)
        for name in ("gen_ai.prompt", "gen_ai.completion")
    )
    step = (
        step_from(_KINDS[kind], NAME, given, result) if kind in _KINDS else Step(Kind.CHAIN, NAME)
    )
    step.metadata = under(attributes, "langsmith.metadata.")
    step.model = model_of(attributes) or label(step.metadata.get("ls_model_name"))
    step.agent = agent_in(step.metadata)
    return step
