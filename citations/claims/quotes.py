"""The phrases that a claim quotes, and the citation that each belongs to."""

import html
import re
import unicodedata
from collections.abc import Sequence
from functools import cache

from citations.claims.facts import word_count
from citations.markers.finding import QUOTATION
from citations.prose.masking import blank, literal_spans
from citations.records import Chunk

FEWEST_WORDS = 4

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
    """Find the phrases that a claim gives as a source's own words."""
    quotes = []
    example_end = 0
    for found in QUOTATION.finditer(blank(claim, literal_spans(claim), "x")):
        start, end = found.span()
        follows_example = example_end and _NEXT_IN_LIST.fullmatch(claim, example_end, start)
        if follows_example or is_example_speech(claim[max(0, start - 50) : start]):
            example_end = end
            continue
        quote = claim[start + 1 : end - 1].rstrip(_CLOSING).strip()
        if word_count(quote) >= FEWEST_WORDS and _letters(quote) not in _letters(question):
            quotes.append(quote)
    return quotes


def block_quote(words: str) -> list[str]:
    """Return the quote that a block quotation makes, if it is long enough to be one."""
    quote = words.rstrip(_CLOSING).strip()
    return [quote] if word_count(quote) >= FEWEST_WORDS else []


def is_example_speech(lead_in: str) -> bool:
    """Say whether these words announce a suggested wording, as "you could say" does."""
    return bool(_EXAMPLE_SPEECH.search(lead_in[-50:]))


def assign(quotes: Sequence[str], cited: Sequence[Sequence[Chunk]]) -> list[str | None]:
    """Return the quote of each citation, given the chunks that each names.

    A citation carries one quote. Where several fall to it, one that no cited chunk holds comes
    first, so that a sound quote never hides an invented one.
    """
    if len(quotes) == len(cited) == 1:
        return [quotes[0]]

    @cache
    def text(place: int) -> str:
        return "\n".join(part for chunk in cited[place] for part in (chunk.title, chunk.text))

    letters = cache(lambda place: _letters(text(place)))
    held: dict[int, str] = {}
    unheld: dict[int, str] = {}
    for quote in sorted(quotes, key=len, reverse=True):
        pieces = [_letters(piece) for piece in _ELLIPSIS.split(quote)]
        holders = [at for at in range(len(cited)) if all(it in letters(at) for it in pieces)]
        holders.sort(key=lambda at: (quote not in text(at), at in held))
        if holders:
            held.setdefault(holders[0], quote)
        else:
            unheld.setdefault(0, quote)
    return list(map((held | unheld).get, range(len(cited))))


def _letters(text: str) -> str:
    """Reduce a text to its letters and digits, which is enough to tell which chunk a quote is from.

    The provenance gate does the exact check.
    """
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", html.unescape(text)).casefold())
