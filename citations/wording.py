"""How a claim's words compare with a passage's, for highlighting. Hints, never verdicts."""

import heapq
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from citations.claims.stops import boundaries
from citations.markers import Handles, find_markers
from citations.normalise import normalise
from citations.numbers import missing_quantities
from citations.numbers.quantities import quantities
from citations.prose.masking import blank
from citations.records import Span
from citations.stems import FUNCTION_WORDS, stem

_UNSPACED = r"\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_COMBINING = r"\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u0963\u0966-\u0dff\xad"
_LETTERS = rf"[^\W_{_UNSPACED}]++(?:[{_COMBINING}]++[^\W_{_UNSPACED}]*+)*+"
_WORD = re.compile(rf"{_LETTERS}(?:['’][a-z]{{1,2}}\b)?")
_RUN = re.compile(rf"[{_UNSPACED}]+")
_PARTICLES = re.compile(r"[\u3040-\u309f的了是在和与及或也都就而为于中有은는이가을를의에다]+")
_BROKEN_WORD = re.compile(r"\b(\w{1,30}+)-(?:\r?\n)?(\w{1,30})")
_SOURCE_NAME = re.compile(r"\b(?:passage|source|document|chunk)s?(?: ids?)? \d+", re.IGNORECASE)
_LINE_START = re.compile(r"\n(?![a-z])")
_JOINS = re.compile(r"[ \u00a0/‑-]*")
_WINDOW = 2000
_BEST_WINDOWS = 3
_MOST_CLUES = 100


def lacking(claim: str, passage: str) -> list[Span]:
    """Return the claim's content words and numbers that the passage lacks.

    Neighbours are merged.
    """
    text = _content(claim)
    missing = [Span(n.start, n.end) for n in missing_quantities(claim, [passage])]
    text = blank(text, (Span(n.start, n.end) for n in quantities(claim)))
    words = [(word.span(), key) for word in _WORD.finditer(text) if (key := _key(word[0]))]
    wanted = {key for _, key in words}
    held = _keys_among(passage, wanted)
    if "\\" in passage or "&" in passage:  # A log may have escaped its line ends and accents.
        held |= _keys_among(normalise(passage), wanted)
    missing += [Span(*span) for span, key in words if key not in held]
    runs = list(_RUN.finditer(text))
    pieces = {*passage, *_pairs(passage)} if runs else set()
    for run in runs:
        missing += _lacking_characters(run, pieces)
    return _merged(claim, missing)


def closest_sentence(claim: str, passage: str) -> Span | None:
    """Return the passage's sentence that shares most with the claim, or None if none shares
    anything.
    """
    text = _content(claim)
    keys = {key for word in _WORD.findall(text) if (key := _key(word))}
    pairs = _pairs(text)
    shared = {}
    for span in _candidates(passage, keys | pairs):
        sentence = passage[span.start : span.end]
        shared[span] = _keys_among(sentence, keys) | (pairs and pairs & _pairs(sentence))
    # A word that most sentences have says little about which one is meant.
    counts = Counter(key for found in shared.values() for key in found)
    scores = {
        span: sum(counts[key] ** -0.5 for key in sorted(found))
        for span, found in shared.items()
        if found
    }
    return max(scores, key=lambda span: (scores[span], -span.start), default=None)


def _pairs(text: str) -> set[str]:
    """Return the pairs of neighbouring characters, in the scripts that have no spaces."""
    return {a + b for run in _RUN.findall(text) for a, b in pairwise(run)}


def _content(claim: str) -> str:
    text = blank(claim, (marker.span for marker in find_markers(claim, Handles())))
    return _SOURCE_NAME.sub(lambda found: " " * len(found[0]), text)


def _plain(word: str) -> str:
    if word.isascii():
        return word.lower()
    decomposed = unicodedata.normalize("NFKD", word.casefold().replace("’", "'"))
    return re.sub(r"[\u0300-\u036f\xad]", "", decomposed)


def _key(word: str) -> str:
    """Return what a word's inflections have in common; blank for a function word."""
    plain = _plain(word)
    if plain.endswith("n't") or plain == "cannot":
        return "not"
    plain = plain.partition("'")[0]
    is_acronym = word.isupper() and len(word) > 1
    return "" if plain in FUNCTION_WORDS and not is_acronym else stem(plain)


def _keys_among(text: str, wanted: set[str]) -> set[str]:
    words = set(_WORD.findall(" ".join(set(text.split()))))
    if "-" in text:
        words.update(first + second for first, second in _BROKEN_WORD.findall(text))
    return wanted.intersection(map(_key, words))


def _lacking_characters(run: re.Match[str], held: set[str]) -> Iterator[Span]:
    """Locate the characters that the passage lacks.

    Without spaces to go by, a character is there if it is there with a neighbour.
    """
    text = run[0]
    for index, character in enumerate(text):
        pairs = [text[i : i + 2] for i in (index - 1, index) if 0 <= i < len(text) - 1]
        pairs = [pair for pair in pairs if not _PARTICLES.search(pair)] or [character]
        if not _PARTICLES.match(character) and held.isdisjoint(pairs):
            yield Span(run.start() + index, run.start() + index + 1)


def _merged(claim: str, spans: list[Span]) -> list[Span]:
    merged: list[Span] = []
    for span in sorted(spans):
        if merged and _JOINS.fullmatch(claim[merged[-1].end : span.start]):
            merged[-1] = Span(merged[-1].start, max(span.end, merged[-1].end))
        else:
            merged.append(span)
    return merged


def _candidates(passage: str, keys: set[str]) -> Iterator[Span]:
    """Return every sentence of a short passage; of a long one, those of its most promising
    stretches.
    """
    if len(passage) <= _WINDOW * _BEST_WINDOWS:
        yield from _sentences(passage, 0, len(passage))
        return

    clues = sorted(keys)[:: len(keys) // _MOST_CLUES + 1]

    def promise(start: int) -> int:
        window = passage[start : start + _WINDOW].lower()
        return sum(clue in window for clue in clues)

    for start in heapq.nlargest(_BEST_WINDOWS, range(0, len(passage), _WINDOW // 2), key=promise):
        end = start + _WINDOW
        around = _sentences(passage, max(0, start - _WINDOW // 2), end + _WINDOW // 2)
        yield from (span for span in around if span.end > start and span.start < end)


def _sentences(passage: str, start: int, end: int) -> Iterator[Span]:
    text = passage[start:end]
    cuts = {*boundaries(text), *(found.end() for found in _LINE_START.finditer(text))}
    for first, last in pairwise(sorted(cuts)):
        piece = text[first:last]
        if piece.strip():
            yield Span(start + last - len(piece.lstrip()), start + first + len(piece.rstrip()))
