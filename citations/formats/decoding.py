"""Bytes to text. A few bad bytes spoil their own record, not the file."""

import codecs
from collections.abc import Iterator

from citations.formats.errors import FormatError, shown
from citations.formats.streams import BLOCK, peek

# Put ahead of bytes that would not decode, so that their record can be found and refused.
DAMAGE = "\udfff\ufffe"

_BOMS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
# What Excel and Notepad save in, around the world.
_CODE_PAGES = ["cp932", "gb18030", "big5", "cp949", *(f"cp{n}" for n in range(1250, 1259))]
_WESTERN = "windows-1252"
# With a smaller lead over it, chardet has read "£5" and "già" as letters of other alphabets.
_LEAST_LEAD = 0.06


def _mark_damage(error: UnicodeError) -> tuple[str, int]:
    if not isinstance(error, UnicodeDecodeError):
        raise error
    try:
        kept, end = codecs.lookup_error("surrogatepass")(error)
    except UnicodeError:
        return DAMAGE + error.object[error.start : error.end].decode("cp1252", "replace"), error.end
    return str(kept), end


codecs.register_error("citations.mark_damage", _mark_damage)


class Decoded:
    """Blocks of text. A file that begins in ASCII is not judged until it leaves ASCII."""

    def __init__(self, blocks: Iterator[bytes], chosen: str = "") -> None:
        head, self._blocks = peek(blocks, b"", 1024)
        self._encoding = _declared(head) or _checked(chosen) or _unmarked_utf16(head)

    @property
    def encoding(self) -> str:
        return self._encoding or "utf-8"

    def __iter__(self) -> Iterator[str]:
        blocks = self._blocks
        if not self._encoding:
            for block in blocks:
                if not block.isascii():
                    more, blocks = peek(blocks, b"", BLOCK)
                    self._encoding = _detected(block + more)
                    yield from self._decode(block, blocks)
                    return
                yield block.decode("ascii")
        yield from self._decode(b"", blocks)

    def _decode(self, first: bytes, blocks: Iterator[bytes]) -> Iterator[str]:
        decoder = codecs.getincrementaldecoder(self.encoding)("citations.mark_damage")
        try:
            yield decoder.decode(first)
            yield from map(decoder.decode, blocks)
            yield decoder.decode(b"", final=True)
        except UnicodeError as error:
            raise FormatError(f"The file is not {self.encoding} text: {error}.") from error


def _declared(head: bytes) -> str:
    return next((encoding for bom, encoding in _BOMS if head.startswith(bom)), "")


def _checked(encoding: str) -> str:
    try:
        if encoding:
            b"text".decode(encoding, "replace")
    except (LookupError, ValueError):
        raise FormatError(f"{shown(encoding)} is not a known text encoding.") from None
    return encoding


def _unmarked_utf16(head: bytes) -> str:
    even, odd = head[0:64:2].count(0), head[1:64:2].count(0)
    if max(even, odd) > len(head[:64]) / 4 and min(even, odd) <= 2:
        return "utf-16-le" if odd > even else "utf-16-be"
    return ""


def _detected(sample: bytes) -> str:
    # ASCII lines would drown out the few that tell the encoding.
    telling = b"".join(line for line in sample.splitlines(keepends=True) if not line.isascii())
    text = codecs.getincrementaldecoder("utf-8")("replace").decode(telling, len(sample) <= BLOCK)
    beyond_ascii = len(text) - len(text.encode("ascii", "ignore"))
    # For one bad byte, chardet would give up UTF-8 and garble every sound record.
    if 2 * (text.count("\ufffd") - telling.count("\ufffd".encode())) <= beyond_ascii:
        return "utf-8"
    import chardet  # Rarely needed.

    guesses = chardet.detect_all(telling, ignore_threshold=True, include_encodings=_CODE_PAGES)
    scores = {str(guess["encoding"]).lower(): guess["confidence"] for guess in guesses}
    scores.pop("none", None)  # Its name for binary data.
    scores[_WESTERN] = scores.get(_WESTERN, 0) + _LEAST_LEAD
    return max(scores, key=scores.__getitem__)
