"""Each span becomes a step, by the reader of its convention. What plays no part is left out."""

import logging
import zlib
from collections.abc import Sequence

from citations.traces.conventions import genai, langfuse, langsmith, openinference, openllmetry
from citations.traces.spans import Json, Kind, Step, TraceSpan
from citations.traces.values import breaks_off, first, label, loaded, under

logger = logging.getLogger(__name__)

# GenAI comes last, because the others use its attributes too, with meanings of their own.
_READERS = (openinference.read, langsmith.read, langfuse.read, openllmetry.read, genai.read)
_LABELS = {
    "session_id": ("session.id", "gen_ai.conversation.id", "langfuse.session.id"),
    "user_id": ("user.id", "enduser.id", "langfuse.user.id"),
    "environment": ("deployment.environment.name", "deployment.environment"),
}
_OF_THE_LIBRARY = (
    "ls_",
    "lc_",
    "langgraph_",
    "langsmith_",
    "langchain_",
    "checkpoint_",
    "_",
    "is_langchain_root",
    "tags",
    "revision_id",
    "scope",
    "resourceattributes",
)
_SHORTEST_LIMIT = 32
_LONGEST_METADATA = 2_000


def steps_of(spans: Sequence[TraceSpan]) -> tuple[list[Step], int]:
    """Return the steps of one batch, and the number of spans that could not be read."""
    steps, unreadable = [], 0
    for order, span in enumerate(spans):
        try:
            if step := _step(span):
                step.order = order if span.is_event else 0
                steps.append(step)
        except Exception as error:  # Attributes can hold anything, and must cost no other span.
            logger.warning("A span could not be read (%s)", type(error).__name__)
            unreadable += 1
    within = {(it.trace_id, it.span_id) for it in steps if it.kind == Kind.CHAIN}
    for step in steps:
        if step.kind == Kind.CHAIN and (step.trace_id, step.parent_id) in within:
            step.question = step.output = ""  # Only the outermost chain meets the user.
    return steps, unreadable


def _step(span: TraceSpan) -> Step | None:
    attributes = span.attributes
    if span.is_event:
        step = genai.read_event(span)
    else:
        step = next(filter(None, (read(span) for read in _READERS)), None)
    if not step and (span.is_event or not _is_worth_keeping(span)):
        return None
    step = step or Step(Kind.OTHER)
    step.trace_id, step.span_id, step.parent_id = span.trace_id, span.span_id, span.parent_id
    step.start, step.end = span.start, span.end
    step.is_root |= span.is_root
    step.is_cut |= span.lost_attributes
    step.service = label(span.resource.get("service.name"))
    step.fields = _own_fields(span)
    step.metadata = _metadata(step.metadata, span)
    if step.kind != Kind.OTHER:
        _note_longest(step, attributes)
    return step


def _is_worth_keeping(span: TraceSpan) -> bool:
    is_query = any(key.startswith("db.") for key in span.attributes)
    has_labels = not span.attributes.keys().isdisjoint(
        (*_LABELS["session_id"], *_LABELS["user_id"])
    )
    return (
        span.is_root
        or bool(under(span.attributes, "reviewqueue."))
        or (has_labels and not is_query)
    )


def _own_fields(span: TraceSpan) -> Json:
    version = label(span.resource.get("service.version"))
    fields = {"service.version": version} if version else {}
    return fields | under(span.resource, "reviewqueue.") | under(span.attributes, "reviewqueue.")


def _metadata(given: Json, span: TraceSpan) -> Json:
    """Return the app's own labels, without those that a library adds to every span."""
    kept = {}
    for key, value in given.items():
        is_small = value is not None and len(str(value)) <= _LONGEST_METADATA
        if is_small and not str(key).lower().startswith(_OF_THE_LIBRARY):
            kept[str(key)] = loaded(value)
    if thread := label(first(kept, "thread_id", "conversation_id")):
        kept.setdefault("session_id", thread)
    for name, keys in _LABELS.items():
        if value := label(first(span.attributes, *keys) or first(span.resource, *keys)):
            kept[name] = value
    return kept


def _note_longest(step: Step, attributes: Json) -> None:
    texts = [value for value in attributes.values() if isinstance(value, str)]
    longest = max(map(len, texts), default=0)
    if longest < _SHORTEST_LIMIT:
        return
    step.longest = longest
    for value in {text for text in texts if len(text) == longest}:
        if breaks_off(value):
            step.longest_breaks_off = True
        elif not value.startswith(("{", "[")):
            step.longest_hashes.append(zlib.crc32(value.encode("utf-8", "replace")))
    step.longest_hashes.sort()
