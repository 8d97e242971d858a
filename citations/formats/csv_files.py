"""CSV and its relatives. A row with broken quoting is refused without taking others with it."""

import csv
import io
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from citations.formats import cells, tables
from citations.formats.decoding import DAMAGE
from citations.formats.errors import RecordError, record_too_large
from citations.formats.items import Item, damaged
from citations.formats.options import Limits, Options
from citations.formats.streams import BLOCK, EXCERPT, Overlong, is_over, lines_of
from citations.formats.tables import Row

# The setting is the whole process's, so each row's size is bounded by `_Lines` instead.
csv.field_size_limit(2**31 - 1)

_DELIMITERS = ",;\t|"


@dataclass(frozen=True, slots=True)
class Dialect:
    delimiter: str
    spaced: bool  # A space follows each delimiter.
    headers: list[str]
    header_row: int
    header_lines: int  # Lines up to the end of the header row.
    named_fields: int


def sniff(head: str, name: str, options: Options) -> Dialect:
    """Choose the delimiter that gives the best header row."""
    delimiters = "\t" + _DELIMITERS if ".tsv" in name.lower() else _DELIMITERS
    dialects = [_dialect(head, delimiter, options) for delimiter in delimiters]
    return max(dialects, key=lambda it: (it.named_fields > 1 and it.named_fields, _breadth(it)))


def _breadth(dialect: Dialect) -> tuple[bool, int, int]:
    return len(dialect.headers) > 1, -dialect.header_row, len(dialect.headers)


def _dialect(head: str, delimiter: str, options: Options) -> Dialect:
    lines = list(io.StringIO(head, newline=""))
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    rows, ends = [], []
    with suppress(csv.Error):
        for row in islice(reader, tables.TITLE_ROWS):
            rows.append(row)
            ends.append(reader.line_num)
    if not rows:
        return Dialect(delimiter, False, [], 0, 0, 0)
    index = tables.find_header(rows, options)
    line = lines[ends[index] - 1]
    spaced = line.count(f"{delimiter} ") == line.count(delimiter) > 0
    headers = tables.header_names([cells.from_csv(cell) for cell in rows[index]])
    named_fields = tables.header_rank(headers, options)[0]
    return Dialect(delimiter, spaced, headers, index + 1, ends[index], named_fields)


def csv_items(blocks: Iterable[str], dialect: Dialect, options: Options) -> Iterator[Item]:
    tables.check_headers(dialect.headers, options)
    limits = options.limits
    lines = islice(lines_of(blocks, limits.record_bytes), dialect.header_lines, None)
    rows = _rows(_Lines(lines, limits.record_bytes), dialect, limits)
    return tables.table_items(_numbered(_gathered(rows, dialect, limits), dialect), dialect.headers)


class _RowTooLargeError(Exception):
    pass


class _Lines:
    """Feeds the csv module, and remembers the current row's lines so that they can be retried."""

    def __init__(self, lines: Iterator[str | Overlong], longest: int) -> None:
        self._lines = lines
        self._longest = longest
        self._again: deque[str] = deque()
        self._retry_budget = BLOCK  # Grows with the input, which keeps retrying linear.
        self._length = 0
        self.taken: list[str] = []

    def __iter__(self) -> "_Lines":
        return self

    def __next__(self) -> str:
        line = self._again.popleft() if self._again else self._fresh()
        if isinstance(line, Overlong) or self._length + len(line) > self._longest + 2:
            self._skip_row(line)
            raise _RowTooLargeError
        self.taken.append(line)
        self._length += len(line)
        return line

    def _fresh(self) -> str | Overlong:
        line = next(self._lines)
        self._retry_budget += 4 * len(line)
        return line

    def start_row(self) -> None:
        self.taken, self._length = [], 0

    def retry_after_first(self) -> None:
        if self._length <= self._retry_budget:
            self._retry_budget -= self._length
            self._again.extendleft(reversed(self.taken[1:]))
            del self.taken[1:]

    def _skip_row(self, line: str | Overlong | None) -> None:
        quotes = sum(taken.count('"') for taken in self.taken)
        if isinstance(line, Overlong):
            self.taken.append(line.excerpt)
        while line is not None:
            quotes += line.quotes if isinstance(line, Overlong) else line.count('"')
            if quotes % 2 == 0:
                return
            line = self._again.popleft() if self._again else next(self._lines, None)


def _rows(lines: _Lines, dialect: Dialect, limits: Limits) -> Iterator[Row]:
    reader = csv.reader(
        lines, delimiter=dialect.delimiter, skipinitialspace=dialect.spaced, strict=True
    )
    while True:
        lines.start_row()
        try:
            yield _row(next(reader), "".join(lines.taken), limits)
        except StopIteration:
            return
        except _RowTooLargeError:
            yield Row(0, [], 0, record_too_large(limits), "".join(lines.taken)[:EXCERPT])
        except csv.Error:
            lines.retry_after_first()
            yield _misquoted("".join(lines.taken), dialect, limits)


def _row(found: list[str], text: str, limits: Limits) -> Row:
    if is_over(text, limits.record_bytes):
        return Row(0, [], 0, record_too_large(limits), text[:EXCERPT])
    error = None
    if DAMAGE in text:
        found, error = [cell.replace(DAMAGE, "") for cell in found], damaged("", text).error
    if found == ["\x1a"]:  # The end-of-file mark of DOS tools.
        found = []
    return Row(0, list(map(cells.from_csv, found)), len(text), error, text)


def _misquoted(text: str, dialect: Dialect, limits: Limits) -> Row:
    plain = text.rstrip("\r\n").split("\t")
    if dialect.delimiter == "\t" and len(plain) == len(dialect.headers):
        return _row(plain, text, limits)  # Many tools write TSV with no quoting at all.
    message = (
        "The row has a double quote that is not closed or not doubled; expected a cell with "
        'quotes in it to be written "like ""this"" one".'
    )
    return Row(0, [], len(text), RecordError("record", message), text.replace(DAMAGE, ""))


def _gathered(rows: Iterator[Row], dialect: Dialect, limits: Limits) -> Iterator[Row]:
    """Join a misquoted row with its scraps.

    The lines after broken quoting are scraps of that row, until a whole row comes.
    """
    broken: Row | None = None
    scraps: list[str] = []
    for row in rows:
        ends_a_cell = broken and row.cells and row.text.count('"') % 2
        is_scrap = row.size and (ends_a_cell or len(row.cells) != len(dialect.headers))
        if broken and is_scrap and broken.size + row.size <= limits.record_bytes:
            scraps.append(row.text)
            broken.size += row.size
            continue
        if broken:
            yield _with_scraps(broken, scraps)
        broken, scraps = (row if row.error and row.size and not row.cells else None), []
        if not broken:
            yield row
    if broken:
        yield _with_scraps(broken, scraps)


def _with_scraps(broken: Row, scraps: list[str]) -> Row:
    broken.text += "".join(scraps)
    if broken.error and scraps:
        count = len(broken.text.splitlines())
        broken.error = RecordError("record", f"{broken.error} This refusal covers {count} lines.")
    return broken


def _numbered(rows: Iterator[Row], dialect: Dialect) -> Iterator[Row]:
    for number, row in enumerate(rows, dialect.header_row + 1):
        row.number = number
        yield row
