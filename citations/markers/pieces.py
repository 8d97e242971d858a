"""The delimited pieces of an answer, each with the names that it may hold."""

import re
from enum import Enum, auto
from typing import NamedTuple

from citations.markers import spellings
from citations.markers.contents import Item, read_items
from citations.markers.lookalikes import is_exponent, is_index_or_value, is_part_of_a_name
from citations.provenance import naming
from citations.provenance.handles import Handles, Named, overlap
from citations.records import Span

_ATTRIBUTE = re.compile(r"""([\w:.-]+)\s?=\s?(?:"([^"]*)"|'([^']*)'|([^\s"'<>]+))""")
_CITING_ATTRIBUTE = re.compile(rf"(?:data-)?(?:href|url|{naming.SOURCE_WORD})", re.IGNORECASE)
_CITING_ELEMENT = re.compile(rf"(?:\w+:)?(?:{naming.SOURCE_WORD}|co)", re.IGNORECASE)
_TOKEN_NAME = re.compile(r"(?<=\ue202)(?!L[\dL-]+[\ue201\ue202])[^\ue201\ue202]+|turn\d+[a-z]+\d+")
_LONGEST_WRAPPED = 5000


class Purpose(Enum):
    """How much the delimiters alone say."""

    CITING = auto()  # They have no other use.
    USUAL = auto()  # Square brackets and their like.
    ASIDE = auto()  # Parentheses and their like, which mostly hold something else.
    LINK = auto()


class Piece(NamedTuple):
    span: Span
    purpose: Purpose
    opener: str
    items: list[Item]
    words: Span | None = None  # A link's own words.
    covers: Span | None = None  # What an opening tag wraps, up to the end of its closing tag.


def read_piece(found: re.Match[str], handles: Handles) -> Piece | None:
    """Read one match of `spellings.PIECE`. Plain look-alikes give None."""
    text, span = found.string, Span(*found.span())
    if found["token"]:
        names = _TOKEN_NAME.findall(found[0])
        return Piece(span, Purpose.CITING, "token", [_item(name, handles) for name in names])
    if found["links"]:
        links = spellings.LINK.finditer(found[0])
        items = [_link(link[0][1 : link[0].index("]")], link[1], handles) for link in links]
        return Piece(span, Purpose.LINK, "([", items)
    if found["tag"]:
        return _tag(found, handles)
    if found["bracket"]:
        return _bracket(found, handles)
    items = read_items(spellings.body_of(found[0]), handles)
    if found["raised"]:
        return None if is_exponent(text, span) else Piece(span, Purpose.USUAL, "^", items)
    if found["paired"]:
        return Piece(span, Purpose.USUAL, "[", items)
    if found["fenced"]:
        return Piece(span, Purpose.USUAL, found[0][:2], items)
    if _are_bare_numbers(items) and is_part_of_a_name(text, span):
        return None
    return Piece(span, Purpose.ASIDE, found[0][0].replace("（", "("), items)


def _bracket(found: re.Match[str], handles: Handles) -> Piece | None:
    text, span, body = found.string, Span(*found.span()), spellings.body_of(found["bracket"])
    if "†" in body:
        index, _, file = body.partition("†")
        item = _item(body, handles) if handles.find(body) else _item(index or file, handles)
        named = item.named or handles.find(file)
        return Piece(span, Purpose.CITING, "†", [item._replace(named=named)])
    if text.endswith("!", 0, span.start) and found["target"]:
        return None
    items = read_items(body, handles)
    if found["target"]:
        url = found["target"][1:-1].partition(" ")[0]
        if len(items) > 1 and _are_bare_numbers(items):
            return Piece(span, Purpose.USUAL, "[", items)
        words = Span(span.start + 1, found.end("bracket") - 1)
        return _linked(Piece(span, Purpose.LINK, "[]()", [_link(body, url, handles)], words))
    if _are_bare_numbers(items) and _is_data(text, span, items):
        return None
    is_footnote = "^" in found[0][:2] and bool(re.fullmatch(r"\w[\w.:/#-]*", body))
    return Piece(span, Purpose.CITING if is_footnote else Purpose.USUAL, "[", items)


def _is_data(text: str, span: Span, numbers: list[Item]) -> bool:
    if any(item.name.startswith("0") and not item.named for item in numbers):
        stands_alone = len(numbers) == 1 and not text[span.start - 1 : span.start].isalnum()
        if not stands_alone and not (len(numbers) > 1 and ends_a_sentence(text, span)):
            return True
    return text[span.start] == "[" and is_index_or_value(text, span, [it.name for it in numbers])


def ends_a_sentence(text: str, span: Span) -> bool:
    return text.startswith(".", span.end) or text.endswith((". ", "."), 0, span.start)


def _link(words: str, url: str, handles: Handles) -> Item:
    """Find the names that a link cites.

    The address decides, unless the words name a chunk of the same page, or it names none.
    """
    by_address = handles.find(url)
    said = next(iter(read_items(words, handles)), Item(words, "", None))
    is_label = naming.is_number(said.name) and (not said.beside or said.has_source_word)
    if said.named and (
        overlap(said.named, by_address) if by_address else is_label or not handles.has_urls
    ):
        return Item(said.name if is_label else url, "link", said.named)
    return Item(said.name if is_label and not by_address else url, "link", by_address)


def _linked(piece: Piece) -> Piece:
    """Say whether a link's words are a marker.

    A link whose words are only a number is a marker like any other.
    """
    (item,) = piece.items
    if naming.is_number(item.name):
        return Piece(piece.span, Purpose.USUAL, "[", [item._replace(beside="")])
    return piece


def _tag(found: re.Match[str], handles: Handles) -> Piece | None:
    text, element, content = found.string, found["element"].lower(), found["content"]
    span, opening = Span(*found.span()), Span(found.start(), found.end("attributes") + 1)
    values = {m[1].lower(): m[2] or m[3] or m[4] or "" for m in _ATTRIBUTE.finditer(found[0])}
    is_citing = bool(_CITING_ELEMENT.fullmatch(element))
    is_styled_so = any(map(_CITING_ELEMENT.fullmatch, values.get("class", "").split()))
    if element == "a" and "href" in values and content:
        item = _link(spellings.body_of(content), values["href"], handles)
        return _linked(Piece(span, Purpose.LINK, "<a", [item], Span(*found.span("content"))))
    inside = read_items(spellings.body_of(content), handles) if content else []
    items = _in_attributes(values, is_citing, handles)
    if not items:
        if element == "sup" and inside:
            is_power = not content.startswith("[") and is_exponent(text, span)
            return None if is_power else Piece(span, Purpose.USUAL, "^", inside)
        if content is None and not values and naming.is_distinctive(found[0][1:-1]):
            return Piece(span, Purpose.ASIDE, "<", read_items(found[0][1:-1], handles))
        holds_name = (
            is_citing or is_styled_so or any(naming.is_distinctive(it.name) for it in inside)
        )
        return Piece(span, Purpose.USUAL, f"<{element}", inside) if holds_name else None
    if found[0].endswith("/>") or content == "" or (inside and all(it.named for it in inside)):
        return Piece(span, Purpose.CITING, f"<{element}", items)
    closing = f"</{found['element']}>"
    end = text.find(closing, opening.end, opening.end + _LONGEST_WRAPPED)
    covers = Span(opening.start, end + len(closing)) if end >= 0 else None
    return Piece(opening, Purpose.CITING, f"<{element}", items, covers=covers)


def _in_attributes(values: dict[str, str], is_citing: bool, handles: Handles) -> list[Item]:
    """Return the names in the first attribute that holds a handle, or else in one that is meant
    to.
    """
    page = next((f", p. {value}" for key, value in values.items() if key.startswith("page")), "")
    meant: list[Item] = []
    for key, value in values.items():
        if naming.OTHER_COUNT.fullmatch(key) or key in ("class", "style"):
            continue
        is_meant = is_citing or (key not in ("id", "src") and _CITING_ATTRIBUTE.fullmatch(key))
        items = read_items(value + page if naming.file_name(value) else value, handles)
        if any(it.named and (is_meant or naming.is_distinctive(it.name)) for it in items):
            return items
        meant = meant or (items if is_meant and key != "href" else [])
    return meant


def _item(name: str, handles: Handles) -> Item:
    named: Named | None = handles.find_labelled(name)
    return Item(name, "", named)


def _are_bare_numbers(items: list[Item]) -> bool:
    return bool(items) and all(naming.is_number(it.name) and not it.beside for it in items)
