"""An answer's paragraphs, headings, list items, table rows and block quotations."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from functools import cache
from itertools import groupby
from typing import TYPE_CHECKING, NamedTuple

from citations.prose.markup import with_html_as_markdown
from citations.prose.masking import blank
from citations.prose.reasoning import reasoning_spans
from citations.records import Span

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

# Models write more kinds of bullet than Markdown has.
BULLET = r"(?:[-*+•◦▪‣–][ \t]+(?:\[[ xX]\] )?|(?:\d{1,3}[.)]|\(\d{1,2}\)|[a-z]\))[ \t]+|\d{1,2}、)"

_LINE = re.compile(
    rf"(?P<indent>[ \t>]*+)(?P<hashes>#{{1,6}} +)?(?P<bullet>{BULLET})?(?P<body>[^\r\n]*+)"
    r"(?:\r\n?|\n|\Z)"
)
_DEFINITION = re.compile(r"^ {0,3}\[(?:\^[^\[\]\n]{1,60}\]:|[^\[\]\n]{1,60}\]: *<?http).*", re.M)
_BOLD_LINE = re.compile(r"(\*\*|__)[^*_.!?。]{1,100}\1:?")
_ROW_NUMBER = re.compile(r"\|?[ *#]*+(\d{1,4})[.)]?[ *]*+(?=\|)")
_NEVER_LAST = frozenset(
    {"a", "an", "the", "of", "in", "on", "at", "to", "by", "for", "from", "with", "and", "or"}
    | {"that", "is", "was", "are", "were", "as", "than", "about"}
)
_WRAPPED_LINE = 60


class Kind(Enum):
    TEXT = auto()
    HEADING = auto()
    ROW = auto()
    QUOTATION = auto()


class Block(NamedTuple):
    """A line without its bullet, or several that were only wrapped."""

    span: Span
    kind: Kind
    paragraph: int  # The same for all the blocks of one paragraph or list.
    is_item: bool = False


class Prose(NamedTuple):
    text: str  # The answer at its own offsets, with all that is outside the blocks made blank.
    blocks: list[Block]


def read_prose(answer: str) -> Prose:
    """Leave out reasoning, code blocks, footnote definitions and a table's row numbers."""
    text = with_html_as_markdown(blank(answer, reasoning_spans(answer), "\n"))
    if "]:" in text:
        text = blank(text, (Span(*found.span()) for found in _DEFINITION.finditer(text)), "\n")
    blocks: list[Block] = []
    lines = list(_LINE.finditer(text))
    for kind, paragraph, (first, last) in _parsed(text):
        blocks += _joined(lines[first:last], kind, paragraph)
    return only(text, list(_without_row_numbers(text, blocks)))


def only(text: str, blocks: list[Block]) -> Prose:
    """Return the prose that these blocks of the text make."""
    edges = [0, *(edge for block in blocks for edge in block.span), len(text)]
    return Prose(blank(text, map(Span, edges[::2], edges[1::2]), "\n"), blocks)


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    # Models indent prose, and `[1]: words` is more often a source than a link's definition.
    parser = MarkdownIt("commonmark", {"maxNesting": 60}).enable("table")
    return parser.disable(["code", "html_block", "reference", "inline", "text_join"])


def _parsed(text: str) -> Iterator[tuple[Kind, int, list[int]]]:
    """Return the kind, the paragraph's number and the lines of each block that holds prose."""
    paragraph, in_header = 0, False
    for token in _parser().parse(text):
        paragraph += token.nesting >= 0 and (not token.level or token.type == "tr_open")
        in_header = token.type == "thead_open" or (in_header and token.type != "thead_close")
        if token.map and token.type == "tr_open":
            yield Kind.HEADING if in_header else Kind.ROW, paragraph, token.map
        elif token.map and token.type == "heading_open" and "#" in token.markup:
            yield Kind.HEADING, paragraph, token.map
        elif token.map and token.type == "heading_open":
            first, last = token.map  # A rule right under a paragraph is seldom meant as a heading.
            yield Kind.TEXT, paragraph, [first, last - 2]
            yield Kind.HEADING, paragraph, [last - 2, last - 1]
        elif token.map and token.type == "paragraph_open":
            yield Kind.TEXT, paragraph, token.map


def _joined(lines: list[re.Match[str]], kind: Kind, paragraph: int) -> list[Block]:
    blocks: list[Block] = []
    previous = ""
    for line in lines:
        if not (body := line["body"].strip()):
            continue
        span = Span(line.start("body"), line.start("body") + len(line["body"].rstrip()))
        own_kind = _kind(line, body, kind)
        if previous and own_kind is blocks[-1].kind and _continues(previous, line, body):
            blocks[-1] = blocks[-1]._replace(span=Span(blocks[-1].span.start, span.end))
        else:
            blocks.append(Block(span, own_kind, paragraph, bool(line["bullet"])))
        previous = body if own_kind in (Kind.TEXT, Kind.QUOTATION) else ""
    return blocks


def _kind(line: re.Match[str], body: str, parsed: Kind) -> Kind:
    if parsed is Kind.HEADING and not line["hashes"] and "|" not in body:
        return Kind.HEADING if len(body) < _WRAPPED_LINE and body[-1] != "." else Kind.TEXT
    if parsed is not Kind.TEXT:
        return parsed
    if ">" in line["indent"]:
        return Kind.QUOTATION
    if _BOLD_LINE.fullmatch(body):
        return Kind.HEADING
    return Kind.ROW if body[0] == "|" else Kind.TEXT


def _continues(previous: str, line: re.Match[str], body: str) -> bool:
    if line["bullet"] or previous[-1] in ".!?:。！？：":
        return False
    if body[0].islower() or previous[-1] == ",":
        return True
    return len(previous) >= _WRAPPED_LINE and previous.rsplit(maxsplit=1)[-1] in _NEVER_LAST


def _without_row_numbers(text: str, blocks: list[Block]) -> Iterator[Block]:
    for is_table, group in groupby(blocks, lambda block: block.kind is Kind.ROW):
        rows = list(group)
        cells = [_ROW_NUMBER.match(text, *row.span) for row in rows] if is_table else []
        numbered = [(cell.end(), int(cell[1])) if cell else None for cell in cells]
        counts = [cell[1] for cell in numbered if cell]
        if not counts or counts != list(range(1, len(counts) + 1)):
            yield from rows
            continue
        for row, cell in zip(rows, numbered, strict=True):
            yield row._replace(span=Span(cell[0], row.span.end)) if cell else row
