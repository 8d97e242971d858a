"""OpenTelemetry's own conventions for generative AI, with the text in spans or in events."""

from citations.traces.conventions.shapes import step_from
from citations.traces.messages import answer_in, messages_of
from citations.traces.spans import Json, Kind, Step, TraceSpan
from citations.traces.values import first, indexed, label, mapping, text

NAME = "OpenTelemetry GenAI"
_CALLS = ("chat", "text_completion", "generate_content", "completion")
_OTHERS = {  # By operation: the kind, and the attributes with its input and output.
    "retrieval": (Kind.RETRIEVER, "", "gen_ai.retrieval.documents"),
    "execute_tool": (Kind.TOOL, "", "gen_ai.tool.call.result"),
    "invoke_agent": (Kind.CHAIN, "gen_ai.input.messages", "gen_ai.output.messages"),
    "invoke_workflow": (Kind.CHAIN, "gen_ai.input.messages", "gen_ai.output.messages"),
}
_ROLES = {f"gen_ai.{role}.message": role for role in ("system", "user", "assistant", "tool")}
_CONTENT = ("gen_ai.input.messages", "gen_ai.output.messages", "gen_ai.prompt", "gen_ai.completion")


def read(span: TraceSpan) -> Step | None:
    attributes = span.attributes
    if is_call(attributes):
        step = call_of(attributes, NAME)
    elif other := _OTHERS.get(label(attributes.get("gen_ai.operation.name"))):
        step = step_from(other[0], NAME, attributes.get(other[1]), attributes.get(other[2]))
    else:
        return None
    step.agent = label(attributes.get("gen_ai.agent.name"))
    return step


def is_call(attributes: Json) -> bool:
    operation = first(attributes, "gen_ai.operation.name", "llm.request.type")
    return operation in _CALLS if operation else first(attributes, *_CONTENT) is not None


def call_of(attributes: Json, convention: str) -> Step:
    given = first(attributes, "gen_ai.input.messages", "gen_ai.prompt")
    result = first(attributes, "gen_ai.output.messages", "gen_ai.completion")
    step = step_from(
        Kind.CALL,
        convention,
        given or flat_messages(attributes, "gen_ai.prompt"),
        result or flat_messages(attributes, "gen_ai.completion"),
    )
    instructed = step_from(
        Kind.CALL, convention, attributes.get("gen_ai.system_instructions"), None
    )
    if system := "\n".join(message["content"] for message in instructed.prompt):
        if not any(message["content"] == system for message in step.prompt):
            step.prompt.insert(0, {"role": "system", "content": system})
        step.is_cut |= instructed.is_cut
    step.model = model_of(attributes)
    return step


def flat_messages(attributes: Json, prefix: str) -> list[Json]:
    """Read messages in the earlier form, with an attribute for each one's role and content."""
    role = "user" if prefix.endswith("prompt") else "assistant"
    return [
        {"role": item.get("role") or role, "content": text(item.get("content"))}
        for item in indexed(attributes, prefix)
    ]


def model_of(attributes: Json) -> str:
    return label(first(attributes, "gen_ai.response.model", "gen_ai.request.model"))


def read_event(event: TraceSpan) -> Step | None:
    attributes = event.attributes
    name = label(attributes.get("event.name")) or event.name
    body = mapping(first(attributes, "body", "gen_ai.event.content")) or attributes
    if role := _ROLES.get(name):
        return Step(Kind.MESSAGE, NAME, prompt=messages_of({**body, "role": role}))
    if name == "gen_ai.choice":
        is_first = body.get("index") in (None, 0, "0")
        return Step(Kind.MESSAGE, NAME, output=answer_in(body.get("message")) if is_first else "")
    if first(attributes, *_CONTENT) is not None:
        step = call_of(attributes, NAME)
        step.kind = Kind.MESSAGE
        return step
    return None
