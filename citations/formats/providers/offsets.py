"""Providers count in code points, UTF-16 units or bytes, and most do not say which."""

from typing import Any

from citations.formats.providers.calls import string, whole
from citations.records import Span

_SENTENCE_ENDS = (".", "!", "?", "。", "！", "？", "\n")


def readings(text: str, offset: int) -> list[int]:
    """Return the code point that an offset means, if it counts code points, UTF-16 units or
    bytes.
    """
    before = text[:offset]
    if before.isascii():
        return [len(before)] * 3
    units = before.encode("utf-16-le", "surrogatepass")[: offset * 2]
    octets = before.encode("utf-8", "replace")[:offset]
    in_units = len(units.decode("utf-16-le", "surrogatepass"))
    return [len(before), in_units, len(octets.decode("utf-8", "ignore"))]


def fragment(
    text: str, block: Span, start: Any, end: Any, echoed: Any, in_bytes: bool = False
) -> Span:
    """Locate a cited fragment of one block. Its echoed text outranks its offsets."""
    within, words = text[block.start : block.end], string(echoed)
    starts = readings(within, whole(start) or 0)
    guess = starts[2 if in_bytes else 0]
    if words and words in within:
        exact = [it for it in (guess, *starts) if within.startswith(words, it)]
        around = (within.find(words, guess), within.rfind(words, 0, guess + len(words)))
        first = min(exact or (it for it in around if it >= 0), key=lambda it: abs(it - guess))
        return Span(block.start + first, block.start + first + len(words))
    last = readings(within, whole(end) or 0)[2 if in_bytes else 0]
    return Span(block.start + guess, block.start + max(guess, last))


def point(text: str, block: Span, offset: Any) -> Span:
    """Locate an inserted citation, preferring the reading that puts it at a sentence's end."""
    within, index = text[block.start : block.end], whole(offset)
    found = readings(within, len(within) if index is None else index)
    at_stop = [it for it in found if within.startswith(_SENTENCE_ENDS, it)]
    after_stop = [it for it in found if within.endswith(_SENTENCE_ENDS, 0, it)]
    position = block.start + (at_stop or after_stop or found)[0]
    return Span(position, position)
