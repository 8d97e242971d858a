"""Rows as an Excel workbook. Text is always written as text, so no cell can be a formula."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from xml.sax.saxutils import escape

from xlsxwriter import Workbook
from xlsxwriter.worksheet import Worksheet

from citations.formats import cells
from citations.formats.streams import BLOCK

SHEET_ROWS = 1_048_576
_EXACT_DIGITS = 10**15
_COLUMN_WIDTH = 24


class _Sheet(Worksheet):  # type: ignore[misc]
    """Keeps any text exact. XlsxWriter's own escaping fails on half a surrogate pair."""

    _escape_control_characters = staticmethod(cells.to_xlsx)

    def _escape_data(self, data: object) -> str:
        return escape(str(data), {"\r": "&#13;"})


def xlsx_blocks(table: Iterator[list[Any]], columns: Sequence[str]) -> Iterator[bytes]:
    """Build the workbook in temporary files, and then yield its bytes."""
    with TemporaryDirectory() as folder:
        path = Path(folder, "rows.xlsx")
        with Workbook(path, {"constant_memory": True, "tmpdir": folder, "use_zip64": True}) as book:
            while (first := list(islice(table, 1))) or not book.worksheets():
                _add_sheet(book, islice(chain(first, table), SHEET_ROWS - 1), columns)
        with path.open("rb") as file:
            yield from iter(partial(file.read, BLOCK), b"")


def _add_sheet(book: Workbook, table: Iterator[list[Any]], columns: Sequence[str]) -> None:
    sheet = book.add_worksheet(worksheet_class=_Sheet)
    sheet.freeze_panes(1, 0)
    sheet.set_column(0, len(columns) - 1, _COLUMN_WIDTH)
    bold = book.add_format({"bold": True})
    # The quote prefix keeps "=1+1" text even after someone edits the cell.
    as_text = book.add_format({"quote_prefix": True})
    for index, header in enumerate(columns):
        sheet.write_string(0, index, header, bold)
    for number, row in enumerate(table, 1):
        for index, value in enumerate(_with_overflow(row, columns)):
            if isinstance(value, float) or (isinstance(value, int) and abs(value) < _EXACT_DIGITS):
                sheet.write(number, index, value)
            elif value not in (None, ""):
                sheet.write_string(number, index, str(value), as_text)


def _with_overflow(row: list[Any], columns: Sequence[str]) -> list[Any]:
    beyond = []
    for index, value in enumerate(row):
        if isinstance(value, str):
            row[index], *rest = cells.split_for_xlsx(value, columns[index])
            beyond += rest
    return row + beyond
