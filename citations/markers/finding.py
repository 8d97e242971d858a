"""Find the markers in an answer, and the chunks that each names."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from citations.markers import spellings
from citations.markers.contents import Item, read_items
from citations.markers.habits import Habits
from citations.markers.pieces import Piece, Purpose, read_piece
from citations.markers.source_lists import MARK, Line, only_cites, source_lines
from citations.prose import Prose, read_prose
from citations.prose.blocks import only
from citations.prose.masking import blank, literal_spans
from citations.provenance.handles import Handles
from citations.provenance.naming import is_number, kind_of
from citations.records import Span

QUOTATION = re.compile(
    r"""
      (?<![\w"])"(?=\S)[^"\n]{1,2000}+" | (?<=[\u2e80-\uffef])"[^"\n]{1,2000}+"
    | “[^“”\n]{1,2000}+” | „[^„“”\n]{1,2000}+[“”] | «[^«»\n]{1,2000}+»
    | 「[^「」\n]{1,2000}+」 | 『[^『』\n]{1,2000}+』
    | (?<![\w'’])‘(?:[^‘’\n]|(?<=\w)’(?=\w)){1,2000}+’
    | (?<![^\s(])'(?=[^\W\d])(?:[^'\n]|(?<=\w)'(?=\w)){1,500}+(?<!\s)'
    """,
    re.VERBOSE,
)
_HANDLE_WITH_BRACKETS = re.compile(r"\b\w{1,20}\[[^\[\]\n]{1,60}\]")
_NAME_AS_CODE = re.compile(r"`[^\W\d]\w*+[./-][\w./#=-]++`")  # Handles are often set as code.
_YEAR = re.compile(r"[(\[](?<= .)((?:1[89]|20)\d\d[a-z]?)[)\]]")
_LEAD_IN = 20
_LONGEST_AUTHORS = 80


@dataclass(frozen=True, slots=True)
class Marker:
    span: Span
    handles: tuple[str, ...]  # Each a chunk's id, marker or label, or an unknown name as written.
    chunks: tuple[tuple[int, ...], ...] = ()  # For each handle, the chunks that it names.
    words: Span | None = None  # The part of it that belongs to the sentence, as a link's may.
    covers: Span | None = None  # For an opening tag, all up to the end of its closing tag.
    names: tuple[str, ...] = ()  # For each handle, the name as the answer wrote it.


def find_markers(text: str, handles: Handles) -> list[Marker]:
    """Return every marker of the text, in order."""
    return read_markers(text, handles)[1]


def read_markers(answer: str, handles: Handles) -> tuple[Prose, list[Marker]]:
    """Return the answer's prose without any list of sources, and the markers in it."""
    prose = read_prose(answer)
    own = list(_in_own_form(prose.text, handles))
    text = blank(prose.text, (marker.span for marker in own), MARK)
    literals = (span for span in literal_spans(text) if not _NAME_AS_CODE.fullmatch(text, *span))
    text = blank(text, literals, MARK)
    markers = own
    for find in (_handles_with_brackets, _years_after_authors, _delimited, _in_prose):
        found = list(find(text, handles))
        text = blank(text, (marker.span for marker in found), MARK)
        markers += found
    return _without_source_lists(prose, sorted(markers, key=lambda it: it.span), handles)


def within(markers: Sequence[Marker], span: Span) -> Sequence[Marker]:
    """Return the markers that start inside the span. They must be in order."""
    first, last = (bisect_left(markers, at, key=lambda it: it.span.start) for at in span)
    return markers[first:last]


def _marker(
    span: Span, items: Sequence[Item], words: Span | None = None, covers: Span | None = None
) -> Marker:
    names = (it.named.handle if it.named else _as_written(it.name) for it in items)
    chunks = (it.named.chunks if it.named else () for it in items)
    return Marker(span, tuple(names), tuple(chunks), words, covers, tuple(it.name for it in items))


def _as_written(name: str) -> str:
    return str(int(name)) if is_number(name) else name


def _in_own_form(text: str, handles: Handles) -> Iterator[Marker]:
    if not (form := handles.reading.marker_form):
        return
    # The form itself may look like a formula, so only code hides it.
    code = (span for span in literal_spans(text) if text[span.start] == "`" != form[0])
    for found in spellings.form_pattern(form).finditer(blank(text, code, "\n")):
        items = read_items(found["name"].strip(), handles)
        is_enclosed = not form.startswith("ID") and not form.endswith("ID")
        could_be = (it.named or handles.could_be_invented(it.name) for it in items)
        if items and (all(could_be) or (is_enclosed and len(form) > 4)):
            yield _marker(Span(*found.span()), items)


def _handles_with_brackets(text: str, handles: Handles) -> Iterator[Marker]:
    """Find handles such as `K[1_0]`, which bring their own brackets."""
    if any("[" in name[1:] for name in handles.names):
        for found in _HANDLE_WITH_BRACKETS.finditer(text):
            if found[0] in handles.names:
                yield _marker(Span(*found.span()), read_items(found[0], handles))


def _years_after_authors(text: str, handles: Handles) -> Iterator[Marker]:
    """Find the "(2020)" of "Arno et al. (2020) found", where a chunk has that author and year."""
    for year in _YEAR.finditer(text):
        words = text[max(0, year.start() - _LONGEST_AUTHORS) : year.start()].split()
        names = (f"{' '.join(words[-count:])}, {year[1]}" for count in range(len(words), 0, -1))
        for name in names:
            if kind_of(name) == "author and year" and (named := handles.find(name)):
                yield _marker(Span(*year.span()), [Item(name, "", named)])
                break


def _delimited(text: str, handles: Handles) -> Iterator[Marker]:
    pieces = list(_pieces(text, handles))
    habits = Habits(text, pieces, handles)
    quotations = [Span(*found.span()) for found in QUOTATION.finditer(text)] if pieces else []
    done = 0
    for piece in pieces:
        if piece.span.start < done or not (items := habits.names_in(piece)):
            continue
        if not _belongs_to_quoted_text(text, piece.span, items, quotations, handles):
            done = piece.span.end
            words = piece.words if habits.is_in_grammar(piece) else None
            yield _marker(piece.span, items, words, piece.covers)


def _pieces(text: str, handles: Handles) -> Iterator[Piece]:
    """Return every piece that holds any name. One that is no marker may have a marker inside it."""
    position = 0
    while found := spellings.PIECE.search(text, position):
        piece = read_piece(found, handles)
        position = found.end() if found["raised"] or found["target"] else found.start() + 1
        if piece and piece.items:
            yield piece
            if piece.purpose is Purpose.CITING or all(item.named for item in piece.items):
                position = piece.span.end
        elif found["bracket"] and found[0][1] == "[":
            position += 1


def _in_prose(text: str, handles: Handles) -> Iterator[Marker]:
    for found in spellings.PROSE.finditer(text):
        names = (name for item in spellings.items_of(found[0]) for name in spellings.expand(item))
        items = [Item(name, "", named) for name in names if (named := handles.find_labelled(name))]
        if items:
            span = Span(*found.span())
            yield _marker(span, items, span if spellings.is_prose(found[0]) else None)


def _belongs_to_quoted_text(
    text: str, span: Span, items: Sequence[Item], quotations: list[Span], handles: Handles
) -> bool:
    """Say whether a marker inside quotation marks is the quoted passage's own reference."""
    start, end = span
    index = bisect_right(quotations, (start, start)) - 1
    if index < 0 or quotations[index].end <= end:
        return False
    quotation = quotations[index]
    lead_in = text[max(quotation.start + 1, start - _LEAD_IN) : end]
    if any(lead_in in chunk.text for chunk in handles.chunks):
        return True
    ends_quotation = not re.search(r"[^\W\d]", text[end : quotation.end])
    return not ends_quotation and not any(item.named for item in items)


def _without_source_lists(
    prose: Prose, markers: list[Marker], handles: Handles
) -> tuple[Prose, list[Marker]]:
    if len(prose.blocks) < 2:
        return prose, markers
    bare = blank(prose.text, (marker.span for marker in markers if not marker.covers), MARK)
    lines = [
        Line(
            block,
            prose.text[slice(*block.span)],
            re.sub(rf"{MARK}+", MARK, bare[slice(*block.span)]),
            frozenset(name for it in within(markers, block.span) for name in it.handles),
        )
        for block in prose.blocks
    ]
    listed = source_lines(lines, handles)
    blocks = []
    kept: list[Marker] = []
    for at, line in enumerate(lines):
        if at not in listed:
            own = within(markers, line.block.span)
            start = own[0].span.start if at and only_cites(line) else line.block.span.start
            blocks.append(line.block._replace(span=Span(start, line.block.span.end)))
            kept += own
    return only(prose.text, blocks), kept
