"""Native citations cover fragments such as "1993."; a claim is the sentence round them."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import replace

from citations.claims.facts import states_a_fact
from citations.claims.sentences import Wording
from citations.formats.errors import too_many
from citations.formats.providers.calls import Call
from citations.records import Citation, Claim, Span

_WORD = re.compile(r"\w")


def claims_of(call: Call) -> tuple[Claim, ...]:
    """Make a claim of each cited sentence, and of each uncited one that states a fact."""
    markers = sorted({span for _, citation in call.pointers for span in citation.marker_spans})
    wording = Wording.with_markers_at(call.text, markers)
    found = wording.sentences()
    spans = [sentence.span for sentence in found] or [Span(0, len(call.text))]
    words = [wording.words(span) for span in spans]
    headings = {sentence.span for sentence in found if sentence.is_heading}
    is_fact = [
        it not in headings and states_a_fact(text) for it, text in zip(spans, words, strict=True)
    ]
    cited: list[list[Citation]] = [[] for _ in spans]
    room = call.limits.citations
    for span, citation in call.pointers:
        covered = _covered(call.text, spans, span, bool(citation.marker_spans))
        # A long segment takes in headings and lead-ins, which nothing can support.
        for index in [index for index in covered if is_fact[index]] or covered[-1:]:
            room -= _add(cited[index], citation)
        if room < 0:
            raise too_many("citations", call.limits.citations)
    return tuple(
        Claim(words[index], tuple(cited[index]), span)
        for index, span in enumerate(spans)
        if cited[index] or is_fact[index]
    )


def _covered(text: str, spans: Sequence[Span], cited: Span, is_marker: bool) -> list[int]:
    """Return the sentences that share a word with a span.

    A point belongs to the sentence before it.

    Words outside every sentence, as in a closing list of sources, make no claim.
    """
    first = bisect_right(spans, cited.start, key=lambda span: span.end)
    last = bisect_left(spans, cited.end, key=lambda span: span.start)
    if not is_marker and not _WORD.search(text, *cited):
        return [max(last - 1, 0)]
    return [
        index
        for index in range(first, last)
        if _WORD.search(
            text, max(spans[index].start, cited.start), min(spans[index].end, cited.end)
        )
    ]


def _add(citations: list[Citation], new: Citation) -> int:
    """Add a citation, and return how many that makes more.

    Two fragments of one sentence that cite the same text are one citation.
    """
    for index, old in enumerate(citations):
        if (old.chunk_id, old.quote) == (new.chunk_id, new.quote):
            spans = tuple(dict.fromkeys(old.marker_spans + new.marker_spans))
            citations[index] = replace(old, marker_spans=spans)
            return 0
    citations.append(new)
    return 1
