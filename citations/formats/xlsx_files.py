"""Excel workbooks, read as a stream.

openpyxl and calamine both hold all of a workbook's text in memory, so the XML is read here.
"""

import posixpath
import zipfile
import zlib
from array import array
from collections.abc import Iterator
from itertools import chain, islice
from tempfile import SpooledTemporaryFile
from typing import IO, Any
from xml.parsers import expat

from citations.formats import cells, tables
from citations.formats.errors import FormatError, input_too_large, record_too_large, shown
from citations.formats.items import Item, Layout
from citations.formats.options import MB, Options
from citations.formats.streams import BLOCK, EXCERPT
from citations.formats.tables import Row

Event = tuple[str, Any]  # ("c", attributes), ("/c", None) or ("", text)

_COLUMNS = 16_384
_LARGEST_INDEX_PART = 32 * MB  # The parts that list sheets and styles are held whole.
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, expat.ExpatError, EOFError, OSError, RuntimeError),
    *(LookupError, ValueError, OverflowError),
)


def xlsx_items(blocks: Iterator[bytes], layout: Layout, options: Options) -> Iterator[Item]:
    # A zip file's index is at its end, so it has to be put somewhere that can seek.
    with SpooledTemporaryFile(MB) as file, SpooledTemporaryFile(MB) as strings:
        for block in blocks:
            file.write(block)
        try:
            with zipfile.ZipFile(file) as archive:
                yield from _items(_Workbook(archive, strings, options), layout, options)
        except FormatError:
            raise
        except _DAMAGE as error:
            raise FormatError(f"The xlsx file is damaged or cut short: {error}.") from error


def _items(book: "_Workbook", layout: Layout, options: Options) -> Iterator[Item]:
    """Read every visible sheet that has records.

    Notes and summaries beside them are passed over.
    """
    problems: list[tuple[int, FormatError, list[str]]] = []
    is_first = True
    for name, path in book.sheets:
        rows = book.rows(path)
        top = list(islice(rows, tables.TITLE_ROWS))
        if not top:
            continue
        index = tables.find_header([row.cells for row in top], options)
        headers = tables.header_names(top[index].cells)
        try:
            tables.check_headers(headers, options)
        except FormatError as problem:
            problems.append((len(headers), problem, headers))
            continue
        layout.headers = layout.headers or headers
        sheet = "" if is_first else f"sheet {shown(name)}, "
        yield from tables.table_items(chain(top[index + 1 :], rows), headers, sheet)
        is_first = False
    if is_first and problems:
        _, likeliest, layout.headers = max(problems, key=lambda problem: problem[0])
        raise likeliest


class _Workbook:
    def __init__(self, archive: zipfile.ZipFile, strings: IO[bytes], options: Options) -> None:
        unpacked = sum(part.file_size for part in archive.infolist())
        if options.total_bytes is not None and unpacked > options.total_bytes:
            raise input_too_large(options)
        if "xl/workbook.xml" not in archive.namelist():
            raise FormatError("This zip file is not an xlsx workbook. Unpack it, or save as xlsx.")
        self._archive, self._limits = archive, options.limits
        links = self._elements("xl/_rels/workbook.xml.rels", "Relationship")
        paths = {link["Id"]: posixpath.join("/xl", link["Target"]).lstrip("/") for link in links}
        kinds = {link["Type"].rpartition("/")[2]: paths[link["Id"]] for link in links}
        sheets = self._elements("xl/workbook.xml", "sheet")
        shown_sheets = [sheet for sheet in sheets if sheet.get("state", "visible") == "visible"]
        self.sheets = list(
            {paths[it["id"]]: (it["name"], paths[it["id"]]) for it in shown_sheets}.values()
        )
        settings = self._elements("xl/workbook.xml", "workbookPr")
        self._from_1904 = any(it.get("date1904") in ("1", "true") for it in settings)
        self._date_styles = self._find_date_styles(kinds["styles"]) if "styles" in kinds else set()
        self._strings, self._offsets = strings, array("Q", [0])
        if "sharedStrings" in kinds:
            self._store_strings(kinds["sharedStrings"])

    def rows(self, path: str) -> Iterator[Row]:
        events = self._events(path)
        row = Row(0, [])
        for tag, attributes in events:
            if tag == "row":
                row = Row(int(attributes.get("r", row.number + 1)), [])
            elif tag == "c":
                # Excel marks a formula's result as text, and that text may be empty.
                content = self._content(events, "/c", may_be_empty=attributes.get("t") == "str")
                self._add_cell(row, attributes, content)
            elif tag == "/row" and (row.cells or row.error):
                yield row

    def _add_cell(self, row: Row, attributes: dict[str, str], content: str) -> None:
        if not content or row.error:
            return
        value = self._value(attributes, content)
        row.size += len(value.encode("utf-8", "surrogatepass")) if isinstance(value, str) else 8
        if row.size > self._limits.record_bytes:
            row.cells, row.text = [], str(value)[:EXCERPT]
            row.error = record_too_large(self._limits)
            return
        column = _column(attributes.get("r", "")) or len(row.cells) + 1
        if not len(row.cells) < column <= _COLUMNS:
            raise ValueError(f"a cell of row {row.number} is out of place")
        row.cells += [None] * (column - 1 - len(row.cells)) + [value]

    def _value(self, attributes: dict[str, str], content: str) -> Any:
        kind = attributes.get("t", "n")
        if kind == "s":
            start, end = self._offsets[int(content)], self._offsets[int(content) + 1]
            self._strings.seek(start)
            return cells.from_xlsx(self._strings.read(end - start).decode())
        if kind not in ("n", "b") or content.startswith("="):
            return cells.from_xlsx(content)
        if kind == "b":
            return content in ("1", "true")
        number = int(content) if content.lstrip("-").isdecimal() else float(content)
        is_date = int(attributes.get("s", 0)) in self._date_styles and 1 <= number < 2_900_000
        return self._date(number) if is_date else number

    def _date(self, days: float) -> str:
        from openpyxl.utils.datetime import CALENDAR_MAC_1904, WINDOWS_EPOCH, from_excel

        found = from_excel(days, CALENDAR_MAC_1904 if self._from_1904 else WINDOWS_EPOCH)
        return str(found).replace(" ", "T")

    def _content(self, events: Iterator[Event], closing: str, may_be_empty: bool = False) -> str:
        """Return the text of a cell or shared string; for a formula never worked out, the
        formula.
        """
        parts: dict[str, list[str]] = {"t": [], "v": [], "f": []}
        inside, length, has_value = "", 0, False
        for tag, text in events:
            if tag == closing:
                break
            if inside == "rPh" and tag != "/rPh":  # A reading aid, not part of the text.
                continue
            if tag:
                inside = tag
                has_value = has_value or tag == "v"
            elif inside in parts and length <= self._limits.record_bytes:
                parts[inside].append(text)
                length += len(text)
        is_formula = parts["f"] and not (has_value and may_be_empty)
        return "".join(parts["t"] or parts["v"] or (["=", *parts["f"]] if is_formula else []))

    def _store_strings(self, path: str) -> None:
        events = self._events(path)
        for tag, _ in events:
            if tag == "si":
                written = self._strings.write(self._content(events, "/si").encode())
                self._offsets.append(self._offsets[-1] + written)

    def _find_date_styles(self, path: str) -> set[int]:
        from openpyxl.styles.numbers import BUILTIN_FORMATS, is_date_format  # Slow to import.

        codes = {str(number): code for number, code in BUILTIN_FORMATS.items()}
        codes |= {it["numFmtId"]: it["formatCode"] for it in self._elements(path, "numFmt")}
        dates = {number for number, code in codes.items() if is_date_format(code[:255])}
        styles = self._elements(path, "xf", after="cellXfs")
        return {index for index, style in enumerate(styles) if style.get("numFmtId") in dates}

    def _elements(self, path: str, name: str, after: str = "") -> list[dict[str, str]]:
        if self._archive.getinfo(path).file_size > _LARGEST_INDEX_PART:
            raise ValueError(f"{path} is far larger than any workbook needs")
        events = self._events(path)
        if after:
            next((tag for tag, _ in events if tag == after), None)
        found = (attributes for tag, attributes in events if tag == name)
        return [{_local(key): value for key, value in it.items()} for it in islice(found, 100_000)]

    def _events(self, path: str) -> Iterator[Event]:
        events: list[Event] = []
        parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.StartElementHandler = lambda tag, found: events.append((_local(tag), found))
        parser.EndElementHandler = lambda tag: events.append(("/" + _local(tag), None))
        parser.CharacterDataHandler = lambda text: events.append(("", text))
        parser.StartDoctypeDeclHandler = _refuse_doctype
        with self._archive.open(path) as part:
            while block := part.read(BLOCK):
                parser.Parse(block)
                if part.tell() - parser.CurrentByteIndex > 4 * MB:
                    raise ValueError(f"{path} has a tag that never ends")
                yield from events
                events.clear()
        parser.Parse(b"", True)
        yield from events


def _local(name: str) -> str:
    return name.rpartition(":")[2]


def _refuse_doctype(*_: object) -> None:
    raise ValueError("it declares XML entities, which no spreadsheet does")


def _column(reference: str) -> int:
    number = 0
    for letter in reference[:4].rstrip("0123456789"):
        number = number * 26 + ord(letter) - ord("A") + 1
    return number
