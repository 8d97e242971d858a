"""Text as HTML with parts marked. Offsets are code points, so they are applied here, not in JS."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from difflib import SequenceMatcher
from itertools import pairwise

from django.utils.html import escape
from django.utils.safestring import SafeString
from rapidfuzz.distance import Postfix, Prefix

from citations.normalise import UNSPACED
from citations.records import Span

Marks = Mapping[str, Iterable[Span]]  # By CSS class. The first that has a span is scrolled to.

_CUT = '<mark class="cut"{}>✂ cut here</mark>'
_GAP = '<span class="gap">[… {:,} more characters]</span>'
_WORD = re.compile(rf"\s*+(?:[^\W{UNSPACED}]+|\[[^\[\]]{{1,80}}\]|\S)|\s+")
_MOST_PAIRS = 250_000  # Of words. Beyond this, all between the first change and the last is one.


def window_round(focus: Span | None, length: int, size: int) -> Span:
    """Choose at most `size` characters that show the start of `focus`."""
    start = max(0, min((focus.start if focus else 0) - size // 3, length - size))
    return Span(start, min(length, start + size))


def first_span(marks: Marks) -> Span | None:
    return next((span for spans in marks.values() for span in spans), None)


def marked(text: str, marks: Marks, size: int = 12_000, window: Span | None = None) -> SafeString:
    """Render a text with its marks.

    A long text is shown round its first mark, and says how much is left out.
    """
    focus = first_span(marks)
    low, high = window or window_round(focus, len(text), size)
    spans = [
        (kind, span)
        for kind in marks
        for span in marks[kind]
        if low <= span.end and span.start <= high
    ]
    steps: dict[int, Counter[str]] = defaultdict(Counter, {low: Counter(), high: Counter()})
    for kind, span in spans:
        steps[max(span.start, low)][kind] += 1
        steps[min(span.end, high)][kind] -= 1
    cuts = {span.start for _, span in spans if span.start == span.end}
    parts = [_GAP.format(low)] if low else []
    depths = Counter(dict.fromkeys(marks, 0))
    for start, end in pairwise([*sorted(steps), high]):
        depths.update(steps[start])
        anchor = " data-focus" if focus and focus.start == start else ""
        if start in cuts:
            parts.append(_CUT.format(anchor))
        kinds, piece = " ".join(+depths), escape(text[start:end])
        anchor += ' role="deletion"' if kinds == "removed" else ""
        parts.append(f'<mark class="{kinds}"{anchor}>{piece}</mark>' if kinds and piece else piece)
    if high < len(text):
        parts.append(_GAP.format(len(text) - high))
    return SafeString("".join(parts))


def changed(before: str, after: str, size: int = 12_000, struck: bool = True) -> SafeString:
    """Return the later text with what came marked, and what went from the earlier one `struck`
    out.
    """
    texts, marks, at = [], defaultdict(list), 0
    for kind, words in _differences(_WORD.findall(before), _WORD.findall(after)):
        text = "".join(words) if struck or kind != "removed" else ""
        if kind and text:
            marks[kind].append(Span(at + len(text) - len(text.lstrip()), at + len(text)))
        texts.append(text)
        at += len(text)
    return marked("".join(texts), marks, size)


def _differences(old: list[str], new: list[str]) -> Iterator[tuple[str, Iterable[str]]]:
    """Compare two texts word by word.

    Each word comes with the space before it, which is not compared.
    """
    was, now = [word.strip() for word in old], [word.strip() for word in new]
    start = Prefix.similarity(was, now)
    tail = Postfix.similarity(was[start:], now[start:])
    was, now = was[start : len(was) - tail], now[start : len(now) - tail]
    steps = [("replace", 0, len(was), 0, len(now))]
    if len(was) * len(now) <= _MOST_PAIRS:
        steps = [*SequenceMatcher(None, was, now, autojunk=False).get_opcodes()]
    steps.append(("equal", len(was), len(was) + tail, len(now), len(now) + tail))
    yield "", new[:start]
    for step, low, high, first, last in steps:
        gone, come = old[start + low : start + high], new[start + first : start + last]
        if step == "equal":
            yield "", (max(pair, key=len) for pair in zip(come, gone, strict=True))
        else:
            yield from (("removed", gone), ("added", come))
