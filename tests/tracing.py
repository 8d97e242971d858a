"""Invented traces, with the attributes that each convention gives its spans."""

import io
import itertools
import json

from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from citations import gates
from citations.formats import Limits, Options, Traces, read_records, read_traces

QUESTION = "When does the ferry run?"
SUMMER = "In summer the ferry leaves the north pier every 40 minutes."
WINTER = "In winter it crosses twice a day, if the wind allows."
FARES = "A return ticket costs 12 euros, and bicycles travel free."
SOUND = "The summer ferry leaves every 40 minutes [1]."
WRONG = "The summer ferry leaves every 25 minutes [1]."
INVENTED = "Dogs must wear a muzzle on deck [7]."
PROTOBUF = "application/x-protobuf"

_numbers = itertools.count(1)
_NOON = 1_798_027_200 * 10**9  # On 23 December 2026.


def prompt_with(documents, question=QUESTION):
    sources = "\n".join(f"[{n}] {text}" for n, text in enumerate(documents, 1))
    return [("system", f"Answer from these.\n{sources}"), ("user", question)]


def _chat(messages):
    return [{"role": role, "content": text} for role, text in messages]


def _parts(messages):
    return [{"role": role, "parts": [{"type": "text", "content": it}]} for role, it in messages]


def _pages(documents):
    return [{"page_content": text, "metadata": {"source": "ferry.md"}} for text in documents]


class OpenInference:
    @staticmethod
    def root(question, reply):
        kind = {"openinference.span.kind": "CHAIN"}
        return kind | {"input.value": question, "output.value": reply}

    @staticmethod
    def search(documents, kind="RETRIEVER", key="retrieval.documents"):
        found = {f"{key}.{n}.document.content": text for n, text in enumerate(documents)}
        return {"openinference.span.kind": kind} | found

    @staticmethod
    def call(messages, reply):
        attributes = {"openinference.span.kind": "LLM", "llm.model_name": "small"}
        for side, turns in (("input", messages), ("output", [("assistant", reply)])):
            for n, (role, text) in enumerate(turns):
                attributes[f"llm.{side}_messages.{n}.message.role"] = role
                attributes[f"llm.{side}_messages.{n}.message.content"] = text
        return attributes


class GenAI:
    @staticmethod
    def root(question, reply):
        return {}

    @staticmethod
    def search(documents):
        found = [{"content": text} for text in documents]
        return {"gen_ai.operation.name": "retrieval", "gen_ai.retrieval.documents": found}

    @staticmethod
    def call(messages, reply):
        return {
            "gen_ai.operation.name": "chat",
            "gen_ai.response.model": "small",
            "gen_ai.input.messages": _parts(messages),
            "gen_ai.output.messages": _parts([("assistant", reply)]),
        }


class OpenLLMetry:
    @staticmethod
    def root(question, reply):
        return {
            "traceloop.span.kind": "workflow",
            "traceloop.entity.input": {"inputs": {"question": question}},
            "traceloop.entity.output": {"outputs": reply},
        }

    @staticmethod
    def search(documents):
        return {
            "gen_ai.operation.name": "vector_db_retrieve",
            "traceloop.entity.output": {"documents": _pages(documents)},
        }

    @staticmethod
    def call(messages, reply):
        system = [{"type": "text", "content": it} for role, it in messages if role == "system"]
        return GenAI.call([it for it in messages if it[0] != "system"], reply) | {
            "traceloop.workflow.name": "answer",
            "gen_ai.system_instructions": system,
        }


class Langfuse:
    @staticmethod
    def _observation(kind, given, result):
        own = {"type": kind, "input": given, "output": result, "model.name": "small"}
        return {f"langfuse.observation.{key}": value for key, value in own.items()}

    @classmethod
    def root(cls, question, reply):
        return cls._observation("span", {"args": [question], "kwargs": {}}, reply)

    @classmethod
    def search(cls, documents):
        return cls._observation("retriever", "ferry", _pages(documents))

    @classmethod
    def call(cls, messages, reply):
        return cls._observation("generation", _chat(messages), _chat([("assistant", reply)])[0])


class LangSmith:
    @staticmethod
    def _run(kind, given, result):
        return {
            "langsmith.span.kind": kind,
            "gen_ai.operation.name": "chat",
            "gen_ai.request.model": "small",
            "gen_ai.prompt": given,
            "gen_ai.completion": result,
        }

    @classmethod
    def root(cls, question, reply):
        return cls._run("chain", {"question": question}, {"output": reply})

    @classmethod
    def search(cls, documents):
        return cls._run("retriever", {"query": "ferry"}, {"documents": _pages(documents)})

    @classmethod
    def call(cls, messages, reply):
        turns = [{"lc": 1, "kwargs": {"type": role, "content": it}} for role, it in messages]
        return cls._run("llm", {"messages": [turns]}, {"generations": [[{"text": reply}]]})


CONVENTIONS = (OpenInference, GenAI, OpenLLMetry, Langfuse, LangSmith)


class Trace:
    """Each span that is added starts after the one before, inside the root."""

    def __init__(self, root=None, service="harbour", **resource):
        self.id = f"abcdef{next(_numbers):026x}"
        self.resource = {"service.name": service, **resource}
        self.spans = []
        self.root = self.add(root or {}, parent={"spanId": ""})
        self.root["endTimeUnixNano"] += 10**12

    def add(self, attributes, parent=None, name="step", **more):
        start = _NOON + next(_numbers) * 10**6
        span = {
            "traceId": self.id,
            "spanId": f"{next(_numbers):016x}",
            "parentSpanId": (parent or self.root)["spanId"],
            "name": name,
            "startTimeUnixNano": start,
            "endTimeUnixNano": start + 10**5,
            "attributes": attributes,
            **more,
        }
        self.spans.append(span)
        return span

    def request(self, spans=None, limit=None):
        """As OTLP's JSON. `limit` cuts every text, as an SDK does."""
        chosen = self.spans if spans is None else spans
        listed = [it | {"attributes": pairs(it["attributes"], limit)} for it in chosen]
        resource = {"attributes": pairs(self.resource)}
        return {"resourceSpans": [{"resource": resource, "scopeSpans": [{"spans": listed}]}]}


def rag(reply=WRONG, convention=OpenInference, documents=(SUMMER, WINTER), root=(), **resource):
    trace = Trace(convention.root(QUESTION, reply) | dict(root), **resource)
    trace.add(convention.search(documents))
    trace.add(convention.call(prompt_with(documents), reply))
    return trace


def pairs(attributes, limit=None):
    def value(given):
        text = given if isinstance(given, str) else json.dumps(given)
        return {"stringValue": text[:limit]}

    return [{"key": key, "value": value(given)} for key, given in attributes.items()]


def together(*traces):
    return {"resourceSpans": [it for one in traces for it in one.request()["resourceSpans"]]}


def as_protobuf(request):
    whole = ExportTraceServiceRequest()
    for group in request["resourceSpans"]:
        ours = whole.resource_spans.add()
        _fill(ours.resource, group["resource"])
        spans = ours.scope_spans.add().spans
        for given in group["scopeSpans"][0]["spans"]:
            span = spans.add(
                trace_id=bytes.fromhex(given["traceId"]),
                span_id=bytes.fromhex(given["spanId"]),
                parent_span_id=bytes.fromhex(given["parentSpanId"]),
                start_time_unix_nano=given["startTimeUnixNano"],
                end_time_unix_nano=given["endTimeUnixNano"],
            )
            _fill(span, given)
    return whole.SerializeToString()


def _fill(message, given):
    for pair in given["attributes"]:
        message.attributes.add(key=pair["key"]).value.string_value = pair["value"]["stringValue"]


def read_files(*files, limits=None):
    """Each is bytes, or a value for JSON. Returns what was read, and the traces with no answer."""
    options = Options(limits=limits or Limits())
    held, found = Traces(options.limits), []
    for file in files:
        data = file if isinstance(file, bytes) else json.dumps(file).encode()
        found += read_records(io.BytesIO(data), "", options, held)
    return [*found, *read_traces(held, options)], held.unanswered


def answers_in(*files):
    found, unanswered = read_files(*files)
    assert not unanswered, unanswered
    return [read.answer for read in found]


def failures_of(answer):
    rows = gates.result_rows(answer, gates.check_answer(answer))
    return [row["reason"] for row in rows if row["reason"]]
