"""Find the markers in an answer, and the chunks that each names."""

import re
from bisect import bisect_right
from dataclasses import dataclass

from citations.markers import spellings
from citations.markers.handles import Handles, is_number, unlabelled
from citations.markers.lookalikes import (
    blank,
    is_exponent,
    is_index_or_value,
    literal_spans,
    prose_only,
)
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
_LINE_NUMBERS = re.compile(r":L?\d+(?:-L?\d+)?\Z|#L\d+(?:-L?\d+)?\Z| p{1,2}\. ?\d[\d–-]*\Z")
_STRONG_LABEL = re.compile(r"(?:source|cite|citation|doc|document|ref|id)s?\s?[:：]", re.IGNORECASE)
_LEAD_IN = 20


@dataclass(frozen=True, slots=True)
class Marker:
    span: Span
    handles: tuple[str, ...]  # Each a chunk's id or marker, or an unknown name as written.


def find_markers(text: str, handles: Handles) -> list[Marker]:
    """Every marker of the text, in order."""
    text = prose_only(text)
    text = blank(text, literal_spans(text), "\0")
    markers: list[Marker] = []
    for find in (_bracketed_names, _delimited, _in_prose):
        found = find(text, handles)
        text = blank(text, (marker.span for marker in found), "\0")
        markers += found
    return sorted(markers, key=lambda marker: marker.span)


def _bracketed_names(text: str, handles: Handles) -> list[Marker]:
    """Handles such as `K[1_0]`, which bring their own brackets."""
    if not any("[" in name[1:] for name in handles.names):
        return []
    found = re.finditer(r"\b\w{1,20}\[[^\[\]\n]{1,60}\]", text)
    return [Marker(Span(*m.span()), (m[0],)) for m in found if m[0] in handles.names]


def _delimited(text: str, handles: Handles) -> list[Marker]:
    markers, position = [], 0
    while found := spellings.MARKER.search(text, position):
        if names := _read(found, handles):
            markers.append(Marker(Span(*found.span()), tuple(names)))
        position = found.end() if names or found["raised"] else found.start() + 1
    if not markers:
        return []
    quotations = [Span(*found.span()) for found in QUOTATION.finditer(text)]
    return [m for m in markers if not _belongs_to_quoted_text(text, m, quotations, handles)]


def _in_prose(text: str, handles: Handles) -> list[Marker]:
    markers = []
    for found in spellings.PROSE.finditer(text):
        items = [name for item in spellings.items_of(found[0]) for name in spellings.expand(item)]
        names = [name for item in items if (name := handles.resolve(item))]
        if names:
            markers.append(Marker(Span(*found.span()), tuple(names)))
    return markers


def _read(found: re.Match[str], handles: Handles) -> list[str]:
    """The handles in something shaped like a marker; none if it is a look-alike."""
    if found["private"]:
        ids = found[0][:-1].split("\ue202")[1:]
        return [handles.resolve(i) or i for i in ids if i and not re.fullmatch(r"L[\dL-]+", i)]
    if found["links"]:
        return _read_links(found[0], handles)
    if found["bracket"]:
        return _read_brackets(found, handles)
    body = spellings.body_of(found[0])
    if found["round"]:
        return _read_parentheses(body, handles)
    if not found[0].startswith("<sup>[") and is_exponent(found.string, Span(*found.span())):
        return []
    return _read_list(body, handles)


def _read_links(marker: str, handles: Handles) -> list[str]:
    names = []
    for link in spellings.LINK.finditer(marker):
        label = link[0][1 : link[0].index("]")]
        name = handles.resolve_url(link[1], handles.resolve(label))
        if name or (link[1].startswith("http") and (handles.has_urls or "." in label)):
            names.append(name or link[1])
    return names


def _read_brackets(found: re.Match[str], handles: Handles) -> list[str]:
    text, span, body = found.string, Span(*found.span()), spellings.body_of(found["bracket"])
    if "†" in body:
        return [_read_dagger(body, handles)]
    if found["url"]:
        names = _read_list(body, handles)
        if len(names) == 1:
            return [handles.resolve_url(found["url"], names[0]) or names[0]]
        return names
    if text[span.start - 1 : span.start] in {"\\", "!"} and not body[:1].isdecimal():
        return []
    items = spellings.items_of(body)
    if items and all(map(is_number, items)) and _is_data(text, span, items, handles):
        return []
    is_footnote = "^" in found["bracket"][:2] and bool(re.fullmatch(r"\w[\w.:/#-]*", body))
    return _read_list(body, handles) or _read_name(body, handles, is_footnote)


def _is_data(text: str, span: Span, numbers: list[str], handles: Handles) -> bool:
    if any(n.startswith("0") and not handles.resolve(n) for n in numbers):
        stands_alone = len(numbers) == 1 and text[span.start - 1 : span.start] in " .\0"
        if not stands_alone:
            return True
    return text[span.start] == "[" and is_index_or_value(text, span, numbers)


def _read_dagger(body: str, handles: Handles) -> str:
    index, _, name = body.partition("†")
    known = handles.resolve(f"【{body}】") or handles.resolve(index) or handles.resolve_name(name)
    return known or index or body


def _read_name(body: str, handles: Handles, is_footnote: bool) -> list[str]:
    """A marker that names a document rather than a handle: `[Source: faq.md]`, `^[faq.md:81]`."""
    if is_number(body) or body.casefold() in {"", "x", "sic"}:
        return []
    is_marker = is_footnote or bool(_STRONG_LABEL.match(body))
    if known := handles.resolve_name(body):
        return [known]
    names = []
    for item in spellings.items_of(body):
        name = _LINE_NUMBERS.sub("", item)
        known = handles.resolve(name) or handles.resolve_name(name)
        if not known and not is_marker:
            return []
        names.append(known or unlabelled(item))
    return [name for name in names if name.casefold() not in {"none", "n/a"}]


def _read_parentheses(body: str, handles: Handles) -> list[str]:
    """Parentheses hold much else, so they need a label or the id of a chunk."""
    items = spellings.items_of(body)
    if not items:
        return []
    if spellings.is_labelled(items[0]):
        known = handles.resolve_name(body)
        return _read_list(body, handles) or ([known] if known else [])
    is_id = not is_number(items[0]) and re.search(r"[^\W\d].*\d|\w[-_]\w", items[0])
    known = handles.resolve(items[0]) if is_id else None
    return _read_list(body, handles) if known and not is_number(known) else []


def _read_list(body: str, handles: Handles) -> list[str]:
    """The handles of a list, provided that each of its items could be one."""
    if known := handles.resolve(body):
        return [known]
    names = []
    for item in spellings.items_of(body):
        for written in _members(item, handles):
            name = handles.resolve(written) or _invented(written, handles)
            if not name:
                return []
            names.append(name)
    return names


def _members(item: str, handles: Handles) -> list[str]:
    """A hyphen makes a range, unless it is part of an id."""
    members = spellings.expand(item)
    is_id = handles.could_be_invented(item) and not handles.resolve(members[0])
    return [item] if is_id or handles.resolve(item) else members


def _invented(written: str, handles: Handles) -> str | None:
    name = unlabelled(written)
    if not handles.could_be_invented(name):
        return None
    if re.fullmatch(r"[\w-]+", written) and not is_number(written):
        return written
    return str(int(name)) if is_number(name) else name


def _belongs_to_quoted_text(
    text: str, marker: Marker, quotations: list[Span], handles: Handles
) -> bool:
    """Whether a marker inside quotation marks is the quoted passage's own reference."""
    start, end = marker.span
    index = bisect_right(quotations, (start, start)) - 1
    if index < 0 or quotations[index].end <= end:
        return False
    quotation = quotations[index]
    lead_in = text[max(quotation.start + 1, start - _LEAD_IN) : end]
    if any(lead_in in chunk.text for chunk in handles.chunks):
        return True
    ends_quotation = not re.search(r"[^\W\d]", text[end : quotation.end])
    return not ends_quotation and not any(map(handles.resolve, marker.handles))
