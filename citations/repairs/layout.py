"""Close the holes that dropped claims leave in paragraphs and lists."""

import re

from citations.prose.blocks import BULLET

HOLE = "\ufdd1"  # Stands where a claim stood. Unicode reserves it for such private use.

_HOLES = re.compile(rf"{HOLE}(?:(?:[ \t,;]|\b(?:and|but)\b)*+{HOLE})++")
_EMPTIED_LINE = re.compile(rf"[ \t>]*(?:#+ +)?(?:{BULLET})?[*_]*{HOLE}[*_.\s]*")
_NUMBERED = re.compile(r"([ \t>]*+)(\d{1,3})(?=[.)][ \t]|、)")
_LINK_WORD = r"(?:and|but|or|while|whereas)"
_ENDED_SENTENCE = re.compile(rf"(?:[,;]? {_LINK_WORD} |[,;] ?){HOLE}(?=[.!?。])")
_BEGAN_SENTENCE = re.compile(rf"{HOLE}(?:[,;]? {_LINK_WORD}|[,;]) (\w+)")
_SPACED = re.compile(rf"(?<![ \t])([ \t]*+){HOLE}([.!?。]?)([ \t]*+)")


def close_holes(text: str) -> str:
    if HOLE not in text:
        return text
    kept: list[str] = []
    shifts: dict[int, tuple[int, int]] = {}  # By indent: the last number seen, and items dropped.
    after_hole = False
    for line in re.findall(r"[^\n]*\n|[^\n]+", _HOLES.sub(HOLE, text)):
        is_emptied = HOLE in line and bool(_EMPTIED_LINE.fullmatch(line))
        line = _renumbered(line, shifts, is_emptied)
        if is_emptied:
            after_hole = True
        elif line.strip():
            kept.append(_mended(line) if HOLE in line else line)
            after_hole = False
        elif not after_hole or (kept and kept[-1].strip()):
            kept.append(line)
    closed = "".join(kept)
    return closed.rstrip() if after_hole else closed


def _renumbered(line: str, shifts: dict[int, tuple[int, int]], is_dropped: bool) -> str:
    if not line.strip():
        return line
    indent = len(line) - len(line.lstrip(" \t>"))
    item = _NUMBERED.match(line)
    for depth in list(shifts):
        if depth > indent or (depth == indent and not item and not line.startswith(("- ", "* "))):
            del shifts[depth]
    if not item:
        return line
    number = int(item[2])
    last, dropped = shifts.get(indent, (number, 0))
    dropped = dropped if number > last else 0  # A new list, or one numbered 1, 1, 1.
    shifts[indent] = (number, dropped + is_dropped)
    return f"{item[1]}{number - dropped}{line[item.end() :]}" if dropped else line


def _mended(line: str) -> str:
    line = _ENDED_SENTENCE.sub("", line)
    line = _BEGAN_SENTENCE.sub(_without_link_word, line)
    return _SPACED.sub(_without_hole, line)


def _begins_sentence(found: re.Match[str]) -> bool:
    before = found.string[max(0, found.start() - 8) : found.start()].rstrip(' \t>*_"”')
    return before[-1:] in ".!?。！？-•)]"


def _without_link_word(found: re.Match[str]) -> str:
    if not _begins_sentence(found):
        return found[0]
    return found[1].capitalize() if found[1].islower() else found[1]


def _without_hole(found: re.Match[str]) -> str:
    before, stop, after = found.groups()
    ends_line = found.string[found.end() : found.end() + 1] in "\r\n"
    if stop and not _begins_sentence(found):
        return stop if ends_line else stop + after
    if ends_line or found.string.startswith((",", ";", "</"), found.end()):
        return ""
    return before if before or not found.start() else after
