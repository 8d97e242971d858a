"""Cheap tests that settle most claims before anything is parsed."""

import re
import string
from collections.abc import Sequence

from citations.numbers.reading import PERCENT, SCALE
from citations.numbers.units import UNIT_NAMES
from citations.numbers.words import ORDINALS, SMALL, WORDS

_BREAKS = string.punctuation.encode()
_TO_WORDS = bytes.maketrans(
    _BREAKS + string.ascii_uppercase.encode(), b" " * len(_BREAKS) + string.ascii_lowercase.encode()
)
_SMALL_WORDS = frozenset(word.encode() for word in [*list(SMALL)[:13], *list(ORDINALS)[:13]])
_NUMBER_WORDS = frozenset(word.encode() for word in WORDS)
_UNIT_WORDS = frozenset(
    (name + plural).encode()
    for name in (*UNIT_NAMES, "percent", "percentage", "pct", "per", "100")
    for plural in ("", "s")
)
_AFTER_A_QUANTITY = _UNIT_WORDS | {b"and", b"to", b"or", b"out", b"in"}
_DIRECTION = re.compile(r"(?:over|under|above|below|than|least|most|up to|[<>]) ?\W?\Z", re.I)
_DIGITS = re.compile(r"[0-9][0-9,.]*(?<![,.])")
_OTHER_NUMERALS = re.compile(r"[^\D0-9]|[¼-¾⅓-⅞十百千〇]")
_MOST_TRIES = 20


def is_plainly_held(claim: str, passages: Sequence[str]) -> bool:
    """True if the claim has no quantity, or a passage spells each one the same way.

    False only means that the numbers have to be read.
    """
    if not claim.isascii() and _OTHER_NUMERALS.search(claim):
        return False
    words = claim.encode("ascii", "replace").translate(_TO_WORDS).split()
    if not _NUMBER_WORDS.isdisjoint(words) and _may_spell_a_quantity(words):
        return any(claim in passage for passage in passages)
    for found in _DIGITS.finditer(claim):
        for passage in passages:
            if _stands_in(found, passage):
                break
        else:
            return False
    return True


def _may_spell_a_quantity(words: list[bytes]) -> bool:
    return any(
        word in _NUMBER_WORDS and (word not in _SMALL_WORDS or following in _AFTER_A_QUANTITY)
        for word, following in zip(words, [*words[1:], b""], strict=True)
    )


def _stands_in(number: re.Match[str], passage: str) -> bool:
    claim, digits = number.string, number[0]
    start = -1
    for _ in range(_MOST_TRIES):
        start = passage.find(digits, start + 1)
        if start < 0:
            return False
        end = start + len(digits)
        if not _is_whole(passage, start, end):
            continue
        before = claim[max(0, number.start() - 10) : number.start()]
        if not passage.endswith(before, 0, start) and _DIRECTION.search(before):
            continue
        after = claim[number.end() : number.end() + 10]
        if len(after) == 10 and passage.startswith(after, end):
            return True
        if _unit_after(claim, number.end()) == _unit_after(passage, end):
            return True
    return False


def _is_whole(text: str, start: int, end: int) -> bool:
    before, after = text[max(0, start - 2) : start], text[end : end + 2]
    if before[-1:].isdecimal() or after[:1].isdecimal():
        return False
    return not (before[-1:] == "." or (before[:1].isdecimal() and before[-1] == ",")) and not (
        after[1:].isdecimal() and after[0] in ".,"
    )


def _unit_after(text: str, end: int) -> str:
    found = PERCENT.match(text, end) or SCALE.match(text, end)
    return found[0] if found else ""
