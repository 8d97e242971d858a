"""Bytes to text. A few bad bytes spoil their own record, not the file."""

import codecs
import re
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
_OTHER_SCRIPTS = ["cp932", "gb18030", "big5", "cp949", "cp1251", "cp1253", "cp1255", "cp1256"]
_HIGH_BYTES = re.compile(rb"[\x80-\xff]+")
_MULTIBYTE = re.compile(rb"[\xc2-\xdf][\x80-\xbf]|[\xe0-\xf4][\x80-\xbf]{2,3}")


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
    rest, sound = _MULTIBYTE.subn(b"", sample[:-3] if len(sample) > BLOCK else sample)
    stray = sum(map(len, _HIGH_BYTES.findall(rest)))
    if sound >= stray:
        return "utf-8"
    # Western text has an accent here and there; other scripts fill whole words with high bytes.
    runs = list(map(len, _HIGH_BYTES.findall(sample)))
    if sum(run for run in runs if run > 3) < max(8, sum(runs) / 3):
        return "windows-1252"
    from charset_normalizer import from_bytes  # Slow to import, and rarely needed.

    foreign = b"\n".join(line for line in sample.splitlines()[:-1] if not line.isascii())
    best = from_bytes(foreign or sample, cp_isolation=_OTHER_SCRIPTS).best()
    return best.encoding if best else "utf-8"
