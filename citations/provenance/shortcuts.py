"""The two usual cases, settled without reading any other chunk.

A chunk stands right after its own label, either whole or simply cut short. Whatever is
less plain is left to `Layout`, which gives the same result for these two.
"""

import re

from citations.provenance.alignment import Run, grow, seed_size
from citations.provenance.context import Context
from citations.provenance.mentions import is_token, read_mention
from citations.provenance.retrieved import Retrieved
from citations.provenance.words import splits_word
from citations.records import Span

_HEAD = 32
_SHORT_CONTEXT = 50_000  # Proving that the rest is absent scans the context many times.
# All that parts a label from its text in most templates: punctuation and one field name.
_LABEL_TO_TEXT = re.compile(r"[^\w\n]*(?:([a-z_]+)[^\w\n]+)?")
_LONGEST_LABEL_TO_TEXT = 20


def plain_run(index: int, retrieved: Retrieved, context: Context) -> tuple[Run, Span] | None:
    """Return the chunk's one run, which starts at its head, and its label."""
    text, prompt = retrieved.placed_text(index), context.text
    at = next(context.finder.find_all(text[:_HEAD]), None)
    if at is None or not (label := _label_before(at, index, retrieved, context)):
        return None
    end = at + len(text)
    if prompt.startswith(text, at):
        run = None if splits_word(prompt, end) else Run(0, len(text), at, end)
    else:
        run = _cut_short(text, at, context)
    return (run, label) if run and not context.in_question(run.at, run.until) else None


def _label_before(at: int, index: int, retrieved: Retrieved, context: Context) -> Span | None:
    prompt = context.text
    for handle in retrieved.handles(index):
        start = prompt.rfind(handle, max(0, at - len(handle) - _LONGEST_LABEL_TO_TEXT), at)
        end = start + len(handle)
        between = _LABEL_TO_TEXT.fullmatch(prompt, end, at) if start >= 0 else None
        if not between or retrieved.is_handle(between[1]) or not is_token(context, start, end):
            continue
        if handle.isdecimal():
            mention = read_mention(prompt, start, end, handle)
            if not mention or not mention.style.is_marked:
                continue
        return Span(start, end)
    return None


def _cut_short(text: str, at: int, context: Context) -> Run | None:
    prompt, size = context.text, seed_size(text)
    if len(prompt) > _SHORT_CONTEXT:
        return None
    run = grow(text, prompt, 0, at, at, context.message_around(at)[1])
    if run is None or run.start:
        return None
    rest, after = text[run.end :], prompt[run.until :]
    if len(rest) < size or rest[-size:] in after:
        return None
    if any(rest[start : start + size] in after for start in range(0, len(rest) - size, 2 * size)):
        return None
    return run
