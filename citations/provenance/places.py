"""What stands where a chunk belongs, and how far it can be believed."""

import re
from typing import NamedTuple

from citations.normalise import UNSPACED
from citations.provenance.alignment import Run, align
from citations.provenance.blocks import Block, Blocks
from citations.provenance.context import Context
from citations.records import Span

_SUBSTANTIAL = 40  # A shorter chunk may be another's title.
_MARKUP = re.compile(r"""<[^<>]*>|["']\w+["']:|\[[^\]]*\]""")
_TWO_WORDS = re.compile(rf"[^\W\d_]\W+[^\W\d_]|[{UNSPACED}]{{4}}")
_CLOSES = re.compile(r"""</|["'] ?}|---|===|[Ee]xample""")


class Place(NamedTuple):
    runs: list[Run]
    # Runs that could be an echo in an example or an instruction, not the chunk itself.
    doubtful: list[Run]
    label: Span | None = None
    region: Span | None = None  # Surely this chunk's, whatever was done to its text.


def clear_around(anchor: Span, limits: Span, text: str, blocks: Blocks, context: Context) -> Span:
    """Narrow the limits so as to keep the question and other whole chunks out."""
    low, high = limits
    others = [
        (block.at, block.until)
        for block in blocks.within(low, high)
        if block.whole and len(block.text) >= _SUBSTANTIAL and block.text not in text
    ]
    for start, end in (*others, *context.questions):
        if end <= anchor.start:
            low = max(low, end)
        elif start >= anchor.end:
            high = min(high, start)
    return Span(low, high)


def runs_in(region: Span, text: str, own: list[Block], context: Context) -> list[Run]:
    """Return what lines up in the region, and the known blocks that a sparse search stepped
    over.
    """
    runs = align(text, context.text, *region)
    runs += [
        block.run
        for block in own
        if region.start <= block.at < region.end
        and not any(run.at <= block.at and block.until <= run.until for run in runs)
    ]
    return sorted(runs, key=lambda run: run.at)


def open_place(
    runs: list[Run], label: Span | None, region: Span, context: str, backward: bool = False
) -> Place:
    """Return a place that no label closes, so that it may run on into instructions or an
    example.
    """
    ordered = runs[::-1] if backward else runs
    edge, sure = (region.end if backward else region.start), 0
    for run in ordered:
        gap = context[run.until : edge] if backward else context[edge : run.at]
        if is_prose(gap) and (sure or (run.start and _CLOSES.search(gap))):
            break
        edge, sure = (run.at if backward else run.until), sure + 1
    margin = 0 if sure else _SUBSTANTIAL
    if backward:
        region = Span(max(region.start, edge - margin), region.end)
    else:
        region = Span(region.start, min(region.end, edge + margin))
    return Place(ordered[:sure], ordered[sure:], label, region)


def is_prose(gap: str) -> bool:
    """Say whether a gap has someone else's words, rather than markup or the note that a cut
    leaves.
    """
    if gap.lstrip(" [(").startswith("..."):
        return False
    return bool(_TWO_WORDS.search(_MARKUP.sub(" ", gap[:2000])))
