"""Input as a bounded run of blocks, so that nothing needs to seek or to hold the whole file."""

import gzip
import io
import zlib
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain
from tempfile import SpooledTemporaryFile
from typing import Any, AnyStr, NamedTuple, Protocol

from citations.formats.errors import FormatError, TooLargeError, input_too_large
from citations.formats.options import MB, Options

BLOCK = 64 * 1024
EXCERPT = 1000  # How much is kept of a record that is too large to keep.


class Readable(Protocol):
    def read(self, size: int, /) -> bytes: ...


class Overlong(NamedTuple):
    """Stands for a line that was too long to hold."""

    excerpt: str
    quotes: int  # A table needs to know whether the line opened or closed a cell.


def blocks_of(stream: Readable, options: Options) -> Iterator[bytes]:
    total, limit = 0, options.total_bytes
    while block := stream.read(BLOCK):
        total += len(block)
        if limit is not None and total > limit:
            raise input_too_large(options)
        yield block


def peek(blocks: Iterator[AnyStr], empty: AnyStr, size: int) -> tuple[AnyStr, Iterator[AnyStr]]:
    """Return at least `size` of the beginning, if it exists, and all the blocks again."""
    seen: list[AnyStr] = []
    try:
        for block in blocks:
            seen.append(block)
            size -= len(block)
            if size <= 0:
                break
    except FormatError as error:
        blocks = _raising(error)  # What came before the damage is still worth reading.
    head = empty.join(seen)
    return head, chain([head], blocks)


def _raising(error: FormatError) -> Iterator[Any]:
    yield from ()
    raise error


class _BlockFile(io.RawIOBase):
    def __init__(self, blocks: Iterator[bytes]) -> None:
        self._blocks = blocks
        self._rest = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._rest = self._rest or memoryview(next(self._blocks, b""))
        count = min(len(buffer), len(self._rest))
        buffer[:count], self._rest = self._rest[:count], self._rest[count:]
        return count


class _Gunzipped:
    def __init__(self, blocks: Iterator[bytes]) -> None:
        self._file = gzip.GzipFile(fileobj=io.BufferedReader(_BlockFile(blocks)))

    def read(self, size: int, /) -> bytes:
        try:
            return self._file.read1(size)
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise FormatError(f"The gzip file is damaged or cut short: {error}.") from error


def gunzipped(blocks: Iterator[bytes], options: Options) -> Iterator[bytes]:
    """Unpack gzip.

    It is measured before it is read, so that a bomb is refused in seconds and gives no records.
    """
    if options.total_bytes is None:
        yield from blocks_of(_Gunzipped(blocks), options)
        return
    with SpooledTemporaryFile(MB) as file:
        for block in blocks:
            file.write(block)

        def unpacked() -> Iterator[bytes]:
            file.seek(0)
            return blocks_of(_Gunzipped(blocks_of(file, options)), options)

        try:
            deque(unpacked(), maxlen=0)
        except TooLargeError:
            raise
        except FormatError:
            pass  # Raised again below, after the records that come before the damage.
        yield from unpacked()


def lines_of(blocks: Iterable[str], longest: int) -> Iterator[str | Overlong]:
    """Lines with their ends. Only CR and LF end one: U+2028 and the like are text."""
    parts: list[str] = []
    length = quotes = 0
    for piece in _pieces(blocks):
        ended = not piece or piece[-1] in "\r\n"
        if ended and not parts and len(piece) <= longest:
            if piece:
                yield piece
            continue
        length += len(piece)
        quotes += piece.count('"')
        if length <= longest + 2 or not parts:
            parts.append(piece)
        if ended:
            line = "".join(parts)
            yield line if length <= longest + 2 else Overlong(line[:EXCERPT], quotes)
            parts, length, quotes = [], 0, 0


def _pieces(blocks: Iterable[str]) -> Iterator[str]:
    """Lines and parts of lines, then "" for the end."""
    carried = ""
    for block in blocks:
        text = carried + block
        carried = "\r" if text.endswith("\r") else ""  # Its LF may open the next block.
        yield from io.StringIO(text.removesuffix("\r"), newline="")
    if carried:
        yield carried
    yield ""


def is_over(text: str, limit: int) -> bool:
    """Say whether the text is longer than `limit` bytes of UTF-8."""
    if len(text) * 4 <= limit:
        return False
    return len(text) > limit or len(text.encode("utf-8", "surrogatepass")) > limit
