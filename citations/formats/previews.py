"""What a file would be read as, for someone to check before it is imported."""

from contextlib import suppress
from dataclasses import dataclass

from citations.formats import dates, reading, traces
from citations.formats.errors import FormatError, RecordError
from citations.formats.fields import ERROR_KEY, understand
from citations.formats.items import Layout
from citations.formats.options import DEFAULTS, Options
from citations.formats.reading import Read, Refusal
from citations.formats.sniffing import items_of
from citations.formats.streams import Readable

_MOST_HEADERS = 200


@dataclass(frozen=True, slots=True)
class Preview:
    format: str  # jsonl, json, csv, tsv, xlsx or traces; blank when it is none of them.
    encoding: str  # Blank for xlsx.
    compressed: bool
    headers: dict[str, str]  # Each header or key with its field; blank goes to metadata.
    records: tuple[Read | Refusal, ...]
    ambiguous_date: str  # A date that cannot be read until `Options.day_first` is set.
    problem: str  # Why the file cannot be read as it stands. Mapping columns may solve it.

    @property
    def ask_day_order(self) -> bool:
        return bool(self.ambiguous_date)


def preview(
    stream: Readable, name: str = "", options: Options = DEFAULTS, count: int = 5
) -> Preview:
    """Look at the beginning of a file. A file that cannot be read gives `problem`, not an error."""
    layout = Layout()
    records: list[Read | Refusal] = []
    keys: dict[str, None] = {}
    ambiguous = problem = ""
    size = 0
    try:
        items = reading.with_day_order(items_of(stream, name, layout, options), options)
        for number, (item, settled) in enumerate(items, 1):
            if number <= count:
                records.append(reading.outcome(item, settled))
            if isinstance(item.raw, dict) and len(keys) < _MOST_HEADERS:
                keys |= dict.fromkeys(item.raw)
            date = reading.date_of(item, options)
            if settled.day_first is None and dates.is_ambiguous(date):
                ambiguous = ambiguous or date
            size += item.size
            if number >= reading.LOOK_AHEAD_RECORDS or size >= reading.LOOK_AHEAD_BYTES:
                break
    except FormatError as error:
        problem = str(error)
    headers = layout.headers or [key for key in keys if key != ERROR_KEY][:_MOST_HEADERS]
    if layout.format == traces.FORMAT:
        headers = []  # The conventions say what each value is.
    meanings = dict(options.columns)
    with suppress(RecordError):  # A wrong mapping is shown as given, beside its problem.
        meanings = understand(headers, options.columns)
    return Preview(
        format=layout.format,
        encoding=layout.encoding,
        compressed=layout.compressed,
        headers={header: meanings.get(header, "") for header in headers},
        records=tuple(records),
        ambiguous_date=ambiguous,
        problem=problem,
    )
