"""A small app that knows nothing of reviewqueue. It prints the id of its one trace."""

import json

from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor

PASSAGE = "The museum is closed on Mondays."


def messages(role, text):
    return json.dumps([{"role": role, "parts": [{"type": "text", "content": text}]}])


def main():
    provider = TracerProvider()
    provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter()))
    tracer = provider.get_tracer("museum")
    with tracer.start_as_current_span("POST /ask") as request:
        with tracer.start_as_current_span("retrieval") as search:
            search.set_attribute("gen_ai.operation.name", "retrieval")
            search.set_attribute("gen_ai.retrieval.documents", json.dumps([{"content": PASSAGE}]))
        provider.force_flush()
        with tracer.start_as_current_span("chat") as call:
            call.set_attribute("gen_ai.operation.name", "chat")
            call.set_attribute("gen_ai.input.messages", messages("user", f"[1] {PASSAGE}\nWhen?"))
            call.set_attribute("gen_ai.output.messages", messages("assistant", "It is free [4]."))
    provider.shutdown()
    print(f"{request.get_span_context().trace_id:032x}")


if __name__ == "__main__":
    main()
