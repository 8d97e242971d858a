"""The files that Langfuse, LangSmith and Phoenix export."""

import csv
import io
import json
import re

import pytest

from tests.making import lines
from tests.tracing import (
    QUESTION,
    SUMMER,
    WINTER,
    WRONG,
    OpenInference,
    answers_in,
    failures_of,
    prompt_with,
)

ID = "0af7651916cd43dd8448eb211c80319c"
MESSAGES = [{"role": role, "content": text} for role, text in prompt_with([SUMMER, WINTER])]
DOCUMENTS = [{"page_content": SUMMER}, {"page_content": WINTER}]
STEPS = [
    ("chain", {"question": QUESTION}, {"output": WRONG}),
    ("retriever", {"query": "ferry"}, {"documents": DOCUMENTS}),
    ("llm", {"messages": MESSAGES}, {"role": "assistant", "content": WRONG}),
]


def at(second):
    return f"2026-12-23T12:00:0{second}Z"


def langfuse():
    return [
        {"id": f"o{n}", "traceId": ID, "parentObservationId": "o0" if n else None}
        | {"type": kind.replace("llm", "generation").upper(), "startTime": at(n)}
        | {"input": given, "output": result}
        for n, (kind, given, result) in enumerate(STEPS)
    ]


def langsmith():
    uuid = f"{ID[:8]}-{ID[8:12]}-{ID[12:16]}-{ID[16:20]}-{ID[20:]}"
    return [
        {"id": f"r{n}", "trace_id": uuid, "parent_run_id": "r0" if n else None, "run_type": kind}
        | {"start_time": at(n), "inputs": given, "outputs": result, "session_id": "the project"}
        for n, (kind, given, result) in enumerate(STEPS)
    ]


def phoenix():
    spans = [
        OpenInference.root(QUESTION, WRONG),
        OpenInference.search([SUMMER, WINTER]),
        OpenInference.call(prompt_with([SUMMER, WINTER]), WRONG),
    ]
    return [
        {"name": "step", "context": {"trace_id": ID, "span_id": f"s{n}"}, "start_time": at(n)}
        | {"parent_id": "s0" if n else None, "attributes": attributes}
        for n, attributes in enumerate(spans)
    ]


def retitled(row):
    return {re.sub("(?=[A-Z])|_", " ", key).upper(): value for key, value in row.items()}


def as_csv(rows, separator):
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]), delimiter=separator)
    writer.writeheader()
    for row in rows:
        writer.writerow({k: json.dumps(v) if isinstance(v, dict) else v for k, v in row.items()})
    return text.getvalue().encode()


@pytest.mark.parametrize("rows", [langfuse, langsmith, phoenix])
@pytest.mark.parametrize(
    "saved",
    [
        list,
        lambda rows: lines(*reversed(rows)),
        lambda rows: {"data": rows, "meta": {"page": 1}},
        lambda rows: as_csv(rows, ","),
        lambda rows: as_csv(rows, ";"),
        lambda rows: as_csv([retitled(row) for row in rows], ","),
    ],
    ids=["array", "lines", "page", "csv", "semicolons", "retitled"],
)
def test_an_export_gives_the_answer_of_its_trace(rows, saved):
    [answer] = answers_in(saved(rows()))
    assert (answer.request_id, answer.question, answer.session_id) == (ID, QUESTION, "")
    assert [chunk.text for chunk in answer.chunks] == [SUMMER, WINTER]
    assert failures_of(answer) == ["number_mismatch"]


def test_langfuses_trace_in_another_file_adds_its_session():
    trace = {"id": ID, "timestamp": at(0), "name": "chat", "tags": [], "environment": "live"}
    [answer] = answers_in(langfuse(), [trace | {"sessionId": "s-4"}])
    assert (answer.session_id, answer.metadata["environment"]) == ("s-4", "live")


def test_runs_may_be_nested():
    root, *children = langsmith()
    assert answers_in([root | {"child_runs": children}]) == answers_in(langsmith())


def test_observations_may_be_inside_their_trace():
    trace = {"id": ID, "timestamp": at(0), "name": "chat", "tags": [], "htmlPath": "/traces/1"}
    [answer] = answers_in(trace | {"observations": langfuse()})
    assert failures_of(answer) == ["number_mismatch"]
