"""The phrases that a claim quotes, and the citation that each belongs to."""

import html
import re
import unicodedata
from collections.abc import Sequence
from functools import cache

from citations.markers import Handles
from citations.markers.finding import QUOTATION
from citations.markers.lookalikes import blank, literal_spans

FEWEST_WORDS = 4

_UNSPACED = re.compile(r"[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]")
_CLOSING = " \t.,;:!?…。，；：！？、"
_ELLIPSIS = re.compile(r"\[?(?:\.\s?\.\s?\.|…)\]?")
_EXAMPLE_SPEECH = re.compile(
    r"""
    (?: \b(?:such\ as|like|for\ (?:example|instance)|e\.g\.|instead\ of|rather\ than|imagine)
      | (?: \b(?:could|can|might|may|would|should|to|by|try|of|than|you|and|or|just|simply|then)
          | \A | [,:] )
        \ ?\b(?:say|ask|tell|reply|respond|writ|typ|search|think|answer|phras)(?:e|ing)?
        (?:\ (?:them|him|her|yourself|themselves|with|for|something|(?:the|your|a)\ \w+)){0,2}
      | \b(?:could|might)\ be
    ) [,:]?\ ?\Z
    """,
    re.IGNORECASE | re.VERBOSE,
)
_NEXT_IN_LIST = re.compile(r",? ?(?:and |or )?")


def quotes_in(claim: str, question: str) -> list[str]:
    """Phrases given as a source's own words."""
    quotes = []
    example_end = 0
    for found in QUOTATION.finditer(blank(claim, literal_spans(claim), "x")):
        start, end = found.span()
        follows_example = example_end and _NEXT_IN_LIST.fullmatch(claim, example_end, start)
        if follows_example or _EXAMPLE_SPEECH.search(claim[max(0, start - 50) : start]):
            example_end = end
            continue
        quote = claim[start + 1 : end - 1].rstrip(_CLOSING).strip()
        if _word_count(quote) >= FEWEST_WORDS and _letters(quote) not in _letters(question):
            quotes.append(quote)
    return quotes


def assign(quotes: Sequence[str], cited: Sequence[str], handles: Handles) -> dict[str, str]:
    """A quote for each cited handle that has one.

    A citation carries one quote. Where several fall to it, one that no cited chunk holds comes
    first, so that a sound quote never hides an invented one.
    """
    if len(quotes) == len(cited) == 1:
        return {cited[0]: quotes[0]}

    @cache
    def letters(handle: str) -> str:
        chunk = handles.chunk(handle)
        return _letters(chunk.text) if chunk else ""

    held: dict[str, str] = {}
    unheld: dict[str, str] = {}
    for quote in sorted(quotes, key=len, reverse=True):
        pieces = [_letters(piece) for piece in _ELLIPSIS.split(quote)]
        holders = [h for h in cited if all(piece in letters(h) for piece in pieces)]
        holders.sort(key=lambda h: (not _holds_exactly(handles, h, quote), h in held))
        if holders:
            held.setdefault(holders[0], quote)
        else:
            unheld.setdefault(cited[0], quote)
    return held | unheld


def _holds_exactly(handles: Handles, handle: str, quote: str) -> bool:
    chunk = handles.chunk(handle)
    return chunk is not None and quote in chunk.text


def _word_count(phrase: str) -> int:
    # In scripts without spaces a word is about two characters.
    return len(_UNSPACED.sub(" ", phrase).split()) + len(_UNSPACED.findall(phrase)) // 2


def _letters(text: str) -> str:
    """Enough to tell which chunk a quote came from. The provenance gate does the exact check."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", html.unescape(text)).casefold())
