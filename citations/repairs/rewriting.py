"""Write each changed sentence into the answer's text."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from functools import cached_property

from citations.markers import Marker
from citations.markers.removal import GAP, close_gaps
from citations.prose.markup import markup_spans
from citations.records import Span
from citations.repairs.frames import is_link
from citations.repairs.layout import HOLE, close_holes
from citations.repairs.sentences import Sentence
from citations.repairs.spelling import Source, Speller

_STOPS = ".!?。！？।។؟"
_FINAL_STOP = re.compile(rf"(?:[{_STOPS}]{{1,3}}|:)\Z")
_CLOSING_TAGS = re.compile(r"(?:</[\w:-]+>){0,9}\Z")
_ELEMENT = re.compile(r"</?([\w:-]*)")
_GOES_ON = re.compile(r" [a-z]")
_SPACE = re.compile(r"\s*")


class Rewriter:
    """Holds the text as one cell for each character, so that an edit never moves an offset."""

    def __init__(self, text: str, markers: Sequence[Marker], speller: Speller) -> None:
        self._original, self._markers, self._speller = text, markers, speller
        self._cells = [cell if cell != HOLE else "" for cell in text]

    def remove_tags(self, tags: Iterable[Marker]) -> None:
        for tag in tags:
            self._write(tag.span, "")
            self._write(self._closing_tag(tag), "")

    def rewrite(self, sentences: Sequence[Sentence]) -> str:
        # Shortest first, so that an edit of a whole sentence sees the edits of its parts.
        for sentence in sorted(sentences, key=lambda it: (it.span.end - it.span.start, it.span)):
            if sentence.dropped:
                opening, closing = self._tags_to_keep(sentence)
                self._write(sentence.span, opening + HOLE + self._stop_to_keep(sentence) + closing)
            elif sentence.is_reworded or sentence.labels or sentence.repeats_borrowed:
                self._write(sentence.span, self._rewritten(sentence))
            if sentence.ends_paragraph and (gap := _SPACE.match(self._original, sentence.span.end)):
                self._write(Span(*gap.span()), "")
                self._cells[sentence.span.end - 1] += "\n\n"
        return close_holes("".join(self._cells))

    def _rewritten(self, sentence: Sentence) -> str:
        named = sentence.naming(sentence.markers)
        if sentence.text:
            opening, closing = self._tags_to_keep(sentence)
            text, moved = self._narrowed(sentence, named)
        else:
            opening, closing, moved = "", "", {}
            text = self._respelled(sentence, named)
        if sentence.repeats_borrowed:
            moved |= sentence.naming(sentence.borrowed)
        text = self._with_notes(text, [(tag, it) for tag, it in moved.items() if it])
        for source in sentence.added:
            if like := self._nearest_marker(sentence.span):
                text = self._with_notes(text, [(like, [source])])
            else:
                text = _ended_with(text, self._speller.first(source), ". ")
        return _followed_by(opening + text + closing, " ".join(sorted(sentence.labels)))

    def _respelled(self, sentence: Sentence, named: dict[Marker, list[Source]]) -> str:
        """Return the sentence with each of its markers changed where it stands."""
        spelled = {tag: self._speller.spell(tag, it) if it else "" for tag, it in named.items()}
        for marker, written in spelled.items():
            if marker.covers and not _is_opening_tag(written):
                self._write(marker.span, "")
                self._write(self._closing_tag(marker), written and f" {written}")
            elif (words := self._speller.link_words(marker)) or marker.covers:
                self._write(marker.span, written or words)
        notes = [it for it in spelled if not (it.covers or self._speller.link_words(it))]
        for run in self._runs(notes):
            first, last = run[0].span, run[-1].span
            if any(spelled[marker] != self._at(marker.span) for marker in run):
                joiner = self._original[first.end : run[1].span.start] if run[1:] else ""
                written = joiner.join(spelled[marker] for marker in run if spelled[marker])
                self._write(Span(first.start, last.end), written or GAP)
        text = "".join(self._cells[slice(*sentence.span)])
        lost_noun = any(marker.words and not spelled[marker] for marker in notes)
        return close_gaps(text, lost_noun) if GAP in text else text

    def _narrowed(
        self, sentence: Sentence, named: dict[Marker, list[Source]]
    ) -> tuple[str, dict[Marker, list[Source]]]:
        """Return the new text, and the markers that it still lacks."""
        text, original = sentence.text, "".join(self._cells[slice(*sentence.span)])
        had_stop = re.search(rf"([{_STOPS}])[^{_STOPS}]{{0,200}}\Z", self._without(sentence))
        follows_stop = self._joint(sentence.markers).startswith(".")
        if had_stop and text[-1].isalnum() and (follows_stop or original[-1:] in _STOPS):
            text += had_stop[1]
        noted = [source for marker, it in named.items() if not marker.words for source in it]
        lacking = {}
        for marker, sources in named.items():
            if not sources or (written := self._speller.spell(marker, sources)) in text:
                continue
            words = self._speller.link_words(marker)
            unlinked = rf"(?<![\w\[>/]){re.escape(words)}(?![\w\]<])"
            if words and (found := re.search(unlinked, text)):
                text = text[: found.start()] + written + text[found.end() :]
            elif not marker.words or not all(source in noted for source in sources):
                lacking[marker] = sources
        return text, lacking

    def _without(self, sentence: Sentence) -> str:
        """Return the sentence less its markers, whose full stops end nothing."""
        cells = self._cells[slice(*sentence.span)]
        for start, end in (marker.span for marker in sentence.markers):
            cells[start - sentence.span.start : end - sentence.span.start] = [""] * (end - start)
        return "".join(cells)

    def _with_notes(self, text: str, named: list[tuple[Marker, list[Source]]]) -> str:
        """Put markers like these at the end of a sentence, or round it if they wrapped."""
        spelled = {self._speller.as_note(marker, sources): marker for marker, sources in named}
        wraps = {it: tag for it, tag in spelled.items() if tag.covers and _is_opening_tag(it)}
        notes = [written for written in spelled if written not in wraps]
        if notes:
            like = [spelled[written] for written in notes]
            # Square brackets are the only markers that commonly touch.
            run = ("" if all(map(_is_bracket, notes)) else " ").join(notes)
            text = _ended_with(text, run, self._joint(like))
        for written, tag in wraps.items():
            text = f"{written}{text}{self._at(self._closing_tag(tag))}"
        return text

    def _runs(self, markers: list[Marker]) -> list[list[Marker]]:
        """Return the markers, with those that stand side by side together: `[1], [2]`."""
        runs: list[list[Marker]] = []
        for marker in markers:
            between = self._original[runs[-1][-1].span.end : marker.span.start] if runs else None
            if between is not None and between.strip() in {"", ",", ";", "and"}:
                runs[-1].append(marker)
            else:
                runs.append([marker])
        return runs

    def _joint(self, markers: list[Marker]) -> str:
        """Return what parts the last of these markers from the text before: a stop, a space, or
        both.
        """
        notes = [marker for marker in markers if not (marker.words or marker.covers)]
        if not notes:
            return " "
        at = bisect_left(self._markers, notes[-1].span, key=lambda marker: marker.span)
        start = self._runs([*self._markers[max(0, at - 20) : at], notes[-1]])[-1][0].span.start
        before = self._original[max(0, start - 20) : start]
        space = " " if before[-1:].isspace() or not before else ""
        last = before.rstrip().rstrip('"”*')[-1:]
        is_subject = _GOES_ON.match(self._original, notes[-1].span.end)
        return f".{space}" if last and last in _STOPS and not is_subject else space

    def _nearest_marker(self, span: Span) -> Marker | None:
        """Choose the marker to imitate. The best is a note that names a chunk."""
        return min(
            self._markers,
            key=lambda it: (bool(it.words), not any(it.chunks), abs(it.span.start - span.end)),
            default=None,
        )

    def _tags_to_keep(self, sentence: Sentence) -> tuple[str, str]:
        """Return the tags in a sentence that open and close more than a part of it."""
        first, last = (bisect_left(self._tags, (at,)) for at in sentence.span)
        opening: list[Span] = []
        closing: list[Span] = []
        for tag in self._tags[first:last]:
            is_marker = any(it.span.start <= tag.start < it.span.end for it in sentence.markers)
            if is_marker or not self._cells[tag.start]:
                continue
            if not self._at(tag).startswith("</"):
                opening.append(tag)
            elif opening and (sentence.dropped or (opening[-1].start, tag.end) != sentence.span):
                opening.pop()
            else:
                closing.append(tag)
        return "".join(map(self._at, opening)), "".join(map(self._at, closing))

    @cached_property
    def _tags(self) -> list[Span]:
        """Locate the tags that come in pairs."""
        spans = markup_spans(self._original)
        elements = {at: found[1] for at in spans if (found := _ELEMENT.match(self._at(at)))}
        closed = {name for at, name in elements.items() if self._at(at).startswith("</")}
        return [at for at, name in elements.items() if name in closed]

    def _closing_tag(self, tag: Marker) -> Span:
        end = (tag.covers or tag.span).end
        return Span(self._original.rfind("</", 0, end), end)

    def _stop_to_keep(self, sentence: Sentence) -> str:
        """Return the full stop that stays when a claim goes.

        A claim that is only the last clause of a sentence leaves the full stop behind.
        """
        start, end = sentence.span
        before, last = self._original[max(0, start - 12) : start], self._original[end - 1 : end]
        return last if last in _STOPS and re.search(r"(?:[,;]|\b[a-z]+) \Z", before) else ""

    def _at(self, span: Span) -> str:
        return self._original[span.start : span.end]

    def _write(self, span: Span, text: str) -> None:
        if span.start < span.end <= len(self._cells):
            self._cells[span.start : span.end] = [text, *[""] * (span.end - span.start - 1)]


def _is_opening_tag(marker: str) -> bool:
    return marker.startswith("<") and marker.endswith(">")


def _is_bracket(marker: str) -> bool:
    return marker[0] in "[【［" and not is_link(marker)


def _ended_with(sentence: str, markers: str, joint: str) -> str:
    """Put markers at the end of a sentence.

    `joint` is any space before the markers, after a full stop if they follow the sentence's.
    """
    if sentence.endswith("|"):
        return _followed_by(sentence, markers)
    tags = _CLOSING_TAGS.search(sentence)
    cut = tags.start() if tags else len(sentence)
    if not joint.startswith(".") and (stop := _FINAL_STOP.search(sentence, 0, cut)):
        cut = stop.start()
    return f"{sentence[:cut]}{joint.removeprefix('.')}{markers}{sentence[cut:]}"


def _followed_by(sentence: str, addition: str) -> str:
    if not addition:
        return sentence
    if sentence.endswith("|"):  # Inside a table row's last cell.
        return f"{sentence[:-1].rstrip()} {addition} |"
    return f"{sentence} {addition}"
