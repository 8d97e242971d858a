"""Read what a delimited piece holds as a list of names, each with any words beside it."""

import re
from collections.abc import Iterator
from itertools import islice, pairwise
from typing import NamedTuple

from citations.markers.spellings import LOCATOR, SEPARATOR, expand
from citations.provenance import naming
from citations.provenance.handles import Handles, Named

_MOST_PARTS = 4  # Of one name that holds commas.
_MOST_WORDS_BESIDE = 3
_GAP = re.compile(
    r"[\s:：#=№]+|(?<=[^\x00-\x7f\d])(?=[0-9])|(?<=\d)(?=[^\x00-\x7f\d])"
    r"|(?<=[\u2e80-\uffef])(?=[A-Za-z])"
)
_LETTER_AND_NUMBER = re.compile(r"([A-Z])(\d{1,3})")
_GROUP = re.compile(r"([^\s\d(),;][^\d(),;]{0,40}?) ?\(([^()]+)\)")
_NAMES_NOTHING = re.compile(r"\+ ?more|etc\.?|none|n/a|x|sic|", re.IGNORECASE)
_LINE_NUMBERS = re.compile(r"(?<=\D):L?\d+(?:-L?\d+)?\Z|#L\d+(?:-L?\d+)?\Z")
_SOURCE_WORD = re.compile(rf"(?:\A|\W){naming.SOURCE_WORD}\W*\Z", re.IGNORECASE)
_EMPHASIS = re.compile(r"`|(?<!\w)\*++(?=\w)|(?<=\w)\*++(?!\w)")
_QUOTED = re.compile(r"""[:,]\s?["“„«].*""")


class Item(NamedTuple):
    name: str  # As written, without the words beside it.
    beside: str  # Those words in lower case, with a colon if one followed them.
    named: Named | None

    @property
    def has_source_word(self) -> bool:
        return bool(_SOURCE_WORD.search(self.beside))


def read_items(body: str, handles: Handles) -> list[Item]:
    """Split a list into names. A name may hold commas, so the longest known one wins."""
    body = _EMPHASIS.sub("", body)
    if whole := handles.find(body):
        return [Item(body, "", whole)]
    if not re.search(r"\w", body):
        return []
    if "(" in body and (groups := _GROUP.findall(body)) and not _known(body, handles):
        # As in "Data: Sources (1, 2); Entities (7)", where only sources are chunks.
        groups = [group for group in groups if _SOURCE_WORD.search(group[0])] or groups
        if all(re.match(r"\d{1,3}\b", listed) for _, listed in groups):
            body = "; ".join(f"{words} {listed}" for words, listed in groups)
    if not _SOURCE_WORD.search(unquoted := _QUOTED.sub("", body)):
        body = unquoted
    cuts = [found.span() for found in SEPARATOR.finditer(body)]
    starts, ends = [0, *(end for _, end in cuts)], [*(start for start, _ in cuts), len(body)]
    items: list[Item] = []
    first = 0
    while first < len(starts):
        lasts = range(first, min(first + _MOST_PARTS, len(starts)))
        runs = [body[starts[first] : ends[last]].strip(" ^") for last in lasts]
        count, found = _longest(runs, handles)
        if not items or not _is_a_remark(runs[0], found[0], items[0]):
            items += found
        first += count
    return [item for item in items if item.named or not _NAMES_NOTHING.fullmatch(item.name)]


def _is_a_remark(written: str, item: Item, first: Item) -> bool:
    """Say whether a later part of a list is a page or the like, as in "1, S. 4", and names no
    chunk.
    """
    if LOCATOR.fullmatch(written) or _NAMES_NOTHING.fullmatch(written):
        return True
    has_other_word = item.beside[:3] not in ("", first.beside[:3]) and not item.has_source_word
    is_after_a_name = bool(first.named) or naming.is_number(first.name)
    return is_after_a_name and has_other_word and naming.is_number(item.name)


def _longest(runs: list[str], handles: Handles) -> tuple[int, list[Item]]:
    """Say how many parts the next name takes, and its items. Each run has one more part."""
    for count in range(len(runs), 1, -1):
        run = runs[count - 1]
        item = _known(run, handles) if re.search(r"[^\W\d]", run) else None
        if item and not SEPARATOR.search(item.beside) and SEPARATOR.search(item.name):
            return count, [item]
    if len(runs) > 1 and _is_one_unknown_name(runs[0], runs[1], handles):
        return 2, [_unknown(runs[1], handles)]
    if item := _known(runs[0], handles):
        return 1, [item]
    members = expand(runs[0])
    known = [_known(member, handles) for member in members] if len(members) > 1 else [None]
    if not known[0] and (len(members) == 1 or handles.could_be_invented(runs[0])):
        return 1, [_unknown(runs[0], handles)]
    return 1, [it or _unknown(name, handles) for it, name in zip(known, members, strict=True)]


def _is_one_unknown_name(first: str, both: str, handles: Handles) -> bool:
    """Say whether two listed pieces are one name, as in "Marlowe, 2019" or a file and its page."""
    name = _unknown(both, handles).name
    document, pages = naming.split_place(name)
    if pages and document not in handles.names and naming.file_name(document):
        return both.startswith(first) and first.endswith(document)
    return naming.kind_of(name) == "author and year" and not handles.find(first)


def _known(written: str, handles: Handles) -> Item | None:
    for beside, name in _readings(written, handles):
        if found := handles.find(name) or handles.find(_LINE_NUMBERS.sub("", name) or name):
            return Item(name, beside, found)
    return None


def _readings(written: str, handles: Handles) -> Iterator[tuple[str, str]]:
    """Return the ways to take something as a name with a few words beside it, fewest words
    first.
    """
    yield "", written
    if naming.is_url(written):
        return
    if (name := naming.unlabelled(written)) != written:
        is_one_word = " " not in written and ":" not in written
        if not (is_one_word and handles.is_of_the_series(written)):
            yield _words(written[: -len(name)]), name
        if is_one_word or naming.is_number(name):
            return
    if glued := _LETTER_AND_NUMBER.fullmatch(written):
        if glued[1] in "SDRC" and not handles.is_of_the_series(written):
            yield "source", glued[2]
        return
    yield from _apart_from_words(written)


def _apart_from_words(written: str) -> Iterator[tuple[str, str]]:
    """Yield the readings that have words before the name, after it, or on both sides."""
    gaps = [gap.span() for gap in _GAP.finditer(written) if 0 < gap.start() < len(written)]
    for start, end in gaps[:_MOST_WORDS_BESIDE]:
        if not re.search(r"\d|\w\.\w", written[:start]):
            yield _words(written[:end]), written[end:]
    for start, end in gaps[: -_MOST_WORDS_BESIDE - 1 : -1]:
        if not re.search(r"\d|\w\.\w", written[end:]):
            yield "… " + _words(written[end:]), written[:start].rstrip(".")
    for (_, start), (end, _) in islice(pairwise(gaps), _MOST_WORDS_BESIDE):
        before, name = written[:start], written[start:end]
        # A number between other words mostly counts something, as in "over 2 years".
        is_label = naming.is_number(name) and _SOURCE_WORD.search(before)
        if not re.search(r"\d", before) and (is_label or naming.is_distinctive(name)):
            yield _words(before), name


def _unknown(written: str, handles: Handles) -> Item:
    """Leave out the words beside a name where they plainly are no part of it."""
    readings = list(_readings(written, handles))
    like_handles = [
        (beside, name)
        for beside, name in readings
        if naming.is_number(name) or (" " not in name and handles.is_of_the_series(name))
        # A file's name may have spaces in it.
        if not naming.file_name(naming.split_place(name)[0]) or not written.endswith(name)
    ]
    for beside, name in [*like_handles, *readings]:
        is_apart = (beside, name) in like_handles or _SOURCE_WORD.search(beside) or ":" in beside
        is_whole = naming.kind_of(written) == "author and year" or re.match(r"\d+\W+\w", name)
        if beside and is_apart and not is_whole:
            return Item(
                written if re.fullmatch(r"[\w-]+", written, re.ASCII) else name, beside, None
            )
    return Item(written, "", None)


def _words(beside: str) -> str:
    words = beside.casefold().strip(" #=№._-")
    return words[:-1].rstrip() + ":" if words.endswith((":", "：")) else words
