"""Which model call is the answer, and which evidence is its own."""

import json

import pytest

from tests.tracing import (
    CONVENTIONS,
    FARES,
    QUESTION,
    SOUND,
    SUMMER,
    WINTER,
    WRONG,
    GenAI,
    OpenInference,
    Trace,
    answers_in,
    failures_of,
    prompt_with,
    rag,
)

each_convention = pytest.mark.parametrize("convention", CONVENTIONS)


@each_convention
@pytest.mark.parametrize(
    "verdict",
    [
        "yes",
        '{"grounded": true}',
        "Score: 4. The claim in [1] differs.",
        "Die Antwort ist höflich.",
    ],
)
def test_neither_a_rewrite_nor_a_grader_is_the_answer(convention, verdict):
    trace = Trace(convention.root(QUESTION, WRONG))
    rewrite = [("system", "Write a search query."), ("user", QUESTION)]
    trace.add(convention.call(rewrite, "ferry timetable summer winter departures"))
    trace.add(convention.search([SUMMER, WINTER]))
    trace.add(convention.call(prompt_with([SUMMER, WINTER]), WRONG))
    trace.add(convention.call(prompt_with([SUMMER, WINTER], f"Grade this: {WRONG}"), verdict))
    [answer] = answers_in(trace.request())
    assert (answer.question, answer.text) == (QUESTION, WRONG)


@each_convention
def test_of_two_tries_the_one_that_reached_the_user_counts(convention):
    trace = rag(SOUND, convention)
    final = trace.spans.pop()["attributes"]
    trace.add(convention.call(prompt_with([SUMMER, WINTER]), WRONG))
    trace.add(final)
    assert [answer.text for answer in answers_in(trace.request())] == [SOUND]


@each_convention
def test_an_answer_with_no_marker_is_still_the_answer(convention):
    reply = "The ferry leaves the north pier every 40 minutes."
    assert [answer.text for answer in answers_in(rag(reply, convention).request())] == [reply]


@each_convention
def test_earlier_turns_stay_in_the_prompt_and_the_last_is_the_question(convention):
    system, asked = prompt_with([SUMMER])
    turns = [system, ("user", "Is there a bridge?"), ("assistant", "No, only a ferry."), asked]
    trace = Trace(convention.root(QUESTION, SOUND))
    trace.add(convention.search([SUMMER]))
    trace.add(convention.call(turns, SOUND))
    [answer] = answers_in(trace.request())
    assert answer.question == QUESTION
    assert [it["content"] for it in json.loads(answer.prompt.as_sent)] == [it for _, it in turns]


def test_each_agent_that_cites_its_own_evidence_gives_an_answer():
    final = "A return ticket costs 12 euros [1]."
    trace, calls = Trace(OpenInference.root(QUESTION, final)), []
    for name, document, reply in (("times", SUMMER, WRONG), ("fares", FARES, final)):
        agent = trace.add({"openinference.span.kind": "AGENT"}, name=name)
        trace.add(OpenInference.search([document]), agent)
        calls.append(trace.add(OpenInference.call(prompt_with([document]), reply), agent))
    answers = answers_in(trace.request())
    assert [(it.request_id, it.producing_agent, failures_of(it)) for it in answers] == [
        (f"{trace.id}-{calls[0]['spanId']}", "times", ["number_mismatch"]),
        (trace.id, "fares", []),
    ]
    assert [[chunk.text for chunk in it.chunks] for it in answers] == [[SUMMER], [FARES]]


def test_a_reranker_has_the_last_word():
    trace = Trace(OpenInference.root(QUESTION, SOUND))
    trace.add(OpenInference.search([FARES, WINTER, SUMMER]))
    trace.add(OpenInference.search([SUMMER, WINTER], "RERANKER", "reranker.output_documents"))
    trace.add(OpenInference.call(prompt_with([SUMMER, WINTER]), SOUND))
    [answer] = answers_in(trace.request())
    assert ([chunk.text for chunk in answer.chunks], failures_of(answer)) == ([SUMMER, WINTER], [])


def test_documents_that_the_framework_cut_again_are_counted_as_the_prompt_has_them():
    example = "Source 1:\nThe sky is red at dusk.\nSource 2:\nRain is wet.\nNow it is your turn.\n"
    sources = "".join(f"Source {n}:\n{it}\n\n" for n, it in enumerate((WINTER, SUMMER, FARES), 1))
    reply = "The summer ferry leaves every 40 minutes [2]."
    trace = Trace(OpenInference.root(QUESTION, reply))
    trace.add(OpenInference.search([f"{WINTER} {SUMMER}", FARES]))
    trace.add(OpenInference.call([("user", f"{example}{sources}Query: {QUESTION}")], reply))
    [answer] = answers_in(trace.request())
    assert [chunk.text for chunk in answer.chunks] == [WINTER, SUMMER, FARES]
    assert failures_of(answer) == []


QUOTED = 'The "Möwe" leaves the north pier\nevery 40 minutes.'


@pytest.mark.parametrize(
    "result",
    [
        json.dumps([{"id": "t-4", "text": QUOTED}]),
        json.dumps({"hits": {"results": [{"doc_id": "t-4", "snippet": QUOTED, "score": 0.5}]}}),
        repr([{"id": "t-4", "content": QUOTED}]),
        f"[t-4] {QUOTED}",
    ],
)
def test_a_tools_result_is_the_evidence_in_any_shape(result):
    attributes = GenAI.call([("user", QUESTION)], "It leaves every 25 minutes [t-4].")
    part = {"type": "tool_call_response", "response": result}
    attributes["gen_ai.input.messages"].append({"role": "tool", "parts": [part]})
    trace = Trace()
    trace.add(attributes)
    [answer] = answers_in(trace.request())
    assert [chunk.text for chunk in answer.chunks] == [QUOTED]
    assert failures_of(answer) == ["number_mismatch"]


def test_where_only_the_client_is_traced_the_prompt_is_the_evidence():
    trace = Trace()
    trace.add(GenAI.call(prompt_with([SUMMER, WINTER]), f"{WRONG} Dogs need a muzzle [7]."))
    assert failures_of(*answers_in(trace.request())) == ["number_mismatch", "provenance_failed"]


def test_a_call_that_two_instrumentations_traced_counts_once():
    trace = rag()
    outer = trace.spans[-1]
    trace.add(GenAI.call(prompt_with([SUMMER, WINTER]), WRONG), outer)
    outer["endTimeUnixNano"] += 10**9
    assert len(answers_in(trace.request())) == 1


def test_langchains_agent_is_named_and_its_tool_message_is_no_document():
    result = f"[1] {SUMMER}\n[2] {WINTER}"
    message = {"type": "tool", "id": "run-1", "content": result}
    labels = {"metadata": {"lc_agent_name": "front-desk", "langgraph_node": "model"}}
    trace = Trace()
    trace.add({"openinference.span.kind": "TOOL", "output.value": message})
    trace.add(OpenInference.call([("user", QUESTION), ("tool", result)], SOUND) | labels)
    [answer] = answers_in(trace.request())
    assert answer.producing_agent == "front-desk"
    assert [(it.chunk_id, it.text) for it in answer.chunks] == [("", SUMMER), ("", WINTER)]
