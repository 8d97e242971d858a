"""Tells from its content what kind of file this is, and hands it to that kind's reader."""

import io
import re
from collections.abc import Iterator
from itertools import islice

from citations.formats import csv_files, json_files, traces
from citations.formats.decoding import Decoded
from citations.formats.errors import FormatError, RecordError
from citations.formats.items import Item, Layout
from citations.formats.options import Options
from citations.formats.streams import BLOCK, Readable, blocks_of, gunzipped, peek
from citations.formats.xlsx_files import xlsx_items

_ACCEPTED = "JSON Lines, JSON, CSV, TSV, xlsx or OTLP"
_OTHER_FILES = {
    b"\xd0\xcf\x11\xe0": "an old (.xls) or password-protected Excel file",
    b"%PDF-": "a PDF",
    b"PAR1": "a Parquet file",
    b"SQLite format": "an SQLite database",
    b"\x89PNG": "an image",
    b"\xff\xd8\xff": "an image",
    b"BZh9": "compressed with bzip2",
    b"\xfd7zXZ": "compressed with xz",
    b"\x28\xb5\x2f\xfd": "compressed with Zstandard",
    b"\x1f\x8b": "compressed more than twice",
}
_JSON_START = re.compile(r'[\s\x1e]*(\{|\[\s*([{\["\]]|$))')
_OBJECT_LINE = re.compile(r'^[ \t]*(\[\s*)?\{\s*"', re.MULTILINE)
_OPENING = re.compile(r"^[ \t\x1e]*[{\[]", re.MULTILINE)
_CONTROL = re.compile(r"[\0-\x08\x0e-\x19]")
_FIRST_OBJECT = re.compile(r'\{\s*"')
_HEAD = 320
_BACKUP = b'{"backup":"reviewqueue"'


def items_of(
    stream: Readable, name: str, layout: Layout, options: Options, held: traces.Traces | None = None
) -> Iterator[Item]:
    """Yield the items of a file of any kind.

    Spans go to `held`. Without that, the answers of the file's own traces come last.
    """
    own = traces.Traces(options.limits) if held is None else held
    broke_off = None
    try:
        yield from own.hold_back(_items(stream, name, layout, options, own), layout)
    except FormatError as error:
        broke_off = error
    if held is None:
        yield from own.items(options, refusing=True)
    if broke_off:
        raise broke_off


def _items(
    stream: Readable, name: str, layout: Layout, options: Options, held: traces.Traces
) -> Iterator[Item]:
    head, blocks = peek(blocks_of(stream, options), b"", _HEAD)
    for _ in range(2):  # A .gz file may be compressed again on its way here.
        if head.startswith(b"\x1f\x8b"):
            layout.compressed = True
            head, blocks = peek(gunzipped(blocks, options), b"", _HEAD)
    if head.startswith(_BACKUP):
        raise FormatError("The file is a backup, not records. Load it with `reviewqueue restore`.")
    for magic, kind in _OTHER_FILES.items():
        if head.startswith(magic):
            raise FormatError(f"The file is {kind}; expected {_ACCEPTED}.")
    try:
        if traces.may_be_protobuf(head):
            if options.total == "body":
                raise FormatError("The body is binary. Send OpenTelemetry's traces to /v1/traces.")
            layout.format = traces.FORMAT
            yield from held.take_protobuf(blocks)
        elif head.startswith((b"PK\x03\x04", b"PK\x05\x06")):
            layout.format = "xlsx"
            yield from xlsx_items(blocks, layout, options)
        else:
            yield from _text_items(Decoded(blocks, options.encoding), name, layout, options)
    except RecordError as error:  # The column mapping is wrong, and so for every record.
        raise FormatError(error.message) from error


def _text_items(text: Decoded, name: str, layout: Layout, options: Options) -> Iterator[Item]:
    head, blocks = peek(_without_bom(iter(text)), "", BLOCK)
    layout.encoding = text.encoding
    if head.strip() and not _JSON_START.match(head):
        dialect = csv_files.sniff(head, name, options)
        if dialect.named_fields > 1 or not _may_be_json(head, name):
            _refuse_binary("".join(islice(io.StringIO(head, newline=""), dialect.header_lines)))
            if dialect.named_fields < 2 and len(_CONTROL.findall(head)) > len(head) / 20:
                raise _not_text()
            layout.format = "tsv" if dialect.delimiter == "\t" else "csv"
            layout.headers = dialect.headers
            yield from csv_files.csv_items(blocks, dialect, options)
            return
    _refuse_binary(_FIRST_OBJECT.split(head, maxsplit=1)[0])
    opening = _OPENING.search(head)  # A comment or a code fence may come first.
    if opening and not json_files.is_json_lines(head[opening.start() :]):
        layout.format = "json"
        yield from json_files.json_values(blocks, options)
    else:
        layout.format = "jsonl"
        yield from json_files.json_lines(blocks, options)


def _refuse_binary(before_records: str) -> None:
    """Refuse a file that has control characters before its records.

    A binary format may quote whole tables and records, but only after its own tags and lengths.

    NUL does not count, because a log that was rotated while open begins with it.
    """
    if _CONTROL.search(before_records.replace("\0", "")):
        raise _not_text()


def _not_text() -> FormatError:
    return FormatError(f"The file is not text, but binary; expected {_ACCEPTED}.")


def _may_be_json(head: str, name: str) -> bool:
    """Say whether this may be JSON whose first record is broken."""
    if _OBJECT_LINE.search(head) or re.match(r"\s*\[(?![^\W\d])|\s*\[(null|true|false)\b", head):
        return True
    return name.lower().removesuffix(".gz").endswith((".jsonl", ".ndjson")) and "," not in head


def _without_bom(blocks: Iterator[str]) -> Iterator[str]:
    yield next(filter(None, blocks), "").lstrip("\ufeff")
    yield from blocks
