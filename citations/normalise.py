"""One spelling for text that differs only in how it was escaped, wrapped or typeset.

Digits, superscripts, signs and words are never folded, which rules out NFKC.
"""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator
from html import unescape
from html.entities import html5

from citations.records import Span

VERSION = 1  # Stored beside each hash. Raise it whenever the output changes for any input.

# Stands for a hyphen that ended a line: "effec-tive" and "well-known" cannot be told apart.
LINE_HYPHEN = "\u2010"

# Scripts written without spaces, and their punctuation, as the inside of a character class.
UNSPACED = (
    "\u0e00-\u0fff\u1000-\u109f\u1780-\u17ff\u2e80-\u312f\u3190-\u9fff"
    "\uf900-\ufaff\uff00-\uff0f\uff1a-\uff20\uff3b-\uff40\uff5b-\uff9f\U00020000-\U0003ffff"
)


def _between(first: int, last: int) -> str:
    return "".join(map(chr, range(first, last + 1)))


_INVISIBLE = (
    _between(0x00, 0x08)
    + _between(0x0E, 0x1B)
    + "\x7f\xad\u034f\u061c\u180e\ufeff"
    + _between(0x200B, 0x200F)
    + _between(0x202A, 0x202E)
    + _between(0x2060, 0x2069)
    + _between(0xFE00, 0xFE0F)
)
_FOLDS = {
    **dict.fromkeys(_INVISIBLE, ""),
    **dict.fromkeys("\t\x1f\xa0\u1680\u202f\u205f\u3000" + _between(0x2000, 0x200A), " "),
    **dict.fromkeys("\v\f\x1c\x1d\x1e\x85\u2028\u2029", "\n"),
    **dict.fromkeys("‘’‚‛ʼ‹›", "'"),
    **dict.fromkeys("“”„‟«»", '"'),
    **dict.fromkeys("\u2010\u2011\u2012\u2013\u2212", "-"),
    **dict.fromkeys("\u2014\u2015", "--"),  # Parts words, where a single hyphen joins them.
    **{ligature: unicodedata.normalize("NFKC", ligature) for ligature in "ﬀﬁﬂﬃﬄﬅﬆĳĲ"},
    "…": "...",
}
_PLAIN = bytes(range(0x20, 0x7F)) + b"\r\n"
_ESCAPED = {"n": "\n", "r": "\r", "t": " ", "f": "\n", "b": "", None: ""}

# Any run of backslashes counts as one, so text reads the same however often it was escaped.
_BACKSLASH = re.compile(
    r"""\\\\*(?:
        (?: u(?P<high>[dD][89abAB][0-9a-fA-F]{2})\\+u(?P<low>[dD][c-fC-F][0-9a-fA-F]{2})
          | (?P<code>u[0-9a-fA-F]{4}|x[0-9a-fA-F]{2}|U000[0-9a-fA-F]{5})
        )(?:\\\r?\n\ *)?  # YAML may fold a line straight after an escape.
      | (?P<letter>[nrtfb])
    )?""",
    re.VERBOSE,
)
_ENTITY = re.compile(r"&(?:amp;)*(#[0-9]{1,7};|#[xX][0-9a-fA-F]{1,6};|[A-Za-z][A-Za-z0-9]{1,30};)")
_SOFT_BREAK = re.compile("\xad(?= *\r?\n)")
_FOLDED = re.compile(f"[{re.escape(''.join(_FOLDS))}]")
_BROKEN_WORD = re.compile(r"-(?<=[^\W\d_]-) *\r?\n *(?=[^\W\d_])")
_SPACES = re.compile("   *")
_OUTER_SPACE = re.compile(r"\A | \Z")
_UNSPACED_GAP = re.compile(f" (?:(?<=[{UNSPACED}] )|(?=[{UNSPACED}]))")
_NOT_ASCII = re.compile(r"[\x00-\x7f]?[^\x00-\x7f]+")


def normalise(text: str) -> str:
    """Return the text on one line, unescaped and in plain typography."""
    if "\\" in text:
        text = _BACKSLASH.sub(_unescape_backslash, text)
    if "&" in text:
        text = _ENTITY.sub(_unescape_entity, text)
    highest = ""
    if unusual := _unusual(text):
        text, highest = _fold(text, set(unusual.decode("utf-8", "surrogatepass")))
    if "\n" in text:
        text = _BROKEN_WORD.sub(LINE_HYPHEN, text).replace("\n", " ")
    text = text.replace("\r", " ")
    if "  " in text:
        text = _SPACES.sub(" ", text)
    if highest >= "\u0e00":
        text = _UNSPACED_GAP.sub("", text)
    return text.strip(" ")


def _unusual(text: str) -> bytes:
    """Return all but printable ASCII and line ends. Many times quicker than a character class."""
    return text.encode("utf-8", "surrogatepass").translate(None, _PLAIN)


def _fold(text: str, unusual: set[str]) -> tuple[str, str]:
    """Fold and compose. Also gives the highest character left, to rule later steps out."""
    if "\xad" in unusual:
        text = _SOFT_BREAK.sub("-", text)
    highest = ""
    for character in unusual:
        if character in _FOLDS:
            text = text.replace(character, _FOLDS[character])
        elif character > highest:
            highest = character
    if highest >= "\u0300":
        text = unicodedata.normalize("NFC", text)
    return text, highest


def _unescape_backslash(match: re.Match[str]) -> str:
    if match.lastgroup == "code":
        return chr(int(match["code"][1:], 16))
    if match.lastgroup == "low":
        return bytes.fromhex(match["high"] + match["low"]).decode("utf-16-be")
    return _ESCAPED[match["letter"]]


def _unescape_entity(match: re.Match[str]) -> str:
    name = match[1]
    return unescape("&" + name) if name[0] == "#" else html5.get(name, "&" + name)


_Edit = tuple[int, int, str]


class Mapped:
    """`normalise(original)`, with the way back to the original's offsets. Slower."""

    def __init__(self, original: str, normalised: str | None = None) -> None:
        """Pass `normalised` if it is at hand: plain text then needs no work at all."""
        self.original = self.text = original
        # For each step, where its edits stand after it, and where they stood before.
        self._steps: list[tuple[list[int], list[tuple[int, int, int]]]] = []
        if normalised == original:
            return
        self._sub(_BACKSLASH, _unescape_backslash)
        self._sub(_ENTITY, _unescape_entity)
        if unusual := _unusual(self.text):
            self._sub(_SOFT_BREAK, lambda _: "-")
            self._sub(_FOLDED, lambda match: _FOLDS[match[0]])
            self._apply(_compositions(self.text))
        self._sub(_BROKEN_WORD, lambda _: LINE_HYPHEN)
        self.text = self.text.replace("\n", " ").replace("\r", " ")
        self._sub(_SPACES, lambda _: " ")
        if unusual:
            self._sub(_UNSPACED_GAP, lambda _: "")
        if self.text != self.text.strip(" "):
            self._sub(_OUTER_SPACE, lambda _: "")

    def to_original(self, start: int, end: int) -> Span:
        """Return the stretch of the original that became `text[start:end]`."""
        empty = start == end
        for starts, edits in reversed(self._steps):
            if (index := bisect_right(starts, start) - 1) >= 0:
                new_end, old_start, old_end = edits[index]
                start = old_start if start < new_end else old_end + start - new_end
            if (index := bisect_left(starts, end) - 1) >= 0:
                new_end, _, old_end = edits[index]
                end = old_end + max(0, end - new_end)
        return Span(end, end) if empty else Span(start, end)

    def _sub(self, pattern: re.Pattern[str], replace: Callable[[re.Match[str]], str]) -> None:
        if pattern.search(self.text):
            self._apply((*match.span(), replace(match)) for match in pattern.finditer(self.text))

    def _apply(self, edits: Iterable[_Edit]) -> None:
        parts: list[str] = []
        starts, moves = [], []
        done = shift = 0
        for start, end, new in edits:
            parts += (self.text[done:start], new)
            starts.append(start + shift)
            moves.append((start + shift + len(new), start, end))
            shift += len(new) - (end - start)
            done = end
        self.text = "".join(parts) + self.text[done:]
        self._steps.append((starts, moves))


def _compositions(text: str) -> Iterator[_Edit]:
    """Express NFC as edits, each as small as it can be."""
    if unicodedata.is_normalized("NFC", text):
        return
    for run in _NOT_ASCII.finditer(text):
        start = run.start()
        for end in range(start + 1, run.end() + 1):
            if end < run.end() and _composes(text[start:end], text[end]):
                continue
            if (composed := _nfc(text[start:end])) != text[start:end]:
                yield start, end, composed
            start = end


def _composes(cluster: str, following: str) -> bool:
    if unicodedata.combining(unicodedata.normalize("NFD", following)[0]):
        return True
    return _nfc(cluster + following) != _nfc(cluster) + _nfc(following)


def _nfc(text: str) -> str:
    return unicodedata.normalize("NFC", text)
