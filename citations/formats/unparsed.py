"""Records as they were sent: whose they are, and how to write them out to be sent again."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import asdict, replace
from typing import Any

from citations.formats import dates, values
from citations.formats.errors import FormatError, RecordError
from citations.formats.fields import ERROR_KEY, TEXT_KEY, sort_fields, understand
from citations.formats.items import Item, Layout
from citations.formats.options import Options
from citations.formats.reading import refused_line
from citations.formats.sniffing import items_of
from citations.formats.streams import Readable
from citations.formats.writing import json_line

# Ends a rewritten file whose original could not be read to its end. An import reports it.
BROKE_OFF = json_line({ERROR_KEY: {}, TEXT_KEY: "The file that was sent broke off here."})


def named(raw: object, field: str, options: Options) -> str:
    """Return an id or a label of a record that may be broken.

    Blank when it has none that can be read.
    """
    if isinstance(raw, Mapping):
        with suppress(RecordError):
            return values.name(sort_fields(raw, options.columns)[0].get(field), field)
    return ""


def every_item(opened: Callable[[], Readable], name: str, options: Options) -> Iterator[Item]:
    """Return the rows of a file, even of a table whose columns have yet to be mapped."""
    layout = Layout()
    try:
        next(items_of(opened(), name, layout, options), None)
    except FormatError:
        if not layout.headers:
            raise
        options = replace(options, columns={layout.headers[0]: "claim"})  # Any column will do.
    return items_of(opened(), name, Layout(), options)


def item_line(item: Item) -> bytes:
    """Return a JSON line that is read as this item was.

    One that could not be read stays unreadable.
    """
    if not item.error:
        return json_line(item.raw)
    text = item.raw if isinstance(item.raw, str) else f"{item.place}: {values.to_json(item.raw)}"
    return refused_line(item.place, item.error.field, item.error.message, text)


def self_contained(raw: Mapping[str, Any] | str, options: Options) -> dict[str, Any]:
    """Return a refused record with the choices of its import written in, so that it needs them no
    more.
    """
    record: dict[str, Any] = dict(raw) if isinstance(raw, Mapping) else {TEXT_KEY: raw}
    with suppress(RecordError):  # Two columns that are mapped to one field keep their names.
        record = _renamed(record, options.columns)
    headers = {field: header for header, field in understand(list(record), {}).items()}
    for field, chosen in {"surface": options.surface, **asdict(options.reading)}.items():
        if not values.is_blank(chosen) and values.is_blank(record.get(headers.get(field, field))):
            record[headers.get(field, field)] = chosen
    date = record.get(headers.get("created_at", "created_at"))
    if options.day_first is not None and dates.is_ambiguous(date):
        with suppress(RecordError):
            record[headers["created_at"]] = dates.moment(date, "created_at", options)
    return record


def _renamed(record: dict[str, Any], columns: Mapping[str, str]) -> dict[str, Any]:
    """Give a record's fields our names.

    What would be taken for a field, and is none, becomes metadata.
    """
    if not columns or TEXT_KEY in record:
        return record
    fields, unknown = sort_fields(record, columns)
    misleading = understand([*fields, *unknown], {}).keys() & unknown.keys()
    if misleading:
        given = values.unpacked(fields.get("metadata"))
        kept = given if isinstance(given, Mapping) else {"metadata": given} if given else {}
        fields["metadata"] = {header: unknown.pop(header) for header in misleading} | dict(kept)
    return {key: record[key] for key in record.keys() & {ERROR_KEY}} | fields | unknown
