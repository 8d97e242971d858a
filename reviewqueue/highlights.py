"""Text as HTML with parts marked. Offsets are code points, so they are applied here, not in JS."""

from collections.abc import Iterable, Mapping
from itertools import pairwise

from django.utils.html import escape
from django.utils.safestring import SafeString

from citations.records import Span

Marks = Mapping[str, Iterable[Span]]  # By CSS class. The first that has a span is scrolled to.

_CUT = '<mark class="cut"{}>✂ cut here</mark>'
_GAP = '<span class="gap">[… {:,} more characters]</span>'


def window_round(focus: Span | None, length: int, size: int) -> Span:
    """At most `size` characters that show the start of `focus`."""
    start = max(0, min((focus.start if focus else 0) - size // 3, length - size))
    return Span(start, min(length, start + size))


def first_span(marks: Marks) -> Span | None:
    return next((span for spans in marks.values() for span in spans), None)


def marked(text: str, marks: Marks, size: int = 12_000, window: Span | None = None) -> SafeString:
    """A long text is shown round its first mark, and says how much is left out."""
    focus = first_span(marks)
    low, high = window or window_round(focus, len(text), size)
    spans = [
        (kind, span)
        for kind in marks
        for span in marks[kind]
        if low <= span.end and span.start <= high
    ]
    edges = sorted({low, high, *(min(max(edge, low), high) for _, span in spans for edge in span)})
    parts = [_GAP.format(low)] if low else []
    for start, end in pairwise([*edges, high]):
        anchor = " data-focus" if focus and focus.start == start else ""
        if any(span == (start, start) for _, span in spans):
            parts.append(_CUT.format(anchor))
        kinds = dict.fromkeys(kind for kind, span in spans if span.start <= start < span.end)
        piece = escape(text[start:end])
        parts.append(
            f'<mark class="{" ".join(kinds)}"{anchor}>{piece}</mark>' if kinds and piece else piece
        )
    if high < len(text):
        parts.append(_GAP.format(len(text) - high))
    return SafeString("".join(parts))
