"""A workbook that can be sent while it is written, which openpyxl's cannot.

Text is always an inline string, so no cell can be a formula.
"""

import io
import zipfile
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import Any
from xml.sax.saxutils import escape

from citations.formats import cells

SHEET_ROWS = 1_048_576
_SHEET_BYTES = 1024**3  # Keeps each part clear of Zip64, which Excel is fussy about.
_EXACT_DIGITS = 10**15

_XML = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
_SCHEMAS = "http://schemas.openxmlformats.org"
_MAIN = f"{_SCHEMAS}/spreadsheetml/2006/main"
_LINKS = f"{_SCHEMAS}/officeDocument/2006/relationships"
_TYPES = "application/vnd.openxmlformats-officedocument.spreadsheetml"
_TEXT_STYLE, _HEADER_STYLE = 1, 2
# The quote prefix keeps "=1+1" text even after someone edits the cell.
_STYLES = (
    f'<styleSheet xmlns="{_MAIN}">'
    '<fonts count="2"><font><sz val="11"/><name val="Calibri"/></font>'
    '<font><b/><sz val="11"/><name val="Calibri"/></font></fonts>'
    '<fills count="2"><fill><patternFill patternType="none"/></fill>'
    '<fill><patternFill patternType="gray125"/></fill></fills>'
    '<borders count="1"><border/></borders>'
    '<cellStyleXfs count="1"><xf/></cellStyleXfs>'
    '<cellXfs count="3"><xf xfId="0"/><xf xfId="0" quotePrefix="1"/>'
    '<xf xfId="0" fontId="1" applyFont="1"/></cellXfs>'
    '<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles>'
    "</styleSheet>"
)
_SHEET_START = (
    f'{_XML}<worksheet xmlns="{_MAIN}"><sheetViews><sheetView workbookViewId="0">'
    '<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/>'
    '</sheetView></sheetViews><sheetFormatPr defaultColWidth="24" defaultRowHeight="15"/>'
    "<sheetData>"
)


class _Outbox(io.RawIOBase):
    """A file that cannot seek, so that zipfile never goes back over what has been sent."""

    def __init__(self) -> None:
        self._waiting = bytearray()

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        self._waiting += data
        return len(data)

    def drain(self) -> Iterator[bytes]:
        if self._waiting:
            yield bytes(self._waiting)
            self._waiting.clear()


def xlsx_blocks(table: Iterator[list[Any]], columns: Sequence[str]) -> Iterator[bytes]:
    outbox = _Outbox()
    with zipfile.ZipFile(outbox, "w", zipfile.ZIP_DEFLATED) as archive:
        sheets = 0
        while (first := list(islice(table, 1))) or not sheets:
            sheets += 1
            with archive.open(f"xl/worksheets/sheet{sheets}.xml", "w") as part:
                for xml in _sheet(chain(first, table), columns):
                    part.write(xml)
                    yield from outbox.drain()
        for path, content in _other_parts(range(1, sheets + 1)).items():
            archive.writestr(path, _XML + content)
    yield from outbox.drain()


def _sheet(table: Iterator[list[Any]], columns: Sequence[str]) -> Iterator[bytes]:
    """As many rows as one sheet holds. The rest stay in `table`."""
    yield (_SHEET_START + _row(1, columns, _HEADER_STYLE)).encode()
    size = 0
    for number, row in enumerate(islice(table, SHEET_ROWS - 1), 2):
        xml = _row(number, _with_overflow(row, columns), _TEXT_STYLE).encode()
        yield xml
        size += len(xml)
        if size > _SHEET_BYTES:
            break
    yield b"</sheetData></worksheet>"


def _with_overflow(row: list[Any], columns: Sequence[str]) -> list[Any]:
    beyond = []
    for index, value in enumerate(row):
        if isinstance(value, str):
            row[index], *rest = cells.split_for_xlsx(value, columns[index])
            beyond += rest
    return row + beyond


def _row(number: int, row: Sequence[Any], style: int) -> str:
    filled = (
        _cell(f"{_letters(index)}{number}", value, style)
        for index, value in enumerate(row)
        if value not in (None, "")
    )
    return f'<row r="{number}">{"".join(filled)}</row>'


def _cell(reference: str, value: Any, style: int) -> str:
    if isinstance(value, bool):
        return f'<c r="{reference}" t="b"><v>{int(value)}</v></c>'
    if isinstance(value, float) or (isinstance(value, int) and abs(value) < _EXACT_DIGITS):
        return f'<c r="{reference}"><v>{value}</v></c>'
    text = escape(cells.to_xlsx(str(value)), {"\r": "&#13;"})
    inline = f'<is><t xml:space="preserve">{text}</t></is>'
    return f'<c r="{reference}" s="{style}" t="inlineStr">{inline}</c>'


def _letters(index: int) -> str:
    higher, letter = divmod(index, 26)
    return (_letters(higher - 1) if higher else "") + chr(ord("A") + letter)


def _other_parts(sheets: range) -> dict[str, str]:
    parts = {f"sheet{n}": ("worksheet", f"worksheets/sheet{n}.xml") for n in sheets}
    parts["styles"] = ("styles", "styles.xml")
    listed = "".join(f'<sheet name="Sheet{n}" sheetId="{n}" r:id="sheet{n}"/>' for n in sheets)
    overrides = "".join(
        f'<Override PartName="/xl/{path}" ContentType="{_TYPES}.{kind}+xml"/>'
        for kind, path in [("sheet.main", "workbook.xml"), *parts.values()]
    )
    return {
        "xl/workbook.xml": (
            f'<workbook xmlns="{_MAIN}" xmlns:r="{_LINKS}">'
            f"<bookViews><workbookView/></bookViews><sheets>{listed}</sheets></workbook>"
        ),
        "xl/styles.xml": _STYLES,
        "xl/_rels/workbook.xml.rels": _relationships(parts),
        "_rels/.rels": _relationships({"workbook": ("officeDocument", "xl/workbook.xml")}),
        "[Content_Types].xml": (
            f'<Types xmlns="{_SCHEMAS}/package/2006/content-types"><Default Extension="rels" '
            'ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
            f'<Default Extension="xml" ContentType="application/xml"/>{overrides}</Types>'
        ),
    }


def _relationships(parts: dict[str, tuple[str, str]]) -> str:
    links = "".join(
        f'<Relationship Id="{name}" Type="{_LINKS}/{kind}" Target="{path}"/>'
        for name, (kind, path) in parts.items()
    )
    return f'<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">{links}</Relationships>'
