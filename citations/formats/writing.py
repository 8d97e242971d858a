"""Rows as a JSON Lines, CSV or xlsx file, in bounded memory."""

import codecs
import csv
import io
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from citations.formats import cells, values
from citations.formats.errors import shown
from citations.formats.streams import BLOCK

CONTENT_TYPES: dict[str, str] = {
    "jsonl": "application/x-ndjson",
    "csv": "text/csv; charset=utf-8",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}


def write_rows(
    rows: Iterable[Mapping[str, Any]], columns: Sequence[str], format: str = "jsonl"
) -> Iterator[bytes]:
    """Return the file's bytes, in pieces.

    Keys outside `columns` are left out; missing ones are empty.
    """
    if format == "jsonl":
        return (json_line({column: row.get(column) for column in columns}) for row in rows)
    table = ([_cell(row.get(column)) for column in columns] for row in rows)
    if format == "csv":
        return _csv_blocks(table, columns)
    if format == "xlsx":
        from citations.formats.xlsx_writing import xlsx_blocks  # Slow to import.

        return xlsx_blocks(table, columns)
    raise ValueError(f"The format must be jsonl, csv or xlsx, but is {shown(format)}.")


def json_line(record: Mapping[str, Any]) -> bytes:
    text = values.to_json(record)
    for separator in "\x85\u2028\u2029":  # Some readers end a line at these.
        text = text.replace(separator, f"\\u{ord(separator):04x}")
    # A lone surrogate becomes \ud83d, which is how JSON spells it too.
    return text.encode("utf-8", "backslashreplace") + b"\n"


def _cell(value: Any) -> str | int | float | None:
    plain: str | int | float | list[Any] | dict[str, Any] | None = values.strict(value)
    if isinstance(plain, list | dict):
        return values.to_json(plain) if plain else None
    return plain


def _csv_blocks(table: Iterable[list[Any]], columns: Sequence[str]) -> Iterator[bytes]:
    buffer = io.StringIO()
    writer = csv.writer(buffer)
    buffer.write(codecs.BOM_UTF8.decode())  # Without it, Excel assumes a legacy encoding.
    writer.writerow(map(cells.to_csv, columns))
    for row in table:
        writer.writerow(map(_csv_cell, row))
        if buffer.tell() >= BLOCK:
            yield buffer.getvalue().encode()
            buffer.seek(0)
            buffer.truncate()
    if buffer.tell():
        yield buffer.getvalue().encode()


def _csv_cell(value: Any) -> Any:
    if isinstance(value, str):
        return cells.to_csv(value)
    return str(value).lower() if isinstance(value, bool) else value
