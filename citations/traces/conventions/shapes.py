"""What the conventions share: a span has an input and an output, whose kind says what they are."""

from typing import Any

from citations.traces.documents import documents_in
from citations.traces.messages import answer_in, messages_of
from citations.traces.questions import question_in
from citations.traces.spans import Json, Kind, Step
from citations.traces.values import breaks_off, first, label, loaded, strings

_LONGEST_OUTPUT = 100_000  # Of a chain. It only shows which call's text reached the user.


def step_from(kind: Kind, convention: str, given: Any, result: Any) -> Step:
    step = Step(kind, convention)
    if kind == Kind.CALL:
        step.prompt, step.output = messages_of(given), answer_in(result)
        step.is_cut = breaks_off(given) or breaks_off(result)
    elif kind == Kind.CHAIN:
        step.question = question_in(given)
        step.output = "\n".join(strings(loaded(result)))[:_LONGEST_OUTPUT]
    else:
        step.documents = documents_in(result, of_a_retriever=kind != Kind.TOOL)
        step.is_cut = kind != Kind.TOOL and breaks_off(result)
    return step


def chain_or_tool(convention: str, given: Any, result: Any) -> Step:
    """Read a traced function of the app's own, which may well be its search."""
    is_a_list = isinstance(loaded(result), list)
    tool = step_from(Kind.TOOL, convention, given, result) if is_a_list else None
    return tool if tool and tool.documents else step_from(Kind.CHAIN, convention, given, result)


def agent_in(metadata: Json) -> str:
    """Return the name of LangChain's agent, or else of the node of a LangGraph."""
    return label(loaded(first(metadata, "lc_agent_name", "langgraph_node")))
