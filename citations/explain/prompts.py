"""A citation against its prompt: the span, or what is left of its chunk."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from citations.normalise import Mapped
from citations.provenance import ProvenanceGate
from citations.provenance.alignment import align
from citations.provenance.context import Context
from citations.provenance.quotes import Quote
from citations.provenance.sighting import Sighting
from citations.records import Answer, Citation, Span


class Found(StrEnum):
    """What `PromptView.marks` point at."""

    SPAN = "span"  # The cited span, in its chunk's place.
    PART = "part"  # What survives of the chunk.
    LABEL = "label"  # The chunk's label, with none of its text.
    ELSEWHERE = "elsewhere"  # The quote, but not in the cited chunk's place.
    NOTHING = "nothing"


class Mark(NamedTuple):
    message_index: int  # In `Prompt.messages`.
    span: Span  # In that message's text.


@dataclass(frozen=True, slots=True)
class PromptView:
    context: tuple[Mark, ...]
    found: Found
    marks: tuple[Mark, ...] = ()
    cuts: tuple[Mark, ...] = ()  # Empty spans, where text of the chunk is missing.
    label: Mark | None = None


def locate_in_prompt(answer: Answer, citation: Citation) -> PromptView | None:
    """Return what the prompt viewer shows for one citation; None if no prompt was logged."""
    if answer.prompt is None:
        return None
    gate = ProvenanceGate(answer)
    context = gate.context
    quote = Quote(citation.quote) if citation.quote else None
    locate = _locate_chunk if answer.chunks else _locate_unlisted
    found, spans, cuts, label = locate(gate, citation, quote)
    marks = [_mark(context, *span) for span in spans]
    if found is Found.NOTHING and quote and (marks := _anywhere(quote, context)):
        found = Found.ELSEWHERE
    return PromptView(
        tuple(_context_marks(context)),
        found,
        tuple(marks),
        tuple(cuts),
        _mark(context, *label) if label else None,
    )


_Located = tuple[Found, list[Span], list[Mark], Span | None]


def _locate_chunk(gate: ProvenanceGate, citation: Citation, quote: Quote | None) -> _Located:
    index, in_chunk = gate.resolve(citation, quote)
    text = "" if index is None else gate.retrieved.text(index)
    if index is None or not text:
        return Found.NOTHING, [], [], None
    if quote and not in_chunk and (gate.context.outside(quote) or _is_held(gate, quote)):
        return Found.NOTHING, [], [], None
    sighting = gate.lookout.sight(index, quote if in_chunk else None, in_chunk)
    cuts = _cuts(sighting, len(text), gate)
    if quote and in_chunk and sighting.span_runs:
        return Found.SPAN, _quoted(quote, sighting, gate.context), cuts, sighting.label
    if sighting.runs:
        found = Found.SPAN if sighting.is_whole and not quote else Found.PART
        return found, sorted(Span(run.at, run.until) for run in sighting.runs), cuts, sighting.label
    if sighting.label:
        return Found.LABEL, [sighting.label], [], sighting.label
    return Found.NOTHING, [], [], None


def _is_held(gate: ProvenanceGate, quote: Quote) -> bool:
    """Say whether another chunk holds the quote, and the prompt shows it."""
    return gate.retrieved.holding(quote) is not None and bool(quote.find(gate.context.hyphenated))


def _locate_unlisted(gate: ProvenanceGate, citation: Citation, quote: Quote | None) -> _Located:
    labels = gate.unlisted.labels(citation.chunk_id)
    if not labels:
        return Found.NOTHING, [], [], None
    label = Span(labels[0].start, labels[0].end)
    if quote and (spans := gate.unlisted.find(quote, labels)[0]):
        return Found.SPAN, spans, [], label
    return Found.LABEL, [label], [], label


def _quoted(quote: Quote, sighting: Sighting, context: Context) -> list[Span]:
    """Locate the quote within the runs that hold it, or failing that return the runs themselves."""
    runs = sorted({Span(run.at, run.until) for run in sighting.span_runs})
    low, high = runs[0].start, runs[-1].end
    if spans := quote.find(context.hyphenated[low:high]):
        return [Span(low + start, low + end) for start, end in spans]
    # Line prefixes have come between the quote's words.
    lined_up = (align(piece, context.text, low, high) for piece in quote.pieces)
    longest = (max(found, key=lambda run: run.end - run.start) for found in lined_up if found)
    return [Span(run.at, run.until) for run in longest] or runs


def _cuts(sighting: Sighting, length: int, gate: ProvenanceGate) -> list[Mark]:
    if sighting.is_whole or not sighting.runs:
        return []
    runs, cuts, context = sighting.runs, [], gate.context
    if runs[0].start:
        message_index, (start, _) = _mark(context, runs[0].at, runs[0].until)
        cuts.append(Mark(message_index, Span(start, start)))
    for run, resumes in zip(runs, [*(run.start for run in runs[1:]), length], strict=True):
        if run.end < resumes and (resumes < length or not gate.lookout.goes_on(run)):
            cuts.append(_mark(context, run.until, run.until))
    return cuts


def _anywhere(quote: Quote, context: Context) -> list[Mark]:
    if spans := quote.find(context.hyphenated):
        same_message = context.part_at(spans[0].start) == context.part_at(spans[-1].start)
        return [_mark(context, *span) for span in spans] if same_message else []
    if context.outside(quote):
        for index, message in enumerate(context.prompt.messages):
            mapped = Mapped(message.text)
            if spans := quote.find(mapped.text):
                return [Mark(index, mapped.to_original(*span)) for span in spans]
    return []


def _context_marks(context: Context) -> list[Mark]:
    """Return the evidence, less the question.

    If that stands several times, chunks may repeat it.
    """
    marks = []
    alone = [span for span in context.questions if context.message_around(span.start) == span]
    questions = alone or context.questions[-1:]
    for index, part in enumerate(context.parts):
        edges = [part.offset]
        for question in questions:
            if context.part_at(question.start) == index:
                edges += _mark(context, *question).span
        edges.append(part.offset + len(part.original))
        spans = map(Span, edges[::2], edges[1::2])
        marks += [Mark(part.message_index, span) for span in spans if span.start < span.end]
    return marks


def _mark(context: Context, start: int, end: int) -> Mark:
    part, span = context.to_original(start, end)
    return Mark(part.message_index, Span(part.offset + span.start, part.offset + span.end))
