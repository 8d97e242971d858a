"""Where an answer's sentences, list items, headings and table rows stand."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import sentencex

from citations.markers import Handles, find_markers
from citations.markers.lookalikes import blank, literal_spans, prose_only
from citations.markers.spellings import is_prose
from citations.records import Span

BULLET = r"(?:[-*+•◦▪‣–][ \t]+(?:\[[ xX]\] )?|(?:\d{1,3}[.)]|\(\d{1,2}\)|[a-z]\))[ \t]+|\d{1,2}、)"

_LINE = re.compile(
    rf"(?P<indent>[ \t>]*+)(?P<hashes>#{{1,6}} +)?(?P<bullet>{BULLET})?(?P<body>[^\r\n]*+)"
    r"(?:\r\n?|\n|\Z)"
)
_BOLD_LINE = re.compile(r"(\*\*|__)[^*_.!?。]{1,100}\1:?")
_RULE = re.compile(r"[-=|:+ ]{3,}")
_UNSAFE = re.compile(r"[\0\ud800-\udfff]")  # The splitter is native code.
_CLOSING_EMPHASIS = re.compile(r"(?<=[.!?。！？])[*_]{1,3}")
_INCH_MARK = re.compile(r'"[^"\d]*+(?:\d++(?!" [a-z])[^"\d]*+)*+"|(?<=\d)(")')
_ADDRESS = re.compile(r"https?://[^\s\x1f)]++(?<![.!?])|https?://[^\s\x1f)]+(?=[.!?])")
_MARK = "\x1f"  # Stands for a marker. It counts as white space.
_STOP_THEN_MARKER = re.compile(
    rf"""[.!?]["”’)]?+ *+{_MARK}[{_MARK} ]*+(?=[A-Z*"“])|{_MARK}\. +(?=[A-Z])"""
)
_MARKER_AS_SUBJECT = re.compile(rf"(?<=[.!?] ){_MARK}++(?= [a-z]+ )")
_ABBREVIATION = re.compile(r"""(?:\b(?:\w{1,4}|approx|subsp)\.|\.\.\.|…|[!?]["”)]?|\.["”)]) +\Z""")
_LOWER_CASE_WORD = re.compile(r"[a-z]+\b|[,;:]")
_GLUED_SENTENCE = re.compile(r"[a-z\d)]{2}\.[A-Z][a-z]* ")
_TRAILING = re.compile(rf"(?:\s++|(?<={_MARK})[,;] ?(?={_MARK}))*+")
_NUMBERING = re.compile(r"\s*\d{1,2}[.)]\s*")
_WORD = re.compile(r"[^\W_]")
_NEVER_LAST = frozenset(
    {"a", "an", "the", "of", "in", "on", "at", "to", "by", "for", "from", "with", "and", "or"}
    | {"that", "is", "was", "are", "were", "as", "than", "about"}
)
_WINDOW = 4000
_WRAPPED_LINE = 60


class Sentence(NamedTuple):
    span: Span
    is_heading: bool = False


def sentence_spans(text: str) -> list[Span]:
    """The sentences and list items of a text, each with the markers in or just after it."""
    markers = [marker.span for marker in find_markers(text, Handles())]
    return [sentence.span for sentence in sentences(text, markers)]


def sentences(text: str, markers: Sequence[Span]) -> list[Sentence]:
    prose = prose_only(text)
    masked = _masked(prose, markers)
    found: list[Sentence] = []
    waiting: int | None = None  # The start of markers that come before any words.
    for block, is_heading in _blocks(prose, masked):
        for start, end in _pieces(masked, block):
            piece = prose[start:end]
            span = Span(end - len(piece.lstrip()), start + len(piece.rstrip()))
            if _WORD.search(masked, start, end):
                first = span.start if waiting is None else waiting
                found.append(Sentence(Span(first, span.end), is_heading))
                waiting = None
            elif found and (_MARK in masked[start:end] or start > block.start) and piece.strip():
                found[-1] = found[-1]._replace(span=Span(found[-1].span.start, span.end))
            elif _MARK in masked[start:end] and waiting is None:
                waiting = span.start
    return found


def boundaries(text: str) -> list[int]:
    """Where each sentence of a plain paragraph starts, and where the last one ends."""
    text = _UNSAFE.sub("x", text)
    cuts = [0]
    position = 0
    # In windows, because the splitter slows down on long text full of quotes and brackets.
    while position < len(text):
        window = text[position : position + _WINDOW]
        found = sentencex.get_sentence_boundaries("en", window)
        starts = [position + each["start_index"] for each in found if each["start_index"]]
        cuts += starts
        if position + _WINDOW >= len(text):
            break
        position = max([position + _WINDOW // 2, *starts])
    return [*cuts, len(text)]


def _masked(prose: str, markers: Sequence[Span]) -> str:
    """The text, at the same offsets, with nothing left that could be taken for a full stop."""
    masked = blank(prose.replace(_MARK, " "), literal_spans(prose), "X")
    masked = blank(masked, (m for m in markers if not is_prose(prose[m.start : m.end])), _MARK)
    masked = _ADDRESS.sub(lambda found: "X" * len(found[0]), masked)
    masked = _MARKER_AS_SUBJECT.sub(lambda found: "X" * len(found[0]), masked)
    return _CLOSING_EMPHASIS.sub(lambda found: " " * len(found[0]), masked)


def _blocks(prose: str, masked: str) -> list[Sentence]:
    """Lines less their bullets, with hard-wrapped lines joined."""
    blocks: list[Sentence] = []
    previous = ""
    for line in _LINE.finditer(prose):
        span = Span(*line.span("body"))
        body = masked[span.start : span.end].strip()
        if previous and _RULE.fullmatch(body) and (len(previous) < 60 or "|" in body):
            blocks[-1] = blocks[-1]._replace(is_heading=True)
        elif not (line["bullet"] or line["hashes"]) and _continues(previous, body):
            blocks[-1] = Sentence(Span(blocks[-1].span.start, span.end))
        elif line["body"].strip():
            blocks.append(Sentence(span, bool(line["hashes"] or _BOLD_LINE.fullmatch(body))))
        previous = "" if body and blocks[-1].is_heading else body
    return blocks


def _continues(previous: str, line: str) -> bool:
    if not previous or not line or "|" in (previous[0], line[0]) or previous[-1] in ".!?:。！？：":
        return False
    if line[0].islower() or previous[-1] == ",":
        return True
    return len(previous) >= _WRAPPED_LINE and previous.rsplit(maxsplit=1)[-1] in _NEVER_LAST


def _pieces(masked: str, block: Span) -> Iterator[Span]:
    text = masked[block.start : block.end]
    if text.startswith("|"):
        yield block
        return
    plain = re.sub(rf"[{_MARK}\r\n]|(?<={_MARK})[,;](?= ?{_MARK})", " ", text)
    plain = _INCH_MARK.sub(lambda found: "x" if found[1] else found[0], plain)
    cuts = {cut for cut in boundaries(plain) if not _is_false_stop(text, cut)}
    cuts.update(_stops_at_markers(text))
    for start, end in pairwise(sorted(_past_markers(text, cuts))):
        if not _NUMBERING.fullmatch(text, start, end):
            yield Span(block.start + start, block.start + end)


def _stops_at_markers(text: str) -> Iterator[int]:
    """A marker beside a full stop shows that it ends a sentence, even after "U.S."."""
    for found in _STOP_THEN_MARKER.finditer(text):
        if not text.endswith(" al", 0, found.start()):
            yield found.end()


def _past_markers(text: str, cuts: set[int]) -> set[int]:
    """Move each cut past the markers that follow it, which belong to the sentence before."""
    return {0} | {found.end() for cut in cuts if cut and (found := _TRAILING.match(text, cut))}


def _is_false_stop(text: str, cut: int) -> bool:
    if cut in (0, len(text)):
        return False
    before = text[max(0, cut - 12) : cut]
    if before[-1] == "." and text[cut].isascii() and text[cut].isalnum():
        return not _GLUED_SENTENCE.match(text, max(0, cut - 3))
    return bool(_LOWER_CASE_WORD.match(text, cut) and _ABBREVIATION.search(before))
