"""Finding a quote in normalised text, with the few liberties that a quote may take."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator

from citations.normalise import LINE_HYPHEN, UNSPACED, normalise
from citations.provenance.finder import occurrences
from citations.provenance.words import HAS_WORD, negates, stands_alone
from citations.records import Span

Allowed = Callable[[int, int], bool]

_ELLIPSIS = re.compile(r" ?(?:[\[(] ?(?:\.{3,}|\. \. \.) ?[\])]|\.{3,}|\.(?: \.){2,}) ?")
_DASH = re.compile(f"( ?[-{LINE_HYPHEN}]+ ?)")
_ANY_DASH = f"(?:[-{LINE_HYPHEN}]+ ?| -+ | --)"
_LETTER = rf"[^\W_{UNSPACED}\uac00-\ud7af]"
# Signs that open or close a phrase. Those in `2*3`, `a * b` and `max_size` do neither.
_EMPHASIS = re.compile(
    rf"(?<![*_`])(?:(?<!{_LETTER})[*_`]{{1,3}}+(?=\S)|(?<=\S)[*_`]{{1,3}}+(?!{_LETTER}))"
)


class Quote:
    def __init__(self, written: str) -> None:
        self.text = text = normalise(written)
        self.pieces = [text]
        if "..." in text or ". . ." in text:
            self.pieces = [part for part in _ELLIPSIS.split(text) if HAS_WORD.search(part)]

    def find(self, text: str, allowed: Allowed | None = None) -> list[Span]:
        """Return a span for each piece of the quote, or none. `allowed` can rule stretches out."""
        return self._find_as_written(text, allowed) or self._find_unemphasised(text, allowed)

    def _find_unemphasised(self, text: str, allowed: Allowed | None) -> list[Span]:
        """Look again without Markdown's emphasis, which a reader does not see on either side."""
        if not (_has_signs(text) or _has_signs(self.text)):
            return []
        cuts, removed = [], [0]
        for found in _EMPHASIS.finditer(text):
            cuts.append(found.start() - removed[-1])
            removed.append(removed[-1] + len(found[0]))

        def in_text(start: int, end: int) -> Span:
            return Span(
                start + removed[bisect_right(cuts, start)], end + removed[bisect_left(cuts, end)]
            )

        found_plain = Quote(_EMPHASIS.sub("", self.text))._find_as_written(
            _EMPHASIS.sub("", text), allowed and (lambda start, end: allowed(*in_text(start, end)))
        )
        return [in_text(*span) for span in found_plain]

    def _find_as_written(self, text: str, allowed: Allowed | None) -> list[Span]:
        if not self.text or not self.pieces:
            return []
        at = text.find(self.text)
        if at >= 0 and allowed is None and stands_alone(text, at, at + len(self.text)):
            return [Span(at, at + len(self.text))]
        if whole := next(_matches(self.text, text, True, allowed), None):
            return [whole]
        return [] if self.pieces == [self.text] else self._find_pieces(text, allowed)

    def spellings(self) -> set[str]:
        """Return the quote's words as they may stand in a text: the first letter can differ in
        case.
        """
        words = " ".join(self.pieces)
        return {words, _recased(words)}

    def clue(self) -> str:
        """Return a string that `skeleton(text)` must hold if the quote is in the text."""
        first, *others = self.pieces or [""]
        letter = HAS_WORD.search(first)
        return skeleton(max(first[letter.end() if letter else 0 :], *others, "", key=len))

    def _find_pieces(self, text: str, allowed: Allowed | None) -> list[Span]:
        chains = [[span] for span in sorted(_matches(self.pieces[0], text, True, allowed))]
        for piece in self.pieces[1:]:
            if chains:
                chains = list(_extend(chains, sorted(_matches(piece, text, False, allowed)), text))
        return chains[0] if chains else []


def _extend(chains: list[list[Span]], spans: list[Span], text: str) -> Iterator[list[Span]]:
    """Put each span after the nearest chain. That leaves out least, so no other could do better."""
    ends = [chain[-1].end for chain in chains]
    read: list[int | None] = list(ends)  # How far past each chain the text is free of negation.
    for span in spans:
        index = bisect_right(ends, span.start) - 1
        if index < 0 or (start := read[index]) is None:
            continue
        if negates(text[start : span.start]):
            read[index] = None
        else:
            read[index] = span.start
            yield [*chains[index], span]


def _has_signs(text: str) -> bool:
    return "*" in text or "_" in text or "`" in text


def skeleton(text: str) -> str:
    """Return the text without dashes and emphasis, in which a quote and its source may differ."""
    if _has_signs(text):
        text = text.replace("*", "").replace("_", "").replace("`", "")
    if "-" in text or LINE_HYPHEN in text:
        text = text.replace(LINE_HYPHEN, "-").replace(" -", "-").replace("- ", "-")
    return text.replace("-", "")


def _matches(piece: str, text: str, any_case: bool, allowed: Allowed | None) -> Iterator[Span]:
    for start, end in _substrings(piece, text, any_case):
        if stands_alone(text, start, end) and (allowed is None or allowed(start, end)):
            yield Span(start, end)


def _substrings(piece: str, text: str, any_case: bool) -> Iterator[tuple[int, int]]:
    for at in occurrences(text, piece):
        yield at, at + len(piece)
    spellings = [piece]
    if any_case and (recased := _recased(piece)) != piece:
        spellings.append(recased)
        for at in occurrences(text, recased):
            yield at, at + len(recased)
    if LINE_HYPHEN in piece or LINE_HYPHEN in text or ("-" in piece and "-" in text):
        bare = skeleton(text)
        for spelling in spellings:
            if skeleton(spelling) in bare:
                yield from (found.span() for found in _any_dashes(spelling).finditer(text))


def _recased(piece: str) -> str:
    first = HAS_WORD.search(piece)
    if not first:
        return piece
    return piece[: first.start()] + first[0].swapcase() + piece[first.end() :]


def _any_dashes(piece: str) -> re.Pattern[str]:
    """Build a pattern for the piece with dashes of any length, and with words broken at line
    ends.
    """
    pattern = []
    for index, part in enumerate(_DASH.split(piece)):
        if index % 2 == 0:
            pattern.append(f"{LINE_HYPHEN}?".join(map(re.escape, part)))
        elif part == " -":  # A sign, not a dash.
            pattern.append(part)
        else:
            pattern.append(_ANY_DASH + ("?" if part == LINE_HYPHEN else ""))
    return re.compile("".join(pattern))
