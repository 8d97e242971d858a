"""Cutting text that is too long for a model into pieces that together cover all of it."""

import re
from collections.abc import Callable

Count = Callable[[str], int]

# Where to cut, best first: after a sentence, after a clause, at a space.
_BREAKS = [re.compile(mark) for mark in (r"[.!?]\s+|[。！？\n]", r"[,;:]\s+|[，；、]", r"\s+")]


def pieces(text: str, limit: int, count: Count) -> list[str]:
    """Cut a text into consecutive pieces of at most `limit` tokens."""
    if len(text) <= 1 or _fits(text, limit, count):
        return [text]
    cut = _cut_near(text, len(text) // 2)
    return pieces(text[:cut], limit, count) + pieces(text[cut:], limit, count)


def windows(text: str, limit: int, count: Count) -> list[str]:
    """Cut stretches of at most `limit` tokens that overlap, so a fact on a border is whole in
    one.
    """
    if _fits(text, limit, count):
        return [text]
    parts = pieces(text, limit // 4, count)
    sizes = [count(part) for part in parts]
    found: list[str] = []
    start = end = 0
    while end < len(parts):
        end = start + 1
        while end < len(parts) and sum(sizes[start : end + 1]) <= limit:
            end += 1
        # Joined, parts may take a token more than they did apart.
        found += pieces("".join(parts[start:end]), limit, count)
        start = max(end - 1, start + 1)
    return found


def _fits(text: str, limit: int, count: Count) -> bool:
    # The length test spares tokenizing a huge text once for every halving.
    return len(text) <= 20 * limit and count(text) <= limit


def _cut_near(text: str, middle: int) -> int:
    for pattern in _BREAKS:
        cuts = [mark.end() for mark in pattern.finditer(text, middle // 2, middle + middle // 2)]
        if cuts:
            return min(cuts, key=lambda cut: abs(cut - middle))
    return middle
