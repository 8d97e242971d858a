"""Lists that only name an answer's sources. They make no claims, and their markers cite nothing."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from citations.markers.spellings import LINK, LOCATOR
from citations.prose import Block, Kind
from citations.provenance import naming
from citations.provenance.handles import Handles

_HEADING = re.compile(
    r"[*_\s]{0,12}(?:sources?(?: used| cited)?|references?|citations?|bibliography|footnotes"
    r"|works cited|quellen|fuentes|références|参考(?:资料|文献|来源)?|来源|出典)"
    r"[*_]{0,3}(?:\s?[:：][*_]{0,3}(?P<rest>.*)|\s*)",
    re.IGNORECASE,
)
_LISTED = re.compile(r"[\[【(]|\w+ \d+:|.*://")
_LEADING_WORDS = re.compile(r"[^:：\0]{1,60}[:：](?!//)[*_]{0,3}")
_DETAILS = re.compile(
    rf"\([^()]*\)|{LOCATOR.pattern}|\b[^\W\d]{{1,8}}\.? ?\d+(?:[-–]\d+)?\W*\Z|\d+", re.IGNORECASE
)
_PART = re.compile(r"[,;:：|]\s| [-–—] |\. ")
_WORD = re.compile(r"[^\W\d_][^\s\d.,;:]*")
_COUNTED = re.compile(r"(?<!\w)\d{1,3} ?(%|(?<= )[^\W\d]{4,}+)")
_LONGEST_ENTRY = 400
_LONGEST_HEADING = 80
MARK = "\0"


class Line(NamedTuple):
    block: Block
    text: str
    bare: str  # With each marker as one `MARK`.
    cited: frozenset[str]


def source_lines(lines: Sequence[Line], handles: Handles) -> set[int]:
    """Return the positions of the lines that belong to a list of sources."""
    found = set(_under_known_headings(lines))
    first_use: dict[str, int] = {}
    for at, line in enumerate(lines):
        if line.bare.lstrip(MARK) == line.bare or MARK in line.bare.lstrip(MARK):
            for name in line.cited:
                first_use.setdefault(name, at)
    first = end = len(lines) - _ends_with_a_remark(lines, handles)
    while first > 1 and (first - 1 in found or _is_entry(lines[first - 1], handles)):
        first -= 1
    amounts = _with_amounts(lines[first:end], handles)
    first += amounts[-1] + 1 if amounts else 0
    closing = lines[first:end]
    repeats = any(first_use.get(name, first) < first for line in closing for name in line.cited)
    is_headed = first > 1 and _is_heading(lines[first - 1])
    if closing and (repeats or (is_headed and not _are_sentences(closing))):
        found.update(range(first - is_headed, end))
    elif len(lines) > 1 and _sums_up(lines[-1], first_use, len(lines) - 1, handles):
        found.add(len(lines) - 1)
    return found


def only_cites(line: Line) -> bool:
    """Say whether a line is like "Sources: [1], [2]", which cites the sentence before it."""
    heading = _HEADING.fullmatch(line.bare)
    return bool(
        heading and line.cited and not _WORD.search((heading["rest"] or "").replace(" and ", ""))
    )


def _ends_with_a_remark(lines: Sequence[Line], handles: Handles) -> bool:
    """Say whether an uncited paragraph, such as a courtesy, follows the last list."""
    before, last = lines[-2:]
    is_apart = last.block.paragraph != before.block.paragraph and not last.block.is_item
    is_after_a_list = before.block.is_item or before.bare.startswith(MARK)
    return is_apart and is_after_a_list and not last.cited and not _is_entry(last, handles)


def _under_known_headings(lines: Sequence[Line]) -> list[int]:
    found: list[int] = []
    for at, line in enumerate(lines):
        is_inside = found[-1:] == [at - 1] and (line.block.is_item or _LISTED.match(line.text))
        if is_inside or (at and _HEADING.fullmatch(line.bare) and not only_cites(line)):
            found.append(at)
    return found


def _is_heading(line: Line) -> bool:
    is_lead_in = line.text.rstrip("*_ ").endswith((":", "：")) and not line.block.is_item
    is_short = len(line.text) <= _LONGEST_HEADING and not line.cited
    return is_short and (line.block.kind is Kind.HEADING or is_lead_in)


def _sums_up(line: Line, first_use: dict[str, int], at: int, handles: Handles) -> bool:
    """Say whether a last line is a label followed by markers used above, or by the sources'
    names.
    """
    if not (lead := _LEADING_WORDS.match(line.bare)) or line.block.is_item:
        return False
    rest = line.bare[lead.end() :]
    if not _WORD.search(rest.replace(" and ", "")):
        is_label = not re.search(r"\d", line.bare) and len(lead[0].split()) <= 3
        return is_label and any(first_use.get(name, at) < at for name in line.cited)
    return _names_sources(rest.replace(MARK, " "), handles)


def _is_entry(line: Line, handles: Handles) -> bool:
    if len(line.text) > _LONGEST_ENTRY or line.block.kind not in (Kind.TEXT, Kind.ROW):
        return False
    words = line.bare.replace(MARK, " ").strip(" :-–*_|")
    if line.block.kind is Kind.ROW:
        cells = [cell.strip() for cell in line.bare.strip(" |").split("|")]
        names = (_names_sources(it, handles) or looks_like_a_title(it) for it in cells[1:2])
        return cells[0] == MARK and any(names) and not _is_from_a_chunk(cells[1], handles)
    if not _WORD.search(words):
        return bool(line.cited) and (line.block.is_item or "](" in line.text)
    if line.bare.startswith(MARK):
        is_subject = words[0].islower() and not naming.kind_of(words.split()[0].rstrip(".,"))
        return not is_subject and not _is_from_a_chunk(words, handles)
    if LINK.fullmatch(words) or _names_sources(words, handles):
        return True
    return bool(line.cited) and looks_like_a_title(words) and not _is_from_a_chunk(words, handles)


def _names_sources(words: str, handles: Handles) -> bool:
    """Say whether a text is the names of chunks or files, with little more than pages and years."""

    def is_source(part: str) -> bool:
        part = part.strip(' *_"“”.')
        return bool(naming.is_url(part) or naming.kind_of(part) == "file" or handles.find(part))

    parts = [part for part in _PART.split(words) if _WORD.search(part)]
    if is_source(words) or is_source(re.sub(r"\([^()]*\)", "", words)):
        return True
    others = [part for part in parts if not is_source(part)]
    return len(others) < len(parts) and all(
        not _WORD.search(_DETAILS.sub("", part)) or looks_like_a_title(part) for part in others
    )


def looks_like_a_title(words: str) -> bool:
    long = [word for word in _WORD.findall(_DETAILS.sub("", words)) if len(word) > 3]
    return (
        bool(long)
        and all(word[0].isupper() for word in long)
        and (len(long) > 1 or bool(LOCATOR.search(words)))
    )


def _is_from_a_chunk(words: str, handles: Handles) -> bool:
    words = words.rstrip(".")
    return not handles.find(words) and any(words in chunk.text[1:] for chunk in handles.chunks)


def _with_amounts(lines: Sequence[Line], handles: Handles) -> list[int]:
    """Return the lines that have "54 sacks" where a chunk has "45 sacks", which a title hardly
    does.
    """
    texts = (chunk.text.casefold() for chunk in handles.chunks if lines)
    counted = {thing for text in texts for thing in _COUNTED.findall(text)}
    return [
        at
        for at, line in enumerate(lines)
        if counted.intersection(_COUNTED.findall(line.bare.casefold()))
        and not _names_sources(line.bare.replace(MARK, " ").strip(), handles)
    ]


def _are_sentences(lines: Sequence[Line]) -> bool:
    """Say whether these lines are claims rather than sources.

    Under a heading, "[1] Sales rose." is a claim with its marker in front.
    """
    return all(line.bare.startswith(MARK) and line.bare.endswith(".") for line in lines)
