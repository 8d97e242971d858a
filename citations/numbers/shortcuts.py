"""Cheap searches that settle most claims before anything is parsed or any locale is loaded."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache

from citations.numbers import cldr
from citations.numbers.phrases import is_english, is_foreign, plain_bytes
from citations.numbers.reading import has_other_numerals
from citations.numbers.signs import FALLS, NEGATIVES, RISES
from citations.numbers.words import english_spans, english_words

LONG_PASSAGE = 4000
MOST_REMEMBERED = 32

_LINKS = "and|or|to|of|in|on|at|for|from|by|with|the|as|is|was|were|are|that|which|when"
# Words that may bear on a number from some way off.
_HEDGES = "over under above below than least most up growth"
_RATES = "per each every annual annually hourly daily weekly monthly quarterly yearly quarter annum"
_FAR_REACHING = frozenset(
    " ".join([*FALLS, *RISES, *NEGATIVES, _HEDGES, _RATES, *cldr.PERIODS]).encode().split()
)
_DIGITS = re.compile(r"[0-9][0-9,.]*(?<![,.])")
_LISTED = re.compile(r"(?<=\()(?<!\S\()\d\d?\) ")
_NOT_DIGITS = bytes(range(256)).translate(None, b"0123456789")
# What may be a number's scale, unit or month: the next few words, up to a link or a stop.
_TAIL = re.compile(rf"(?:\s?+(?!(?:{_LINKS})\b(?! \d))(?:[^\s,.;()]|[,.](?=\S)){{1,30}}+){{0,4}}")
_ORDINARY = re.compile(
    r"[a-z]+|(?!Jan|Feb|Ma[ry]|Apr|Ju[nl]|Aug|Sep|Oct|Nov|Dec)[A-Z][a-z]{2,}|.*[a-z][),;]"
)
_CONTINUES = re.compile(r"(?<=[\d.])|(?<=\d,)|(?<=[a-z-])(?=[a-z])")
_A_UNIT_MAY_FOLLOW = re.compile(rf"[- ](?!(?:{_LINKS})\b(?! (?:every )?\w*(?:\d|ty|teen)))[a-z]")
_YEAR = re.compile(r"(?<![^ (])(?:1\d|20)\d\d(?:\Z|[,.;)]?(?: (?!%|per|thou|\wil)|\Z))")
_BEFORE_A_YEAR = re.compile(r"(?:\b[Ii]n|\b[Ss]ince|\d ?,|\d of|[A-Z][a-z]{2,8}) \Z")
_BEFORE = 28
_AFTER = 40
_MOST_TRIES = 20


def unsettled(claim: str, passages: Sequence[str]) -> Sequence[int]:
    """Return the offsets, in order, of numbers that may be quantities and that no passage spells
    alike.
    """
    plain = plain_bytes(claim)
    words = plain.split()
    in_english = is_english(words)
    if has_other_numerals(claim) or (not in_english and is_foreign(claim, words)):
        return range(len(claim))
    spans = [it for it in english_spans(plain, words) if _may_be_a_quantity(claim, plain, *it)]
    if plain.translate(None, _NOT_DIGITS):
        spans += (
            it.span() for it in _DIGITS.finditer(claim) if not _LISTED.match(claim, it.start())
        )
    doubts = []
    for start, end in spans:
        for passage in passages:
            if _stands_in(passage, claim, start, end, in_english):
                break
        else:
            doubts.append(start)
    return sorted(doubts)


def _may_be_a_quantity(claim: str, plain: bytes, start: int, end: int) -> bool:
    value = english_words()[plain[start:end]]
    if abs(value) >= 13:
        return True
    if value == 1:
        return claim.startswith((" per", "%"), end)
    return value >= 0 and bool(_A_UNIT_MAY_FOLLOW.match(claim, end))


def _stands_in(passage: str, claim: str, start: int, end: int, in_english: bool) -> bool:
    may_be_a_year = end - start == 4 and _YEAR.match(claim, start)
    for at in _places(passage, claim[start:end]):
        after = at + end - start
        is_same_year = may_be_a_year and _YEAR.match(passage, at)
        if is_same_year and (_says_a_year(claim, start) or _says_a_year(passage, at)):
            return True
        if _tail(claim, end) != _tail(passage, after):
            continue
        if _is_copied(passage, at, claim, start, end):
            return True
        if in_english and _head(claim, start) == _head(passage, at):
            ours = _far_reaching(claim, start, end)
            if not any(ours) or ours == _far_reaching(passage, at, after):
                return True
    return False


def _far_reaching(text: str, start: int, end: int) -> list[list[bytes]]:
    sides = text[max(0, start - _BEFORE) : start], text[end : end + _AFTER]
    return [[word for word in plain_bytes(it).split() if word in _FAR_REACHING] for it in sides]


def _says_a_year(text: str, start: int) -> bool:
    return bool(_BEFORE_A_YEAR.search(text, max(0, start - 10), start))


def _tail(text: str, end: int) -> str:
    found = _TAIL.match(text, end)
    return found[0].replace("–", "-") if found else ""


def _head(text: str, start: int) -> str:
    """Return what may be a number's sign, currency or month. An ordinary word is none of these."""
    before = text[max(0, start - 12) : start]
    word = before[:-1].rpartition(" ")[2]
    is_ordinary = before.endswith(" ") and _ORDINARY.fullmatch(word)
    if (
        is_ordinary
        and word.lower() not in NEGATIVES
        and word.lower().encode() not in english_words()
    ):
        return ""
    return (word + before[-1:]).replace("–", "-")


def _is_copied(passage: str, at: int, claim: str, start: int, end: int) -> bool:
    first = max(0, start - _BEFORE)
    if not first and _head(claim, start) != _head(passage, at):
        return False
    around = claim[first : end + _AFTER].rstrip(".")
    return at >= start - first and passage.startswith(around, at - (start - first))


def _places(passage: str, written: str) -> Iterator[int]:
    if len(passage) > LONG_PASSAGE:
        yield from _places_of_digits(passage).get(written, ())
        return
    at = -1
    for _ in range(_MOST_TRIES):
        if (at := passage.find(written, at + 1)) < 0:
            return
        if not _CONTINUES.match(passage, at):
            yield at


@lru_cache(maxsize=MOST_REMEMBERED)
def _places_of_digits(passage: str) -> dict[str, list[int]]:
    """Index a long passage's numbers, since searching it again for each would be quadratic."""
    places: dict[str, list[int]] = defaultdict(list)
    for found in _DIGITS.finditer(passage):
        if len(starts := places[found[0]]) < _MOST_TRIES:
            starts.append(found.start())
    return places
