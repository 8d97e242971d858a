"""OpenLLMetry, whose model calls follow GenAI, and whose other spans have an entity."""

from citations.traces.conventions import genai
from citations.traces.conventions.shapes import agent_in, chain_or_tool, step_from
from citations.traces.spans import Kind, Step, TraceSpan
from citations.traces.values import label, under

NAME = "OpenLLMetry"


def read(span: TraceSpan) -> Step | None:
    attributes = span.attributes
    if not (own := under(attributes, "traceloop.")):
        return None
    kind, given, result = own.get("span.kind"), own.get("entity.input"), own.get("entity.output")
    if genai.is_call(attributes):
        step = genai.call_of(attributes, NAME)
    elif attributes.get("gen_ai.operation.name") == "vector_db_retrieve":
        step = step_from(Kind.RETRIEVER, NAME, given, result)
    elif kind == "tool":
        step = step_from(Kind.TOOL, NAME, given, result)
    elif kind:
        step = chain_or_tool(NAME, given, result)
    else:
        return None
    step.metadata = under(own, "association.properties.")
    # It also gives every workflow a `gen_ai.agent.name`, which is only the name of a class.
    named = own.get("entity.name") if kind == "agent" else agent_in(step.metadata)
    step.agent = label(named or (kind != "workflow" and attributes.get("gen_ai.agent.name")) or "")
    return step
