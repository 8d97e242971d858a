"""HTML and link syntax, which say nothing themselves."""

import re
from collections.abc import Iterator

from citations.prose.masking import blank, literal_spans
from citations.records import Span

URL = r"(?:[^\s()\[\]]|\([^\s()]{0,200}\)){1,2000}+"
ATTRIBUTES = (
    r"""(?:\s++[\w:.-]++(?:\s?=\s?(?:"[^"]{0,2000}+"|'[^']{0,2000}+'|[^\s"'<>]++))?)*+\s*+"""
)

_TAG = re.compile(
    rf"<(?P<closes>/)?(?P<name>[A-Za-z][\w:-]*+)(?P<attributes>{ATTRIBUTES})(?P<empty>/)?>"
    r"|<\|\w{1,30}\|>"
)
_HIDDEN = re.compile(
    r"<!--.*?(?:-->|\Z)|<(style|script|pre|svg)(?=[\s>]).*?(?:</\1>|\Z)", re.DOTALL | re.IGNORECASE
)
_LINK = re.compile(
    rf"""(?P<opens>!?\[)[^\[\]\n]{{0,300}}+(?P<target>\]\({URL}(?: "[^"\n]{{0,300}}")?\))"""
)
# Each fits in the shortest spelling of its tag.
_AS_MARKDOWN = {
    **dict.fromkeys(["p", "div", "section", "article", "details", "table", "hr"], "\n\n"),
    **dict.fromkeys(["h1", "h2", "h3", "h4", "h5", "h6", "summary", "caption"], "\n\n# "),
    **dict.fromkeys(["td", "th"], " | "),
    **dict.fromkeys(["ul", "ol", "tr", "br", "thead", "tbody"], "\n"),
    "li": "\n- ",
    "blockquote": "\n\n> ",
}


def with_html_as_markdown(text: str) -> str:
    """Turn block tags into Markdown of the same length, and hide what a page would not show."""
    if "<" not in text:
        return text
    hidden = [Span(*found.span()) for found in _HIDDEN.finditer(_outside_code(text))]
    text = blank(text, hidden)
    pieces: list[str] = []
    done, is_row = 0, False
    for tag in _TAG.finditer(_outside_code(text)):
        name, between = (tag["name"] or "").lower(), text[done : tag.start()]
        if name not in _AS_MARKDOWN:
            continue
        if "\n" in between or not done:
            is_row = between.rpartition("\n")[2].lstrip().startswith("|")
        markdown = _AS_MARKDOWN[name]
        if is_row or (tag["closes"] and name in ("td", "th", "li")):
            markdown = ""
        elif tag["closes"]:
            markdown = "\n\n"
        elif not between.strip() and pieces and pieces[-1].endswith(("- ", "> ", "| ")):
            markdown = markdown if name in ("td", "th", "li") else ""
        pieces += [between, markdown.rjust(len(tag[0]))]
        done = tag.end()
    return "".join([*pieces, text[done:]])


def markup_spans(text: str) -> list[Span]:
    """Locate tags, images and the syntax round a link's words, in order."""
    if "<" not in text and "](" not in text:
        return []
    text = _outside_code(text)
    tags = list(_tags(text))
    return sorted([*tags, *_link_syntax(blank(text, tags))])


def _tags(text: str) -> Iterator[Span]:
    """Locate the HTML tags. A lone `<name>` may be a placeholder or a type, so it stays."""
    tags = list(_TAG.finditer(text))
    closed = {tag["name"] for tag in tags if tag["closes"]}
    for tag in tags:
        if not tag["name"] or tag["name"] in closed or tag["empty"] or "=" in tag["attributes"]:
            yield Span(*tag.span())


def _link_syntax(text: str) -> Iterator[Span]:
    for link in _LINK.finditer(text):
        if link["opens"] == "![":
            yield Span(*link.span())
        elif not text[link.start() - 1 : link.start()].isalnum() or "/" in link["target"]:
            yield from (Span(*link.span("opens")), Span(*link.span("target")))


def _outside_code(text: str) -> str:
    if "`" not in text:
        return text
    return blank(text, (span for span in literal_spans(text) if text[span.start] == "`"), "x")
