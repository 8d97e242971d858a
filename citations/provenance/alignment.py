"""Lining a chunk up with a stretch of the context, to learn which of its words got there."""

import re
from typing import NamedTuple

from citations.provenance.words import HAS_WORD, IS_UNSPACED, splits_word

# What wrapping, hyphenating, quoting and highlighting add to a text, or take from it.
_FILLER = re.compile(r"""(?:</?(?:em|b|br|mark) ?/?>|>(?:me|b|rb|kram)/?<|[-\ >*#|/`_'"])*""")
_SIGNED_NUMBER = re.compile(r"[-<>] ?\d|\d ?[-<>]")
_OVERLAP = 400  # A phrase that the chunk repeats may have been lined up with the wrong copy.
_AGREEMENT = 3  # Characters that must match again after filler.


class Run(NamedTuple):
    """`chunk[start:end]` stands at `context[at:until]`."""

    start: int
    end: int
    at: int
    until: int


def seed_size(text: str) -> int:
    """Say how many equal characters are unlikely to be chance."""
    return 6 if not text.isascii() and IS_UNSPACED.search(text, 0, 80) else 16


def is_whole(run: Run, text: str) -> bool:
    return not HAS_WORD.search(text, 0, run.start) and not HAS_WORD.search(text, run.end)


def align(text: str, context: str, low: int, high: int) -> list[Run]:
    """Find the runs of the chunk's text in `context[low:high]`, in the context's order."""
    runs: list[Run] = []
    size = seed_size(text)
    resume, done, at = 0, low, low
    while at + size <= high:
        # Steps and reach both widen as misses add up, so long foreign text costs little.
        missed = at - done
        reach = 4096 + missed * missed
        seed = context[at : at + size]
        start = text.find(seed, resume, resume + reach)
        if start < 0 and resume:
            start = text.find(seed, max(0, resume - reach), resume + size)
        run = start >= 0 and grow(text, context, start, at, max(low, done - _OVERLAP), high)
        if run and run.until > done:
            while runs and runs[-1].at >= run.at:
                runs.pop()
            runs.append(run)
            resume, done = run.end, run.until
            at = max(at + 1, done)
        else:
            at += max(size // 4, missed // 16)
    return runs


def grow(text: str, context: str, start: int, at: int, low: int, high: int) -> Run | None:
    """Extend a match both ways, then shrink it to whole words."""
    end, until = _follow(text, start, context, at, high)
    if start and at > low:
        room = 2 * min(start, at - low) + 64
        # From the match's own first character, which tells whether a dash before it is a sign.
        ours = text[max(0, start - room) : start + 1][::-1]
        theirs = context[max(low, at - room) : at + 1][::-1]
        back, back_there = _follow(ours, 1, theirs, 1, len(theirs))
        start, at = start + 1 - back, at + 1 - back_there
    while start < end and _is_ragged(text, end, context, until, text[end - 1]):
        end, until = end - 1, until - 1
    while start < end and _is_ragged(text, start, context, at, text[start]):
        start, at = start + 1, at + 1
    return Run(start, end, at, until) if start < end and at < until else None


def _is_ragged(text: str, here: int, context: str, there: int, edge: str) -> bool:
    return edge == " " or splits_word(text, here) or splits_word(context, there)


def _follow(text: str, here: int, context: str, there: int, high: int) -> tuple[int, int]:
    high = min(high, len(context))
    while True:
        same = _common_length(text, here, context, there, high)
        here, there = here + same, there + same
        if here == len(text) or there == high:
            return here, there
        ours, theirs = _past_filler(text, here, len(text)), _past_filler(context, there, high)
        ahead = min(_AGREEMENT, len(text) - ours, high - theirs)
        if (
            (ours, theirs) == (here, there)
            or not ahead
            or not _agree(text[ours : ours + ahead], context[theirs : theirs + ahead])
            or _changes_sign(
                text[max(0, here - 1) : ours + 1], context[max(0, there - 1) : theirs + 1]
            )
        ):
            return here, there
        here, there = ours, theirs


def _agree(ours: str, theirs: str) -> bool:
    """Say whether two texts are equal up to the next filler, which may differ again."""
    for mine, other in zip(ours, theirs, strict=True):
        if mine != other:
            return ours[0] == theirs[0] and not (mine.isalnum() and other.isalnum())
    return True


def _past_filler(text: str, at: int, end: int) -> int:
    filler = _FILLER.match(text, at, end)
    return filler.end() if filler else at


def _changes_sign(ours: str, theirs: str) -> bool:
    """Say whether filler is really part of a number. A prompt may add ">" to quote a line."""
    if not any(map(str.isdigit, ours + theirs)):
        return False
    if ("-" in ours) != ("-" in theirs) or ("/" in ours) != ("/" in theirs and "<" not in theirs):
        return True
    return ">" in ours and ">" not in theirs and bool(_SIGNED_NUMBER.search(ours))


def _common_length(text: str, here: int, context: str, there: int, high: int) -> int:
    """Measure how far two texts agree, in a few string comparisons that double and then halve."""
    limit = min(len(text) - here, high - there)
    same, step, growing = 0, 128, True
    while step and same < limit:
        end = min(same + step, limit)
        if context.startswith(text[here + same : here + end], there + same):
            same = end
            step = step * 2 if growing else step // 2
        else:
            growing = False
            step //= 2
    return same
