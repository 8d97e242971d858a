"""Cheap searches that settle most claims before anything is parsed."""

import re
from collections.abc import Sequence

from citations.numbers.reading import PERCENT, SCALE, has_other_numerals
from citations.numbers.units import UNIT_NAMES
from citations.numbers.words import ORDINALS, SMALL, number_words, plain_bytes

_SMALL_WORDS = frozenset(word.encode() for word in list(SMALL)[:13])
_SMALL_ORDINALS = frozenset(word.encode() for word in list(ORDINALS)[:13])
_AFTER_A_QUANTITY = frozenset(
    (name + plural).encode()
    for name in (*UNIT_NAMES, "percent", "percentage", "pct", "per", "and", "to", "or", "out", "in")
    for plural in ("", "s")
)
_DIRECTION = re.compile(r"(?i:over|under|above|below|than|least|most|up to|[<>]) ?\W?\Z")
_DIGITS = re.compile(r"[0-9][0-9,.]*(?<![,.])")
_UNIT = re.compile(f"{PERCENT.pattern}|{SCALE.pattern}", re.IGNORECASE)
_GOES_ON = re.compile(r"[.,]?\d")
_CONTINUES = re.compile(r"(?<=[\d.])|(?<=\d,)")
_NOT_DIGITS = bytes(range(256)).translate(None, b"0123456789")
_CONTEXT = 10
_MOST_TRIES = 20


def unsettled(claim: str, passages: Sequence[str]) -> Sequence[int]:
    """The offsets, in order, of numbers that may be quantities and that no passage spells alike."""
    if has_other_numerals(claim):
        return range(len(claim))
    plain = plain_bytes(claim)
    spans = [span for span in number_words(plain) if _may_be_a_quantity(plain, *span)]
    if plain.translate(None, _NOT_DIGITS):
        spans += [found.span() for found in _DIGITS.finditer(claim)]
    doubts = []
    for start, end in spans:
        for passage in passages:
            if _stands_in(passage, claim, start, end):
                break
        else:
            doubts.append(start)
    return sorted(doubts)


def _may_be_a_quantity(plain: bytes, start: int, end: int) -> bool:
    word = plain[start:end]
    if word in _SMALL_WORDS:
        return plain[end + 1 : end + 14].partition(b" ")[0] in _AFTER_A_QUANTITY
    return word not in _SMALL_ORDINALS


def _stands_in(passage: str, claim: str, start: int, end: int) -> bool:
    written = claim[start:end]
    before, after = claim[max(0, start - _CONTEXT) : start], claim[end : end + _CONTEXT]
    if len(before) == len(after) == _CONTEXT and before + written + after in passage:
        return True
    if written.isalpha():  # Only a part of some number, such as the "million" of "two million".
        return _has_same_words(passage, claim, start, end)
    at = -1
    for _ in range(_MOST_TRIES):
        at = passage.find(written, at + 1)
        if at < 0:
            break
        if not _is_whole(passage, at, at + len(written)):
            continue
        if _unit_after(claim, end) != _unit_after(passage, at + len(written)):
            continue
        if passage.endswith(before, 0, at) or not _DIRECTION.search(before):
            return True
    return False


def _has_same_words(passage: str, claim: str, start: int, end: int) -> bool:
    """Whether the passage has a word between the same two neighbours."""
    first = claim.rfind(" ", 0, max(0, start - 1)) + 1
    last = claim.find(" ", end + 1)
    return f" {claim[first : last if last > 0 else None]}" in passage


def _is_whole(text: str, start: int, end: int) -> bool:
    return not (_GOES_ON.match(text, end) or _CONTINUES.match(text, start))


def _unit_after(text: str, end: int) -> str:
    found = _UNIT.match(text, end)
    return found[0] if found else ""
