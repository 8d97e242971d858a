"""Which mentions are labels. The chunks that can be found show how the template writes them."""

import re
from bisect import bisect_left
from collections.abc import Mapping
from typing import NamedTuple

from citations.provenance.blocks import Block, Blocks
from citations.provenance.context import Context
from citations.provenance.mentions import Mention, Style

_ADJACENT = 20  # Room for a closing bracket or a field's name.
_HEADER = 50  # The usual length of a label with its metadata.
_TOUCHING = 8
_EXAMPLE = re.compile(r"(?<!for )\bexamples?\b", re.IGNORECASE)


class Labels(NamedTuple):
    all: list[Mention]  # Empty when the prompt does not label its chunks.
    follow: bool = False  # Each stands after its text.


class _Pair(NamedTuple):
    mention: Mention
    block: Block
    distance: int


def find_labels(
    mentions: list[Mention], blocks: Blocks, texts: Mapping[str, set[str]], context: Context
) -> Labels:
    """Decide which mentions are the chunks' labels.

    `texts` gives, for each handle, the texts of the chunks that it names.
    """
    before, after = _pairs(mentions, blocks, texts, context)
    follow = _strength(after) > _strength(before)
    pairs = after if follow else before
    whole = {block.text for block in blocks.all if block.whole}
    if not _most_are_labelled(pairs, whole):
        pairs = _mislabelled(mentions, blocks)
        if whole and not _most_are_labelled(pairs, whole):
            return Labels([])
        follow = False
    adjacent = {pair.mention.start for pair in pairs if pair.distance <= _ADJACENT}
    styles = _usual_styles(pairs)
    sequels = {pair.mention.sequel for pair in pairs}
    usual_sequel = sequels.pop() if len(sequels) == 1 else ""
    labels = [
        mention
        for mention in mentions
        if mention.start in adjacent
        or (
            not mention.is_led_into
            and mention.sequel in ("", usual_sequel)
            and _fits(mention.style, styles)
        )
    ]
    return Labels(labels, follow)


def opens_an_example(lead: str, style: Style | None = None) -> bool:
    """Say whether the text before something announces an example, and gives none itself."""
    lead = lead[-200:]
    if "xample" not in lead and "XAMPLE" not in lead:
        return False
    rest = _EXAMPLE.split(lead)
    if len(rest) == 1 or lead.endswith("/", 0, len(lead) - len(rest[-1]) - len("example")):
        return False
    sign = style and (style.word or style.opener)
    return not sign or rest[-1].lower().count(sign) <= 1


def _pairs(
    mentions: list[Mention], blocks: Blocks, texts: Mapping[str, set[str]], context: Context
) -> tuple[list[_Pair], list[_Pair]]:
    """List the mentions that stand before a block of their own chunk, and those that stand after
    one.
    """
    whole = [block for block in blocks.all if block.whole]
    starts = [block.at for block in whole]
    before, after = [], []
    for mention in mentions:
        low, high = context.message_around(mention.start)
        index = bisect_left(starts, mention.start)
        low = max(low, starts[index - 1]) if index else low
        high = min(high, starts[index]) if index < len(starts) else high
        for text in texts[mention.handle]:
            own = blocks.of.get(text, [])
            following = bisect_left(own, (mention.start,))
            if following < len(own) and own[following].at <= high:
                before.append(_Pair(mention, own[following], own[following].at - mention.end))
            if following and own[following - 1].at >= low:
                block = own[following - 1]
                after.append(_Pair(mention, block, mention.start - block.until))
    return list(filter(_is_plausible, before)), list(filter(_is_plausible, after))


def _is_plausible(pair: _Pair) -> bool:
    """Say whether a mention can be its block's label.

    A label may seem to be part of a sentence, as in "[1]. Text", if it touches its text.
    """
    mention = pair.mention
    return not mention.is_led_into and (not mention.sequel or pair.distance <= _TOUCHING)


def _strength(pairs: list[_Pair]) -> float:
    """Say how much text these mentions account for. A distant one accounts for little."""
    nearest: dict[Block, int] = {}
    for _, block, distance in pairs:
        nearest[block] = min(distance, nearest.get(block, distance))
    return sum((block.until - block.at) / (_HEADER + gap) for block, gap in nearest.items())


def _most_are_labelled(pairs: list[_Pair], whole: set[str]) -> bool:
    if not whole:
        return bool(pairs)
    labelled = whole.intersection(pair.block.text for pair in pairs)
    if 2 * len(labelled) == len(whole):
        return any(pair.distance <= _ADJACENT for pair in pairs)
    return 2 * len(labelled) > len(whole)


def _mislabelled(mentions: list[Mention], blocks: Blocks) -> list[_Pair]:
    """Find blocks that directly follow the label of any chunk, as when ids and texts slip by
    one.
    """
    pairs = []
    for mention in mentions:
        is_plain_number = mention.handle.isdecimal() and not any(mention.style[:2])
        if not mention.in_sentence and not is_plain_number:
            near = blocks.within(mention.end, mention.end + _ADJACENT)
            pairs += [_Pair(mention, block, block.at - mention.end) for block in near[:1]]
    return pairs


def _usual_styles(pairs: list[_Pair]) -> set[Style]:
    """Return the styles that go with most chunks. A title's "Part 2" goes with one, by chance."""
    texts: dict[Style, set[str]] = {}
    for mention, block, _ in pairs:
        texts.setdefault(mention.style, set()).add(block.text)
    merits = {style: (len(found), style.is_marked) for style, found in texts.items()}
    best = max(merits.values(), default=None)
    return {style for style, merit in merits.items() if merit == best}


def _fits(style: Style, usual: set[Style]) -> bool:
    return not usual or style in usual or Style("", style.opener, style.closer) in usual
