"""How text is protected in a cell, and how it is recovered. Each pair is an exact inverse."""

import re
from collections.abc import Iterator

LONGEST_XLSX_CELL = 32_767

_FORMULA = re.compile(r"'*(?:[\t\r]|\s*[-=+@＝＋－＠])")
# Characters that a format cannot hold are spelled _xD83D_, as spreadsheets spell them.
_SURROGATE_CODE = r"x(?:D[89A-F][0-9A-F]{2}|005F)"
_CSV_UNSAFE = re.compile(rf"[\ud800-\udfff]|_(?={_SURROGATE_CODE})")
_CSV_ESCAPE = re.compile(rf"_({_SURROGATE_CODE})_")
_XML_UNSAFE = re.compile(
    r"[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})"
)
_XML_ESCAPE = re.compile(r"_(x[0-9A-Fa-f]{4})_")
_GOES_ON = " [continued at right]"


def _escape(found: re.Match[str]) -> str:
    return f"_x{ord(found[0]):04X}_"


def _unescape(found: re.Match[str]) -> str:
    return chr(int(found[1][1:], 16))


def to_csv(text: str) -> str:
    """Escape a cell, with a leading apostrophe if a spreadsheet would run it as a formula."""
    if "_x" in text or not text.isascii():
        text = _CSV_UNSAFE.sub(_escape, text)
    return "'" + text if _FORMULA.match(text) else text


def from_csv(cell: str) -> str:
    if cell.startswith("'") and _FORMULA.match(cell):
        cell = cell[1:]
    return _CSV_ESCAPE.sub(_unescape, cell) if "_x" in cell else cell


def to_xlsx(text: str) -> str:
    return _XML_UNSAFE.sub(_escape, text)


def from_xlsx(cell: str) -> str:
    return _XML_ESCAPE.sub(_unescape, cell) if "_x" in cell else cell


def split_for_xlsx(text: str, header: str) -> list[str]:
    """Return the cell, then what must follow the last column because a cell cannot hold it."""
    if _fits(text, LONGEST_XLSX_CELL):
        return [text]
    label = _label(header)
    first, *rest = _pieces(text, max(LONGEST_XLSX_CELL - len(to_xlsx(label)) * 2 - 100, 1000))
    return [first + _GOES_ON, *(label + piece for piece in rest)]


def rejoin(cells: list[object], headers: list[str]) -> list[object]:
    """Put the pieces of long cells back, leaving any other cell beyond the headers."""
    row, beyond = cells[: len(headers)], cells[len(headers) :]
    for index, cell in enumerate(row):
        if isinstance(cell, str) and cell.endswith(_GOES_ON):
            label = _label(headers[index])
            pieces = [it for it in beyond if isinstance(it, str) and it.startswith(label)]
            if pieces:
                rest = "".join(piece.removeprefix(label) for piece in pieces)
                row[index] = cell.removesuffix(_GOES_ON) + rest
                beyond = [it for it in beyond if it not in pieces]
    return row + beyond


def _label(header: str) -> str:
    return f"[{header}, continued] "


def _fits(text: str, room: int) -> bool:
    if len(text) * 7 <= room:
        return True
    return len(text) <= room and len(to_xlsx(text).encode("utf-16-le")) <= room * 2


def _pieces(text: str, room: int) -> Iterator[str]:
    start = 0
    while start < len(text):
        length = room
        while not _fits(text[start : start + length], room):
            length //= 2
        yield text[start : start + length]
        start += length
