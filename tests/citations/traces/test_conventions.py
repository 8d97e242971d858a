import gzip
import itertools
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from citations.formats import Limits, Refusal
from tests.tracing import (
    CONVENTIONS,
    INVENTED,
    QUESTION,
    SOUND,
    SUMMER,
    WINTER,
    WRONG,
    GenAI,
    Trace,
    answers_in,
    as_protobuf,
    failures_of,
    pairs,
    prompt_with,
    rag,
    read_files,
    together,
)

each_convention = pytest.mark.parametrize("convention", CONVENTIONS)


@each_convention
@pytest.mark.parametrize(
    ("reply", "failures"),
    [(SOUND, []), (WRONG, ["number_mismatch"]), (INVENTED, ["fabricated_source"])],
)
def test_a_trace_gives_its_answer_and_only_its_faults(convention, reply, failures):
    labels = {"session.id": "s-1", "user.id": "u-1"}
    trace = rag(reply, convention, root=labels, **{"service.version": "2.4"})
    [answer] = answers_in(trace.request())
    assert (answer.request_id, answer.question, answer.text) == (trace.id, QUESTION, reply)
    assert (answer.surface, answer.model, answer.assembly_version) == ("harbour", "small", "2.4")
    assert (answer.session_id, answer.user_id) == ("s-1", "u-1")
    assert answer.created_at.isoformat().startswith("2026-12-23T12:")
    assert [chunk.text for chunk in answer.chunks] == [SUMMER, WINTER]
    assert failures_of(answer) == failures


@each_convention
def test_neither_order_nor_repeats_nor_the_encoding_change_it(convention):
    trace = rag(WRONG, convention)
    expected = answers_in(trace.request())
    for order in itertools.permutations(trace.spans):
        files = [trace.request([span]) for span in (*order, order[0])]
        assert answers_in(*files) == expected
    binary = as_protobuf(trace.request())
    assert answers_in(binary) == answers_in(gzip.compress(binary)) == expected


@each_convention
def test_a_document_that_never_reached_the_prompt_fails_provenance(convention):
    reply = "It crosses twice a day in winter [2]."
    trace = Trace(convention.root(QUESTION, reply))
    trace.add(convention.search([SUMMER, WINTER]))
    trace.add(convention.call(prompt_with([SUMMER]), reply))
    assert failures_of(*answers_in(trace.request())) == ["not_in_prompt"]


@each_convention
@pytest.mark.parametrize("limit", [64, 100, 128, 200, 256, 300])
def test_a_log_that_was_cut_is_never_a_failure(convention, limit):
    documents = [f"{WINTER} " * 6, f"{'The pier has a shelter and a kiosk. ' * 9}{SUMMER}"]
    reply = "The summer ferry leaves every 40 minutes [2]."
    found, unanswered = read_files(rag(reply, convention, documents).request(limit=limit))
    assert [cause for cause, _ in unanswered] == ["cut"] * (not found)
    for read in found:
        assert read.answer.prompt.truncated
        assert failures_of(read.answer) == []


def test_a_retriever_that_lost_documents_makes_no_source_look_invented():
    convention, reply = CONVENTIONS[0], "It crosses twice a day in winter [2]."
    trace = Trace(convention.root(QUESTION, reply))
    trace.add(convention.search([SUMMER]), droppedAttributesCount=3)
    trace.add(convention.call(prompt_with([SUMMER, WINTER]), reply))
    assert failures_of(*answers_in(trace.request())) == []


def test_messages_that_came_as_logs_join_their_span():
    trace = Trace()
    call = trace.add({"gen_ai.operation.name": "chat"})
    result = json.dumps([{"id": "1", "text": SUMMER}])
    bodies = {
        "gen_ai.user.message": {"content": QUESTION},
        "gen_ai.tool.message": {"content": result},
        "gen_ai.choice": {"index": 0, "message": {"role": "assistant", "content": WRONG}},
    }
    ids = {"traceId": trace.id, "spanId": call["spanId"], "timeUnixNano": call["endTimeUnixNano"]}
    records = [
        ids | {"eventName": name, "body": pairs({"": body})[0]["value"]}
        for name, body in bodies.items()
    ]
    logs = {"resourceLogs": [{"scopeLogs": [{"logRecords": records}]}]}
    [answer] = answers_in(logs, trace.request(), logs)
    assert (answer.question, failures_of(answer)) == (QUESTION, ["number_mismatch"])


@pytest.mark.parametrize(
    ("attributes", "cause", "advice"),
    [
        ({"db.system": "postgresql"}, "no_call", "instrument"),
        ({"gen_ai.operation.name": "chat"}, "no_content", "CAPTURE_MESSAGE_CONTENT"),
        ({"openinference.span.kind": "LLM", "input.value": "__REDACTED__"}, "no_content", "HIDE"),
        (
            GenAI.call([("user", "Hello")], "Hello! How can I help today?"),
            "no_evidence",
            "retriever",
        ),
    ],
)
def test_a_trace_with_no_answer_is_counted_with_its_cause(attributes, cause, advice):
    trace = Trace()
    trace.add(attributes)
    found, unanswered = read_files(trace.request())
    [((given_cause, detail), count)] = unanswered.items()
    assert (found, given_cause, count) == ([], cause, 1)
    assert advice in detail


def test_the_apps_own_attributes_set_any_field():
    own = {"surface": "kiosk", "request_id": "r-9", "chunking_strategy": "pages", "metadata.a": "b"}
    [answer] = answers_in(rag(root={f"reviewqueue.{k}": v for k, v in own.items()}).request())
    assert (answer.surface, answer.request_id) == ("kiosk", "r-9")
    assert (answer.chunking_strategy, answer.metadata["a"]) == ("pages", "b")


def test_a_trace_past_the_limit_is_refused_and_the_next_is_read():
    large, small = rag(), rag()
    large.add(GenAI.search([WINTER]))
    found, _ = read_files(together(large, small), limits=Limits(trace_spans=3))
    assert isinstance(found[0], Refusal)
    assert "limit of 3 spans" in found[0].message
    assert found[1].answer.request_id == small.id


_KEYS = ("role", "content", "parts", "type", "text", "documents", "kwargs", "messages", "lc", "id")
_ANY_JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(_KEYS), inner),
    max_leaves=6,
)


@each_convention
@settings(max_examples=40)
@given(data=st.data())
def test_an_odd_value_costs_no_other_trace(convention, data):
    odd, sound = rag(convention=convention), rag()
    attributes = data.draw(st.sampled_from(odd.spans[1:]))["attributes"]
    attributes[data.draw(st.sampled_from(sorted(attributes)))] = data.draw(_ANY_JSON)
    found, _ = read_files(together(odd, sound))
    assert found[-1].answer.request_id == sound.id
    assert not [it for it in found if isinstance(it, Refusal) and "Please report" in it.message]
