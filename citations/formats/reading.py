"""Reads a whole file: each record is read or refused on its own."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from citations.formats import credentials, dates, values
from citations.formats.errors import FormatError, RecordError
from citations.formats.fields import ERROR_KEY, TEXT_KEY, is_plain, understand
from citations.formats.items import Item, Layout
from citations.formats.options import DEFAULTS, MB, Options
from citations.formats.parse import parse_record
from citations.formats.sniffing import items_of
from citations.formats.streams import Readable
from citations.formats.traces import Traces
from citations.formats.writing import json_line
from citations.records import Answer

# How far to look ahead for a date that shows whether days or months come first.
LOOK_AHEAD_RECORDS = 1000
LOOK_AHEAD_BYTES = 8 * MB


@dataclass(frozen=True, slots=True)
class Read:
    place: str
    answer: Answer
    raw: dict[str, Any]


@dataclass(frozen=True, slots=True)
class Refusal:
    place: str
    field: str
    message: str
    raw: dict[str, Any] | str
    formerly: Answer | None = None  # As format version 1 read it, which may have stored it.


def read_records(
    stream: Readable, name: str = "", options: Options = DEFAULTS, held: Traces | None = None
) -> Iterator[Read | Refusal]:
    """Return every record of a binary stream, in order. The stream need not seek, and is left open.

    `FormatError` may come after some records, when a file turns out to be cut short or too large.
    With `held`, spans wait there for those of other files; `read_traces` then gives their answers.
    """
    for item, settled in with_day_order(items_of(stream, name, Layout(), options, held), options):
        yield outcome(item, settled)


def read_traces(held: Traces, options: Options = DEFAULTS) -> Iterator[Read | Refusal]:
    return (outcome(item, options) for item in held.items(options))


def outcome(item: Item, options: Options) -> Read | Refusal:
    error = item.error
    if not error:
        try:
            answer = parse_record(item.raw, options)
            return Read(
                item.place, answer, credentials.dropped_from_record(item.raw, options.columns)
            )
        except RecordError as refused:
            error = refused
    return Refusal(item.place, error.field, error.message, _keepable(item, options), error.formerly)


def _keepable(item: Item, options: Options) -> dict[str, Any] | str:
    """Return the refused record, in a form that is safe to store."""
    if isinstance(item.raw, str) and not item.text:
        return credentials.dropped_from_text(item.raw)
    try:
        values.check_bounds(
            {"": item.raw}, replace(options.limits, nesting=options.limits.nesting + 1)
        )
    except RecordError:
        return credentials.dropped_from_text(item.text)
    if isinstance(item.raw, dict):
        return credentials.dropped_from_record(item.raw, options.columns)
    return credentials.dropped_from_text(item.text or values.to_json(item.raw))


def refused_line(place: str, field: str, message: str, raw: Mapping[str, Any] | str) -> bytes:
    """Return a refused record as a JSON line that can be mended and sent again."""
    record = dict(raw) if isinstance(raw, Mapping) else {TEXT_KEY: raw}
    record.pop(ERROR_KEY, None)
    return json_line({ERROR_KEY: {"place": place, "field": field, "message": message}, **record})


def with_day_order(items: Iterator[Item], options: Options) -> Iterator[tuple[Item, Options]]:
    """Pair each item with its options, since one 25/03/2026 settles 03/04/2026 too."""
    if options.day_first is not None:
        yield from ((item, options) for item in items)
        return
    orders: set[bool] = set()
    settled, may_wait = options, True
    waiting: list[Item] = []
    size = 0
    try:
        for item in items:
            date = date_of(item, options)
            if (order := dates.shows_day_first(date)) is not None and order not in orders:
                orders.add(order)
                settled = replace(options, day_first=order) if len(orders) == 1 else options
            waiting.append(item)
            if not orders and may_wait and (len(waiting) > 1 or dates.is_ambiguous(date)):
                size += item.size
                may_wait = len(waiting) < LOOK_AHEAD_RECORDS and size < LOOK_AHEAD_BYTES
                continue
            yield from ((held, settled) for held in waiting)
            waiting.clear()
    except FormatError:
        yield from ((held, settled) for held in waiting)
        raise
    yield from ((held, settled) for held in waiting)


def date_of(item: Item, options: Options) -> Any:
    if not isinstance(item.raw, dict):
        return None
    if is_plain(item.raw, options.columns) or ("created_at" in item.raw and not options.columns):
        return item.raw.get("created_at")
    try:
        meanings = understand(list(item.raw), options.columns)
    except RecordError:
        return None
    return next((item.raw[key] for key, field in meanings.items() if field == "created_at"), None)
