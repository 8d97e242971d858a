"""What a reader of one claim needs from the answer round it."""

import re

from citations.records import Span

_ITEM = re.compile(r"([ \t]*)(?:[-*+•]|\d{1,3}[.)])\s")
_EMPHASIS = re.compile(r"[*_`]{2,}|^#+ ")
_REACH = 4_000
_SHOWN = 140


def lead_in(answer: str, claim: Span) -> str:
    """Return the line that opens the claim's list, or else the words before the claim."""
    *above, own = answer[max(0, claim.start - _REACH) : claim.start].split("\n")
    item = _ITEM.match(own + " ")
    before = own[item.end() :] if item else own
    if not before.strip(" *_"):
        depth = len(item[1]) if item else _REACH
        outer = (line for line in reversed(above) if line.strip() and _depth(line) < depth)
        before = next(outer, "")
    words = " ".join(_EMPHASIS.sub("", before).split())
    return words if len(words) <= _SHOWN else "…" + words[-_SHOWN:].split(" ", 1)[-1]


def _depth(line: str) -> int:
    """Measure how deeply a line is nested. Text outside any list is less deep than every item."""
    item = _ITEM.match(line)
    return len(item[1]) if item else len(line) - len(line.lstrip()) - 1
