"""Pair each sentence with its markers."""

from bisect import bisect_left
from collections.abc import Sequence

from citations.claims.facts import states_a_fact
from citations.claims.quotes import assign, quotes_in
from citations.claims.sentences import sentences
from citations.markers import Handles, Marker, find_markers, without_markers
from citations.markers.spellings import is_prose
from citations.records import Chunk, Citation, Claim, Prompt, Reading, Span


def split_claims(
    text: str,
    chunks: Sequence[Chunk],
    question: str = "",
    prompt: Prompt | None = None,
    reading: Reading | None = None,
) -> tuple[Claim, ...]:
    """Every sentence or list item that cites a chunk, or that states a fact and cites none."""
    handles = Handles(chunks, prompt)
    markers = find_markers(text, handles)
    starts = [marker.span.start for marker in markers]
    claims = []
    for span, is_heading in sentences(text, [marker.span for marker in markers]):
        own = markers[bisect_left(starts, span.start) : bisect_left(starts, span.end)]
        words = _words(text, span, own)
        if own:
            claims.append(Claim(words, _citations(text, own, words, question, handles), span))
        elif not is_heading and states_a_fact(words):
            claims.append(Claim(words, span=span))
    return tuple(claims)


def _words(text: str, span: Span, markers: Sequence[Marker]) -> str:
    inside = [Span(m.span.start - span.start, m.span.end - span.start) for m in markers]
    return without_markers(text[span.start : span.end], inside)


def _citations(
    text: str, markers: Sequence[Marker], words: str, question: str, handles: Handles
) -> tuple[Citation, ...]:
    spans: dict[str, dict[Span, None]] = {}
    doubled = set()
    first_names: dict[int | str, str] = {}
    run: set[str] = set()  # The handles of markers that stand side by side.
    previous: Span | None = None
    for marker in markers:
        if previous is None or text[previous.end : marker.span.start].strip(" ,"):
            run = set()
        for name in marker.handles:
            # One chunk may be named by its id and by its marker.
            chunk = handles.chunk(name)
            handle = first_names.setdefault(id(chunk) if chunk else name, name)
            if handle in run:
                doubled.add(handle)
            run.add(handle)
            spans.setdefault(handle, {})[marker.span] = None
        previous = None if is_prose(text[slice(*marker.span)]) else marker.span
    quotes = assign(quotes_in(words, question), list(spans), handles)
    return tuple(
        Citation(handle, quotes.get(handle), marker_spans=tuple(at), doubled=handle in doubled)
        for handle, at in spans.items()
    )
