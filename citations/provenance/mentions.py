"""Where ids and markers occur in the context, and whether each looks like a label."""

import re
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from citations.normalise import LINE_HYPHEN, UNSPACED, normalise
from citations.provenance.context import Context
from citations.provenance.finder import occurrences
from citations.provenance.words import splits_word

_FEW_HANDLES = 32  # Up to here, a search for each beats reading every token.
_TOKEN = re.compile(r"[A-Za-z0-9]+")
# Matched against reversed text: the punctuation before a handle, then the word before that.
_LEAD = re.compile(rf"([\W_]{{0,6}})([^\W\d{UNSPACED}]*)")
_SENTENCE_GOES_ON = re.compile(r"[.,;。]| (?:and|or) ")
_BRACKETS = frozenset("[(<{^【（")
_OPENERS = _BRACKETS | frozenset("\"'`#*|>=")
_NAMES_A_CHUNK = re.compile(
    r"(?:\w*_)?(?:source|passage|doc|document|chunk|ref|reference|citation|excerpt|snippet|result"
    r"|evidence|index|marker|(?:doc|document|chunk|source)?id)",
    re.IGNORECASE,
)
_NAMES_SOMETHING_ELSE = re.compile(
    r"(?:\w*_)?(?:p|pp|pages?|page_\w+|rank|score|v|version|year|line|lines|step|rule|fig|figure"
    r"|table|vol|volume|chapter|top|count|total|position|turn)"
)
_LEADS_INTO_A_MENTION = frozenset(
    {"like", "as", "example", "or", "and", "in", "with", "cite", "see", "also", "of", "to", "by"}
)


class Style(NamedTuple):
    """How a template writes a label: `Source 3:` is ("source", "", ":")."""

    word: str
    opener: str
    closer: str

    @property
    def is_marked(self) -> bool:
        """Say whether it would be taken for a label even with nothing to compare it to."""
        return self.opener in _BRACKETS or bool(_NAMES_A_CHUNK.fullmatch(self.word))


class Mention(NamedTuple):
    start: int
    end: int
    handle: str
    style: Style
    is_led_into: bool  # As in "cite like [1]".
    sequel: str  # What carries a sentence on past it, as in a worked example's "It is red [1]."

    @property
    def in_sentence(self) -> bool:
        return self.is_led_into or bool(self.sequel)


def find_mentions(
    handles: Collection[str], context: Context, gaps: Iterable[tuple[int, int]]
) -> list[Mention]:
    """Find the handles as whole tokens in the gaps, in order, less numbers that cannot be
    labels.
    """
    spelled = {_spelling(handle): handle for handle in handles}
    spelled.pop("", None)
    search = _search_each if len(spelled) <= _FEW_HANDLES else _search_tokens
    mentions: list[Mention] = []
    for start, negative_length, low in sorted(search(spelled, context.text, list(gaps))):
        end = start - negative_length
        if mentions and start < mentions[-1].end:
            continue
        if is_token(context, start, end) and not context.in_question(start, end):
            handle = spelled[context.text[start:end]]
            if mention := read_mention(context.text, start, end, handle, low):
                mentions.append(mention)
    return mentions


def is_token(context: Context, start: int, end: int) -> bool:
    text = context.hyphenated
    if text[start - 1 : start] == "_" or text[end : end + 1] == "_":
        return False
    after_line_end = text[start - 1 : start] == LINE_HYPHEN
    return (after_line_end or not splits_word(text, start)) and not splits_word(text, end)


def read_mention(text: str, start: int, end: int, handle: str, low: int = 0) -> Mention | None:
    """Read how a handle is written at this place.

    `low` is where the chunk before ends: its last word is no part of this label.
    """
    lead = _LEAD.match(text[max(low, start - 24) : start][::-1])
    between, word = (lead[1][::-1], lead[2][::-1]) if lead else ("", "")
    opener = "#" if between.endswith("# ") else text[max(0, start - 1) : start]
    opener = opener if opener in _OPENERS else ""
    closer = text[end : end + 1]
    closer = "" if closer.isalnum() else closer.strip()
    is_named = _NAMES_A_CHUNK.fullmatch(word) and between.strip(" :#>\"'") == ""
    is_key = "=" in between or between.startswith(('":', "':"))
    is_heading = between == " " and not closer and word[:1].isupper()
    word = word.lower()
    style = Style(word if is_named or is_key or is_heading else "", opener, closer)
    if handle.isdecimal() and not _can_be_numbered(word, between, style, text[end : end + 2]):
        return None
    # A lone word after a chunk is the stump of one that was cut, such as the "in" of "index".
    is_stump = low > 0 and start - low <= len(word) + len(between) + 1
    is_led_into = (
        word in _LEADS_INTO_A_MENTION and between.rstrip("[(\"'") in (" ", ", ") and not is_stump
    ) or text.endswith(("e.g. ", "e.g., "), 0, start - len(opener))
    sequel = _SENTENCE_GOES_ON.match(text, end + 1) if opener in _BRACKETS else None
    return Mention(start, end, handle, style, is_led_into, sequel[0] if sequel else "")


def _can_be_numbered(word: str, between: str, style: Style, after: str) -> bool:
    """Say whether a bare number is set off as a label would be."""
    if style.opener in _BRACKETS:
        return True
    if _NAMES_SOMETHING_ELSE.fullmatch(word) and between.strip(" .:=\"'>") == "":
        return style.closer in (".", ")") and between != " " and len(word) > 3
    if style.word or style.opener in ("#", "*", "|") or after in (" |", ',"'):
        return True
    return style.closer in (".", ")", ":", "]", "|", "：", "、") or not word or "\n" in between


def _spelling(handle: str) -> str:
    return normalise(handle).replace(LINE_HYPHEN, "-")


def _search_each(
    handles: Collection[str], text: str, gaps: list[tuple[int, int]]
) -> Iterator[tuple[int, int, int]]:
    for low, high in gaps:
        gap = text[low:high]
        for handle in handles:
            if handle in gap:
                yield from ((low + at, -len(handle), low) for at in occurrences(gap, handle))


def _search_tokens(
    handles: Collection[str], text: str, gaps: list[tuple[int, int]]
) -> Iterator[tuple[int, int, int]]:
    """Find the handles in one pass, by looking for each where its first token stands."""
    shapes: dict[str, set[tuple[int, int]]] = {}
    tokenless = []
    for handle in handles:
        if first := _TOKEN.search(handle):
            shapes.setdefault(first[0], set()).add((first.start(), len(handle)))
        else:
            tokenless.append(handle)
    yield from _search_each(tokenless, text, gaps)
    for low, high in gaps:
        for token in _TOKEN.finditer(text, low, high):
            for offset, length in shapes.get(token[0], ()):
                start = token.start() - offset
                if text[start : start + length] in handles:
                    yield start, -length, low
