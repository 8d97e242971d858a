"""Rows of cells become records: finding the header row, and pairing cells with it."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from citations.formats import cells, values
from citations.formats.errors import FormatError, RecordError, shown
from citations.formats.fields import FAILURE_FIELDS, understand
from citations.formats.items import Item
from citations.formats.options import Options
from citations.traces import exports

TITLE_ROWS = 50  # How far down the header row may be.

_NEEDED = (
    "Needed: claim, with reason or a verdict (provenance, support), for failures; "
    "or answer or claims, for answers. Rename the columns, or map them to fields."
)
_INDEX_HEADERS = ("column 1", "Unnamed: 0")  # A data frame's row numbers.


@dataclass(slots=True)
class Row:
    number: int  # As a spreadsheet shows it.
    cells: list[Any]
    size: int = 0
    error: RecordError | None = None
    text: str = ""  # What stood there, when it could not be cut into cells.


def header_rank(row: Sequence[Any], options: Options) -> tuple[int, int]:
    """Rank a row as a header: by the fields that it names, then by its filled cells."""
    names = [cell.strip() for cell in row if isinstance(cell, str) and 0 < len(cell) < 200]
    of_spans = len(names) if exports.reader_for(names) else 0
    return of_spans or len(understand(names, options.columns)), len(set(names) - {""})


def find_header(rows: Sequence[Sequence[Any]], options: Options) -> int:
    """Return the index of the header row.

    If no row names two fields, the first of the usual width.
    """
    ranks = [header_rank(row, options)[0] for row in rows]
    if max(ranks) >= 2:
        return ranks.index(max(ranks))
    widths = [sum(not values.is_blank(cell) for cell in row) for row in rows]
    usual = Counter(filter(None, widths)).most_common(1)
    least = min(usual[0][0], 3) if usual else 0
    return next(index for index, width in enumerate(widths) if width >= least)


def header_names(row: Sequence[Any]) -> list[str]:
    """Return a distinct name for every column."""
    names = [values.name(cell, "header").lstrip("\ufeff") for cell in row]
    while names and not names[-1]:
        names.pop()
    seen: Counter[str] = Counter()
    for index, name in enumerate(names):
        seen[name] += 1
        if not name:
            names[index] = f"column {index + 1}"
        elif seen[name] > 1:
            names[index] = f"{name} ({seen[name]})"
    return names


def check_headers(headers: list[str], options: Options) -> None:
    if exports.reader_for(headers):
        return
    meanings = understand(headers, options.columns)
    fields = set(meanings.values())
    is_answers = fields & {"chunks", "claims", "request"} or not fields & (
        FAILURE_FIELDS - {"score"}
    )
    if "claim" not in fields and not (is_answers and fields & {"answer", "claims", "response"}):
        found = ", ".join(map(shown, headers[:40])) + (", ..." if len(headers) > 40 else "")
        raise FormatError(f"The headers are not those of records. Found: {found}. {_NEEDED}")
    for header in meanings:
        if f"{header} (2)" in headers and f"{header} (2)" not in options.columns:
            raise FormatError(f"Two columns are headed {shown(header)}. Rename or remove one.")


def table_items(rows: Iterable[Row], headers: list[str], sheet: str = "") -> Iterator[Item]:
    """Return the rows below the header. Empty rows, and the header repeated, are passed over."""
    has_index = headers[0] in _INDEX_HEADERS
    for row in rows:
        place = f"{sheet}row {row.number}"
        if row.error and not row.cells:
            yield Item(place, row.text, row.size, row.error)
        elif not all(map(values.is_blank, row.cells)) and not _is_header(row.cells, headers):
            item = _item(place, row, headers)
            if has_index and str(item.raw.get(headers[0])).isdecimal():
                del item.raw[headers[0]]
            yield item


def _is_header(row: list[Any], headers: list[str]) -> bool:
    last = len(headers) - 1
    if len(row) <= last or str(row[last]).strip() != headers[last]:
        return False
    return header_names(row) == headers


def _item(place: str, row: Row, headers: list[str]) -> Item:
    found = cells.rejoin(row.cells, headers) if len(row.cells) > len(headers) else row.cells
    record = dict(zip(headers, found, strict=False))
    beyond = {
        f"column {number}": cell
        for number, cell in enumerate(found[len(headers) :], len(headers) + 1)
        if not values.is_blank(cell)
    }
    if beyond and not row.error:
        row.error = RecordError(
            "record",
            f"The row has {len(found)} cells; expected {len(headers)}, one for each header. "
            "A cell that holds the separator must be in double quotes.",
        )
    return Item(place, record | beyond, row.size, row.error)
