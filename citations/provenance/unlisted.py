"""Reading a citation's passage from the prompt alone, when no chunks were logged."""

import re
from bisect import bisect_left
from collections.abc import Iterable
from functools import cached_property

from citations.normalise import normalise
from citations.provenance.context import Context
from citations.provenance.finder import Finder
from citations.provenance.mentions import Mention, find_mentions
from citations.provenance.quotes import Quote, skeleton
from citations.provenance.vocabulary import Vocabulary
from citations.records import Span

_LONGEST_PASSAGE = 4000
_ROUND_A_QUOTE = 600
_NAMED_LABEL = re.compile(r"""\b(?:(?:Source|Passage|Document|ID) \d+:|id(?:=|": ?)"?\d)""")
# What a template puts round a chunk: the rest of its label, closing marks, and the next lead-in.
_REST_OF_LABEL = re.compile(r"""["'][^<>]{0,200}>|[\])>"':.,*|\s]+(?:\w+":\s*")?""")
_CLOSING = re.compile(r"""(?:</[\w-]+>|"\s?}[\],\s]*{?"?|<[\w-]+>?)\Z""")
_LEAD_IN = 30


class Unlisted:
    def __init__(self, handles: Iterable[str], context: Context) -> None:
        self._context = context
        self._mentions: dict[str, list[Mention]] = {}
        for mention in find_mentions(set(handles), context, [(0, len(context.text))]):
            self._mentions.setdefault(mention.handle, []).append(mention)
        self._siblings: dict[str, list[Span]] = {}
        self._bare: Finder | None = None

    def labels(self, handle: str) -> list[Mention]:
        """List a handle's labels, the likeliest first.

        A worked example comes before the chunks, so later is likelier.
        """
        mentions = self._mentions.get(handle, [])
        labels = [mention for mention in mentions if not mention.in_sentence]
        if handle.isdecimal():
            labels = [label for label in labels if self._is_used_as_label(label)]
        elif not labels:
            return mentions
        return sorted(labels, key=self._likelihood, reverse=True)

    def find(self, quote: Quote, labels: list[Mention]) -> tuple[list[Span], Span | None]:
        """Locate the quote in the context, and choose the stretch to give as its passage."""
        for label in labels[:8]:
            section = self.section(label)
            if spans := self._find_between(quote, *section):
                return spans, section
        if self._bare is None:
            self._bare = Finder(skeleton(self._context.hyphenated))
        clue = quote.clue()
        if self._bare.is_slow_for(clue) and self._vocabulary.candidates(quote, most=1) == []:
            return [], None
        if next(self._bare.find_all(clue), None) is None:
            return [], None
        if spans := self._find_between(quote, 0, len(self._context.text)):
            return spans, self._round(spans[0].start, spans[-1].end)
        return [], None

    def section(self, label: Mention) -> Span:
        """Return the stretch from a label to the next one that is written like it."""
        siblings = self._labels_like(label)
        _, end = self._context.message_around(label.start)
        if (following := bisect_left(siblings, (label.end,))) < len(siblings):
            end = min(end, siblings[following].start)
        questions = self._context.questions
        if questions and questions[-1].start > label.end:
            end = min(end, questions[-1].start)
        return Span(label.end, min(end, label.end + _LONGEST_PASSAGE))

    def passage(self, stretch: Span) -> str:
        part, (start, end) = self._context.to_original(*stretch)
        text = part.original[start:end]
        is_cut = stretch.end - stretch.start == _LONGEST_PASSAGE
        body, _, last_line = text.rpartition("\n")
        is_followed = stretch.end < self._context.message_around(stretch.start)[1]
        if is_followed and body.strip() and _is_lead_in(last_line):
            text = body
        if "\\" in text or "&" in text:  # Escapes would not read well.
            text = normalise(text)
        if rest := _REST_OF_LABEL.match(text):
            text = text[rest.end() :]
        text = text.strip()
        while closing := _CLOSING.search(text, max(0, len(text) - 60)):
            text = text[: closing.start()].rstrip()
        return text + " …" if is_cut else text

    def _find_between(self, quote: Quote, low: int, high: int) -> list[Span]:
        spans = quote.find(
            self._context.hyphenated[low:high],
            lambda start, end: not self._context.in_question(low + start, low + end),
        )
        return [Span(low + start, low + end) for start, end in spans]

    def _round(self, start: int, end: int) -> Span:
        text = self._context.text
        low, high = self._context.message_around(start)
        if start - low > _ROUND_A_QUOTE:
            low = text.find(" ", start - _ROUND_A_QUOTE, start) + 1 or start - _ROUND_A_QUOTE
        if high - end > _ROUND_A_QUOTE:
            high = max(end, text.rfind(" ", end, end + _ROUND_A_QUOTE))
        return Span(low, high)

    def _is_used_as_label(self, number: Mention) -> bool:
        style = number.style
        if style.word and style.is_marked:
            return True
        if not any(style):
            return False
        if self._opens_line(number.start - len(style.opener)):
            return True
        # Within a line, it takes a prompt with no clearer labels, and brackets or a series.
        siblings = self._labels_like(number)
        others_open_lines = not style.word and any(self._opens_line(at) for at, _ in siblings[:8])
        if self._has_named_labels or others_open_lines:
            return False
        return style.is_marked or len(siblings) > 1

    @cached_property
    def _vocabulary(self) -> Vocabulary:
        return Vocabulary([self._context.hyphenated])

    @cached_property
    def _has_named_labels(self) -> bool:
        return bool(_NAMED_LABEL.search(self._context.text))

    def _likelihood(self, label: Mention) -> tuple[bool, bool, int]:
        return (
            bool(label.style.word),
            self._opens_line(label.start - len(label.style.opener)),
            label.start,
        )

    def _opens_line(self, at: int) -> bool:
        part, (start, _) = self._context.to_original(at, at + 1)
        before = part.original[max(0, start - 40) : start].rstrip(" \t>#*-")
        return not before or before.endswith(("\n", "\\n"))

    def _labels_like(self, label: Mention) -> list[Span]:
        text, style = self._context.text, label.style
        lead = style.opener
        if style.word:
            before = text[max(0, label.start - 40) : label.start]
            lead = before[before.lower().rfind(style.word) :]
        elif style.opener == "#":
            lead = "# " if text[label.start - 1] == " " else "#"
        shape = r"\d+" if label.handle.isdecimal() else r"[\w./:-]*\w"
        if not lead and not label.handle.isdecimal():
            shape = re.sub(r"\d+", r"\\d+", re.escape(label.handle))
        pattern = re.escape(lead) + shape + re.escape(style.closer)
        if pattern not in self._siblings:
            found = [Span(*match.span()) for match in re.finditer(pattern, text)]
            # Brackets and list numbers also occur inside passages, but not at the start of a line.
            if not style.word and self._opens_line(label.start - len(lead)):
                found = [span for span in found if self._opens_line(span.start)]
            self._siblings[pattern] = found
        return self._siblings[pattern]


def _is_lead_in(line: str) -> bool:
    """Say whether this is only the start of the next label's line, such as "Question:"."""
    return len(line) <= _LEAD_IN and len(line.split()) <= 1 and not line.rstrip().endswith(".")
