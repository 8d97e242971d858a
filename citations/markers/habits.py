"""Which pieces are markers. The sure ones show how this answer cites, and so settle the rest."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property

from citations.markers.contents import Item
from citations.markers.pieces import Piece, Purpose
from citations.markers.source_lists import looks_like_a_title
from citations.provenance import naming
from citations.provenance.handles import Handles
from citations.stems import FUNCTION_WORDS

_CLAUSE_ENDS = re.compile(r"[*_”\"]*+[ \t]*+(?:[^\w\s(\"“'$€£¥+=-]|\n|\Z|\()")
_SENTENCE_ENDED = re.compile(r"[.!?。！？।][*_”\"]* ?\Z")
_NUMBER_AND_LETTER = re.compile(r"\d{1,3}[a-z]")
_WORD = "one word like"  # Begins the kind of names that only their shape likens to others.
_SITE = re.compile(r"(?:[\w-]+\.)+[a-z]{2,}(?:/\S*)?")


class Habits:
    def __init__(self, text: str, pieces: Sequence[Piece], handles: Handles) -> None:
        self._text, self._handles = text, handles
        sure = [piece for piece in pieces if self._is_sure(piece)]
        if not sure:
            sure = self._likely(pieces)
        self._sure = {piece.span for piece in sure}
        self._frames = {_frame(piece, item) for piece in sure for item in piece.items[:1]}
        self._kinds = {(piece.opener, _kind(item)) for piece in sure for item in piece.items}

    def names_in(self, piece: Piece) -> list[Item]:
        """Return the names that a piece cites, real or invented. Empty if it is no marker."""
        if piece.purpose is Purpose.CITING:
            return piece.items
        items = [item for item in piece.items if self._is_name(piece, item)]
        if len(items) == len(piece.items):
            return items
        # A real handle may have a remark after it, as in "[faq.md, Refunds]".
        leads = piece.span in self._sure and not naming.is_number(piece.items[0].name)
        return items if leads else []

    def is_in_grammar(self, piece: Piece) -> bool:
        """Say whether a link's words are part of the sentence, rather than a note added to it."""
        if not piece.words:
            return False
        words = self._text[slice(*piece.words)]
        before = self._text[max(0, piece.span.start - 30) : piece.span.start]
        last = (re.findall(r"\S+", before.rpartition("\n")[2]) or [""])[-1]
        if naming.LABEL_PREFIX.match(words + " ") or not re.search(r"[^\W\d]", words):
            return False
        if not self._closes_clause(piece) or not last or last.lower() in FUNCTION_WORDS:
            return (bool(last) and not _SENTENCE_ENDED.search(before)) or self._goes_on(piece)
        is_name = naming.is_url(words) or _SITE.fullmatch(words) or self._handles.find(words)
        return not (is_name or words[0].isupper() or _SENTENCE_ENDED.search(before))

    def _is_sure(self, piece: Piece) -> bool:
        first = piece.items[0]
        if piece.purpose in (Purpose.CITING, Purpose.LINK):
            return any(item.named for item in piece.items)
        if not first.named:
            return False
        if naming.is_number(first.name):
            if not all(item.named or naming.is_number(item.name) for item in piece.items):
                return False
            if first.has_source_word or self._prompt_shows(first):
                return True
            return piece.purpose is Purpose.USUAL and not self._is_about_something(first)
        if first.beside and not (first.beside.endswith(":") or naming.is_distinctive(first.name)):
            return first.has_source_word
        return (
            piece.purpose is Purpose.USUAL
            or first.has_source_word
            or (naming.is_distinctive(first.name) and not self._is_said_by_a_chunk(first))
        )

    def _likely(self, pieces: Sequence[Piece]) -> list[Piece]:
        """Pick, in an answer with no other markers, the asides that end a clause and hold only
        handles.
        """
        frames: dict[tuple[str, str], list[Piece]] = {}
        for piece in pieces:
            first = piece.items[0]
            holds_handles = all(item.named for item in piece.items)
            if holds_handles and self._closes_clause(piece) and not self._is_about_something(first):
                frames.setdefault(_frame(piece, first), []).append(piece)
        uses = Counter(_frame(it, it.items[0]) for it in pieces if self._closes_clause(it))
        return [
            piece
            for (opener, words), alike in frames.items()
            for piece in alike
            # A plain word beside a number, as in "(about 2)", has to come again to count.
            if not words or uses[opener, words] > 1 or not self._is_in_lower_case(piece)
            if not (words.startswith("…") and words[2:].isascii())
        ]

    def _is_name(self, piece: Piece, item: Item) -> bool:
        if item.named and piece.span in self._sure:
            return True
        if piece.purpose is Purpose.LINK:
            is_habit = any(opener == piece.opener for opener, _ in self._frames)
            is_note = piece.opener == "([" or (is_habit and not self.is_in_grammar(piece))
            return bool(item.named) or (is_note and naming.kind_of(item.name) in ("url", "file"))
        first, name = piece.items[0], naming.unlabelled(item.name)
        is_habit = _frame(piece, first) in self._frames
        if naming.is_number(name) and not self._handles.could_be_invented(name):
            return False
        if first.beside and is_habit and (first.beside.endswith(":") or naming.is_number(name)):
            return True
        if first.has_source_word and (naming.is_number(name) or first.beside.endswith(":")):
            return piece.purpose is Purpose.USUAL or naming.is_number(name) or self._cites_by_name()
        if piece.purpose is Purpose.USUAL:
            is_lettered = first.has_source_word and len(name) == 1 and name.isupper()
            return is_lettered or self._fits_brackets(piece, item)
        return self._fits_aside(piece, item, is_habit)

    def _fits_brackets(self, piece: Piece, item: Item) -> bool:
        kind = _kind(item)
        if piece.opener not in ("[", "^") and (piece.opener, kind) not in self._kinds:
            return self._handles.is_of_the_series(item.name)
        if kind == "number" and item.beside:
            return self._closes_clause(piece) and not self._is_about_something(item)
        is_like_others = (piece.opener, kind) in self._kinds
        if kind == "title":
            return is_like_others and self._closes_clause(piece)
        if _NUMBER_AND_LETTER.fullmatch(item.name):
            return (piece.opener, "number") in self._kinds or bool(
                self._handles.find(item.name[:-1])
            )
        if kind == "file" and self._closes_clause(piece) and self._cites_by_name():
            return True
        if is_like_others and kind and (self._closes_clause(piece) or not kind.startswith(_WORD)):
            return True
        return self._handles.could_be_invented(naming.unlabelled(item.name))

    def _fits_aside(self, piece: Piece, item: Item, is_habit: bool) -> bool:
        kind = _kind(item)
        if kind == "number":
            return is_habit and (piece.opener, kind) in self._kinds and self._closes_clause(piece)
        if not kind or kind.startswith(_WORD):
            return False
        if kind != "author and year" and self._is_said_by_a_chunk(item):
            return False
        if kind == "title":
            is_last = self._text.startswith(".", piece.span.end)
            return is_last and (piece.opener, kind) in self._kinds and looks_like_a_title(item.name)
        is_known = self._handles.is_of_the_series(item.name)
        if kind.startswith(naming.SERIES):
            return is_known or (piece.opener, kind) in self._kinds
        return (piece.opener, kind) in self._kinds or (is_known and not self._frames)

    def _cites_by_name(self) -> bool:
        chunks = self._handles.chunks
        return any(chunk.source_id or naming.file_name(chunk.chunk_id) for chunk in chunks) or any(
            kind in ("file", "title", "url") for _, kind in self._kinds
        )

    def _closes_clause(self, piece: Piece) -> bool:
        start, end = piece.span
        before = self._text[max(0, start - 6) : start]
        if not before.rpartition("\n")[2].strip():
            return bool(start) and not self._goes_on(piece)
        if _SENTENCE_ENDED.search(before):
            # "Two kinds. (1) Red is rare. (2) Blue is not." numbers what follows.
            return (
                piece.purpose is not Purpose.ASIDE
                or self._ends_on_a_piece
                or not self._goes_on(piece)
            )
        return bool(_CLAUSE_ENDS.match(self._text, end))

    def _is_in_lower_case(self, piece: Piece) -> bool:
        return self._text[piece.span.start + 1].islower()

    def _goes_on(self, piece: Piece) -> bool:
        return self._text[piece.span.end : piece.span.end + 3].lstrip(" ")[:1].isalnum()

    @cached_property
    def _ends_on_a_piece(self) -> bool:
        return self._text.rstrip().endswith((")", "）", "}", ">"))

    def _is_about_something(self, item: Item) -> bool:
        """Say whether the words beside a number say what it counts, as in "Table 2" or "2 mg"."""
        words = item.beside.strip("…: ")
        if not words:
            return False
        if naming.OTHER_COUNT.fullmatch(words) or words in FUNCTION_WORDS:
            return True
        is_after = item.beside.startswith("…")
        if is_after and len(words) < 5 and words.isascii():
            return True
        pattern = rf"\d ?{re.escape(words)}" if is_after else rf"{re.escape(words)}\W{{0,2}}\d"
        return words in self._sources and bool(re.search(pattern, self._sources))

    def _is_said_by_a_chunk(self, item: Item) -> bool:
        """Say whether an aside such as "(config.yaml)" only repeats words from a passage."""
        is_own_name = item.named and (item.name in self._handles.names or naming.kind_of(item.name))
        return not is_own_name and item.name.casefold() in self._sources

    def _prompt_shows(self, item: Item) -> bool:
        """Say whether the prompt labels a chunk with this very word and number."""
        words, headers = item.beside.strip("…: "), self._handles.headers
        return bool(words and headers and words in headers.label_words)

    @cached_property
    def _sources(self) -> str:
        return "\n".join(chunk.text for chunk in self._handles.chunks).casefold()


def _frame(piece: Piece, item: Item) -> tuple[str, str]:
    return piece.opener, item.beside


def _kind(item: Item) -> str:
    if naming.is_number(item.name):
        return "number"
    words = item.name.strip('"“”').split()
    is_title = len(words) > 1 and words[0][0].isupper() and not item.name.isupper()
    if kind := naming.kind_of(item.name) or ("title" if is_title else ""):
        return kind
    return f"{_WORD} {naming.shape_of(item.name)}" if len(words) == 1 else ""
