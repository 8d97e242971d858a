"""Find the words of many languages beside a number."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, lru_cache
from typing import Generic, NamedTuple, TypeVar

Meaning = TypeVar("Meaning")

UNSPACED = "\u0e00-\u0e4f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_MARKS = "\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u0963\u0981-\u09e3\u0b82-\u0bcd"
_LETTER = rf"[^\W\d_{UNSPACED}]"
_GAP = " \u00a0\u202f\u2009\u200e\u200f‑-"
# Where words have no spaces between them, each character is a token.
TOKEN = re.compile(
    rf"[{_GAP}]{{0,3}}+({_LETTER}(?:{_LETTER}|[{_MARKS}]){{0,40}}+(?:\^?[23](?!\d))?|\d{{1,40}}|\S)"
)
_LONGEST_BEFORE = 24
_LONGEST_SYMBOL = 4
_NEEDS_ITS_CASE = re.compile("[A-Za-z]|[A-Z]{3}")

_PLAIN = bytes(ord(chr(n).lower()) if n < 128 and chr(n).isalnum() else 32 for n in range(256))
# Common in English, and no word of its neighbours.
_ONLY_ENGLISH = frozenset(
    b"the and with that from this were which they it its has had been their there than each about"
    b" would you your these when after other have who only into between".split()
)
_WORDS_PER_SIGN_OF_ENGLISH = 40
_NOT_ENGLISH = frozenset(
    b"de del la le les el los las un une una um uma il di der das den und ist het een van och yang"
    b" dan".split()
)
_LETTER_BEYOND_ASCII = re.compile(r"[^\W\x00-\xbf\u0370-\u03ff\u2000-\u218f]|[α-ω]{4}")


def plain_bytes(text: str) -> bytes:
    """Keep ASCII letters and digits at their offsets, in lower case, and blank all else.

    Searching the result is many times quicker than a case-blind pattern.
    """
    return text.encode("ascii", "replace").translate(_PLAIN)


def is_english(words: list[bytes]) -> bool:
    """Say whether these words of some `plain_bytes` are surely English.

    A few words may not tell.
    """
    if len(words) <= _WORDS_PER_SIGN_OF_ENGLISH:
        return not _ONLY_ENGLISH.isdisjoint(words)
    opening = words[:120]
    return len(_ONLY_ENGLISH.intersection(opening)) * _WORDS_PER_SIGN_OF_ENGLISH >= len(opening)


def is_foreign(text: str, words: list[bytes]) -> bool:
    """Say whether a text that is not surely English shows signs of another language."""
    if not _NOT_ENGLISH.isdisjoint(words):
        return True
    return not text.isascii() and bool(_LETTER_BEYOND_ASCII.search(text))


class Text:
    """A claim or a passage."""

    def __init__(self, text: str) -> None:
        self.text = text
        opening = text[:800]
        words = plain_bytes(opening).split()
        self.is_english = is_english(words)
        self.is_foreign = not self.is_english and is_foreign(opening, words)


class Term(NamedTuple, Generic[Meaning]):
    written: str
    meaning: Meaning
    language: str = "en"


class Phrase(NamedTuple, Generic[Meaning]):
    start: int
    end: int
    meanings: tuple[Meaning, ...]  # More than one where languages, or a language, disagree.
    languages: frozenset[str]


class Table(Generic[Meaning]):
    """Terms to look up in a text. They are loaded at the first look."""

    def __init__(self, load: Callable[[], Iterable[Term[Meaning]]]) -> None:
        self._load = load
        self._read = lru_cache(maxsize=4096)(self._read_anew)

    @cached_property
    def _terms(self) -> dict[str, list[Term[Meaning]]]:
        """Index the terms by key.

        The first tokens of a longer term are keys too, so a search knows to go on.
        """
        terms: dict[str, list[Term[Meaning]]] = {}
        for term in dict.fromkeys(self._load()):
            key = _key(term.written.rstrip("."))
            terms.setdefault(key, []).append(term)
            while key := key.rpartition(" ")[0]:
                terms.setdefault(key, [])
        terms.pop("", None)
        return terms

    def load(self) -> None:
        _ = self._terms

    def after(self, text: Text, position: int) -> Phrase[Meaning] | None:
        """Return the longest term that starts here, or after a space or a hyphen."""
        token = TOKEN.match(text.text, position)
        if not token or (key := _key(token[1])) not in self._terms:
            return None
        start, longest = token.start(1), None
        while key in self._terms:
            longest = self._phrase(text, key, start, token.end()) or longest
            if not (token := TOKEN.match(text.text, token.end())):
                break
            key += " " + _key(token[1])
        return longest

    def before(self, text: Text, position: int) -> Phrase[Meaning] | None:
        """Return the longest term that ends here, or before a space."""
        tokens = list(TOKEN.finditer(text.text, max(0, position - _LONGEST_BEFORE), position))
        if not tokens or text.text[tokens[-1].end() : position] not in ("", " ", "\xa0", "\u202f"):
            return None
        if tokens[-1][1] == "." and len(tokens) > 1:
            tokens.pop()
        key, longest = "", None
        for token in tokens[:-5:-1]:
            key = f"{_key(token[1])} {key}".rstrip()
            if key in self._terms:
                longest = self._phrase(text, key, token.start(1), tokens[-1].end()) or longest
        return longest

    def within(self, text: Text, start: int, end: int) -> Iterator[Phrase[Meaning]]:
        """Return every term that starts in this stretch."""
        for token in TOKEN.finditer(text.text, start, end):
            is_known = token.start(1) >= start and _key(token[1]) in self._terms
            if is_known and (phrase := self.after(text, token.start(1))):
                start = phrase.end
                yield phrase

    def _phrase(self, text: Text, key: str, start: int, end: int) -> Phrase[Meaning] | None:
        if not self._terms[key]:
            return None
        has_stop = text.text.startswith(".", end)
        meanings, languages = self._read(key, text.text[start:end], has_stop, text.is_english)
        return Phrase(start, end, meanings, languages) if meanings else None

    def _read_anew(
        self, key: str, written: str, has_stop: bool, in_english: bool
    ) -> tuple[tuple[Meaning, ...], frozenset[str]]:
        terms = self._terms[key]
        is_short = len(written) <= _LONGEST_SYMBOL
        if in_english:
            english = [term for term in terms if term.language == "en"]
            # "Bin" is a thousand in Turkish, and "tag" a day in German.
            terms = english if english or (is_short and written.isascii()) else terms
        if is_short:  # Case tells mW from MW, and a stop tells Czech "mil." from Spanish "mil".
            spellings = (written, written + "." * has_stop)
            exact = [term for term in terms if term.written in spellings]
            terms = exact or [term for term in terms if not _NEEDS_ITS_CASE.fullmatch(term.written)]
        meanings = tuple(dict.fromkeys(term.meaning for term in terms))
        return meanings, frozenset(term.language for term in terms)


@lru_cache(maxsize=4096)
def _key(written: str) -> str:
    plain = unicodedata.normalize("NFKC", written.replace("º", "°")).lower()
    return " ".join(TOKEN.findall(plain.replace("^", "").replace("’", "'").replace("\xad", "")))
