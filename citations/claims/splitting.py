"""Pair each sentence with its markers."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from citations.claims.facts import states_a_fact
from citations.claims.quotations import Statement, statements
from citations.claims.quotes import assign, block_quote, quotes_in
from citations.claims.sentences import Sentence, Wording
from citations.markers import Handles, Marker, read_markers
from citations.records import Chunk, Citation, Claim, Prompt, Reading, Scope, Span


def split_claims(
    text: str,
    chunks: Sequence[Chunk],
    question: str = "",
    prompt: Prompt | None = None,
    reading: Reading | None = None,
) -> tuple[Claim, ...]:
    """Return every sentence or list item that cites a chunk, or that states a fact and cites
    none.
    """
    return tuple(each_claim(text, Handles(chunks, prompt, reading, question), question))


def each_claim(text: str, handles: Handles, question: str) -> Iterator[Claim]:
    """Yield the claims of `split_claims` one at a time, so that a caller can stop at a limit."""
    wording = Wording(*read_markers(text, handles))
    found = statements(wording)
    wrapping: list[Marker] = []
    nearby = zip(_next_markers(found, wording, text), _lead_ins(found, wording), strict=True)
    for (sentence, quote), (following, leading) in zip(found, nearby, strict=True):
        span, words = sentence.span, wording.words(sentence.span)
        own = wording.markers_of(sentence)
        wrapping = [tag for tag in wrapping if tag.covers and tag.covers.end > span.start]
        if not own and (sentence.is_heading or not states_a_fact(words)):
            continue
        is_by_paragraph = handles.reading.citation_scope == Scope.PARAGRAPH
        markers = own or wrapping or ((following or leading) if is_by_paragraph else [])
        quotes = (block_quote(quote) or quotes_in(words, question)) if markers else []
        citations = _citations(text, markers, quotes, handles)
        if not own:
            citations = tuple(replace(it, by_paragraph=True, doubled=False) for it in citations)
        yield Claim(words, citations, span, marker_follows=bool(following) and not markers)
        wrapping = [tag for tag in own if tag.covers] or wrapping


def _next_markers(found: list[Statement], wording: Wording, text: str) -> list[Sequence[Marker]]:
    """Find, for each sentence, the next markers that stand side by side in its paragraph or
    list.
    """
    following: list[Sequence[Marker]] = []
    run: Sequence[Marker] = ()
    paragraph = None
    for sentence, _ in reversed(found):
        run = run if sentence.paragraph == paragraph else ()
        following.append(run)
        paragraph = sentence.paragraph
        if own := [marker for marker in wording.markers_of(sentence) if not marker.covers]:
            gaps = (at for at in range(1, len(own)) if not _adjoin(text, own[at - 1], own[at]))
            run = own[: next(gaps, None)]
    return following[::-1]


def _lead_ins(found: list[Statement], wording: Wording) -> Iterator[Sequence[Marker]]:
    """Yield, for each list item, the markers of the sentence that opens its list with a colon."""
    leading: Sequence[Marker] = ()
    previous: Sentence | None = None
    for sentence, _ in found:
        if not (sentence.is_item and previous):
            leading = ()
        elif not previous.is_item or previous.paragraph != sentence.paragraph:
            own = [marker for marker in wording.markers_of(previous) if not marker.covers]
            opens_list = own and wording.words(previous.span).rstrip("*_ ").endswith((":", "："))
            leading = own if opens_list else ()
        yield leading
        previous = sentence


def _adjoin(text: str, one: Marker, other: Marker) -> bool:
    return not text[one.span.end : other.span.start].strip(" ,")


def _citations(
    text: str, markers: Sequence[Marker], quotes: Sequence[str], handles: Handles
) -> tuple[Citation, ...]:
    """Return one citation for each set of chunks, however often and by whichever names it is
    cited.
    """
    first: dict[tuple[int, ...] | str, tuple[str, tuple[int, ...]]] = {}
    spans: dict[tuple[int, ...] | str, dict[Span, None]] = {}
    doubled = set()
    run: set[str] = set()  # The handles of markers that stand side by side.
    previous: Marker | None = None
    for marker in markers:
        if previous is None or not _adjoin(text, previous, marker):
            run = set()
        for name, chunks in zip(marker.handles, marker.chunks, strict=True):
            key = chunks or name
            handle, _ = first.setdefault(key, (name, chunks))
            if handle in run:
                doubled.add(key)
            run.add(handle)
            spans.setdefault(key, {})[marker.span] = None
        previous = None if marker.words else marker
    cited = [[handles.chunks[index] for index in chunks] for _, chunks in first.values()]
    return tuple(
        Citation(
            name,
            quote,
            marker_spans=tuple(spans[key]),
            doubled=key in doubled,
            named_chunks=chunks if handles.chunks else None,
        )
        for (key, (name, chunks)), quote in zip(first.items(), assign(quotes, cited), strict=True)
    )
