"""Where the sentences of one paragraph end, in any script."""

import re
from collections.abc import Iterator

import regex
import sentencex

MARK = "\x1f"  # Stands for a marker. It counts as white space.

# Unicode lists every script's full stop but Tibetan's. The splitter knows only some of them.
STOP = regex.compile(r"[\p{Sentence_Terminal}།]")
_OTHER_STOP = regex.compile(r"[[\p{Sentence_Terminal}།]--[.!?！？．․﹒]]", regex.V1)
_UNSAFE = re.compile(r"[\0\ud800-\udfff]")  # The splitter is native code.
_INCH_MARK = re.compile(r'"[^"\d]*+(?:\d++(?!" [a-z])[^"\d]*+)*+"|(?<=\d)(")')
_STOP_AT_MARKER = regex.compile(
    rf"""[.!?]["”’)]?+ *+{MARK}[{MARK} ]*+(?=[\p{{Lu}}\p{{Lo}}*"“¿¡])"""
    rf"|{MARK}\. +(?=[\p{{Lu}}\p{{Lo}}])"
    rf"|(?<=[\p{{Thai}}\p{{Lao}}] ?){MARK}++ (?=[\p{{Thai}}\p{{Lao}}])"  # These write no stop.
)
_ABBREVIATION = re.compile(r"""(?:\b(?:\w{1,4}|approx|subsp)\.|\.\.\.|…|[!?]["”)]?|\.["”)]) +\Z""")
_SHORT_WORD = re.compile(r"(?<![\w,])(?:[^\W\d]{1,5}|\d{1,2})\. ?\Z")
_LOWER_CASE_WORD = regex.compile(r"\p{Ll}+\b|[,;:]")
_GLUED_SENTENCE = re.compile(r"[a-z\d)]{2}\.[A-Z][a-z]* ")
_TRAILING = re.compile(rf"(?:\s++|(?<={MARK})[,;] ?(?={MARK}))*+")
_ENGLISH = re.compile(r"\b(?:the|and|are|with|that|this|has|have|it|of|you|can|from)\b", re.I)
_FOREIGN = re.compile(
    r"[^\x00-\x7f\u2000-\u2bff]|\b(?:d(?:e[lnrs]?|ie|as|i|u)|l[ae]s?|el|il|het|und|ist|am|im)\b",
    re.I,
)
_LANGUAGES = ("de", "es", "fr", "it", "nl", "pl", "pt", "ru")
_WINDOW = 4000


def boundaries(text: str) -> list[int]:
    """Return where each sentence of a plain paragraph starts, and where the last ends."""
    text = _UNSAFE.sub("x", text)
    if not text.isascii():
        text = _OTHER_STOP.sub("。", text)
    cuts = [0]
    position = 0
    # In windows, because the splitter slows down on long text full of quotes and brackets.
    while position < len(text):
        starts = [position + start for start in _starts(text[position : position + _WINDOW], "en")]
        cuts += starts
        if position + _WINDOW >= len(text):
            break
        position = max([position + _WINDOW // 2, *starts])
    return [*cuts, len(text)]


def cuts_in(text: str) -> list[int]:
    """Find where sentences start in a text whose markers are `MARK`.

    Each marker stays with the sentence before it.
    """
    plain = re.sub(rf"[{MARK}\r\n]|(?<={MARK})[,;](?= ?{MARK})", " ", text)
    plain = _INCH_MARK.sub(lambda found: "x" if found[1] else found[0], plain)
    cuts = {cut for cut in boundaries(plain) if not _is_false_stop(text, cut)}
    if len(cuts) > 2 and _FOREIGN.search(text) and not _ENGLISH.search(text):
        cuts = {cut for cut in cuts if not _is_abbreviation_elsewhere(text, cut)}
    cuts.update(_stops_at_markers(text))
    return sorted(
        {0} | {found.end() for cut in cuts if cut and (found := _TRAILING.match(text, cut))}
    )


def _starts(text: str, language: str) -> list[int]:
    found = sentencex.get_sentence_boundaries(language, text)
    return [sentence["start_index"] for sentence in found if sentence["start_index"]]


def _stops_at_markers(text: str) -> Iterator[int]:
    """Find the full stops beside a marker, which end a sentence even after "U.S."."""
    for found in _STOP_AT_MARKER.finditer(text) if MARK in text else ():
        if not text.endswith(" al", 0, found.start()):
            yield found.end()


def _is_false_stop(text: str, cut: int) -> bool:
    if cut in (0, len(text)):
        return False
    before = text[max(0, cut - 12) : cut]
    if before[-1] == "." and text[cut].isalnum() and text[cut] < "\u0900":
        return not _GLUED_SENTENCE.match(text, max(0, cut - 3))
    return bool(_LOWER_CASE_WORD.match(text, cut) and _ABBREVIATION.search(before))


def _is_abbreviation_elsewhere(text: str, cut: int) -> bool:
    """Say whether another language reads on past this stop, as after "bzw." or the "3." of a
    date.
    """
    short = _SHORT_WORD.search(text[max(0, cut - 12) : cut]) if cut < len(text) else None
    if not short:
        return False
    if short[0][0].isdecimal():
        return True
    probe = _UNSAFE.sub("x", f"Xxxxxx {short[0]}{text[cut : cut + 12].partition('.')[0]}")
    return any(not _starts(probe, language) for language in _LANGUAGES)
