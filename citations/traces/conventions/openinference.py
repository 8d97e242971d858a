"""OpenInference, as Phoenix's instrumentations of LangChain, LlamaIndex and Haystack write it."""

from citations.traces.conventions.shapes import agent_in, step_from
from citations.traces.documents import chunk_of
from citations.traces.messages import plain_answer
from citations.traces.spans import Json, Kind, Step, TraceSpan
from citations.traces.values import first, indexed, label, mapping, text, under

NAME = "OpenInference"
_DOCUMENTS = {"RETRIEVER": "retrieval.documents", "RERANKER": "reranker.output_documents"}


def read(span: TraceSpan) -> Step | None:
    attributes = span.attributes
    kind = label(attributes.get("openinference.span.kind")).upper()
    given, result = attributes.get("input.value"), attributes.get("output.value")
    if kind in ("", "EMBEDDING", "UNKNOWN"):
        return None
    if kind == "LLM":
        step = _call(attributes)
    elif kind in _DOCUMENTS:
        step = Step(Kind(kind.lower()), NAME)
        step.documents = [_chunk(item) for item in indexed(attributes, _DOCUMENTS[kind])]
    elif kind == "TOOL":
        step = step_from(Kind.TOOL, NAME, given, result)
    elif kind in ("CHAIN", "AGENT"):
        step = step_from(Kind.CHAIN, NAME, given, result)
    else:
        step = Step(Kind.CHAIN, NAME)
    step.metadata = mapping(attributes.get("metadata"))
    named = first(attributes, "agent.name", "graph.node.id") or agent_in(step.metadata)
    step.agent = label(named) or (span.name if kind == "AGENT" else "")
    return step


def _call(attributes: Json) -> Step:
    prompt = [_message(item) for item in indexed(attributes, "llm.input_messages")]
    replies = [_message(item)["content"] for item in indexed(attributes, "llm.output_messages")]
    step = Step(Kind.CALL, NAME, model=label(attributes.get("llm.model_name")))
    if prompts := _completion_prompts(attributes):
        prompt = prompt or [{"role": "user", "content": prompts[0]}]
        replies += [text(it.get("completion.text")) for it in indexed(attributes, "llm.choices")]
    is_by_hand = not prompt and not replies and "llm.prompt_template.template" not in attributes
    if is_by_hand or (prompt and not replies):
        loose = step_from(
            Kind.CALL, NAME, attributes.get("input.value"), attributes.get("output.value")
        )
        prompt, replies, step.is_cut = prompt or loose.prompt, [loose.output], loose.is_cut
    step.prompt = [it for it in prompt if it["content"] or "tool_calls" in it]
    step.output = plain_answer(next(filter(None, replies), ""))
    return step


def _completion_prompts(attributes: Json) -> list[str]:
    listed = attributes.get("llm.prompts")
    if isinstance(listed, list):
        return list(map(text, listed))
    return [text(item.get("prompt.text")) for item in indexed(attributes, "llm.prompts")]


def _message(item: Json) -> Json:
    parts = (
        it
        for it in indexed(item, "message.contents")
        if it.get("message_content.type") != "reasoning"
    )
    texts = [item.get("message.content"), *(it.get("message_content.text") for it in parts)]
    message: Json = {
        "role": label(item.get("message.role")) or "user",
        "content": "\n".join(dict.fromkeys(filter(None, map(text, texts)))),
    }
    if "message.tool_call_id" in item:
        message["role"] = "tool"
    if calls := indexed(item, "message.tool_calls"):
        message["tool_calls"] = [under(call, "tool_call.function.") for call in calls]
    return message


def _chunk(item: Json) -> Json:
    own = under(item, "document.")
    return chunk_of(own.get("content"), mapping(own.get("metadata")) | own)
